import { MarchlandError } from '../../sdk/src/index.js';
import { appendBounded, byId, element } from '../dom.js';
import { asTable, asText } from '../values.js';
import { reasonOf, stackName, stackNames, totalsOf } from '../words.js';
import { itemIcon } from './icons.js';

/** @import { Client, ItemStack, Notice } from '../../sdk/src/index.js' */
/** @import { Amount } from '../words.js' */

const MAX_TOASTS = 4;

const INTERRUPTIONS = new Map([
  ['moved', 'You moved, and stopped gathering.'],
  ['hurt', 'You were hurt, and stopped gathering.'],
  ['depleted', 'Someone else got there first.'],
  ['no_heartbeat', 'The connection faltered, and you stopped gathering.'],
]);

/** Short-lived lines about gains and refusals, and from scripts. */
export class Toasts {
  #list = byId('toasts');
  #client;
  /** What waits for room, by item, as of the last tick. @type {Amount[]} */
  #waiting;
  /** Items that a toast of this tick has already said are waiting. @type {Set<string>} */
  #explained = new Set();

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    this.#waiting = totalsOf(client.waitingItems);
    client.on('notice', (notice) => this.#announce(notice));
    client.on('missed', (count) => {
      const messages = count === 1 ? 'a message' : `${count.toLocaleString('en-GB')} messages`;
      this.report(`You missed ${messages}: too many came while you were away or out of touch.`);
    });
    // After the tick's notices, whose toasts may say it already.
    client.on('tick', () => this.#announceWaiting());
    client.on('scriptEvent', ({ name, data }) => {
      const [text, item] = [asText(asTable(data)?.text), asText(asTable(data)?.item)];
      if (name !== 'toast' || !text) return;
      if (item) this.gain(text, item);
      else this.#show(element('li', 'news', text));
    });
  }

  /** @param {string} text @param {string} item */
  gain(text, item) {
    this.#show(element('li', 'gain', itemIcon(item), text));
  }

  /** Stays long enough for a sentence or two. @param {string} text */
  report(text) {
    this.#show(element('li', 'report', text));
  }

  /** Likewise, and says if some of it waits for room. @param {string} text @param {ItemStack[]} items */
  reportGain(text, items) {
    const waits = this.#client.waitingItems.some(({ item }) => items.some((gained) => gained.item === item));
    for (const { item } of items) this.#explained.add(item);
    const words = waits ? `${text} What does not fit waits until your bag has room.` : text;
    this.#show(element('li', 'report gain', ...items.slice(0, 1).map(({ item }) => itemIcon(item)), words));
  }

  /** Stays long enough to be acted on. @param {string} text */
  advise(text) {
    this.#show(element('li', 'advice', text));
  }

  /** @param {string} text */
  refuse(text) {
    const last = this.#list.lastElementChild;
    if (last?.textContent === text) last.remove();
    this.#show(element('li', 'refusal', text));
  }

  /**
   * Resolves with a command's result, or shows why it was refused.
   * @template Result
   * @param {Promise<Result>} command
   * @param {Record<string, string>} [words] for refusals, by code, in place of the server's
   */
  async attempt(command, words = {}) {
    try {
      return await command;
    } catch (error) {
      const code = error instanceof MarchlandError ? error.code : '';
      if (this.#client.status !== 'closed') this.refuse(words[code] ?? reasonOf(error));
      return undefined;
    }
  }

  /** @param {Notice} notice */
  #announce(notice) {
    const { catalogue, replica } = this.#client;
    switch (notice.type) {
      case 'harvest_ended': {
        const interruption = INTERRUPTIONS.get(notice.outcome);
        if (notice.items) this.gain(`+${stackName(catalogue, notice.items)}`, notice.items.item);
        else if (interruption) this.refuse(interruption);
        break;
      }
      case 'received': {
        const giver = replica.entities.get(notice.from)?.name ?? 'Someone';
        this.gain(`${giver} gave you ${stackName(catalogue, notice.items)}`, notice.items.item);
        break;
      }
      case 'granted':
        this.reportGain(`You have been sent ${stackNames(catalogue, notice.items)}.`, notice.items);
        break;
      case 'portal_refusal':
        this.refuse(reasonOf(notice.reason));
    }
  }

  #announceWaiting() {
    const before = new Map(this.#waiting.map(({ item, quantity }) => [item, quantity]));
    this.#waiting = totalsOf(this.#client.waitingItems);
    const added = this.#waiting
      .map(({ item, quantity }) => ({ item, quantity: quantity - (before.get(item) ?? 0) }))
      .filter(({ item, quantity }) => quantity > 0 && !this.#explained.has(item));
    this.#explained.clear();
    if (added.length === 0) return;
    this.report(`Your bag is full: ${stackNames(this.#client.catalogue, added)} will wait until it has room.`);
  }

  /** @param {HTMLElement} toast */
  #show(toast) {
    toast.addEventListener('animationend', () => toast.remove());
    appendBounded(this.#list, toast, MAX_TOASTS);
  }
}
