import { lerp, smoothstep } from '../maths.js';
import { seeThrough } from '../models/effects.js';
import { mix } from '../render/colour.js';

/** @import { Chunk, Solid } from '../../sdk/src/index.js' */
/** @import { Corner } from '../models/effects.js' */

export const WATER = 0x3585bd;
const ROUND_SIDES = 48;

/** How much of the bed it hides, from 0 to 1. @param {number} depth */
const murkOf = (depth) => 0.45 + 0.4 * smoothstep(0, 3, depth);

/** The colour of ground, seen from above through water. @param {number} colour @param {number} depth */
export const submerged = (colour, depth) => (depth > 0 ? mix(colour, WATER, murkOf(depth) + 0.1) : colour);

/**
 * The surfaces of the water in a chunk, about its least corner. Undefined if it has none.
 * @param {Chunk} chunk
 */
export function waterMesh(chunk) {
  const { size, side, heights, waterLevel, waters } = chunk;
  const [left, top, cell] = [chunk.x * size, chunk.z * size, size / (side - 1)];
  const surfaces = waters.map(({ solid }) => ({ y: solid.base.y + solid.height, shores: shoresOf(solid) }));
  if (waterLevel !== undefined) surfaces.push({ y: waterLevel, shores: [] });
  /** @type {Corner[]} */
  const corners = [];
  // Cell by cell, so that it can be clearer where it is shallow.
  for (const { y, shores } of surfaces) {
    for (let index = 0; index < (side - 1) ** 2; index++) {
      const [column, row] = [index % (side - 1), Math.floor(index / (side - 1))];
      const square = [[column, row], [column + 1, row], [column + 1, row + 1], [column, row + 1]].map(
        ([x, z]) => [left + x * cell, top + z * cell, y - heights[z * side + x]],
      );
      // A volume that is under the ground may be in a cave. So may the zone's level, near a hole.
      const isBuried = square.every(([, , depth]) => depth < 0);
      if (isBuried && shores.length === 0 && chunk.holes.length === 0) continue;
      /** @type {Corner[]} */
      const ring = shores
        .reduce(clip, square)
        .map(([x, z, depth]) => [x - left, y, z - top, murkOf(Math.abs(depth))]);
      for (let at = 2; at < ring.length; at++) corners.push(ring[0], ring[at - 1], ring[at]);
    }
  }
  return corners.length > 0 ? seeThrough('water', corners) : undefined;
}

/** @typedef {(point: number[]) => number} Shore How far a point is beyond one side of a volume. */

/** @type {(solid: Solid) => Shore[]} */
function shoresOf({ base, yaw, radius, halfWidth, halfDepth }) {
  const sides = radius > 0 ? ROUND_SIDES : 4;
  return Array.from({ length: sides }, (_, side) => {
    const angle = yaw + (2 * Math.PI * side) / sides;
    const [sin, cos, out] = [Math.sin(angle), Math.cos(angle), radius || (side % 2 ? halfWidth : halfDepth)];
    return ([x, z]) => (x - base.x) * sin + (z - base.z) * cos - out;
  });
}

/**
 * The part of a convex outline that is within a shore.
 * @type {(outline: number[][], shore: Shore) => number[][]}
 */
function clip(outline, shore) {
  return outline.flatMap((from, at) => {
    const to = outline[(at + 1) % outline.length];
    const [here, next] = [shore(from), shore(to)];
    const share = here / (here - next);
    const crossing = here * next < 0 ? [from.map((it, axis) => lerp(it, to[axis], share))] : [];
    return here <= 0 ? [from, ...crossing] : crossing;
  });
}
