/** @import { Client } from '../sdk/src/index.js' */

const PERIOD_MS = 1000;

/** Measures the page and its connection, a second at a time. */
export class Stats {
  /** Drawn so far. */
  frames = 0;
  /** Of the last period: mean milliseconds of script a frame, bytes a second, and the worst correction. */
  summary = { frameRate: 0, script: 0, received: 0, sent: 0, correction: 0 };
  #client;
  #period;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    this.#period = this.#begin(performance.now());
    client.on(
      'correction',
      (metres) => (this.#period.correction = Math.max(this.#period.correction, metres)),
    );
  }

  /** @param {number} began @param {number} ended */
  countFrame(began, ended) {
    const period = this.#period;
    this.frames++;
    period.script += ended - began;
    if (ended - period.began < PERIOD_MS) return;
    const seconds = (ended - period.began) / 1000;
    this.summary = {
      frameRate: (this.frames - period.frames) / seconds,
      script: period.script / (this.frames - period.frames),
      received: (this.#client.bytesReceived - period.received) / seconds,
      sent: (this.#client.bytesSent - period.sent) / seconds,
      correction: period.correction,
    };
    this.#period = this.#begin(ended);
  }

  /** @param {number} began */
  #begin(began) {
    const { bytesReceived: received, bytesSent: sent } = this.#client;
    return { began, frames: this.frames, script: 0, received, sent, correction: 0 };
  }
}
