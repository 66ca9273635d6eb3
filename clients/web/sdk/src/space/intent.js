import { badArgument, finite } from '../wire/arguments.js';

/** @import { Steering } from '../types.js' */

/** @typedef {Required<Steering>} Intent Its numbers are finite, and its direction is no longer than 1. */

/** @type {Readonly<Intent>} */
export const STILL = { x: 0, z: 0, sprint: false, jump: false, aimYaw: 0, aimPitch: 0 };

/**
 * @param {Steering} steering
 * @returns {Intent}
 */
export function intentOf(steering) {
  if (typeof steering !== 'object' || !steering) throw badArgument('steering', 'an object', steering);
  const { x = 0, z = 0, sprint, jump, aimYaw = 0, aimPitch = 0 } = steering;
  // Scaled down first, so that the length of a huge vector cannot overflow.
  const scale = Math.max(1, Math.abs(finite('x', x)), Math.abs(finite('z', z)));
  const length = Math.max(1, Math.hypot(x / scale, z / scale));
  return {
    x: x / scale / length,
    z: z / scale / length,
    sprint: Boolean(sprint),
    jump: Boolean(jump),
    aimYaw: finite('aimYaw', aimYaw) % (2 * Math.PI),
    aimPitch: Math.max(-Math.PI / 2, Math.min(finite('aimPitch', aimPitch), Math.PI / 2)),
  };
}

/** @param {Intent} intent */
export const isMoving = ({ x, z }) => x !== 0 || z !== 0;

/**
 * @param {Intent} intent
 * @param {number} sequence
 */
export function toInput({ x, z, sprint, jump, aimYaw, aimPitch }, sequence) {
  return { sequence: String(sequence), moveX: x, moveZ: z, aimYaw, aimPitch, sprint, jump };
}
