import { byId, element, setShown } from '../dom.js';
import { Meter } from './meter.js';

/** @import { Client, ResourceType } from '../../sdk/src/index.js' */

/** The bars under the player's health: mana, energy, and the game's own resources. */
export class ResourceBars {
  #client;
  #mana = new Meter(byId('mana'));
  #energy = new Meter(byId('energy'));
  /** @type {{id: string, bar: HTMLElement, meter: Meter}[]} */
  #others = [];

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    this.#adoptRules();
    client.on('rules', () => this.#adoptRules());
  }

  /** @param {boolean} hasHealth */
  refresh(hasHealth) {
    const { catalogue, own, resources, sheet } = this.#client;
    const maxMana = sheet.stats.max_mana ?? catalogue.maxMana;
    const maxEnergy = sheet.stats.max_energy ?? catalogue.maxEnergy;
    // A game without health has no use for mana either.
    setShown(byId('mana'), hasHealth && maxMana > 0);
    setShown(byId('energy'), maxEnergy > 0);
    this.#mana.set(own.mana, maxMana);
    this.#energy.set(own.energy, maxEnergy);
    for (const { id, bar, meter } of this.#others) {
      const limit = sheet.stats[`max_${id}`] ?? 0;
      setShown(bar, limit > 0);
      meter.set(resources[id] ?? 0, limit);
    }
  }

  #adoptRules() {
    const types = this.#client.catalogue.resources.filter(({ id }) => id !== 'mana' && id !== 'energy');
    this.#others = types.map(newBar);
    byId('resources').replaceChildren(...this.#others.map(({ bar }) => bar));
  }
}

/** @param {ResourceType} type */
function newBar({ id, name }) {
  const bar = Object.assign(element('div', 'meter'), { role: 'meter', ariaLabel: name });
  bar.dataset.label = name;
  return { id, bar, meter: new Meter(bar) };
}
