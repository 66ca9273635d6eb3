// An obstacle grown by a mover's body, so that the mover is a point: its feet.

import {
  clamp, cross, dot, EAST, flat, minus, plus, raised, runOf, scaled, turned, unit, UP, vector, ZERO,
} from './vector.js';

/** @import { Solid, Vector3 } from '../types.js' */

/** @typedef {{radius: number, height: number}} Body An upright cylinder. */
/** @typedef {{share: number, normal: Vector3}} Contact The share is below 0 from within the skin. */
/** @typedef {{normal: Vector3, offset: number}} Plane */

/** Feet may be this far inside a hull, so that rounding never puts them in it. */
export const SKIN = 0.001;

/** The space between pairs of planes: each place at which the body would touch, and more at the corners. */
export class Hull {
  /** @type {Plane[]} */
  #planes = [];
  #circle;

  /**
   * @param {Vector3[]} corners
   * @param {Vector3[]} axes
   * @param {Body} body
   * @param {{centre: Vector3, radius: number}} [circle] A cylinder's.
   */
  constructor(corners, axes, body, circle) {
    this.#circle = circle;
    for (const axis of axes.map(unit)) {
      if (!axis) continue;
      let [least, most] = [Infinity, -Infinity];
      for (const corner of corners) {
        least = Math.min(least, dot(corner, axis));
        most = Math.max(most, dot(corner, axis));
      }
      const [side, head] = [body.radius * runOf(axis), body.height * axis.y];
      this.#planes.push(
        { normal: axis, offset: most + side - Math.min(head, 0) },
        { normal: scaled(axis, -1), offset: side - least + Math.max(head, 0) },
      );
    }
  }

  /**
   * @param {Solid} solid A box, a ramp or a cylinder.
   * @param {Body} body
   */
  static ofSolid({ base, height, radius, halfWidth, halfDepth, yaw, rise }, body) {
    if (radius > 0) {
      const circle = { centre: flat(base), radius: radius + body.radius };
      return new Hull([base, raised(base, height)], [UP], body, circle);
    }
    const [across, ahead] = [turned(EAST, yaw), turned(vector(0, 0, 1), yaw)];
    const corners = [-halfWidth, halfWidth].flatMap((x) => {
      const [back, front] = [-halfDepth, halfDepth].map((z) => plus(plus(base, across, x), ahead, z));
      return [back, front, raised(back, height - rise), raised(front, height)];
    });
    const slope = plus(scaled(UP, 2 * halfDepth), ahead, -rise);
    return new Hull(corners, [UP, slope, across, ahead, plus(across, ahead), minus(across, ahead)], body);
  }

  /**
   * Undefined if it has no area.
   * @param {Vector3[]} corners
   * @param {Body} body
   */
  static ofTriangle([a, b, c], body) {
    const normal = unit(cross(minus(b, a), minus(c, a)));
    if (!normal) return undefined;
    const out = unit(flat(normal)) ?? EAST;
    const along = cross(out, UP);
    const axes = [normal, UP, along, plus(out, along), minus(out, along)];
    for (const edge of [minus(b, a), minus(c, b), minus(a, c)]) {
      const side = cross(edge, UP);
      axes.push(side, cross(side, edge));
    }
    return new Hull([a, b, c], axes, body);
  }

  /** Whether `feet` are more than `depth` inside it. @type {(feet: Vector3, depth: number) => boolean} */
  contains(feet, depth) {
    const { point, planes } = this.#seenFrom(feet, ZERO);
    return planes.every(({ normal, offset }) => dot(point, normal) - offset <= -depth);
  }

  /**
   * How far it is straight up from `feet`, which are inside, to its surface.
   * @param {Vector3} feet
   */
  wayUp(feet) {
    const { point, planes } = this.#seenFrom(feet, ZERO);
    return planes
      .filter(({ normal }) => normal.y > 1e-6)
      .map(({ normal, offset }) => ({ rise: (offset - dot(point, normal)) / normal.y, normal }))
      .reduce((least, top) => (top.rise < least.rise ? top : least));
  }

  /**
   * Where a move first meets it. One that begins inside does not.
   * @type {(from: Vector3, way: Vector3) => Contact | undefined}
   */
  sweep(from, way) {
    let [entry, exit] = [/** @type {Contact | undefined} */ (undefined), 1];
    const { point, planes } = this.#seenFrom(from, way);
    for (const { normal, offset } of planes) {
      const distance = dot(point, normal) - offset;
      const closing = -dot(way, normal);
      if (distance <= -SKIN) {
        if (distance - closing > -SKIN) exit = Math.min(exit, (distance + SKIN) / closing);
      } else if (closing <= 1e-9 || distance - closing > -SKIN / 2) {
        // It stays outside this plane. So a move along a floor or a wall does not catch on its seams.
        return undefined;
      } else if (!entry || distance / closing > entry.share) {
        entry = { share: distance / closing, normal };
      }
    }
    return entry && entry.share < exit ? entry : undefined;
  }

  /**
   * Its planes, and `from` in their terms. A cylinder has tangents where the move enters and leaves it.
   * @type {(from: Vector3, way: Vector3) => {point: Vector3, planes: Plane[]}}
   */
  #seenFrom(from, way) {
    if (!this.#circle) return { point: from, planes: this.#planes };
    const { centre, radius } = this.#circle;
    const point = minus(from, centre);
    const [offset, run] = [flat(point), flat(way)];
    const squared = Math.max(dot(run, run), 1e-18);
    const nearest = -dot(offset, run) / squared;
    const miss = plus(offset, run, nearest);
    const half = Math.sqrt(Math.max(radius * radius - dot(miss, miss), 0) / squared);
    const tangents = [nearest - half, nearest + half].map((share) => ({
      normal: unit(plus(offset, run, clamp(share, 0, 1))) ?? EAST,
      offset: radius,
    }));
    return { point, planes: [...this.#planes, ...tangents] };
  }
}

/**
 * Of several that the feet touch already it is the one most like a floor, since only rounding would tell
 * their shares apart. The order of the hulls never decides.
 * @type {(hulls: Hull[], from: Vector3, way: Vector3) => Contact | undefined}
 */
export function firstContact(hulls, from, way) {
  return hulls
    .flatMap((hull) => hull.sweep(from, way) ?? [])
    .map(({ share, normal }) => ({ share: share < 1e-9 ? 0 : share, normal }))
    .sort(({ share, normal: a }, { share: other, normal: b }) => {
      return share - other || b.y - a.y || a.x - b.x || a.z - b.z;
    })[0];
}
