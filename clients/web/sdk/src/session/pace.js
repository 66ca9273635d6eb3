/**
 * Half of what a gateway takes by default, so that a network may bunch messages together.
 * @param {number} tickRate
 */
export const messagePace = (tickRate) => new Pace((60 + 3 * tickRate) / 2);

/**
 * For commands and reports. A gateway reads 64 KiB a second by default. Past that, inputs and the answers
 * to its pings would wait in line, and it would take the client for one that has stopped reading.
 */
export const bytePace = () => new Pace(48_000);

/** Spaces out what a connection sends. It allows a second's worth at once. */
class Pace {
  #perSecond;
  /** When all that has been sent is paid for. */
  #paidAt = -Infinity;

  /** @param {number} perSecond */
  constructor(perSecond) {
    this.#perSecond = perSecond;
  }

  /** When more may go. */
  get nextAt() {
    return this.#paidAt - 1;
  }

  /** @type {(now: number, count: number) => void} */
  spend(now, count) {
    this.#paidAt = Math.max(this.#paidAt, now) + count / this.#perSecond;
  }
}
