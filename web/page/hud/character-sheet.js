import { byId, element, setShown } from '../dom.js';
import { figure, statName } from '../words.js';

/** @import { Client } from '../../sdk/src/index.js' */

/** The character's stats. A game has a sheet only if it has stats or equipment of its own. */
export class CharacterSheet {
  #panel = byId('sheet');
  #button = byId('sheet-button');
  #client;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    this.#fill();
    client.on('sheet', () => this.#fill());
    client.on('rules', () => this.#fill());
  }

  get isOpen() {
    return !this.#panel.hidden;
  }

  toggle() {
    setShown(this.#panel, !this.isOpen && !this.#button.hidden);
  }

  #fill() {
    const { catalogue, sheet } = this.#client;
    setShown(this.#button, catalogue.stats.length + catalogue.equipmentSlots.length > 0);
    const gauges = [{ id: 'health' }, ...catalogue.resources].filter(({ id }) => sheet.stats[`max_${id}`]);
    const ids = new Set([
      ...catalogue.stats.map(({ id }) => id),
      'speed',
      ...gauges.flatMap(({ id }) => [`max_${id}`, `${id}_regen`]),
    ]);
    const cells = [...ids].flatMap((id) => {
      const value = sheet.stats[id];
      if (value === undefined) return [];
      return [element('dt', '', statName(catalogue, id)), element('dd', '', figure(value))];
    });
    this.#panel.replaceChildren(...cells);
  }
}
