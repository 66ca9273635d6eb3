// Keyboard and mouse. Keys go by their place on the keyboard, whatever its layout.

/** @import { Client } from '../../sdk/src/index.js' */
/** @import { Orbit } from '../scene/orbit.js' */

const RADIANS_PER_PIXEL = 0.006;
const RADIANS_PER_SECOND = 2.4;
/** A press that moves further than this, in pixels, is a drag and not a click. */
export const CLICK_SLACK = 5;

const STEERING_KEYS = [
  'KeyW',
  'KeyA',
  'KeyS',
  'KeyD',
  'ArrowUp',
  'ArrowDown',
  'ShiftLeft',
  'ShiftRight',
  'Space',
  'KeyC',
];
const TURNING_KEYS = ['ArrowLeft', 'ArrowRight'];

/** @param {EventTarget | null} target */
const takesText = (target) => target instanceof HTMLInputElement || target instanceof HTMLSelectElement;

/** Steers the character and the camera, and runs what is bound to other keys. */
export class Controls {
  /** Is asked first, and says whether it has taken the key. @type {(code: string) => boolean} */
  intercept = () => false;
  /** Where it last was over the world, in pixels. */
  pointer = { x: innerWidth / 2, y: innerHeight / 2 };
  #client;
  #orbit;
  /** @type {Set<string>} */
  #held = new Set();
  /** @type {Map<string, () => void>} */
  #bindings = new Map();
  #steeredYaw;

  /**
   * @param {Client} client
   * @param {Orbit} orbit
   * @param {HTMLElement} surface
   * @param {(x: number, y: number) => void} onClick
   */
  constructor(client, orbit, surface, onClick) {
    this.#client = client;
    this.#orbit = orbit;
    this.#steeredYaw = NaN;
    addEventListener('keydown', (event) => this.#press(event));
    addEventListener(
      'keyup',
      ({ code }) => this.#held.delete(code) && STEERING_KEYS.includes(code) && this.#steer(),
    );
    addEventListener('blur', () => this.#releaseAll());
    addEventListener('focusin', ({ target }) => takesText(target) && this.#releaseAll());
    surface.addEventListener('contextmenu', (event) => event.preventDefault());
    surface.addEventListener('wheel', ({ deltaY }) => orbit.zoomBy(1.12 ** Math.sign(deltaY)), {
      passive: true,
    });
    this.#watchDrags(surface, onClick);
  }

  /** @param {string[]} codes @param {() => void} action */
  bind(codes, action) {
    for (const code of codes) this.#bindings.set(code, action);
  }

  /** @param {string[]} codes */
  isHeld(codes) {
    return codes.some((code) => this.#held.has(code));
  }

  /** @param {number} elapsed seconds since the last frame */
  update(elapsed) {
    this.#orbit.turnBy(this.#axis('ArrowLeft', 'ArrowRight') * RADIANS_PER_SECOND * elapsed, 0);
    if (this.#orbit.yaw !== this.#steeredYaw) this.#steer();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { code, target } = event;
    if (
      takesText(target) ||
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      this.#client.status === 'closed'
    )
      return;
    // A button that was reached by keyboard keeps the keys that work it.
    if (target instanceof HTMLButtonElement && ['Tab', 'Enter', 'Space'].includes(code)) return;
    if (!event.repeat && this.intercept(code)) return event.preventDefault();
    const action = this.#bindings.get(code);
    if (!action && !STEERING_KEYS.includes(code) && !TURNING_KEYS.includes(code)) return;
    event.preventDefault();
    // The repeats of a key that was intercepted must not set off its action.
    if (this.#held.has(code) || (action && event.repeat)) return;
    this.#held.add(code);
    if (action) action();
    else this.#steer(code === 'Space');
  }

  #releaseAll() {
    this.#held.clear();
    this.#steer();
  }

  /** @param {string} more @param {string} less */
  #axis(more, less) {
    return Number(this.#held.has(more)) - Number(this.#held.has(less));
  }

  #steer(jump = false) {
    const yaw = (this.#steeredYaw = this.#orbit.yaw);
    const ahead = Math.sign(this.#axis('KeyW', 'KeyS') + this.#axis('ArrowUp', 'ArrowDown'));
    const left = this.#axis('KeyA', 'KeyD');
    this.#client.steer({
      x: ahead * Math.sin(yaw) + left * Math.cos(yaw),
      y: this.#axis('Space', 'KeyC'),
      z: ahead * Math.cos(yaw) - left * Math.sin(yaw),
      sprint: this.#held.has('ShiftLeft') || this.#held.has('ShiftRight'),
      jump,
      aimYaw: yaw,
    });
  }

  /** @param {HTMLElement} surface @param {(x: number, y: number) => void} onClick */
  #watchDrags(surface, onClick) {
    let press = { x: 0, y: 0, travel: Infinity };
    surface.addEventListener('pointerdown', (event) => {
      surface.setPointerCapture(event.pointerId);
      press = { x: event.clientX, y: event.clientY, travel: 0 };
    });
    surface.addEventListener('pointermove', ({ pointerId, clientX: x, clientY: y }) => {
      this.pointer = { x, y };
      if (!surface.hasPointerCapture(pointerId)) return;
      this.#orbit.turnBy((press.x - x) * RADIANS_PER_PIXEL, (y - press.y) * RADIANS_PER_PIXEL);
      press = { x, y, travel: press.travel + Math.hypot(x - press.x, y - press.y) };
    });
    surface.addEventListener('pointerup', ({ clientX, clientY }) => {
      if (press.travel < CLICK_SLACK) onClick(clientX, clientY);
      press.travel = Infinity;
    });
  }
}
