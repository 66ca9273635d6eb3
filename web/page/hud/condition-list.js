import { element, setShown, setText } from '../dom.js';
import { describeEffect } from '../tooltips.js';
import { itemName, nameIn, timeLeft, titleOf } from '../words.js';
import { itemIcon } from './icons.js';

/** @import { ActiveEffect, Catalogue, Client, Condition } from '../../sdk/src/index.js' */

/** What someone has equipped, and the effects on them. */
export class ConditionList {
  #client;
  #list;
  /** @type {Condition | undefined} */
  #shown;
  /** @type {{endsAt: number, clock: HTMLElement}[]} */
  #clocks = [];

  /** @param {Client} client @param {HTMLElement} list */
  constructor(client, list) {
    this.#client = client;
    this.#list = list;
  }

  /** @param {Condition | undefined} condition */
  show(condition) {
    if (condition !== this.#shown) this.#fill(condition);
    const now = this.#client.serverTime();
    for (const { endsAt, clock } of this.#clocks) setText(clock, timeLeft(endsAt - now));
  }

  /** @param {Condition | undefined} condition */
  #fill(condition) {
    const { catalogue } = this.#client;
    const { equipment = {}, effects = [] } = condition ?? {};
    this.#shown = condition;
    this.#clocks = [];
    const rows = [
      ...Object.entries(equipment).map(([slot, item = '']) => worn(catalogue, slot, item)),
      ...effects.map((effect) => this.#effect(effect)),
    ];
    this.#list.replaceChildren(...rows);
    setShown(this.#list, rows.length > 0);
  }

  /** @param {ActiveEffect} effect */
  #effect({ id, stacks, endsAt }) {
    const { catalogue } = this.#client;
    const clock = element('time', '');
    if (endsAt < Infinity) this.#clocks.push({ endsAt, clock });
    const name = `${nameIn(catalogue.effects, id)}${stacks > 1 ? ` ×${stacks}` : ''} `;
    return Object.assign(element('li', 'effect', name, clock), { title: describeEffect(catalogue, id) });
  }
}

/** @param {Catalogue} catalogue @param {string} slot @param {string} item */
function worn(catalogue, slot, item) {
  const title = `${titleOf(slot)}: ${itemName(catalogue, item)}`;
  return Object.assign(element('li', 'worn', itemIcon(item)), { title });
}
