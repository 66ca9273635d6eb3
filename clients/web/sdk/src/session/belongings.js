/** @import { ItemStack, Trade } from '../types.js' */
/** @import { Update } from '../wire/server.js' */
/** @import { Report } from './session.js' */

/** @type {(a: unknown, b: unknown) => boolean} */
const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** The bag, what waits for room in it, and the trade. The server tells all three when any has changed. */
export class Belongings {
  /** @type {Map<number, ItemStack>} */
  inventory = new Map();
  /** @type {ItemStack[]} */
  waitingItems = [];
  /** @type {Trade | undefined} */
  trade;

  /**
   * @param {NonNullable<Update['inventory']>} sent
   * @param {Report[]} reports
   */
  apply({ slots, waiting, trade }, reports) {
    this.inventory.clear();
    for (const { index, stack } of slots) this.inventory.set(index, stack);
    reports.push(['inventory', this.inventory]);
    if (!isSame(waiting, this.waitingItems)) reports.push(['waitingItems', (this.waitingItems = waiting)]);
    if (!isSame(trade, this.trade)) reports.push(['trade', (this.trade = trade)]);
  }
}
