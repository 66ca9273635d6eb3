// Builds a chunk from its message exactly as the server does, so that both collide with the same things.

import { METRES_PER_UNIT, RADIANS_PER_UNIT } from '../wire/world.js';
import { clamp, raised, rounded, vector } from './vector.js';

/** @import { Catalogue, Chunk, Point, Solid, WorldObject } from '../types.js' */
/** @import { ChunkStatic } from '../wire/world.js' */

/** Solids reach this far below their object, so that none hangs over a slope. */
const FOUNDATION_METRES = 2;

/**
 * @param {ChunkStatic} packed
 * @param {number} size
 * @param {Catalogue} catalogue
 */
export function unpackChunk(packed, size, catalogue) {
  const { x: chunkX, z: chunkZ, structures, holes, waterLevel, waters } = packed;
  const side = Math.sqrt(packed.heights.length);
  if (side < 2 || !Number.isInteger(side)) {
    throw new Error(`${packed.heights.length} heights do not make a square grid`);
  }
  const heights = new Float32Array(side * side);
  for (let index = 0, height = 0; index < heights.length; index++) {
    height += packed.heights[index];
    heights[index] = height * METRES_PER_UNIT;
  }
  const biome = catalogue.biomes[packed.biome] ?? '';
  const solids = structures.map((structure) => structure.solid);
  /** @type {Chunk} */
  const chunk = {
    x: chunkX, z: chunkZ, size, side, heights, holes, waterLevel, waters, biome, structures, solids,
    objects: [],
  };

  for (const [index, placed] of packed.objects.entries()) {
    const type = catalogue.objects[placed.type];
    if (!type) throw new Error(`object type ${placed.type} is not in the catalogue`);
    if (placed.scale === 0) continue;
    const x = chunkX * size + placed.x * METRES_PER_UNIT;
    const z = chunkZ * size + placed.z * METRES_PER_UNIT;
    const object = {
      id: { chunkX, chunkZ, index },
      type,
      position: { x, y: Math.fround(groundOf(chunk, { x, z }).height), z },
      yaw: Math.fround(placed.yaw * Math.fround(RADIANS_PER_UNIT)),
      scale: placed.scale * METRES_PER_UNIT,
      depleted: false,
    };
    chunk.objects.push(object);
    if (type.solid) solids.push(solidOf(object, type.solid));
  }
  return chunk;
}

/**
 * @param {WorldObject} object
 * @param {Solid} template
 * @returns {Solid}
 */
function solidOf({ position, yaw, scale }, template) {
  const sized = (/** @type {number} */ metres) => Math.fround(metres * scale);
  return {
    ...template,
    base: rounded(raised(position, -FOUNDATION_METRES)),
    height: Math.fround(sized(template.height) + FOUNDATION_METRES),
    radius: sized(template.radius),
    halfWidth: sized(template.halfWidth),
    halfDepth: sized(template.halfDepth),
    rise: sized(template.rise),
    yaw,
  };
}

/**
 * Bilinear between the grid's points. The gradient points uphill, and is as long as the rise over the run.
 * @param {Chunk} chunk
 * @param {Point} point
 */
export function groundOf(chunk, { x, z }) {
  const { size, side, heights, holes } = chunk;
  const cellsPerMetre = (side - 1) / size;
  const across = (x - chunk.x * size) * cellsPerMetre;
  const along = (z - chunk.z * size) * cellsPerMetre;
  const column = clamp(Math.floor(across), 0, side - 2);
  const row = clamp(Math.floor(along), 0, side - 2);
  const first = row * side + column;
  const nearRise = heights[first + 1] - heights[first];
  const farRise = heights[first + side + 1] - heights[first + side];
  const near = heights[first] + nearRise * (across - column);
  const far = heights[first + side] + farRise * (across - column);
  const eastwards = nearRise + (farRise - nearRise) * (along - row);
  return {
    height: near + (far - near) * (along - row),
    gradient: vector(eastwards * cellsPerMetre, 0, (far - near) * cellsPerMetre),
    isHole: holes.includes(first - row),
  };
}

/**
 * Whether two chunks differ at most in what has been harvested.
 * @param {Chunk} a
 * @param {Chunk} b
 */
export function isSameChunk(a, b) {
  const outline = (/** @type {Chunk} */ chunk) =>
    JSON.stringify(chunk, (key, value) => (key === 'heights' || key === 'depleted' ? undefined : value));
  return a.heights.every((height, index) => height === b.heights[index]) && outline(a) === outline(b);
}
