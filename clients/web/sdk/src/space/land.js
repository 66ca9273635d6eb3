import { BuiltSolids } from './built.js';
import { groundOf } from './chunk.js';
import { placeKey, squaresNear } from './grid.js';
import { covers, extentOf, topOf } from './solid.js';

/** @import { Chunk, Point, Solid, Vector3, WorldObject, Zone } from '../types.js' */
/** @import { Mesh } from './mesh.js' */

/** All in view that movers walk on, swim in and run into. */
export class Land {
  /** @type {Map<number, Chunk>} By `placeKey`. */
  chunks = new Map();
  /** @type {Map<string, number>} How many solids in view have each model. */
  models = new Map();
  /** @type {Map<string, Mesh>} Of those models whose geometry has arrived. */
  meshes = new Map();
  #built = new BuiltSolids();

  /** @param {Zone} zone */
  constructor(zone) {
    this.zone = zone;
  }

  /** @param {Chunk} chunk */
  addChunk(chunk) {
    this.chunks.set(placeKey(chunk.x, chunk.z), chunk);
    for (const { solid } of chunk.structures) this.#countModel(solid, 1);
  }

  /** @param {Chunk} chunk */
  deleteChunk(chunk) {
    this.chunks.delete(placeKey(chunk.x, chunk.z));
    for (const { solid } of chunk.structures) this.#countModel(solid, -1);
  }

  /**
   * An entity's solid has come, gone or changed.
   * @param {Solid | undefined} before
   * @param {Solid | undefined} now
   */
  replaceBuilt(before, now) {
    if (before) {
      this.#built.delete(before);
      this.#countModel(before, -1);
    }
    if (now) {
      this.#built.add(now);
      this.#countModel(now, 1);
    }
  }

  /**
   * Undefined outside the view.
   * @param {Point} point
   */
  ground(point) {
    const chunk = this.#chunkAt(point);
    return chunk && groundOf(chunk, point);
  }

  /**
   * The height of the surface of the water that a position is in or above.
   * @param {Vector3} position
   */
  waterAt(position) {
    const chunk = this.#chunkAt(position);
    let level = chunk?.waterLevel;
    for (const { solid } of chunk?.waters ?? []) {
      if (solid.base.y > position.y || !covers(solid, position)) continue;
      level = Math.max(level ?? -Infinity, topOf(solid));
    }
    return level;
  }

  /**
   * @param {Point} point
   * @param {number} distance
   */
  solidsNear(point, distance) {
    /** @type {Set<Solid>} */
    const near = new Set();
    const squares = [...this.#chunksNear(point, distance), ...this.#built.cellsNear(point, distance)];
    for (const { solids } of squares) {
      for (const solid of solids) {
        if (squaredDistance(solid.base, point) < (extentOf(solid) + distance) ** 2) near.add(solid);
      }
    }
    return [...near];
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

  /** @param {Point} point */
  #chunkAt({ x, z }) {
    const size = this.zone.chunkSize;
    return this.chunks.get(placeKey(Math.floor(x / size), Math.floor(z / size)));
  }

  /**
   * @param {Point} point
   * @param {number} distance
   */
  #chunksNear(point, distance) {
    return squaresNear(this.chunks, this.zone.chunkSize, point, distance);
  }

  /**
   * @param {Solid} solid
   * @param {number} change
   */
  #countModel({ model }, change) {
    const count = (this.models.get(model) ?? 0) + change;
    if (model && count > 0) this.models.set(model, count);
    else this.models.delete(model);
  }
}

/**
 * @param {Point} a
 * @param {Point} b
 */
export const squaredDistance = (a, b) => (a.x - b.x) ** 2 + (a.z - b.z) ** 2;
