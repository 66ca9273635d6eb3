// GLSL. RICH stands for `Quality.rich`. Light is summed as the squares of colours, which is nearly linear.

import { ART_VERTEX } from './art-mesh.js';
import { MAX_LAMPS } from './frame.js';
import { INSTANCE, LIMB, SURFACE, VERTEX } from './mesh.js';

/** @param {Record<string, number>} vertex */
const inputs = (vertex) =>
  Object.entries({ ...vertex, ...INSTANCE })
    .map(([name, size], at) => `layout(location = ${at}) in ${size > 1 ? `vec${size}` : 'float'} ${name};`)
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

const TURN = `
vec2 spun(vec2 v, float angle) {
  float s = sin(angle), c = cos(angle);
  return vec2(c * v.x - s * v.y, s * v.x + c * v.y);
}
vec3 turned(vec3 v) {
  v.xy = spun(v.xy, turn.z);
  v.yz = spun(v.yz, turn.y);
  v.zx = spun(v.zx, turn.x);
  return v;
}`;

const POSE = `
${inputs(VERTEX)}${TURN}
uniform float time;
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

const SUNSHINE = `
uniform highp sampler2DShadow shadows;
float sunshine(vec3 shadowPlace) {
  vec3 off = abs(shadowPlace - 0.5);
  vec2 nudge = vec2(0.7, -0.7) / vec2(textureSize(shadows, 0));
  float lit = 0.0;
  for (int tap = 0; tap < 4; tap++) {
    lit += texture(shadows, shadowPlace + vec3(nudge[tap & 1], nudge[tap >> 1], -0.0002));
  }
  return mix(lit / 4.0, 1.0, smoothstep(0.42, 0.5, max(off.x, max(off.y, off.z))));
}`;

/** Trees that would hide the character lose their leaves. */
const FOLIAGE = `
float foliage(vec3 eye, vec3 focus) {
  return smoothstep(0.65, 0.8, distance(place.xz, eye.xz) / min(distance(focus.xz, eye.xz), 12.0));
}`;

/** Leaves out a share of the pixels, which needs no sorting as blending would. */
const DISSOLVE = `
bool isDissolved(float presence) {
  return presence <= 0.99 * fract(dot(gl_FragCoord.xy, vec2(0.7549, 0.5698)));
}`;

export const MODEL = {
  vertex: `${POSE}${AIR}${LAMPS}${FOLIAGE}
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
  bool isCanopy = int(surface) == ${SURFACE.leafy} && position.y > 2.0;
  presence = isCanopy ? foliage(eye, focus) : tint.a;
#ifdef RICH
  shadowPlace = (shadowProjection * vec4(world + facing.xyz * 0.09, 1.0)).xyz * 0.5 + 0.5;
#else
  lit = paint.rgb * sqrt(ambient + direct + lamplight(world, facing.xyz));
#endif
}`,
  fragment: `${HAZE}${DISSOLVE}
in vec3 world, fog;
in float presence;
out vec4 pixel;
#ifdef RICH
${GRAIN}${LAMPS}${SUNSHINE}
flat in vec4 paint, facing;
flat in vec3 ambient, direct;
in vec3 shadowPlace;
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
  if (isDissolved(presence)) discard;
  vec3 lit = paint.rgb * sqrt(ambient + direct * sunshine(shadowPlace) + lamplight(world, facing.xyz));
  if (int(facing.w) == ${SURFACE.masonry}) lit *= courses(vec2(1.25));
  if (int(facing.w) == ${SURFACE.planks}) lit *= courses(vec2(4.0, 0.55));
  pixel = vec4(mix(lit, fog, haze(world)), 1.0);
}
#else
in vec3 lit;
void main() {
  if (isDissolved(presence)) discard;
  pixel = vec4(mix(lit, fog, haze(world)), 1.0);
}
#endif`,
};

