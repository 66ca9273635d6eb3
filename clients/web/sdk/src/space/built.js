import { placeKey, spanOf, squaresNear } from './grid.js';
import { extentOf } from './solid.js';

/** @import { Point, Solid } from '../types.js' */

const CELL_METRES = 8;
/** The server's limit. It keeps a bad message from taking all memory. */
const MAX_EXTENT_METRES = 48;

/** The solids of entities, by where they are. */
export class BuiltSolids {
  /** @type {Map<number, Point & {solids: Set<Solid>}>} By `placeKey`. */
  #cells = new Map();

  /** @param {Solid} solid */
  add(solid) {
    for (const { x, z } of cellsOf(solid)) {
      const cell = this.#cells.get(placeKey(x, z)) ?? { x, z, solids: new Set() };
      this.#cells.set(placeKey(x, z), cell);
      cell.solids.add(solid);
    }
  }

  /** @param {Solid} solid */
  delete(solid) {
    for (const { x, z } of cellsOf(solid)) {
      const solids = this.#cells.get(placeKey(x, z))?.solids;
      if (solids?.delete(solid) && solids.size === 0) this.#cells.delete(placeKey(x, z));
    }
  }

  /**
   * The cells that come within `distance`. A solid is in each that it may reach into.
   * @param {Point} point
   * @param {number} distance
   */
  cellsNear(point, distance) {
    return squaresNear(this.#cells, CELL_METRES, point, distance);
  }
}

/** @param {Solid} solid */
function* cellsOf(solid) {
  const extent = Math.min(extentOf(solid), MAX_EXTENT_METRES);
  const { minX, minZ, endX, endZ } = spanOf(CELL_METRES, solid.base, extent);
  for (let row = 0; row < endZ - minZ; row++) {
    for (let column = 0; column < endX - minX; column++) yield { x: minX + column, z: minZ + row };
  }
}
