/** The rest wait for the next tick, and go first then. */
const MAX_PER_TICK = 128;

/** Holds the latest of the protocol's `Report`s for each entity, and lets them go once a tick. */
export class Placements {
  /** @type {Map<string, object>} */
  #waiting = new Map();
  #left = 0;

  /** @type {(id: string, report: object) => void} */
  set(id, report) {
    this.#waiting.set(id, report);
  }

  beginTick() {
    this.#left = Math.min(this.#waiting.size, MAX_PER_TICK);
  }

  /** @param {(report: object) => boolean} fits */
  poll(fits) {
    const due = [];
    for (const [id, report] of this.#waiting) {
      if (this.#left === 0 || !fits(report)) break;
      this.#left--;
      this.#waiting.delete(id);
      due.push(report);
    }
    return due;
  }
}
