/** @import { WorldEvent } from '../types.js' */
/** @import { Update } from '../wire/server.js' */

/** @typedef {Pick<Update, 'tick' | 'chat' | 'scriptEvents'> & {happened: WorldEvent[]}} Broadcasts */

/** A move to another gateway, from its welcome until its view takes the place of the old connection's. */
export class Move {
  /** Whether the old connection's messages still apply to the view that is shown. */
  followsOld = true;
  #isComplete = false;
  /** @type {Broadcasts[]} Both connections tell of these, so the new one's wait. */
  #held = [];

  /**
   * Takes an update of the new connection.
   * @param {Update} update
   * @param {WorldEvent[]} happened
   * @param {number} shownTick
   * @returns {Broadcasts[] | undefined} If it is time to swap: those that the old connection has not told.
   */
  poll({ tick, ready, zone, chat, scriptEvents }, happened, shownTick) {
    this.#isComplete = ready || (this.#isComplete && !zone);
    this.#held = [...this.#held, { tick, chat, scriptEvents, happened }].filter((it) => it.tick > shownTick);
    return this.#isComplete && tick > shownTick ? this.#held : undefined;
  }
}
