import { byId, element, setShown, setText } from '../dom.js';
import { describeAbility } from '../tooltips.js';
import { costOf, nameIn } from '../words.js';
import { Meter } from './meter.js';

/** @import { AbilityType, Client } from '../../sdk/src/index.js' */
/** @import { Casting } from '../play/casting.js' */

/** The keys of the first abilities. 1 and 2 are those of the class's skills. */
export const ABILITY_DIGITS = [3, 4, 5, 6, 7, 8, 9, 0];

/** The abilities that the character knows, and the progress of a cast. */
export class AbilityBar {
  #client;
  #casting;
  #progress = new Meter(byId('cast'));
  /** @type {{ability: AbilityType, button: HTMLElement, note: HTMLElement}[]} */
  #entries = [];

  /** @param {Client} client @param {Casting} casting */
  constructor(client, casting) {
    this.#client = client;
    this.#casting = casting;
    this.#fill();
    client.on('sheet', () => this.#fill());
    client.on('rules', () => this.#fill());
  }

  refresh() {
    const { catalogue, resources } = this.#client;
    const { aiming } = this.#casting;
    for (const { ability, button, note } of this.#entries) {
      const cooldown = this.#client.cooldown(ability.id);
      const lacks = Object.entries(ability.costs).some(([id, cost = 0]) => (resources[id] ?? 0) < cost);
      setText(note, cooldown > 0 ? `${cooldown.toFixed(1)} s` : costOf(catalogue, ability) || 'Ready');
      button.classList.toggle('unaffordable', lacks);
      button.classList.toggle('aiming', ability.id === aiming?.id);
      button.style.setProperty('--cooling', Math.min(cooldown / ability.cooldown || 0, 1).toFixed(2));
    }
    setShown(byId('aim-hint'), aiming !== undefined);
    if (aiming) setText(byId('aim-name'), aiming.name);
    this.#showCast();
  }

  #showCast() {
    const { cast } = this.#casting;
    const { abilities } = this.#client.catalogue;
    setShown(byId('cast'), cast !== undefined);
    if (!cast) return;
    const castTime = abilities.find(({ id }) => id === cast.ability)?.castTime ?? 0;
    const left = cast.endsAt - this.#client.serverTime();
    this.#progress.set(100 * (1 - left / castTime), 100, nameIn(abilities, cast.ability));
  }

  /** Most new sheets differ only in cooldowns, and must not take a button from under a click. */
  #fill() {
    const { known } = this.#casting;
    const shown = this.#entries.map(({ ability }) => ability);
    if (known.length === shown.length && known.every((ability, index) => ability === shown[index])) return;
    this.#entries = known.map((ability, index) => this.#newEntry(ability, index));
    byId('abilities').replaceChildren(...this.#entries.map(({ button }) => button));
    const digits = ABILITY_DIGITS.slice(0, known.length).map((digit) => element('kbd', '', String(digit)));
    const keys = digits.length > 4 ? [digits[0], 'to', ...digits.slice(-1)] : digits;
    byId('cast-keys').replaceChildren(...keys);
    setShown(byId('cast-keys'), digits.length > 0);
  }

  /** @param {AbilityType} ability @param {number} index */
  #newEntry(ability, index) {
    const [key, note] = [element('kbd', '', String(ABILITY_DIGITS[index] ?? '·')), element('span', '')];
    const button = element('button', 'panel skill', key, element('b', '', ability.name), note);
    button.title = describeAbility(this.#client.catalogue, ability);
    button.addEventListener('click', () => this.#casting.use(index));
    return { ability, button, note };
  }
}
