import { byId, byIdAs, setShown, setText } from '../dom.js';
import { itemName } from '../words.js';

/** @import { Client } from '../../sdk/src/index.js' */
/** @import { Bag } from './bag.js' */

/** Adds some of the bag's selected stack to the player's offer. */
export class OfferForm {
  #quantity = byIdAs('offer-quantity', HTMLInputElement);
  #client;
  #bag;
  /** Says which stack the quantity is of, so that what is typed lasts until that changes. */
  #filledFor = '';

  /** @param {Client} client @param {Bag} bag */
  constructor(client, bag) {
    this.#client = client;
    this.#bag = bag;
    byId('offer-form').addEventListener('submit', (event) => {
      event.preventDefault();
      this.#quantity.blur();
      bag.offer(bag.selected, () => this.#quantity.valueAsNumber);
    });
    this.#quantity.addEventListener('focus', () => this.#quantity.select());
    this.#quantity.addEventListener('keydown', ({ key }) => key === 'Escape' && this.#quantity.blur());
    // Not at the next frame, when Offer could pair the new stack with the old one's quantity.
    byId('slots').addEventListener('click', () => this.refresh());
  }

  refresh() {
    const { inventory, catalogue } = this.#client;
    const stack = inventory.get(this.#bag.selected);
    setShown(byId('offer-form'), stack !== undefined);
    setShown(byId('offer-hint'), stack === undefined);
    const key = stack ? `${this.#bag.selected} ${stack.quantity} ${stack.item}` : '';
    if (key === this.#filledFor) return;
    this.#filledFor = key;
    if (!stack) return;
    this.#quantity.value = this.#quantity.max = String(stack.quantity);
    setText(byId('offer-item'), `of ${stack.quantity} ${itemName(catalogue, stack.item)}`);
  }
}
