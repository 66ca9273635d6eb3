// GLSL. RICH stands for `Quality.rich`. Light is summed as the squares of colours, which is nearly linear.

import { MAX_LAMPS } from './frame.js';
import { INSTANCE, LIMB, SURFACE, VERTEX } from './mesh.js';

const INPUTS = Object.entries({ ...VERTEX, ...INSTANCE })
  .map(
    ([name, size], index) => `layout(location = ${index}) in ${size > 1 ? `vec${size}` : 'float'} ${name};`,
  )
  .join('\n');

const AIR = `
uniform vec3 sun, zenith, horizon, sunlight;
vec3 air(vec3 direction) {
  float glare = max(dot(direction, sun), 0.0);
  float rise = 1.0 - clamp(direction.y, 0.0, 1.0);
  return mix(zenith, horizon, rise * rise * rise * rise) + sunlight * glare * glare * glare * 0.14;
}`;

/** How much the fog hides. One triangle may reach from underfoot into it, so ask for each pixel. */
const HAZE = `
uniform vec3 eye, focus;
uniform float reach, outdoors;
float haze(vec3 world) {
  float far = smoothstep(min(26.0 * outdoors + 6.0, 0.5 * reach), reach, distance(world, eye));
  // Underground, walls rise into darkness.
  return max(far, (1.0 - outdoors) * smoothstep(1.0, 6.0, world.y - focus.y));
}`;

const GRAIN = `
float grain(vec2 cell) {
  return fract(sin(dot(mod(cell, 251.0), vec2(17.31, 43.77))) * 917.53);
}`;

const POSE = `
${INPUTS}
uniform float time;
vec2 spun(vec2 v, float angle) {
  float s = sin(angle), c = cos(angle);
  return vec2(c * v.x - s * v.y, s * v.x + c * v.y);
}
vec3 turned(vec3 v) {
  v.xy = spun(v.xy, turn.z);
  v.yz = spun(v.yz, turn.y);
  v.zx = spun(v.zx, turn.x);
  return v;
}
float swing() {
  int limb = int(joint.w);
  return limb == ${LIMB.none} ? 0.0 : limb == ${LIMB.leftLeg} ? -limbs.x : limb == ${LIMB.rightLeg} ? limbs.x
    : limb == ${LIMB.leftArm} ? -limbs.y : limb == ${LIMB.rightArm} ? -limbs.z : -limbs.w;
}
vec3 posed() {
  vec3 local = position;
  local.yz = joint.yz + spun(local.yz - joint.yz, swing());
  vec3 world = place.xyz + turned(local * scale);
#ifdef RICH
  float gust = sin(time * 1.4 + world.x * 0.3 + world.z * 0.2);
  if (int(surface) == ${SURFACE.leafy}) world.x += 0.06 * gust * min(local.y, 1.5);
#endif
  return world;
}`;

const LAMPS = `
uniform highp int lampCount;
uniform vec4 lampPlaces[${MAX_LAMPS}];
uniform vec3 lampColours[${MAX_LAMPS}];
uniform float lamps;
vec3 lamplight(vec3 world, vec3 facing) {
  vec3 sum = vec3(0.0);
  for (int index = 0; index < lampCount; index++) {
    vec3 towards = lampPlaces[index].xyz - world;
    float away = length(towards) + 0.001;
    float strength = max(1.0 - away / lampPlaces[index].w, 0.0);
    float slant = 0.3 + 0.7 * max(dot(facing, towards) / away, 0.0);
    sum += lampColours[index] * lampColours[index] * strength * strength * slant;
  }
  return sum * lamps;
}`;

