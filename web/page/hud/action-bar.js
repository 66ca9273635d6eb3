import { byId, setShown, setText } from '../dom.js';
import { isAboard } from '../play/interaction.js';
import { itemName } from '../words.js';
import { Meter } from './meter.js';

/** @import { Client, SkillType } from '../../sdk/src/index.js' */
/** @import { Combat } from '../play/combat.js' */
/** @import { Gathering } from '../play/gathering.js' */

/** The skills with their cooldowns, the prompt for the use key, and the progress of a harvest. */
export class ActionBar {
  #client;
  #combat;
  #gathering;
  #progress = new Meter(byId('harvest'));

  /** @param {Client} client @param {Combat} combat @param {Gathering} gathering */
  constructor(client, combat, gathering) {
    this.#client = client;
    this.#combat = combat;
    this.#gathering = gathering;
  }

  refresh() {
    const { own, catalogue } = this.#client;
    const { offer, harvesting } = this.#gathering;
    this.#showSkill('attack', this.#combat.skills?.attack, own.attackCooldown);
    this.#showSkill('ability', this.#combat.skills?.ability, own.abilityCooldown);
    setShown(byId('prompt'), offer !== undefined);
    if (offer) setText(byId('prompt-text'), offer.label);
    setShown(byId('dismount'), isAboard(own));
    setShown(byId('harvest'), own.harvestProgress !== undefined);
    const caption = harvesting ? `Gathering ${itemName(catalogue, harvesting.type.resource)}` : 'Gathering';
    this.#progress.set(100 * (own.harvestProgress ?? 0), 100, caption);
  }

  /** @param {string} id @param {SkillType | undefined} skill @param {number} cooldown the seconds left */
  #showSkill(id, skill, cooldown) {
    const button = byId(id);
    for (const part of [button, byId(`${id}-keys`)]) setShown(part, skill !== undefined);
    if (!skill) return;
    setText(byId(`${id}-name`), skill.name || id);
    setText(
      byId(`${id}-note`),
      cooldown > 0 ? `${cooldown.toFixed(1)} s` : skill.cost ? `${skill.cost} MP` : `${skill.range} m`,
    );
    button.classList.toggle('unaffordable', this.#client.own.mana < skill.cost);
    button.style.setProperty('--cooling', (cooldown / skill.cooldown || 0).toFixed(2));
  }
}
