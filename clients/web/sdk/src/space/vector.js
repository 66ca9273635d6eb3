// Vectors, which are never changed. One on the ground plane has a y of 0.

/** @import { Vector3 } from '../types.js' */

/** @type {(x: number, y: number, z: number) => Vector3} */
export const vector = (x, y, z) => ({ x, y, z });

export const ZERO = vector(0, 0, 0);
export const EAST = vector(1, 0, 0);
export const UP = vector(0, 1, 0);

/** @type {(a: Vector3, b: Vector3, times?: number) => Vector3} */
export const plus = (a, b, times = 1) => vector(a.x + b.x * times, a.y + b.y * times, a.z + b.z * times);

/** @type {(a: Vector3, b: Vector3) => Vector3} */
export const minus = (a, b) => plus(a, b, -1);

/** @type {(v: Vector3, factor: number) => Vector3} */
export const scaled = (v, factor) => vector(v.x * factor, v.y * factor, v.z * factor);

/** @type {(v: Vector3, divisor: number) => Vector3} */
export const divided = (v, divisor) => vector(v.x / divisor, v.y / divisor, v.z / divisor);

/** @type {(v: Vector3, y: number) => Vector3} */
export const withY = (v, y) => vector(v.x, y, v.z);

/** @type {(v: Vector3, rise: number) => Vector3} */
export const raised = (v, rise) => withY(v, v.y + rise);

/** @type {(v: Vector3) => Vector3} */
export const flat = (v) => withY(v, 0);

/** @type {(a: Vector3, b: Vector3) => number} */
export const dot = (a, b) => a.x * b.x + a.y * b.y + a.z * b.z;

/** @type {(a: Vector3, b: Vector3) => Vector3} */
export const cross = (a, b) => vector(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);

/** @type {(v: Vector3) => number} */
export const lengthOf = (v) => Math.sqrt(dot(v, v));

/** Its length on the ground plane. @type {(v: Vector3) => number} */
export const runOf = (v) => Math.sqrt(v.x * v.x + v.z * v.z);

/** @type {(v: Vector3) => boolean} */
export const isZero = (v) => v.x === 0 && v.y === 0 && v.z === 0;

/** Shortened to `most` if it is longer. @type {(v: Vector3, most: number) => Vector3} */
export const limited = (v, most) => (dot(v, v) > most * most ? scaled(divided(v, lengthOf(v)), most) : v);

/** Undefined if it is too short to have a direction. @type {(v: Vector3) => Vector3 | undefined} */
export const unit = (v) => (lengthOf(v) > 1e-9 ? scaled(v, 1 / lengthOf(v)) : undefined);

/** As the server's 32-bit floats say it. @type {(v: Vector3) => Vector3} */
export const rounded = (v) => vector(Math.fround(v.x), Math.fround(v.y), Math.fround(v.z));

/** About the upright axis, so that +z comes to face `yaw`. @type {(v: Vector3, yaw: number) => Vector3} */
export function turned({ x, y, z }, yaw) {
  const [sin, cos] = [Math.sin(yaw), Math.cos(yaw)];
  return vector(cos * x + sin * z, y, cos * z - sin * x);
}

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
