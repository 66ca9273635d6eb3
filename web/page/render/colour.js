// A colour is a number, 0xRRGGBB, so that passing one about makes no garbage.

import { lerp } from '../maths.js';

export const WHITE = 0xffffff;

/** @param {number} colour */
export const red = (colour) => (colour >> 16) / 255;
/** @param {number} colour */
export const green = (colour) => ((colour >> 8) & 255) / 255;
/** @param {number} colour */
export const blue = (colour) => (colour & 255) / 255;

/** @param {number} share */
const byte = (share) => Math.min(Math.round(share * 255), 255);

/** @type {(r: number, g: number, b: number) => number} */
const pack = (r, g, b) => (byte(r) << 16) | (byte(g) << 8) | byte(b);

/** @type {(from: number, to: number, share: number) => number} */
export const mix = (from, to, share) =>
  pack(
    lerp(red(from), red(to), share),
    lerp(green(from), green(to), share),
    lerp(blue(from), blue(to), share),
  );

/** @type {(colour: number, factor: number) => number} */
export const shade = (colour, factor) =>
  pack(red(colour) * factor, green(colour) * factor, blue(colour) * factor);

/** @param {number} colour */
export const css = (colour) => `#${colour.toString(16).padStart(6, '0')}`;
