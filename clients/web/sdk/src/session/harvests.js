/** @import { MarchlandError } from '../error.js' */
/** @import { HarvestResult, ObjectId } from '../types.js' */
/** @import { HarvestEnded } from '../wire/server.js' */
/** @import { Commands } from './commands.js' */

/**
 * @typedef {object} Harvest
 * @property {ObjectId} object
 * @property {boolean} hasBegun
 * @property {(result: HarvestResult) => void} resolve
 * @property {(error: MarchlandError) => void} reject
 */

/** Twice as often as the protocol asks, so that a slow message does not end a harvest. */
const HEARTBEAT_SECONDS = 0.5;

/** Follows each harvest from its command to the notice of its end, and keeps it going meanwhile. */
export class Harvests {
  /** @type {Set<Harvest>} */
  #open = new Set();
  #commands;
  #beatAt = -Infinity;

  /** @param {Commands} commands */
  constructor(commands) {
    this.#commands = commands;
  }

  /**
   * @param {ObjectId} object
   * @returns {Promise<HarvestResult>}
   */
  start(object) {
    return new Promise((resolve, reject) => {
      const harvest = { object, hasBegun: false, resolve, reject };
      this.#open.add(harvest);
      this.#commands.push({
        action: { startHarvest: { object } },
        resolve: () => (harvest.hasBegun = true),
        reject: (error) => {
          this.#open.delete(harvest);
          reject(error);
        },
      });
    });
  }

  /** @param {number} now */
  pollHeartbeat(now) {
    const isDue = this.#open.size > 0 && now - this.#beatAt >= HEARTBEAT_SECONDS;
    if (isDue) this.#beatAt = now;
    return isDue;
  }

  /** @param {HarvestEnded} ended */
  handleEnd({ object: { chunkX, chunkZ, index }, outcome, items }) {
    const harvest = [...this.#open].find(
      ({ object, hasBegun }) =>
        hasBegun && object.chunkX === chunkX && object.chunkZ === chunkZ && object.index === index,
    );
    if (!harvest) return;
    this.#open.delete(harvest);
    harvest.resolve({ outcome, items });
  }

  /**
   * The end of a harvest may be among the notices that were missed, and would then be awaited for ever.
   * @param {boolean} isHarvesting Whether the latest to have begun is still going on.
   */
  handleMissed(isHarvesting) {
    const begun = [...this.#open].filter(({ hasBegun }) => hasBegun);
    for (const harvest of isHarvesting ? begun.slice(0, -1) : begun) {
      this.#open.delete(harvest);
      harvest.resolve({ outcome: 'unspecified', items: undefined });
    }
  }

  /** @param {MarchlandError} error */
  rejectAll(error) {
    for (const { reject } of this.#open) reject(error);
    this.#open.clear();
  }
}
