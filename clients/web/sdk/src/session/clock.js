const PING_SECONDS = 1;
const SAMPLES = 8;

/** Estimates the cluster's clock from pings. The fastest had the least room for uneven delay. */
export class Clock {
  /** Of the latest ping; 0 until one has come back. */
  roundTrip = 0;
  /** @type {{roundTrip: number, offset: number}[]} */
  #samples = [];
  #offset;
  #pingedAt = -Infinity;

  /**
   * @param {number} now
   * @param {number} timeMicros From the welcome, to go by until the first pong.
   */
  constructor(now, timeMicros) {
    this.#offset = timeMicros / 1e6 - now;
  }

  /** @param {number} now */
  serverTime(now) {
    return now + this.#offset;
  }

  /**
   * The ping to send, if one is due. It carries its own time, so nothing need be remembered.
   * @param {number} now
   */
  pollPing(now) {
    if (now - this.#pingedAt < PING_SECONDS) return undefined;
    this.#pingedAt = now;
    return { echo: String(Math.floor(now * 1e6)) };
  }

  /**
   * @param {number} now
   * @param {{echo: number, timeMicros: number}} pong
   */
  handlePong(now, { echo, timeMicros }) {
    const roundTrip = now - echo / 1e6;
    if (roundTrip < -1e-6) throw new Error('a pong answers no ping');
    this.roundTrip = roundTrip;
    this.#samples.push({ roundTrip, offset: timeMicros / 1e6 + roundTrip / 2 - now });
    if (this.#samples.length > SAMPLES) this.#samples.shift();
    this.#offset = this.#samples.reduce((a, b) => (b.roundTrip < a.roundTrip ? b : a)).offset;
  }
}
