const WINDOW_SECONDS = 2;
/** Shown time runs at most this much faster or slower than real time. */
const MAX_SLEW = 0.1;
const SNAP_SECONDS = 0.5;

/** Tells, for a local time, the latest moment of the world whose update can be counted on to have come. */
export class Timeline {
  /** @type {{arrival: number, lateness: number}[]} */
  #recent = [];
  #maxRecent;
  /** The offset was `#offset` at `#since`, and moves from there towards `#target`. */
  #offset = 0;
  #since = 0;
  #target = 0;

  /** @param {number} tickRate */
  constructor(tickRate) {
    this.#maxRecent = 2 * WINDOW_SECONDS * tickRate;
  }

  /**
   * @param {number} now
   * @param {number} tickTime The moment that the update which has just come shows.
   */
  observe(now, tickTime) {
    const isFirst = this.#recent.length === 0;
    const offset = this.#offsetAt(now);
    this.#recent = this.#recent.filter(({ arrival }) => now - arrival < WINDOW_SECONDS);
    if (this.#recent.length >= this.#maxRecent) this.#recent.shift();
    this.#recent.push({ arrival: now, lateness: now - tickTime });
    this.#target = Math.max(...this.#recent.map(({ lateness }) => lateness));
    this.#offset = isFirst || Math.abs(this.#target - offset) > SNAP_SECONDS ? this.#target : offset;
    this.#since = now;
  }

  /** @param {number} now */
  timeAt(now) {
    return now - this.#offsetAt(now);
  }

  /** @param {number} now */
  #offsetAt(now) {
    const limit = MAX_SLEW * Math.max(0, now - this.#since);
    return this.#offset + Math.max(-limit, Math.min(this.#target - this.#offset, limit));
  }
}
