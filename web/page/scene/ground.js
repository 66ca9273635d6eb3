// The colour of the ground, for the world and the minimap alike.

import { choose, hashText, lerp, noise, smoothstep } from '../maths.js';
import { atmosphereOf } from '../render/atmosphere.js';
import { mix, shade } from '../render/colour.js';
import { place } from '../render/mesh.js';

/** @import { Chunk, Client, Replica, Vector3, Volume, Zone } from '../../sdk/src/index.js' */

/** Two tones each, which mingle in patches. */
const BIOMES = new Map([
  ['meadow', [0x76b04e, 0xa2c45c]],
  ['forest', [0x5a9a4a, 0x84b150]],
  ['highland', [0x8a9f62, 0xb3ae7a]],
]);
const EARTH = 0xc9ab78;
const CLIFF = 0x918d86;
const LOWLAND = 0x4a9460;
const UPLAND = 0xc5c49a;
const VAULT = 0x828a8e;

/** In metres from a spot. One who walks up stairs is shown a little within them. */
const FLOOR_SEARCH = { above: 0.5, below: 12 };

/** A round trigger at least this wide is taken for a settlement, and given a square and lanes. */
const SETTLEMENT_RADIUS = 15;

/** @param {Zone} zone */
export const settlementsOf = (zone) => zone.triggers.filter(({ shape }) => shape.radius >= SETTLEMENT_RADIUS);

/** @param {string} biome */
const tonesOf = (biome) => BIOMES.get(biome || 'meadow') ?? choose([...BIOMES.values()], hashText(biome));

/** Colours one chunk, blending into its neighbours' biomes. */
export class GroundPainter {
  #chunk;
  #outdoors;
  #settlements;
  /** Of the 3 by 3 chunks around it, x fastest. */
  #tones;

  /** @param {Client} client @param {Chunk} chunk */
  constructor({ zone, replica }, chunk) {
    this.#chunk = chunk;
    this.#outdoors = atmosphereOf(zone).outdoors;
    this.#settlements = settlementsOf(zone);
    this.#tones = Array(9).fill(tonesOf(chunk.biome));
    for (const other of replica.chunks.values()) {
      if (!areNeighbours(chunk, other)) continue;
      this.#tones[3 * (other.z - chunk.z + 1) + other.x - chunk.x + 1] = tonesOf(other.biome);
    }
  }

  /**
   * `level` is 1 on flat ground, and 0 on a sheer face.
   * @type {(x: number, y: number, z: number, level: number) => number}
   */
  colourAt(x, y, z, level) {
    if (!this.#outdoors) return shade(VAULT, level > 0.9 && y > 8 ? 0.15 : 0.85 + 0.2 * noise(x / 4, z / 4));
    const growth = mix(this.#growthAt(x, z), y > 0 ? UPLAND : LOWLAND, 0.45 * smoothstep(5, 30, Math.abs(y)));
    return mix(mix(growth, EARTH, this.wearAt(x, z)), CLIFF, smoothstep(0.93, 0.8, level));
  }

  /** From 0 to 1: how bare it has been trodden. @type {(x: number, z: number) => number} */
  wearAt(x, z) {
    let wear = 0;
    for (const { shape } of this.#settlements) {
      const across = Math.abs(x - shape.base.x);
      const along = Math.abs(z - shape.base.z);
      const out = Math.sqrt(across * across + along * along) / shape.radius;
      if (out > 1.5) continue;
      const lane = smoothstep(4.2, 1.2, Math.min(across, along)) * smoothstep(1.5, 0.9, out);
      wear = Math.max(wear, lane, smoothstep(0.42, 0.25, out));
    }
    return wear;
  }

  /** @type {(x: number, z: number) => number} */
  #growthAt(x, z) {
    const patch = smoothstep(0.2, 0.8, 0.65 * noise(x / 23, z / 23) + 0.35 * noise(x / 7, z / 7));
    const across = x / this.#chunk.size - this.#chunk.x + 0.5;
    const along = z / this.#chunk.size - this.#chunk.z + 0.5;
    const first = 3 * Math.floor(along) + Math.floor(across);
    const near = mix(this.#tone(first, patch), this.#tone(first + 1, patch), across % 1);
    const far = mix(this.#tone(first + 3, patch), this.#tone(first + 4, patch), across % 1);
    return mix(near, far, along % 1);
  }

  /** @type {(index: number, patch: number) => number} */
  #tone(index, patch) {
    return mix(this.#tones[index][0], this.#tones[index][1], patch);
  }
}

/** @type {(a: Chunk, b: Chunk) => boolean} */
export const areNeighbours = (a, b) => Math.abs(a.x - b.x) <= 1 && Math.abs(a.z - b.z) <= 1;

/** Where its base is. NaN outside the view. @type {(replica: Replica, volume: Volume) => number} */
export const floorOf = (replica, { shape: { base } }) => (replica.groundAt(base.x, base.z) ?? NaN) + base.y;

/**
 * A placement that lies `lift` above what is under a spot: a solid, or else the ground.
 * @type {(replica: Replica, spot: Vector3, lift: number, yaw?: number) => ReturnType<typeof place>}
 */
export function placeOnFloor(replica, { x, y, z }, lift, yaw = 0) {
  const ground = replica.isHoleAt(x, z) ? Infinity : (replica.groundAt(x, z) ?? y);
  if (Math.abs(y - ground) < 0.05) return placeOnGround(replica, x, z, lift, yaw);
  const top = y + FLOOR_SEARCH.above;
  const bottom = Math.max(y - FLOOR_SEARCH.below, ground < top ? ground : -Infinity);
  const hit = replica.sweep({ x, y: top, z }, { x, y: bottom, z });
  if (!hit) return ground < top ? placeOnGround(replica, x, z, lift, yaw) : place(x, y + lift, z).turned(yaw);
  const { share, normal } = hit;
  const ahead = normal.x * Math.sin(yaw) + normal.z * Math.cos(yaw);
  const aside = normal.x * Math.cos(yaw) - normal.z * Math.sin(yaw);
  return place(x, lerp(top, bottom, share) + lift, z).turned(yaw, Math.asin(ahead), -Math.asin(aside));
}

/**
 * A placement that lies along the slope, `lift` above it.
 * @type {(replica: Replica, x: number, z: number, lift: number, yaw?: number) => ReturnType<typeof place>}
 */
export function placeOnGround(replica, x, z, lift, yaw = 0) {
  const sin = Math.sin(yaw) / 2;
  const cos = Math.cos(yaw) / 2;
  const y = replica.groundAt(x, z) ?? 0;
  const ahead = 2 * ((replica.groundAt(x + sin, z + cos) ?? y) - y);
  const aside = 2 * ((replica.groundAt(x + cos, z - sin) ?? y) - y);
  // Anything steeper is the foot of a wall.
  const isSlope = Math.abs(ahead) < 1 && Math.abs(aside) < 1;
  return place(x, y + lift, z).turned(yaw, isSlope ? -Math.atan(ahead) : 0, isSlope ? Math.atan(aside) : 0);
}
