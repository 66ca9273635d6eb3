import { MathUtils, Vector3 } from 'three';

/** @import { Client, Replica, Solid } from '@marchland/client' */
/** @import { Camera } from 'three' */

/** Keeps the corners of the picture out of walls. */
const MARGIN_METRES = 0.3;
const GROUND_SAMPLES = 32;

/** Tree trunks are too slim to be worth a jolt. @param {Solid} solid */
const hides = ({ radius }) => radius === 0 || radius > 1;

/** Follows the character from behind, and stays on its side of walls, roofs and the ground. */
export class FollowCamera {
  /** Which way it looks. It starts by looking north. */
  yaw = Math.PI;
  focus = new Vector3();
  #pitch = 0.18;
  #wanted = 7;
  #distance = this.#wanted;
  #client;
  #camera;

  /** @param {Client} client @param {Camera} camera */
  constructor(client, camera) {
    this.#client = client;
    this.#camera = camera;
  }

  /** @param {number} yaw @param {number} pitch */
  turn(yaw, pitch) {
    this.yaw += yaw;
    this.#pitch = MathUtils.clamp(this.#pitch + pitch, -0.5, 1.4);
  }

  /** @param {number} factor */
  zoom(factor) {
    this.#wanted = MathUtils.clamp(this.#wanted * factor, 2, 25);
  }

  /** @param {number} now @param {number} seconds since the last frame */
  update(now, seconds) {
    const { replica, own, movement } = this.#client;
    const { focus } = this;
    focus.copy(this.#client.ownPose(now).position);
    // A sweep passes through what it begins in, so it must begin within the character.
    focus.y += (own.movement ?? movement).height - MARGIN_METRES - 0.05;
    const back = new Vector3().setFromSphericalCoords(1, Math.PI / 2 - this.#pitch, this.yaw + Math.PI);
    const end = focus.clone().addScaledVector(back, this.#wanted);
    const toSolid = replica.sweep(focus, end, { radius: MARGIN_METRES, filter: hides })?.share ?? 1;
    const room = Math.max(this.#wanted * Math.min(toSolid, shareToGround(replica, focus, end)), 0.01);
    // It gives way at once, and comes back gently.
    this.#distance = Math.min(room, MathUtils.damp(this.#distance, room, 5, seconds));
    this.#camera.position.copy(focus).addScaledVector(back, this.#distance);
    this.#camera.lookAt(focus);
  }
}

/**
 * How much of a line stays clear of the ground. It may begin in a cave, and changes sides only in a hole.
 * @type {(replica: Replica, from: Vector3, to: Vector3) => number}
 */
function shareToGround(replica, from, to) {
  const point = new Vector3();
  let side = 0;
  for (let step = 0; step <= GROUND_SAMPLES; step++) {
    const { x, y, z } = point.lerpVectors(from, to, step / GROUND_SAMPLES);
    const height = y - (replica.groundAt(x, z) ?? -Infinity);
    if (step === 0 || replica.isHoleAt(x, z)) side = height < 0 ? -1 : 1;
    else if (side * height < MARGIN_METRES) return (step - 1) / GROUND_SAMPLES;
  }
  return 1;
}
