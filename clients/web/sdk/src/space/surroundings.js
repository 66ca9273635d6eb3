// What a body of some size runs into.

import { firstContact, Hull, SKIN } from './hull.js';
import { topOf } from './solid.js';
import {
  clamp, divided, lengthOf, minus, plus, raised, runOf, scaled, turned, vector, ZERO,
} from './vector.js';

/** @import { MovementRules, Replica, Solid, Vector3 } from '../types.js' */
/** @import { Body } from './hull.js' */
/** @import { Land } from './land.js' */

/** In radii: no hull reaches further from its obstacle. */
const HULL_REACH = 1.5;
/** A ledge must be this deep to be stepped onto. */
const TREAD_METRES = 0.1;
/** Hulls are looked up this much further than needed, so that one look serves several moves. */
const SPARE_METRES = 0.1;
/** A long line is swept piece by piece, which passes over what lies beside it or behind the first hit. */
const PIECE_METRES = 8;
const MAX_PIECES = 256;

/** A mover's, for one step. It looks obstacles up as it needs them, and keeps those of the last place. */
export class Surroundings {
  /** Its hulls are complete for feet within this ball. */
  #known = { centre: ZERO, radius: -1, hulls: /** @type {Hull[]} */ ([]) };

  /**
   * @param {Land} land
   * @param {MovementRules} rules
   */
  constructor(land, rules) {
    this.land = land;
    this.rules = rules;
  }

  /**
   * Whether a mover cannot move: it is in a solid, out of view, or by a model that has not arrived.
   * @param {Vector3} feet
   */
  isStuck(feet) {
    const { land, rules } = this;
    const isAwaited = (/** @type {Solid} */ { model }) => model && !land.meshes.has(model);
    return (
      !land.ground(feet) ||
      land.solidsNear(feet, HULL_REACH * rules.radius).some(isAwaited) ||
      this.#hullsBetween(feet, feet).some((hull) => hull.contains(feet, SKIN))
    );
  }

  /**
   * The ground at a place, unless it is a hole, or overhead as in a cave.
   * @param {Vector3} feet
   */
  groundUnder(feet) {
    const ground = this.land.ground(feet);
    return ground && !ground.isHole && ground.height <= feet.y + this.rules.height / 2 ? ground : undefined;
  }

  /** @param {Vector3} normal */
  isGentle(normal) {
    return runOf(normal) <= normal.y * (this.rules.maxGradient + 1e-3);
  }

  /**
   * The first solid in the way.
   * @param {Vector3} from
   * @param {Vector3} way
   */
  sweep(from, way) {
    return firstContact(this.#hullsBetween(from, plus(from, way)), from, way);
  }

  /**
   * How far the feet must rise to get onto the wall that they touch, if it is a step. The second look gets
   * over a rounded edge.
   * @param {Vector3} feet
   * @param {Vector3} outwards
   */
  ledge(feet, outwards) {
    const riseAt = (/** @type {number} */ depth) => this.#riseOutOf(plus(feet, outwards, -depth));
    return riseAt(TREAD_METRES) ?? riseAt(this.rules.radius);
  }

  /**
   * Where the middle of a mover may go from `from`. One that is outside the zone may stay so.
   * @param {Vector3} from
   * @param {Vector3} to
   */
  withinBounds(from, to) {
    const [{ minX, minZ, maxX, maxZ }, { radius }] = [this.land.zone, this.rules];
    const x = clamp(to.x, Math.min(minX + radius, from.x), Math.max(maxX - radius, from.x));
    const z = clamp(to.z, Math.min(minZ + radius, from.z), Math.max(maxZ - radius, from.z));
    return vector(x, to.y, z);
  }

  /**
   * From a place in solids up to a gentle surface, if that is within a step.
   * @param {Vector3} place
   */
  #riseOutOf(place) {
    const most = this.rules.stepHeight + SKIN;
    const hulls = this.#hullsBetween(place, raised(place, most));
    for (let rise = 0, isGentle = false; rise <= most; ) {
      const feet = raised(place, rise);
      const tops = hulls.filter((hull) => hull.contains(feet, SKIN / 4)).map((hull) => hull.wayUp(feet));
      if (tops.length === 0) return isGentle ? rise : undefined;
      const top = tops.reduce((highest, other) => (other.rise >= highest.rise ? other : highest));
      rise += top.rise;
      isGentle = this.isGentle(top.normal);
    }
    return undefined;
  }

  /**
   * @param {Vector3} a
   * @param {Vector3} b
   */
  #hullsBetween(a, b) {
    if ([a, b].some((end) => lengthOf(minus(end, this.#known.centre)) > this.#known.radius)) {
      const [centre, radius] = [scaled(plus(a, b), 0.5), lengthOf(minus(a, b)) / 2 + SPARE_METRES];
      this.#known = { centre, radius, hulls: hullsAlong(this.land, centre, ZERO, this.rules, radius) };
    }
    return this.#known.hulls;
  }
}

/** @type {(land: Land, ...line: Parameters<Replica['sweep']>) => ReturnType<Replica['sweep']>} */
export function sweepLine(land, from, to, { radius = 0, filter } = {}) {
  // A triangle's hull must be thicker than its skin.
  const body = { radius: Math.max(radius, 2 * SKIN), height: 2 * Math.max(radius, 2 * SKIN) };
  const pieces = clamp(Math.ceil(lengthOf(minus(to, from)) / PIECE_METRES), 1, MAX_PIECES);
  const way = divided(minus(to, from), pieces);
  for (let piece = 0; piece < pieces; piece++) {
    const start = raised(plus(from, way, piece), -body.radius);
    const contact = firstContact(hullsAlong(land, start, way, body, SKIN, filter), start, way);
    if (contact) return { share: (piece + contact.share) / pieces, normal: contact.normal };
  }
  return undefined;
}

/**
 * The hulls that feet may touch within `spare` of a line.
 * @type {(land: Land, from: Vector3, way: Vector3, body: Body, spare: number,
 *   filter?: (solid: Solid) => unknown) => Hull[]}
 */
function hullsAlong(land, from, way, body, spare, filter = () => true) {
  const [across, up] = [HULL_REACH * body.radius + spare, body.height / 2 + spare];
  const waist = raised(from, body.height / 2);
  const [bottom, top] = [waist.y + Math.min(way.y, 0) - up, waist.y + Math.max(way.y, 0) + up];
  return land.solidsNear(plus(from, way, 0.5), runOf(way) / 2 + across).filter(filter).flatMap((solid) => {
    const { base, yaw, model, scale } = solid;
    if (!model) return topOf(solid) < bottom || base.y > top ? [] : Hull.ofSolid(solid, body);
    const [start, heading] = [minus(waist, base), way].map((v) => divided(turned(v, -yaw), scale));
    const margin = divided(vector(across, up, across), scale);
    const toZone = (/** @type {Vector3} */ corner) => plus(base, turned(scaled(corner, scale), yaw));
    const triangles = land.meshes.get(model)?.trianglesAlong(start, heading, margin) ?? [];
    return triangles.flatMap((corners) => Hull.ofTriangle(corners.map(toZone), body) ?? []);
  });
}
