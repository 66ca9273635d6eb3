import { badArgument, finite } from '../wire/arguments.js';
import { clamp, divided, isZero, rounded, withY } from './vector.js';

/** @import { Steering } from '../types.js' */

/** @typedef {Required<Steering>} Intent Its numbers are finite. (x, z) is no longer than 1, nor is y. */

/** @type {Readonly<Intent>} */
export const STILL = { x: 0, y: 0, z: 0, sprint: false, jump: false, aimYaw: 0, aimPitch: 0 };

/**
 * @param {Steering} steering
 * @returns {Intent}
 */
export function intentOf(steering) {
  if (typeof steering !== 'object' || !steering) throw badArgument('steering', 'an object', steering);
  const { x = 0, y = 0, z = 0, sprint, jump, aimYaw = 0, aimPitch = 0 } = steering;
  // Scaled down first, so that the length of a huge vector cannot overflow.
  const scale = Math.max(1, Math.abs(finite('x', x)), Math.abs(finite('z', z)));
  const length = Math.max(1, Math.hypot(x / scale, z / scale));
  return {
    x: x / scale / length,
    y: clamp(finite('y', y), -1, 1),
    z: z / scale / length,
    sprint: Boolean(sprint),
    jump: Boolean(jump),
    aimYaw: finite('aimYaw', aimYaw) % (2 * Math.PI),
    aimPitch: clamp(finite('aimPitch', aimPitch), -Math.PI / 2, Math.PI / 2),
  };
}

/**
 * As the server reads it from the input: shortened once more, in 32-bit floats.
 * @param {Intent} intent
 */
export function directionOf(intent) {
  const { fround } = Math;
  const sent = rounded(intent);
  const length = fround(Math.sqrt(fround(fround(sent.x ** 2) + fround(sent.z ** 2))));
  return withY(rounded(divided(sent, Math.max(length, 1))), sent.y);
}

/** @param {Intent} intent */
export const isMoving = (intent) => !isZero(rounded(intent));

/**
 * @param {Intent} intent
 * @param {number} sequence
 */
export function toInput({ x, y, z, sprint, jump, aimYaw, aimPitch }, sequence) {
  return { sequence: String(sequence), moveX: x, moveY: y, moveZ: z, aimYaw, aimPitch, sprint, jump };
}
