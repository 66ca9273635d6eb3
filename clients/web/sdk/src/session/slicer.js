import { STILL } from '../space/intent.js';
import { divided, plus, ZERO } from '../space/vector.js';

/** @import { Intent } from '../space/intent.js' */
/** @import { Vector3 } from '../types.js' */

/** @typedef {{start: number, summed: number, sum: Vector3}} Slice */

/** After a longer stall the player would be carried off by steps that they never saw. */
const MAX_CATCH_UP_SECONDS = 0.25;

/** Cuts steering, which changes at any moment, into slices of one step each. */
export class Slicer {
  /** @type {Intent} Its jump is latched until the slice ends. */
  steering = STILL;
  /**
   * Undefined while idle. `sum` is the direction's integral over the first `summed` seconds.
   * @type {Slice | undefined}
   */
  #slice;

  /** @param {number} stepSeconds */
  constructor(stepSeconds) {
    this.stepSeconds = stepSeconds;
  }

  /** When the present slice ends; undefined while idle. */
  get end() {
    return this.#slice && this.#slice.start + this.stepSeconds;
  }

  /**
   * @param {number} now No later than `end`.
   * @param {Intent} intent
   */
  steer(now, intent) {
    const before = this.steering;
    const keys = /** @type {(keyof Intent)[]} */ (Object.keys(intent));
    if (keys.every((key) => intent[key] === before[key])) return;
    const slice = this.wake(now);
    const seconds = Math.max(0, now - slice.start - slice.summed);
    slice.sum = plus(slice.sum, before, seconds);
    slice.summed += seconds;
    this.steering = { ...intent, jump: intent.jump || before.jump };
  }

  /**
   * Ends the present slice if its time is up, and returns its intent.
   * @param {number} now
   */
  poll(now) {
    const { end } = this;
    if (!this.#slice || end === undefined || now < end) return undefined;
    const intent = this.#mean(this.#slice, this.stepSeconds);
    this.#slice = { start: Math.max(end, now - MAX_CATCH_UP_SECONDS), summed: 0, sum: ZERO };
    this.steering = { ...this.steering, jump: false };
    return intent;
  }

  /**
   * The present slice so far, if any of it has passed.
   * @param {number} now
   */
  peek(now) {
    const slice = this.#slice;
    if (!slice) return undefined;
    const elapsed = Math.max(now - slice.start, slice.summed);
    const seconds = Math.min(elapsed, this.stepSeconds + MAX_CATCH_UP_SECONDS);
    return seconds > 0 ? { seconds, intent: this.#mean(slice, seconds) } : undefined;
  }

  /**
   * Makes a slice, though the steering has not changed.
   * @param {number} now
   */
  wake(now) {
    return (this.#slice ??= { start: now, summed: 0, sum: ZERO });
  }

  /** Makes no more slices until the steering changes. */
  rest() {
    this.#slice = undefined;
  }

  /**
   * @param {Slice} slice
   * @param {number} seconds
   * @returns {Intent}
   */
  #mean({ summed, sum }, seconds) {
    const { steering } = this;
    return { ...steering, ...divided(plus(sum, steering, seconds - summed), seconds) };
  }
}
