import { clamp, easing } from '../maths.js';

/** @import { Vector3 } from '../../sdk/src/index.js' */
/** @import { Frame } from '../render/frame.js' */
/** @import { Sightlines } from './sightlines.js' */

const FOCUS_HEIGHT = 2;
const GLIDE_SECONDS = 0.2;
/** Further than this, the camera cuts. */
const MAX_GLIDE_METRES = 12;

/** Keeps the camera behind the character, and out of walls and hills. */
export class Orbit {
  /** It starts by looking north. */
  yaw = Math.PI;
  pitch = 0.26;
  distance = 10;
  #clear = this.distance;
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

  /** @param {Frame} frame @param {Vector3} feet */
  follow({ camera, elapsed }, feet) {
    for (const axis of /** @type {const} */ (['x', 'y', 'z'])) {
      this.#lag[axis] *= 1 - easing(elapsed, GLIDE_SECONDS);
      this.#aim[axis] = feet[axis] + this.#lag[axis];
    }
    const { x, y, z } = this.#aim;
    camera.turn(this.yaw, this.pitch);
    camera.lookAt(x, y + FOCUS_HEIGHT, z, this.distance);
    const { eye, focus } = camera;
    const clear = Math.max(this.distance * this.#sightlines.clearShare(focus, eye[0], eye[1], eye[2]), 0.8);
    this.#clear += (clear - this.#clear) * easing(elapsed, clear < this.#clear ? 0.03 : 0.2);
    camera.lookAt(x, y + FOCUS_HEIGHT, z, this.#clear);
  }
}
