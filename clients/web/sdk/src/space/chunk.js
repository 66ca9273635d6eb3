// Builds a chunk from its message exactly as the server does, so that both collide with the same things.

import { METRES_PER_UNIT, RADIANS_PER_UNIT } from '../wire/world.js';

/** @import { Catalogue, Chunk, Solid, WorldObject } from '../types.js' */
/** @import { ChunkStatic } from '../wire/world.js' */

/** Solids reach this far below their object, so that none hangs over a slope. */
const FOUNDATION_METRES = 2;

/**
 * @param {ChunkStatic} packed
 * @param {number} size
 * @param {Catalogue} catalogue
 */
export function unpackChunk(packed, size, catalogue) {
  const { x: chunkX, z: chunkZ, structures } = packed;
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
  const chunk = { x: chunkX, z: chunkZ, size, side, heights, biome, objects: [], structures, solids };

  for (const [index, placed] of packed.objects.entries()) {
    const type = catalogue.objects[placed.type];
    if (!type) throw new Error(`object type ${placed.type} is not in the catalogue`);
    const x = chunkX * size + placed.x * METRES_PER_UNIT;
    const z = chunkZ * size + placed.z * METRES_PER_UNIT;
    const object = {
      id: { chunkX, chunkZ, index },
      type,
      position: { x, y: heightAt(chunk, x, z), z },
      yaw: placed.yaw * RADIANS_PER_UNIT,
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
  return {
    base: { x: position.x, y: position.y - FOUNDATION_METRES, z: position.z },
    height: template.height * scale + FOUNDATION_METRES,
    radius: template.radius * scale,
    halfWidth: template.halfWidth * scale,
    halfDepth: template.halfDepth * scale,
    yaw,
  };
}

/**
 * Bilinear between the grid's points.
 * @param {Chunk} chunk
 * @param {number} x
 * @param {number} z
 */
export function heightAt(chunk, x, z) {
  const { size, side, heights } = chunk;
  const across = ((x - chunk.x * size) * (side - 1)) / size;
  const along = ((z - chunk.z * size) * (side - 1)) / size;
  const column = Math.max(0, Math.min(Math.floor(across), side - 2));
  const row = Math.max(0, Math.min(Math.floor(along), side - 2));
  const first = row * side + column;
  const near = heights[first] + (heights[first + 1] - heights[first]) * (across - column);
  const far = heights[first + side] + (heights[first + side + 1] - heights[first + side]) * (across - column);
  return near + (far - near) * (along - row);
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
