import { areAlike } from '../stacks.js';

/** @import { ItemStack } from '../../sdk/src/index.js' */

/** Longer than it takes to notice a change and hold back a click that was already on its way. */
const RECENT_MS = 2000;
const MAX_WITHDRAWN = 3;

/** @type {(a: ItemStack, b: ItemStack) => boolean} */
const isSame = (a, b) => areAlike(a, b) && a.quantity === b.quantity;

/** What a partner has done to their offer since the player last agreed to it. */
export class OfferChanges {
  /** The places of the stacks that the latest change has brought. @type {Set<number>} */
  added = new Set();
  /** Latest last. @type {ItemStack[]} */
  withdrawn = [];
  #offer;
  #changedAt = -Infinity;

  /** @param {ItemStack[]} offer */
  constructor(offer) {
    this.#offer = offer;
  }

  /** Says whether it has changed. @param {ItemStack[]} offer @param {number} now */
  follow(offer, now) {
    const missing = [...this.#offer];
    const added = [...offer.keys()].filter((place) => {
      const known = missing.findIndex((stack) => isSame(stack, offer[place]));
      if (known >= 0) missing.splice(known, 1);
      return known < 0;
    });
    this.#offer = offer;
    if (added.length + missing.length === 0) return false;
    this.added = new Set(added);
    this.withdrawn = [...this.withdrawn, ...missing].slice(-MAX_WITHDRAWN);
    this.#changedAt = now;
    return true;
  }

  /** The player has agreed to the offer as it is. */
  accept() {
    this.added = new Set();
    this.withdrawn = [];
  }

  /** @param {number} now */
  isRecent(now) {
    return now - this.#changedAt < RECENT_MS;
  }
}
