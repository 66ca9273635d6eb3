import { byId, element, setShown } from '../dom.js';
import { titleOf } from '../words.js';
import { Slot } from './slot.js';

/** @import { Client } from '../../sdk/src/index.js' */
/** @import { Toasts } from './toasts.js' */

/** The character's equipment slots, above those of the bag. */
export class Equipment {
  #client;
  #toasts;
  /** By name. @type {Map<string, Slot>} */
  #slots = new Map();

  /** @param {Client} client @param {Toasts} toasts */
  constructor(client, toasts) {
    this.#client = client;
    this.#toasts = toasts;
    this.#fill();
    client.on('equipment', () => this.#fill());
    client.on('rules', () => this.#fill());
  }

  /** The name of the slot that an element is part of. @param {Element | null} part */
  slotAt(part) {
    return [...this.#slots].find(([, { button }]) => button.contains(part))?.[0];
  }

  #fill() {
    const { equipment, catalogue } = this.#client;
    // What is in a slot that the game no longer has can still be taken off.
    const names = [...new Set([...catalogue.equipmentSlots, ...Object.keys(equipment)])];
    if (String(names) !== String([...this.#slots.keys()])) this.#layOut(names);
    for (const [name, slot] of this.#slots) slot.show(equipment[name]);
  }

  /** @param {string[]} names */
  #layOut(names) {
    this.#slots = new Map(names.map((name) => [name, this.#newSlot(name)]));
    const cells = [...this.#slots].map(([name, { button }]) => element('li', '', button, titleOf(name)));
    byId('equipment').replaceChildren(...cells);
    setShown(byId('equipment'), names.length > 0);
  }

  /** @param {string} name */
  #newSlot(name) {
    const unequip = () => void slot.act(() => this.#client.unequip(name));
    const slot = new Slot(this.#client, this.#toasts, name, {
      activate: unequip,
      release: (over) => byId('slots').contains(over) && unequip(),
    });
    return slot;
  }
}
