/** @import { Pose } from '../types.js' */

/** A sample is these numbers, in a row. */
const [TIME, X, Y, Z, YAW, PITCH, ROLL, FIELDS] = [0, 1, 2, 3, 4, 5, 6, 7];
const TURN = 2 * Math.PI;

/** The latest poses of one entity, in a ring that is never allocated again. */
export class Track {
  #samples;
  #newest = 0;
  #count = 0;
  /** @type {Pose} Reused, so that a frame leaves no garbage. */
  #pose = { position: { x: 0, y: 0, z: 0 }, yaw: 0, pitch: 0, roll: 0 };

  /** @param {number} capacity */
  constructor(capacity) {
    this.#samples = new Float64Array(capacity * FIELDS);
  }

  /**
   * Forgets all that came before.
   * @param {number} time
   * @param {Pose} pose
   */
  restart(time, pose) {
    this.#count = 0;
    this.#push(time, pose);
  }

  /**
   * @param {number} time
   * @param {Pose} pose
   * @param {number} period The longest that the server may have kept this move to itself.
   */
  record(time, pose, period) {
    const [samples, last] = [this.#samples, this.#newest];
    const { position: { x, y, z }, yaw, pitch, roll } = pose;
    const moved = x !== samples[last + X] || y !== samples[last + Y] || z !== samples[last + Z];
    const turned =
      yaw !== samples[last + YAW] || pitch !== samples[last + PITCH] || roll !== samples[last + ROLL];
    if (!moved && !turned) return;
    // After a rest, the move must not be spread over all of it. The margin is for rounding.
    if (time - samples[last + TIME] > period + 1e-4) {
      samples.copyWithin(this.#advance(), last, last + FIELDS);
      samples[this.#newest + TIME] = time - period;
    }
    this.#push(time, pose);
  }

  /**
   * Holds the first or last pose outside the times that it has.
   * @param {number} time
   */
  at(time) {
    const samples = this.#samples;
    let to = this.#newest;
    let from = to;
    for (let older = this.#count - 1; older > 0 && samples[from + TIME] > time; older--) {
      to = from;
      from = (from || samples.length) - FIELDS;
    }
    const span = samples[to + TIME] - samples[from + TIME];
    const share = span > 0 ? Math.max(0, (time - samples[from + TIME]) / span) : 0;
    const pose = this.#pose;
    pose.position.x = samples[from + X] + (samples[to + X] - samples[from + X]) * share;
    pose.position.y = samples[from + Y] + (samples[to + Y] - samples[from + Y]) * share;
    pose.position.z = samples[from + Z] + (samples[to + Z] - samples[from + Z]) * share;
    pose.yaw = turn(samples[from + YAW], samples[to + YAW], share);
    pose.pitch = turn(samples[from + PITCH], samples[to + PITCH], share);
    pose.roll = turn(samples[from + ROLL], samples[to + ROLL], share);
    return pose;
  }

  /**
   * @param {number} time
   * @param {Pose} pose
   */
  #push(time, { position, yaw, pitch, roll }) {
    const [samples, at] = [this.#samples, this.#advance()];
    samples[at + TIME] = time;
    samples[at + X] = position.x;
    samples[at + Y] = position.y;
    samples[at + Z] = position.z;
    samples[at + YAW] = yaw;
    samples[at + PITCH] = pitch;
    samples[at + ROLL] = roll;
  }

  /** Makes room for a sample, and returns where. */
  #advance() {
    this.#count = Math.min(this.#count + 1, this.#samples.length / FIELDS);
    this.#newest = (this.#newest + FIELDS) % this.#samples.length;
    return this.#newest;
  }
}

/** @type {(from: number, to: number, share: number) => number} The shorter way round. */
function turn(from, to, share) {
  const change = to - from;
  return from + (change - TURN * Math.round(change / TURN)) * share;
}
