import { clamp, easing, lerp } from '../maths.js';

/** @import { MovementRules, Vector3 } from '../../sdk/src/index.js' */
/** @import { Frame } from '../render/frame.js' */
/** @import { Sightlines } from './sightlines.js' */

/** It looks at a point this far over the head. */
const FOCUS_METRES = 0.2;
/** Keeps the corners of the picture out of walls. */
const MARGIN_METRES = 0.3;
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
  /** How far a ceiling has pushed the focus down. */
  #stoop = 0;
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
    const margin = Math.min(MARGIN_METRES, 0.9 * radius, 0.45 * height);
    const [waist, over] = [{ x, y: y + height / 2, z }, { x, y: y + height + FOCUS_METRES, z }];
    const stoop = (over.y - waist.y) * (1 - this.#sightlines.clearShare(waist, over, margin));
    // It gives way at once, and comes back gently.
    const back = easing(elapsed, 0.2);
    this.#stoop = Math.max(stoop, lerp(this.#stoop, stoop, back));
    const focus = { x, y: over.y - this.#stoop, z };
    camera.turn(this.yaw, this.pitch);
    camera.lookAt(x, focus.y, z, this.distance);
    const eye = { x: camera.eye[0], y: camera.eye[1], z: camera.eye[2] };
    const clear = Math.max(this.distance * this.#sightlines.clearShare(focus, eye, margin), 0.02);
    this.#clear = Math.min(clear, lerp(this.#clear, clear, back));
    camera.lookAt(x, focus.y, z, this.#clear);
  }
}
