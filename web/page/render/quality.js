// How much is drawn, and the choice of that for this machine.

/**
 * @typedef {object} Quality
 * @property {string} name
 * @property {number} pixels the most that the picture has; it is stretched over the window
 * @property {number} distance in metres, to where the fog hides everything
 * @property {number} detail in metres, to where small things and small parts are drawn
 * @property {boolean} rich cast shadows, clouds, masonry and flowers
 * @property {boolean} sparing triangles cost more than the script that leaves them out
 * @property {number} interval the least time between frames, in milliseconds
 */

/** @type {Quality[]} */
const LEVELS = [
  { name: 'high', pixels: 2560 * 1440, distance: 280, detail: 70, rich: true, sparing: false, interval: 0 },
  { name: 'medium', pixels: 1600 * 900, distance: 200, detail: 50, rich: true, sparing: false, interval: 0 },
  { name: 'plain', pixels: 1280 * 720, distance: 160, detail: 40, rich: false, sparing: false, interval: 0 },
  { name: 'low', pixels: 480 * 270, distance: 55, detail: 16, rich: false, sparing: true, interval: 60 },
];

const SLOW_FRAME_MS = 40;
/** So much slowness, net of fast frames, is not a passing hitch. */
const PATIENCE_MS = 4000;

/** Keeps to the quality that was asked for, or else starts high and steps down while frames are slow. */
export class QualityGovernor {
  #fixed;
  #strain = 0;

  /** @param {string | null} wanted @param {boolean} software the machine has no graphics processor */
  constructor(wanted, software) {
    const named = LEVELS.find((level) => level.name === wanted);
    this.#fixed = named !== undefined;
    this.quality = named ?? LEVELS[software ? LEVELS.length - 1 : 0];
  }

  /** It has chosen less than the best, unasked. */
  get hasLowered() {
    return !this.#fixed && this.quality !== LEVELS[0];
  }

  /** @param {number} milliseconds since the last frame */
  observe(milliseconds) {
    if (this.#fixed) return;
    // The cap keeps a spell in a hidden tab from counting as slowness.
    const strain = milliseconds > SLOW_FRAME_MS ? Math.min(milliseconds, 250) : -milliseconds;
    this.#strain = Math.max(this.#strain + strain, 0);
    if (this.#strain < PATIENCE_MS) return;
    this.#strain = 0;
    const lower = LEVELS[LEVELS.indexOf(this.quality) + 1];
    // A level that holds frames back would make nothing smoother.
    if (lower?.interval === 0) this.quality = lower;
  }
}
