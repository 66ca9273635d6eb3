// Turns the mouse, fingers and keys into moves of the camera.

/** @import { Camera } from './camera.js' */

/** A hand that clicks moves a little. */
const CLICK_SLACK_PIXELS = 4;
const KEY_PIXELS = 80;
export const ZOOM_STEP = 1.6;

/**
 * @typedef {object} Listener
 * @property {() => void} moved
 * @property {() => void} fit
 * @property {(x: number, y: number) => void} click
 * @property {(pixel?: { x: number, y: number }) => void} hover
 */

/** @param {HTMLElement} surface @param {Camera} camera @param {Listener} listener */
export function listenForGestures(surface, camera, listener) {
  /** Those that are down. @type {Map<number, { x: number, y: number }>} */
  const pointers = new Map();
  let travelled = 0;
  const pixelOf = (/** @type {MouseEvent} */ event) => ({ x: event.offsetX, y: event.offsetY });

  surface.onpointerdown = (event) => {
    if (event.button !== 0) return;
    surface.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pixelOf(event));
    travelled = pointers.size > 1 ? Infinity : 0;
  };
  surface.onpointermove = (event) => {
    const [from, to] = [pointers.get(event.pointerId), pixelOf(event)];
    if (!from) return listener.hover(to);
    const other = [...pointers.values()].find((pointer) => pointer !== from);
    pointers.set(event.pointerId, to);
    travelled += Math.hypot(to.x - from.x, to.y - from.y);
    if (travelled <= CLICK_SLACK_PIXELS) return;
    if (other) {
      const [before, after] = [from, to].map(({ x, y }) => Math.hypot(x - other.x, y - other.y) || 1);
      camera.zoom(after / before, other.x, other.y);
    } else camera.pan(to.x - from.x, to.y - from.y);
    listener.moved();
  };
  surface.onpointerup = (event) => {
    const isClick = pointers.delete(event.pointerId) && travelled <= CLICK_SLACK_PIXELS;
    if (isClick) listener.click(event.offsetX, event.offsetY);
  };
  surface.onpointercancel = ({ pointerId }) => pointers.delete(pointerId);
  surface.onpointerleave = () => listener.hover();

  const onWheel = (/** @type {WheelEvent} */ event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    camera.zoom(Math.exp(-pixels / 400), event.offsetX, event.offsetY);
    listener.moved();
  };
  surface.addEventListener('wheel', onWheel, { passive: false });

  /** @type {Record<string, (() => void) | undefined>} */
  const keys = {
    ArrowLeft: () => camera.pan(KEY_PIXELS, 0),
    ArrowRight: () => camera.pan(-KEY_PIXELS, 0),
    ArrowUp: () => camera.pan(0, KEY_PIXELS),
    ArrowDown: () => camera.pan(0, -KEY_PIXELS),
    '+': () => camera.zoom(ZOOM_STEP),
    '=': () => camera.zoom(ZOOM_STEP),
    '-': () => camera.zoom(1 / ZOOM_STEP),
  };
  surface.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === '0') return listener.fit();
    const move = keys[event.key];
    if (!move) return;
    event.preventDefault();
    move();
    listener.moved();
  };
}
