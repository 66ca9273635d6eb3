import { minus, turned } from './vector.js';

/** @import { Solid, Vector3 } from '../types.js' */

/** @param {Solid} solid */
export const topOf = (solid) => Math.fround(solid.base.y + solid.height);

/**
 * The radius of a circle around it.
 * @param {Solid} solid
 */
export function extentOf({ model, extent, radius, halfWidth, halfDepth }) {
  return model ? extent : radius || Math.sqrt(halfWidth * halfWidth + halfDepth * halfDepth);
}

/**
 * Whether a point is over or under a box or a cylinder.
 * @param {Solid} solid
 * @param {Vector3} point
 */
export function covers({ base, yaw, radius, halfWidth, halfDepth }, point) {
  const { x, z } = turned(minus(point, base), -yaw);
  return radius > 0 ? Math.hypot(x, z) < radius : Math.abs(x) < halfWidth && Math.abs(z) < halfDepth;
}
