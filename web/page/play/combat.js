import { distanceBetween } from '../maths.js';
import { isDead } from '../scene/actor.js';
import { isFriendly } from './targeting.js';

/** @import { Client } from '../../sdk/src/index.js' */
/** @import { Toasts } from '../hud/toasts.js' */
/** @import { Targeting } from './targeting.js' */

/** So far beyond a skill's range, prey is still picked: the player then learns how far off it is. */
export const SEEKING_MARGIN = 8;

/** Uses the skills of the player's class. */
export class Combat {
  #client;
  #targeting;
  #toasts;
  #isStriking = false;

  /** @param {Client} client @param {Targeting} targeting @param {Toasts} toasts */
  constructor(client, targeting, toasts) {
    this.#client = client;
    this.#targeting = targeting;
    this.#toasts = toasts;
  }

  /** Undefined until the character is in view, and in a game without combat. */
  get skills() {
    const { catalogue, replica, character } = this.#client;
    const asset = replica.entities.get(character)?.asset;
    return catalogue.classes.find(({ id, attack }) => id === asset && attack.range > 0);
  }

  async attack() {
    if (!this.skills) return;
    const target = this.#targeting.acquire(this.skills.attack.range + SEEKING_MARGIN);
    if (!target) return this.#toasts.refuse('There is no enemy or animal near enough to attack.');
    if (this.#isStriking || this.#client.own.attackCooldown > 0) return;
    this.#isStriking = true;
    await this.#toasts.attempt(this.#client.attack(target.id));
    this.#isStriking = false;
  }

  /** While the key is held: strikes whenever that may succeed, so that refusals do not pile up. */
  keepAttacking() {
    const { target } = this.#targeting;
    const { position, stunnedFor, respawnIn } = this.#client.own;
    if (!target || isDead(target) || stunnedFor > 0 || respawnIn !== undefined) return;
    if (distanceBetween(target.position, position) <= (this.skills?.attack?.range ?? 0)) void this.attack();
  }

  async useAbility() {
    const ability = this.skills?.ability;
    if (!ability) return;
    const { target: chosen } = this.#targeting;
    // One that needs no target may be a heal, and so be meant for a friend.
    const target =
      !ability.needsTarget && chosen && isFriendly(chosen)
        ? chosen
        : this.#targeting.acquire(ability.range + (ability.needsTarget ? SEEKING_MARGIN : 0));
    if (!target && ability.needsTarget) return this.#toasts.refuse(`${ability.name} needs a target.`);
    const isInRange = target && distanceBetween(target.position, this.#client.own.position) <= ability.range;
    await this.#toasts.attempt(
      this.#client.useAbility(ability.needsTarget || isInRange ? target?.id : undefined),
    );
  }
}
