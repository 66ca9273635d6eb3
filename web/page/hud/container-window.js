import { byId, setText } from '../dom.js';
import { entityName } from '../words.js';
import { Slot, portionOf } from './slot.js';

/** @import { Client } from '../../sdk/src/index.js' */
/** @import { Bag } from './bag.js' */
/** @import { Toasts } from './toasts.js' */

/** The container that the character has open. */
export class ContainerWindow {
  #client;
  #bag;
  #toasts;
  /** @type {Slot[]} */
  #slots = [];

  /** @param {Client} client @param {Bag} bag @param {Toasts} toasts */
  constructor(client, bag, toasts) {
    this.#client = client;
    this.#bag = bag;
    this.#toasts = toasts;
    this.#fill();
    client.on('container', () => this.#fill());
    client.on('rules', () => this.#fill());
    byId('container-close').addEventListener('click', () => this.close());
  }

  close() {
    void this.#toasts.attempt(this.#client.closeContainer());
  }

  #fill() {
    const { container, replica } = this.#client;
    this.#bag.accompany(byId('container'), container !== undefined);
    if (!container) return;
    const entity = replica.entities.get(container.id);
    setText(byId('container-name'), entity ? entityName(entity) : 'Container');
    const count = Math.max(container.capacity, Math.max(...container.slots.keys()) + 1);
    for (const { button } of this.#slots.splice(count)) button.remove();
    while (this.#slots.length < count) this.#addSlot(this.#slots.length);
    this.#slots.forEach((slot, index) => slot.show(container.slots.get(index)));
  }

  /** @param {number} index */
  #addSlot(index) {
    const slot = new Slot(this.#client, this.#toasts, index, {
      activate: (half) => this.#take(index, half),
      release: (over, half) => byId('bag').contains(over) && this.#take(index, half),
    });
    this.#slots.push(slot);
    byId('container-slots').append(slot.button);
  }

  /** @param {number} slot @param {boolean} half */
  #take(slot, half) {
    void this.#slots[slot].act((stack) => this.#client.takeFromContainer(slot, portionOf(stack, half)));
  }
}
