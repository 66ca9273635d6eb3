import { tableOf } from '../wire/readers.js';

/** @import { Container, ItemStack, Trade } from '../types.js' */
/** @import { Update } from '../wire/server.js' */
/** @import { Report } from './session.js' */

/** @param {unknown} state */
const spelt = (state) => JSON.stringify(state, (_, part) => (part instanceof Map ? [...part] : part));

/** @type {(a: unknown, b: unknown) => boolean} */
const isSame = (a, b) => spelt(a) === spelt(b);

/** The items that the character has, trades or looks at. The server tells all when any have changed. */
export class Belongings {
  /** @type {Map<number, ItemStack>} */
  inventory = new Map();
  /** @type {ItemStack[]} */
  waitingItems = [];
  /** @type {Trade | undefined} */
  trade;
  /** @type {Record<string, ItemStack>} */
  equipment = tableOf([]);
  /** @type {Container | undefined} */
  container;

  /**
   * @param {NonNullable<Update['inventory']>} sent
   * @param {Report[]} reports
   */
  apply({ slots, waiting, trade, equipment, container }, reports) {
    this.inventory.clear();
    for (const { index, stack } of slots) this.inventory.set(index, stack);
    reports.push(['inventory', this.inventory]);
    if (!isSame(waiting, this.waitingItems)) reports.push(['waitingItems', (this.waitingItems = waiting)]);
    if (!isSame(trade, this.trade)) reports.push(['trade', (this.trade = trade)]);
    if (!isSame(equipment, this.equipment)) reports.push(['equipment', (this.equipment = equipment)]);
    if (!isSame(container, this.container)) reports.push(['container', (this.container = container)]);
  }
}
