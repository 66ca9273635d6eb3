export const TAU = 2 * Math.PI;

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** @type {(from: number, to: number, share: number) => number} */
export const lerp = (from, to, share) => from + (to - from) * share;

/**
 * Rises gently from 0 at `from` to 1 at `to`, which may be the smaller.
 * @type {(from: number, to: number, value: number) => number}
 */
export function smoothstep(from, to, value) {
  const share = clamp((value - from) / (to - from), 0, 1);
  return share * share * (3 - 2 * share);
}

/**
 * The share of a gap to close in this frame, so that it shrinks alike at any frame rate.
 * @type {(seconds: number, timeConstant: number) => number}
 */
export const easing = (seconds, timeConstant) => 1 - Math.exp(-seconds / timeConstant);

/**
 * The shorter way round from one angle to another.
 * @type {(from: number, to: number) => number}
 */
export const turnBetween = (from, to) => to - from - TAU * Math.round((to - from) / TAU);

/**
 * Over the ground, whatever their heights.
 * @type {(a: {x: number, z: number}, b: {x: number, z: number}) => number}
 */
export const distanceBetween = (a, b) => Math.sqrt((a.x - b.x) ** 2 + (a.z - b.z) ** 2);

/**
 * Height counts, so that what is on another floor comes last.
 * @template {{position: {x: number, y: number, z: number}}} T
 * @param {Iterable<T>} things
 * @param {T['position']} spot
 * @param {number} reach
 */
export function nearestWithin(things, spot, reach) {
  const distanceTo = (/** @type {T} */ { position }) =>
    Math.hypot(distanceBetween(position, spot), position.y - spot.y);
  return [...things]
    .filter((thing) => distanceTo(thing) < reach)
    .sort((a, b) => distanceTo(a) - distanceTo(b))
    .at(0);
}

/**
 * A number from 0 to 1 that looks random, and is always the same for two whole numbers.
 * @type {(a: number, b: number) => number}
 */
export function hash(a, b) {
  let bits = Math.imul(a, 0x27d4eb2d) ^ Math.imul(b + 0x9e37, 0x165667b1);
  bits = Math.imul(bits ^ (bits >>> 15), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits >>> 8) / 2 ** 24;
}

/** @param {string} text */
export function hashText(text) {
  let bits = 0;
  for (let index = 0; index < text.length; index++) bits = (Math.imul(bits, 31) + text.charCodeAt(index)) | 0;
  return hash(bits, text.length);
}

/**
 * Smooth noise from 0 to 1, with features about 1 across.
 * @type {(x: number, z: number) => number}
 */
export function noise(x, z) {
  const column = Math.floor(x);
  const row = Math.floor(z);
  const across = smoothstep(0, 1, x - column);
  const near = lerp(hash(column, row), hash(column + 1, row), across);
  const far = lerp(hash(column, row + 1), hash(column + 1, row + 1), across);
  return lerp(near, far, smoothstep(0, 1, z - row));
}

/**
 * @template T
 * @param {readonly T[]} choices
 * @param {number} chance from 0 to 1
 */
export const choose = (choices, chance) => choices[Math.floor(chance * choices.length) % choices.length];
