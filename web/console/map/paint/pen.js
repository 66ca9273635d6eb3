/** @import { Point } from '../../api/types.js' */
/** @import { Camera } from '../camera.js' */
/** @import { Scene } from '../scene.js' */

/**
 * @typedef {object} Selection
 * @property {string} [region]
 * @property {string} [node]
 * @property {{ id: string, name: string, position: Point, zone: string }} [mark] An entity.
 *
 * @typedef {object} Frame
 * @property {CanvasRenderingContext2D} pen
 * @property {Camera} camera
 * @property {Scene} scene
 * @property {'node' | 'cost'} colouring
 * @property {Selection} selection
 * @property {number} now
 */

export const INK = {
  night: '#0d1117',
  bright: '#f2f5f9',
  plain: '#c3ccd8',
  faint: '#8995a6',
  gold: '#f2c14a',
};

/**
 * With a dark rim, so that it can be read on any colour.
 * @param {CanvasRenderingContext2D} pen
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {{ colour?: string, align?: CanvasTextAlign, weight?: number }} [style]
 */
export function label(pen, text, x, y, { colour = INK.plain, align = 'left', weight = 400 } = {}) {
  Object.assign(pen, { font: font(weight), textAlign: align, fillStyle: colour });
  Object.assign(pen, { strokeStyle: `${INK.night}90`, lineWidth: 3, lineJoin: 'round' });
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
}

/** @param {number} weight */
export const font = (weight) => `${weight} 11px Inter, 'Segoe UI', 'Helvetica Neue', Arial, sans-serif`;

/** @type {(pen: CanvasRenderingContext2D, at: { x: number, y: number }, radius: number) => void} */
export function circle(pen, { x, y }, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

/** Gives room to each label that would not cover an earlier one. */
export function labelSpace() {
  /** @type {{ x: number, y: number, width: number }[]} */
  const taken = [];
  /** @type {(x: number, y: number, text: string) => boolean} */
  return (x, y, text) => {
    const width = text.length * 6 + 10;
    const isFree = !taken.some((it) => Math.abs(it.y - y) < 13 && x < it.x + it.width && it.x < x + width);
    if (isFree) taken.push({ x, y, width });
    return isFree;
  };
}
