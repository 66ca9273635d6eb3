// Things that are kept by square of the ground plane.

/** @import { Point } from '../types.js' */

/**
 * A number, because a string would be built for every look at the ground.
 * @param {number} x
 * @param {number} z
 */
export const placeKey = (x, z) => x * 2 ** 20 + z;

/**
 * The squares that come within `distance` of `point`: row by row, as the server goes through chunks.
 * @template {Point} Square
 * @param {Map<number, Square>} squares By `placeKey`.
 * @param {number} size
 * @param {Point} point
 * @param {number} distance
 */
export function squaresNear(squares, size, point, distance) {
  const { minX, minZ, endX, endZ } = spanOf(size, point, distance);
  if (!((endX - minX) * (endZ - minZ) <= squares.size)) {
    return [...squares.values()]
      .filter(({ x, z }) => x >= minX && x < endX && z >= minZ && z < endZ)
      .sort((a, b) => a.z - b.z || a.x - b.x);
  }
  const near = [];
  for (let row = 0; row < endZ - minZ; row++) {
    for (let column = 0; column < endX - minX; column++) {
      const square = squares.get(placeKey(minX + column, minZ + row));
      if (square) near.push(square);
    }
  }
  return near;
}

/**
 * @param {number} size
 * @param {Point} point
 * @param {number} distance
 */
export function spanOf(size, { x, z }, distance) {
  const [minX, endX] = [Math.floor((x - distance) / size), Math.floor((x + distance) / size) + 1];
  const [minZ, endZ] = [Math.floor((z - distance) / size), Math.floor((z + distance) / size) + 1];
  return { minX, minZ, endX, endZ };
}
