// A disc against the footprint of a solid. Boxes keep their square corners, however large the disc.

/** @import { Point, Solid } from '../types.js' */

/**
 * @typedef {object} Contact Where a moving disc first touches a solid.
 * @property {number} fraction The part of the move that was made.
 * @property {Point} normal Points away from the solid.
 */

/** @param {Solid} solid */
export const topOf = (solid) => solid.base.y + solid.height;

/**
 * The radius of the smallest circle around it.
 * @param {Solid} solid
 */
export function extentOf({ radius, halfWidth, halfDepth }) {
  return radius > 0 ? radius : Math.sqrt(halfWidth * halfWidth + halfDepth * halfDepth);
}

/**
 * @param {Solid} solid
 * @param {Point} centre
 * @param {number} radius
 */
export function covers(solid, centre, radius) {
  const offset = { x: centre.x - solid.base.x, z: centre.z - solid.base.z };
  if (solid.radius > 0) return Math.hypot(offset.x, offset.z) < solid.radius + radius;
  const local = rotate(offset, solid.yaw);
  return Math.abs(local.x) < solid.halfWidth + radius && Math.abs(local.z) < solid.halfDepth + radius;
}

/**
 * A disc that starts inside may move outwards, but no deeper.
 * @param {Solid} solid
 * @param {Point} from
 * @param {Point} shift
 * @param {number} radius
 */
export function sweep(solid, from, shift, radius) {
  const offset = { x: from.x - solid.base.x, z: from.z - solid.base.z };
  let contact;
  if (solid.radius > 0) {
    contact = sweepCircle(offset, shift, solid.radius + radius);
  } else {
    const half = { x: solid.halfWidth + radius, z: solid.halfDepth + radius };
    const local = sweepBox(rotate(offset, solid.yaw), rotate(shift, solid.yaw), half);
    contact = local && { fraction: local.fraction, normal: rotate(local.normal, -solid.yaw) };
  }
  // A slide along the surface must not count as meeting it again.
  return contact && dot(contact.normal, shift) < -1e-5 && contact.fraction <= 1 ? contact : undefined;
}

/**
 * @param {Point} offset
 * @param {Point} shift
 * @param {number} radius
 * @returns {Contact | undefined}
 */
function sweepCircle(offset, shift, radius) {
  const outside = dot(offset, offset) - radius * radius;
  if (outside <= 0) {
    const length = Math.hypot(offset.x, offset.z);
    return length > 0 ? { fraction: 0, normal: { x: offset.x / length, z: offset.z / length } } : undefined;
  }
  const approach = -dot(offset, shift);
  const discriminant = approach * approach - dot(shift, shift) * outside;
  if (approach <= 0 || discriminant < 0) return undefined;
  const fraction = outside / (approach + Math.sqrt(discriminant));
  const normal = { x: (offset.x + shift.x * fraction) / radius, z: (offset.z + shift.z * fraction) / radius };
  return { fraction, normal };
}

/**
 * @param {Point} offset
 * @param {Point} shift
 * @param {Point} half
 * @returns {Contact | undefined}
 */
function sweepBox(offset, shift, half) {
  const gap = { x: Math.abs(offset.x) - half.x, z: Math.abs(offset.z) - half.z };
  const face = (/** @type {'x' | 'z'} */ axis) => ({ x: 0, z: 0, [axis]: offset[axis] < 0 ? -1 : 1 });
  if (gap.x <= 0 && gap.z <= 0) return { fraction: 0, normal: face(gap.z > gap.x ? 'z' : 'x') };
  for (const [axis, other] of /** @type {const} */ ([['x', 'z'], ['z', 'x']])) {
    const closing = -dot(shift, face(axis));
    const fraction = gap[axis] / closing;
    const across = offset[other] + shift[other] * fraction;
    if (gap[axis] > 0 && closing > 0 && Math.abs(across) <= half[other]) {
      return { fraction, normal: face(axis) };
    }
  }
  return undefined;
}

/**
 * @param {Point} a
 * @param {Point} b
 */
export const dot = (a, b) => a.x * b.x + a.z * b.z;

/**
 * @param {Point} point
 * @param {number} angle
 */
function rotate({ x, z }, angle) {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return { x: cos * x - sin * z, z: sin * x + cos * z };
}
