import { clamp, easing, lerp } from '../maths.js';

/** @import { MovementRules, Vector3 } from '../../sdk/src/index.js' */
/** @import { Frame } from '../render/frame.js' */
/** @import { Sightlines } from './sightlines.js' */

/** It looks at a point this far over the head. */
const FOCUS_METRES = 0.2;
/** Keeps the corners of the picture out of walls. */
const MARGIN_METRES = 0.3;
const UPWARDS = Math.PI / 2;
const GLIDE_SECONDS = 0.2;
/** Further than this, the camera cuts. */
const MAX_GLIDE_METRES = 12;

/** Keeps the camera behind the character, and out of walls, roofs and hills. */
export class Orbit {
  /** It starts by looking north. */
  yaw = Math.PI;
  pitch = 0.26;
  distance = 10;
  #clear = this.distance;
  /** From the waist to the focus. */
  #lift = 1;
  /** How much of the pitch a ceiling has taken. */
  #dip = 0;
  #sightlines;
  /** What it looked at in the last frame, and how far that was from the feet. */
  #aim = { x: NaN, y: NaN, z: NaN };
  #lag = { x: 0, y: 0, z: 0 };

  /** @param {Sightlines} sightlines */
  constructor(sightlines) {
    this.#sightlines = sightlines;
  }

  /** @param {number} yaw @param {number} pitch */
  turnBy(yaw, pitch) {
    this.yaw += yaw;
    this.pitch = clamp(this.pitch + pitch, -0.35, 1.45);
  }

  /** @param {number} factor */
  zoomBy(factor) {
    this.distance = clamp(this.distance * factor, 3, 36);
  }

  /** The feet have leapt, as into a saddle. @param {Vector3} feet */
  glideTo({ x, y, z }) {
    const lag = { x: this.#aim.x - x, y: this.#aim.y - y, z: this.#aim.z - z };
    if (Math.hypot(lag.x, lag.y, lag.z) < MAX_GLIDE_METRES) this.#lag = lag;
  }

  /** @param {Frame} frame @param {Vector3} feet @param {MovementRules} body */
  follow({ camera, elapsed }, feet, { radius, height }) {
    for (const axis of /** @type {const} */ (['x', 'y', 'z'])) {
      this.#lag[axis] *= 1 - easing(elapsed, GLIDE_SECONDS);
      this.#aim[axis] = feet[axis] + this.#lag[axis];
    }
    const { x, y, z } = this.#aim;
    const [sin, cos] = [Math.sin(this.yaw), Math.cos(this.yaw)];
    const margin = Math.min(MARGIN_METRES, 0.9 * radius, 0.45 * height);
    /** @type {(from: Vector3, pitch: number, most: number) => number} How far it can back off that way. */
    const room = (from, pitch, most) => {
      const [run, rise] = [-most * Math.cos(pitch), most * Math.sin(pitch)];
      const to = { x: from.x + run * sin, y: from.y + rise, z: from.z + run * cos };
      return most * this.#sightlines.clearShare(from, to, margin);
    };
    const back = easing(elapsed, 0.2);
    /** @type {(last: number, most: number) => number} It gives way at once, and comes back gently. */
    const yielding = (last, most) => Math.min(most, lerp(last, most, back));

    const waist = y + height / 2;
    this.#lift = yielding(this.#lift, room({ x, y: waist, z }, UPWARDS, height / 2 + FOCUS_METRES));
    const focus = { x, y: waist + this.#lift, z };
    // Under a ceiling it looks more level, rather than coming down onto the character's head.
    const headroom = room(focus, UPWARDS, this.distance);
    const isIndoors = headroom < this.distance * Math.sin(this.pitch);
    const steepest = isIndoors ? Math.atan2(0.9 * headroom, room(focus, 0, this.distance)) : UPWARDS;
    this.#dip = lerp(this.#dip, Math.max(this.pitch - steepest, 0), easing(elapsed, 0.1));
    const pitch = this.pitch - this.#dip;
    this.#clear = yielding(this.#clear, Math.max(room(focus, pitch, this.distance), 0.02));
    camera.turn(this.yaw, pitch);
    camera.lookAt(x, focus.y, z, this.#clear);
  }
}
