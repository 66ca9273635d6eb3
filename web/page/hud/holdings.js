import { byId, element, setShown, setText } from '../dom.js';
import { itemName, stackName, totalsOf } from '../words.js';
import { itemIcon } from './icons.js';

/** @import { Client } from '../../sdk/src/index.js' */

/** What is shown beside the bag's slots: the money in them, and the items that wait for room. */
export class Holdings {
  #client;
  /** By currency. @type {Map<string, HTMLElement>} */
  #totals = new Map();

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    this.#adoptRules();
    client.on('rules', () => this.#adoptRules());
    client.on('inventory', () => this.#countMoney());
    client.on('waitingItems', () => this.#listWaiting());
  }

  #adoptRules() {
    const currencies = this.#client.catalogue.items.filter(({ currency }) => currency);
    this.#totals.clear();
    const purses = currencies.map(({ id, name }) => {
      const total = element('b', '');
      this.#totals.set(id, total);
      return Object.assign(element('span', '', itemIcon(id), total), { title: name, role: 'img' });
    });
    byId('purse').replaceChildren(...purses);
    setShown(byId('purse'), purses.length > 0);
    this.#countMoney();
    this.#listWaiting();
  }

  #countMoney() {
    const { inventory, catalogue } = this.#client;
    const held = totalsOf(inventory.values());
    for (const [currency, total] of this.#totals) {
      const quantity = held.find(({ item }) => item === currency)?.quantity ?? 0;
      setText(total, quantity.toLocaleString('en-GB'));
      total.parentElement?.setAttribute('aria-label', `${quantity} ${itemName(catalogue, currency)}`);
    }
  }

  #listWaiting() {
    const { waitingItems, catalogue } = this.#client;
    const rows = totalsOf(waitingItems).map((total) =>
      element('li', '', itemIcon(total.item), stackName(catalogue, total)),
    );
    byId('waiting-items').replaceChildren(...rows);
    setShown(byId('waiting'), rows.length > 0);
    setShown(byId('bag-badge'), rows.length > 0);
    setText(byId('bag-badge'), String(waitingItems.length));
  }
}
