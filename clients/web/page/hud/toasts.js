import { appendBounded, byId, element } from '../dom.js';
import { asTable, asText } from '../values.js';
import { reasonOf, stackName, stackNames } from '../words.js';
import { itemIcon } from './icons.js';

/** @import { Client, ItemStack, Notice } from '../../sdk/src/index.js' */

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

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    client.on('notice', (notice) => this.#announce(notice));
    client.on('scriptEvent', ({ name, data }) => {
      const text = asText(asTable(data)?.text);
      if (name === 'toast' && text) this.#show(element('li', 'news', text));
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
   */
  async attempt(command) {
    try {
      return await command;
    } catch (error) {
      if (this.#client.status !== 'closed') this.refuse(reasonOf(error));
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
      case 'spilled':
        this.refuse(`Your bag is full: ${stackName(catalogue, notice.items)} fell to the ground.`);
        break;
      case 'portal_refusal':
        this.refuse(reasonOf(notice.reason));
    }
  }

  /** @param {HTMLElement} toast */
  #show(toast) {
    toast.addEventListener('animationend', () => toast.remove());
    appendBounded(this.#list, toast, MAX_TOASTS);
  }
}