export const MODEL = {
  vertex: `${POSE}${AIR}${LAMPS}
uniform mat4 viewProjection, shadowProjection;
uniform vec3 eye, focus, skylight, bounce;
out vec3 world, fog;
out float presence;
#ifdef RICH
flat out vec4 paint, facing;
flat out vec3 ambient, direct;
out vec3 shadowPlace;
#else
out vec3 lit;
vec4 paint, facing;
vec3 ambient, direct;
#endif
void main() {
  world = posed();
  gl_Position = viewProjection * vec4(world, 1.0);
  vec3 front = normalize(turned(vec3(normal.x, spun(normal.yz, swing())) / scale));
  facing = vec4(faceforward(front, world - eye, front), surface);
  paint = vec4(colour.rgb * (int(surface) >= ${SURFACE.dyed} ? tint.rgb : vec3(1.0)), 1.0);
  paint.rgb = mix(paint.rgb, vec3(1.0, 0.35, 0.3), place.w);
  ambient = mix(bounce * bounce, skylight * skylight, 0.5 + 0.5 * facing.y);
  direct = sunlight * sunlight * max(dot(facing.xyz, sun), 0.0);
  if (int(surface) == ${SURFACE.glowing}) {
    ambient = vec3(1.0);
    direct = vec3(0.0);
  }
  fog = air(normalize(world - eye));
  // Trees that would hide the character lose their leaves.
  bool isCanopy = int(surface) == ${SURFACE.leafy} && position.y > 2.0;
  float nearness = distance(place.xz, eye.xz) / min(distance(focus.xz, eye.xz), 12.0);
  presence = isCanopy ? smoothstep(0.65, 0.8, nearness) : 1.0;
#ifdef RICH
  shadowPlace = (shadowProjection * vec4(world + facing.xyz * 0.09, 1.0)).xyz * 0.5 + 0.5;
#else
  lit = paint.rgb * sqrt(ambient + direct + lamplight(world, facing.xyz));
#endif
}`,
  fragment: `${HAZE}
in vec3 world, fog;
in float presence;
out vec4 pixel;
bool isDissolved() {
  return presence <= 0.99 * fract(dot(gl_FragCoord.xy, vec2(0.7549, 0.5698)));
}
#ifdef RICH
${GRAIN}${LAMPS}
uniform highp sampler2DShadow shadows;
flat in vec4 paint, facing;
flat in vec3 ambient, direct;
in vec3 shadowPlace;
float sunshine() {
  vec3 off = abs(shadowPlace - 0.5);
  vec2 nudge = vec2(0.7, -0.7) / vec2(textureSize(shadows, 0));
  float lit = 0.0;
  for (int tap = 0; tap < 4; tap++) {
    lit += texture(shadows, shadowPlace + vec3(nudge[tap & 1], nudge[tap >> 1], -0.0002));
  }
  return mix(lit / 4.0, 1.0, smoothstep(0.42, 0.5, max(off.x, max(off.y, off.z))));
}
// Staggered blocks of this size on a floor, and half as high on a wall.
float courses(vec2 size) {
  vec3 lean = abs(facing.xyz);
  float along = lean.x > lean.z + 0.02 ? world.z : world.x;
  vec2 wall = (lean.y > 0.7 ? world.xz : vec2(along, world.y * 2.0)) / size;
  wall.x += 0.5 * floor(wall.y);
  vec2 inset = (0.5 - abs(fract(wall) - 0.5)) * size / 1.25;
  return mix(0.66, 0.9 + 0.2 * grain(floor(wall)), smoothstep(0.01, 0.045, min(inset.x, inset.y)));
}
void main() {
  if (isDissolved()) discard;
  vec3 lit = paint.rgb * sqrt(ambient + direct * sunshine() + lamplight(world, facing.xyz));
  if (int(facing.w) == ${SURFACE.masonry}) lit *= courses(vec2(1.25));
  if (int(facing.w) == ${SURFACE.planks}) lit *= courses(vec2(4.0, 0.55));
  pixel = vec4(mix(lit, fog, haze(world)), 1.0);
}
#else
in vec3 lit;
void main() {
  if (isDissolved()) discard;
  pixel = vec4(mix(lit, fog, haze(world)), 1.0);
}
#endif`,
};

/** Veils and light: unlit, and fading with the fog. */
export const EFFECT = {
  vertex: `${POSE}
uniform mat4 viewProjection;
uniform vec3 eye;
uniform float reach;
out vec4 paint;
void main() {
  vec3 world = posed();
  gl_Position = viewProjection * vec4(world, 1.0);
  paint = colour * tint;
  float away = distance(world, eye);
  paint.a *= smoothstep(1.5, 5.0, away) * (1.0 - smoothstep(0.5, 1.0, away / reach));
}`,
  fragment: `
in vec4 paint;
out vec4 pixel;
void main() {
  pixel = paint;
}`,
};

/** Ripples that mirror the sky, the more at a slant. */
export const WATER = {
  vertex: `${POSE}
uniform mat4 viewProjection;
out vec3 world;
out vec4 paint;
void main() {
  world = posed();
  gl_Position = viewProjection * vec4(world, 1.0);
  paint = colour * tint;
}`,
  fragment: `${AIR}${HAZE}
uniform float time;
in vec3 world;
in vec4 paint;
out vec4 pixel;
void main() {
  vec3 ray = normalize(world - eye);
  vec2 ripple = sin(world.xz * 1.7 + 1.6 * sin(world.zx * 0.9 + time * 0.7) + time * 1.3);
  vec3 mirrored = reflect(ray, normalize(vec3(ripple.x, 30.0, ripple.y)));
  float sheen = 0.75 * pow(1.0 - abs(mirrored.y) * 0.999, 4.0);
  vec4 surface = mix(paint, vec4(air(mirrored), 1.0), sheen);
  surface += 0.5 * outdoors * smoothstep(0.992, 0.998, dot(mirrored, sun));
  pixel = mix(surface, vec4(air(ray), 1.0), haze(world));
}`,
};

export const SHADOW = {
  vertex: `${POSE}
uniform mat4 shadowProjection;
void main() {
  gl_Position = shadowProjection * vec4(posed(), 1.0);
}`,
  fragment: 'void main() {}',
};

/** One triangle that covers the picture, behind everything. */
export const SKY = {
  vertex: `
uniform mat3 axes;
uniform vec2 spread;
out vec3 ray;
void main() {
  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
  ray = axes * vec3(corner * spread, 1.0);
  gl_Position = vec4(corner, 1.0, 1.0);
}`,
  fragment: `${AIR}${GRAIN}
uniform float time, outdoors;
in vec3 ray;
out vec4 pixel;
float billow(vec2 at) {
  vec2 cell = floor(at), share = smoothstep(0.0, 1.0, fract(at)), next = vec2(1.0, 0.0);
  float near = mix(grain(cell), grain(cell + next), share.x);
  return mix(near, mix(grain(cell + next.yx), grain(cell + 1.0), share.x), share.y);
}
void main() {
  vec3 direction = normalize(ray);
  vec3 sky = air(direction) + outdoors * smoothstep(0.997, 0.9992, dot(direction, sun));
#ifdef RICH
  vec2 at = direction.xz / (abs(direction.y) + 0.16) * 1.5 + time * 0.012;
  float cloud = 0.6 * billow(at) + 0.27 * billow(at * 2.3) + 0.13 * billow(at * 5.1);
  float cover = smoothstep(0.55, 0.68, cloud) * smoothstep(0.04, 0.2, direction.y);
  sky = mix(sky, vec3(1.0, 0.99, 0.96), 0.85 * outdoors * cover);
#endif
  pixel = vec4(sky, 1.0);
}`,
};
