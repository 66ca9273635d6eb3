import { lerp } from '../maths.js';

/** @import { Point, Replica, Solid } from '../../sdk/src/index.js' */

const SURVEY_RADIUS = 50;
/** Tree trunks and the like are too slim to hide anything. */
const LEAST_WIDTH = 1.9;

/** Says how far one can see past the ground and buildings. */
export class Sightlines {
  #replica;
  /** @type {Solid[]} */
  #solids = [];

  /** @param {Replica} replica */
  constructor(replica) {
    this.#replica = replica;
  }

  /** Notes the solids around the viewer. Call it now and then. @param {Point} viewer */
  survey(viewer) {
    this.#solids = this.#replica
      .solidsNear(viewer, SURVEY_RADIUS)
      .filter((solid) => 2 * (solid.radius || solid.halfWidth) > LEAST_WIDTH && solid.height > 4);
  }

  /**
   * The share of the way from `from` to a point that is clear, to a part in 24.
   * @type {(from: Float32Array, x: number, y: number, z: number) => number}
   */
  clearShare(from, x, y, z) {
    for (let step = 1; step <= 24; step++) {
      const share = step / 24;
      if (this.#isInside(lerp(from[0], x, share), lerp(from[1], y, share), lerp(from[2], z, share)))
        return (step - 1) / 24;
    }
    return 1;
  }

  /** @type {(x: number, y: number, z: number) => boolean} */
  #isInside(x, y, z) {
    if (y < (this.#replica.groundAt(x, z) ?? -Infinity) + 0.3) return true;
    for (const { base, height, radius, halfWidth, halfDepth, yaw } of this.#solids) {
      const across = x - base.x;
      const along = z - base.z;
      const extent = radius || halfWidth + halfDepth;
      if (y > base.y + height || across * across + along * along > extent * extent) continue;
      if (radius > 0) return true;
      const sin = Math.sin(yaw);
      const cos = Math.cos(yaw);
      if (
        Math.abs(cos * across - sin * along) < halfWidth &&
        Math.abs(sin * across + cos * along) < halfDepth
      )
        return true;
    }
    return false;
  }
}
