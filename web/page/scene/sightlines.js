import { lerp } from '../maths.js';

/** @import { Entity, Replica, Solid, Vector3 } from '../../sdk/src/index.js' */

/** Tree trunks and the like are too slim to hide anything. */
const LEAST_RADIUS = 0.95;
/** The ground is looked at so many times along a line. */
const SAMPLES = 24;

/** @param {Solid} solid */
const hides = ({ radius }) => radius === 0 || radius > LEAST_RADIUS;

/** @type {(from: Vector3, to: Vector3, share: number) => Vector3} */
const between = (from, to, share) => ({
  x: lerp(from.x, to.x, share),
  y: lerp(from.y, to.y, share),
  z: lerp(from.z, to.z, share),
});

/** Says how far one can see past the ground and solids. */
export class Sightlines {
  #replica;

  /** @param {Replica} replica */
  constructor(replica) {
    this.#replica = replica;
  }

  /**
   * Whether the top of something can be seen. Its own solid does not hide it.
   * @type {(eye: Float32Array, thing: Vector3 & {height: number, entity?: Entity}) => boolean}
   */
  shows(eye, { x, y, z, height, entity }) {
    const [from, to] = [{ x: eye[0], y: eye[1], z: eye[2] }, { x, y: y + height, z }];
    const filter = (/** @type {Solid} */ solid) => solid !== entity?.solid && hides(solid);
    return this.#shareToGround(from, to, 0) === 1 && !this.#replica.sweep(from, to, { filter });
  }

  /**
   * The share of a way that stays `margin` clear of everything.
   * @type {(from: Vector3, to: Vector3, margin: number) => number}
   */
  clearShare(from, to, margin) {
    const solid = this.#replica.sweep(from, to, { radius: margin, filter: hides });
    return Math.min(solid?.share ?? 1, this.#shareToGround(from, to, margin));
  }

  /**
   * Where a way meets a solid or the ground, or else its end.
   * @type {(from: Vector3, to: Vector3) => Vector3}
   */
  endOf(from, to) {
    to = between(from, to, this.#replica.sweep(from, to, { filter: hides })?.share ?? 1);
    // Each pass narrows it down to one step of the last.
    for (let pass = 0; pass < 3; pass++) {
      const share = this.#shareToGround(from, to, 0);
      if (share === 1) return to;
      [from, to] = [between(from, to, share), between(from, to, share + 1 / SAMPLES)];
    }
    return from;
  }

  /**
   * A way may begin in a cave, and passes from one side of the ground to the other only through a hole.
   * @type {(from: Vector3, to: Vector3, margin: number) => number}
   */
  #shareToGround(from, to, margin) {
    const replica = this.#replica;
    let isAbove = from.y >= (replica.groundAt(from.x, from.z) ?? -Infinity);
    for (let step = 1; step <= SAMPLES; step++) {
      const share = step / SAMPLES;
      const [x, z] = [lerp(from.x, to.x, share), lerp(from.z, to.z, share)];
      const height = lerp(from.y, to.y, share) - (replica.groundAt(x, z) ?? NaN);
      if (replica.isHoleAt(x, z)) isAbove = height >= 0;
      else if (isAbove ? height < margin : height > -margin) return (step - 1) / SAMPLES;
    }
    return 1;
  }
}