const SKIN = `
${inputs(ART_VERTEX)}${TURN}
uniform highp sampler2D poses;
uniform vec3 idle;
uniform bool hasBones;
out vec4 base;
out vec2 texel;
mat3x4 bone(float index, float pose) {
  ivec2 first = ivec2(3.0 * index, pose), second = first + ivec2(1, 0), third = first + ivec2(2, 0);
  return mat3x4(texelFetch(poses, first, 0), texelFetch(poses, second, 0), texelFetch(poses, third, 0));
}
// A vertex is multiplied by it from the left.
mat3x4 skin() {
  if (!hasBones) return mat3x4(1.0);
  vec3 pose = limbs.x + limbs.y > 0.0 ? limbs.xyz : idle;
  mat3x4 sum = mat3x4(0.0);
  for (int part = 0; part < 4; part++) {
    if (weights[part] == 0.0) continue;
    sum += weights[part] * ((1.0 - pose.z) * bone(bones[part], pose.x) + pose.z * bone(bones[part], pose.y));
  }
  return sum;
}`;

const PAINT = `${DISSOLVE}
uniform sampler2D paint;
uniform float cutoff;
in vec4 base;
in vec2 texel;
vec4 painted() {
  vec4 colour = base * texture(paint, texel);
  return vec4(colour.rgb, cutoff < 0.0 ? colour.a : step(cutoff, colour.a));
}`;

/** A game's own models, in the same light as ours. */
export const ART = {
  vertex: `${SKIN}${AIR}${FOLIAGE}
uniform mat4 viewProjection;
uniform vec3 eye, focus;
out vec3 world, front, fog;
out float presence, flash;
void main() {
  mat3x4 bent = skin();
  vec3 local = (vec4(position, 1.0) * bent) * scale;
  world = place.xyz + turned(local);
  gl_Position = viewProjection * vec4(world, 1.0);
  vec3 x = bent[0].xyz, y = bent[1].xyz, z = bent[2].xyz;
  vec3 skewed = normal * mat3(cross(y, z), cross(z, x), cross(x, y)) * sign(dot(x, cross(y, z)));
  front = skewed == vec3(0.0) ? skewed : normalize(turned(skewed));
  base = colour;
  texel = uv;
  flash = place.w;
  fog = air(normalize(world - eye));
  presence = limbs.w > 0.0 && local.y > 2.0 ? foliage(eye, focus) : tint.a;
}`,
  fragment: `${HAZE}${PAINT}${LAMPS}
#ifdef RICH
${SUNSHINE}
uniform mat4 shadowProjection;
#endif
uniform vec3 sun, sunlight, skylight, bounce, glow;
in vec3 world, front, fog;
in float presence, flash;
out vec4 pixel;
void main() {
  vec3 facet = cross(dFdx(world - eye), dFdy(world - eye));
  vec4 colour = painted();
  if (isDissolved(presence * colour.a)) discard;
  // A model with no normals is flat-shaded.
  vec3 facing = normalize(front == vec3(0.0) ? facet : gl_FrontFacing ? front : -front);
  vec3 direct = sunlight * sunlight * max(dot(facing, sun), 0.0);
#ifdef RICH
  direct *= sunshine((shadowProjection * vec4(world + facing * 0.09, 1.0)).xyz * 0.5 + 0.5);
#endif
  vec3 ambient = mix(bounce * bounce, skylight * skylight, 0.5 + 0.5 * facing.y);
  vec3 light = ambient + direct + lamplight(world, facing);
  vec3 lit = pow(mix(colour.rgb, vec3(1.0, 0.1, 0.07), flash) * light + glow, vec3(1.0 / 2.2));
  pixel = vec4(mix(lit, fog, haze(world)), 1.0);
}`,
};

export const ART_SHADOW = {
  vertex: `${SKIN}
uniform mat4 shadowProjection;
void main() {
  gl_Position = shadowProjection * vec4(place.xyz + turned((vec4(position, 1.0) * skin()) * scale), 1.0);
  base = colour;
  texel = uv;
}`,
  fragment: `${PAINT}
void main() {
  if (isDissolved(painted().a)) discard;
}`,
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
