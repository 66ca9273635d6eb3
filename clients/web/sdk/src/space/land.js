import { heightAt } from './chunk.js';
import { extentOf } from './solid.js';

/** @import { Chunk, Point, Solid, WorldObject, Zone } from '../types.js' */

/**
 * A number, because a string would be built for every look at the ground.
 * @param {number} x
 * @param {number} z
 */
export const placeKey = (x, z) => x * 2 ** 20 + z;

/** The chunks in view: the ground that movers walk on, and what stands on it. */
export class Land {
  /** @type {Map<number, Chunk>} By `placeKey`. */
  chunks = new Map();

  /** @param {Zone} zone */
  constructor(zone) {
    this.zone = zone;
  }

  /**
   * @param {number} x
   * @param {number} z
   */
  groundAt(x, z) {
    const size = this.zone.chunkSize;
    const chunk = this.chunks.get(placeKey(Math.floor(x / size), Math.floor(z / size)));
    return chunk && heightAt(chunk, x, z);
  }

  /**
   * @param {Point} point
   * @param {number} distance
   */
  solidsNear(point, distance) {
    /** @type {Solid[]} */
    const near = [];
    for (const chunk of this.#chunksNear(point, distance)) {
      for (const solid of chunk.solids) {
        if (squaredDistance(solid.base, point) < (extentOf(solid) + distance) ** 2) near.push(solid);
      }
    }
    return near;
  }

  /**
   * @param {Point} point
   * @param {number} distance
   * @returns {WorldObject[]}
   */
  objectsNear(point, distance) {
    return this.#chunksNear(point, distance)
      .flatMap((chunk) => chunk.objects.filter((it) => squaredDistance(it.position, point) <= distance ** 2))
      .sort((a, b) => squaredDistance(a.position, point) - squaredDistance(b.position, point));
  }

  /**
   * Row by row, as the server goes through them.
   * @param {Point} point
   * @param {number} distance
   */
  #chunksNear(point, distance) {
    const size = this.zone.chunkSize;
    const [minX, endX] = [Math.floor((point.x - distance) / size), Math.ceil((point.x + distance) / size)];
    const [minZ, endZ] = [Math.floor((point.z - distance) / size), Math.ceil((point.z + distance) / size)];
    if (!((endX - minX) * (endZ - minZ) <= this.chunks.size)) {
      return [...this.chunks.values()]
        .filter(({ x, z }) => x >= minX && x < endX && z >= minZ && z < endZ)
        .sort((a, b) => a.z - b.z || a.x - b.x);
    }
    const chunks = [];
    for (let row = 0; row < endZ - minZ; row++) {
      for (let column = 0; column < endX - minX; column++) {
        const chunk = this.chunks.get(placeKey(minX + column, minZ + row));
        if (chunk) chunks.push(chunk);
      }
    }
    return chunks;
  }
}

/**
 * @param {Point} a
 * @param {Point} b
 */
export const squaredDistance = (a, b) => (a.x - b.x) ** 2 + (a.z - b.z) ** 2;
