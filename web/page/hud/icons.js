import { element } from '../dom.js';
import { dyeOf, itemMesh } from '../models/index.js';
import { paintPortrait } from '../render/portrait.js';

/** @import { Mesh } from '../render/mesh.js' */
/** @import { View } from '../render/portrait.js' */

/**
 * The style sheet shows it smaller than it is drawn, which smooths its edges.
 * @type {(mesh: Mesh, width: number, height: number, view?: View) => HTMLCanvasElement}
 */
export function picture(mesh, width, height, view) {
  const canvas = Object.assign(element('canvas', 'picture'), { width, height });
  paintPortrait(canvas, mesh, view);
  return canvas;
}

/** @param {string} item */
export const itemIcon = (item) => picture(itemMesh(item), 80, 80, { pitch: 0.35, tint: dyeOf(item) });
