import { element } from '../dom.js';
import { dyeOf, itemMesh } from '../models/index.js';
import { ArtMesh } from '../render/art-mesh.js';
import { paintPortrait } from '../render/portrait.js';

/** @import { Client } from '../../sdk/src/index.js' */
/** @import { Mesh } from '../render/mesh.js' */
/** @import { View } from '../render/portrait.js' */

const ENDINGS = ['png', 'webp', 'svg', 'jpg'];
const ICON_SIDE = 80;

/** Whose game has the icons. @type {Client | undefined} */
let owner;
/** The URLs of those that could not be shown. */
const broken = new Set();

/** From now on items have the game's own icons, also after it is reloaded. @param {Client} client */
export function useIconsOf(client) {
  owner = client;
  client.on('rules', () => {
    for (const icon of document.querySelectorAll('[data-icon]'))
      icon.replaceWith(itemIcon(icon.getAttribute('data-icon') ?? ''));
  });
}

/**
 * The style sheet shows it smaller than it is drawn, which smooths its edges.
 * @type {(mesh: Mesh, width: number, height: number, view?: View) => HTMLCanvasElement}
 */
export function picture(mesh, width, height, view) {
  const canvas = Object.assign(element('canvas', 'picture'), { width, height });
  const portrait = mesh instanceof ArtMesh ? mesh.sculpture.portrait : undefined;
  if (portrait) canvas.getContext('2d')?.drawImage(portrait, 0, 0, width, height);
  else paintPortrait(canvas, mesh, view);
  return canvas;
}

/** @param {string} item @returns {HTMLElement} */
export function itemIcon(item) {
  const icon =
    gameIcon(item) ?? picture(itemMesh(item), ICON_SIDE, ICON_SIDE, { pitch: 0.35, tint: dyeOf(item) });
  icon.dataset.icon = item;
  return icon;
}

/** @param {string} item */
function gameIcon(item) {
  const path = ENDINGS.map((ending) => `icons/${item}.${ending}`).find((it) => owner?.assetUrl(it));
  const src = path && owner?.assetUrl(path);
  if (!src || broken.has(src)) return undefined;
  const image = Object.assign(element('img', 'picture'), { src, alt: '', draggable: false });
  Object.assign(image.style, { aspectRatio: '1', objectFit: 'contain' });
  image.onerror = () => {
    if (!broken.has(src))
      console.warn(`assets/${path} is not shown: it is damaged, or could not be downloaded`);
    broken.add(src);
    image.replaceWith(itemIcon(item));
  };
  return image;
}
