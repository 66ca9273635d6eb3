import { isDead, isHostile } from '../scene/actor.js';
import { SEEKING_MARGIN } from './combat.js';

/** @import { AbilityType, Aim, Client, Entity, Vector3 } from '../../sdk/src/index.js' */
/** @import { Toasts } from '../hud/toasts.js' */
/** @import { Targeting } from './targeting.js' */

/** How high the server has someone's eyes, as a share of their height. */
const EYE_SHARE = 0.8;

/** Uses the abilities that the character knows. */
export class Casting {
  /** One that waits for a click to give its point or direction. @type {AbilityType | undefined} */
  aiming;
  #client;
  #targeting;
  #toasts;

  /** @param {Client} client @param {Targeting} targeting @param {Toasts} toasts */
  constructor(client, targeting, toasts) {
    this.#client = client;
    this.#targeting = targeting;
    this.#toasts = toasts;
  }

  get known() {
    const { sheet, catalogue } = this.#client;
    return sheet.abilities.flatMap((known) => catalogue.abilities.find(({ id }) => id === known) ?? []);
  }

  /** The one that is under way. */
  get cast() {
    return this.#client.replica.entities.get(this.#client.character)?.condition?.cast;
  }

  /** @param {number} index among those that are known */
  use(index) {
    const [ability, before] = [this.known.at(index), this.aiming];
    this.aiming = undefined;
    if (!ability || ability === before) return;
    if (ability.aim === 'point' || ability.aim === 'direction') this.aiming = ability;
    else if (ability.aim === 'self') this.#send(ability, {});
    else this.#castOnTarget(ability);
  }

  /**
   * Casts the ability that is being aimed.
   * @param {Vector3} spot
   * @param {Entity} [entity] what stands there
   */
  aimAt(spot, entity) {
    const ability = this.aiming;
    if (!ability) return;
    this.aiming = undefined;
    if (ability.aim === 'point') this.#send(ability, { point: spot });
    else this.#send(ability, { direction: this.#towards(spot, entity) });
  }

  cancel() {
    if (this.aiming) this.aiming = undefined;
    else void this.#toasts.attempt(this.#client.cancelCast());
  }

  /**
   * From the character's eyes to those of the entity, or of a person who stood on the spot.
   * @type {(spot: Vector3, entity?: Entity) => Vector3}
   */
  #towards({ x, y, z }, entity) {
    const { own, movement } = this.#client;
    const { position: feet } = this.#client.ownPose();
    // A body's position is its middle.
    const height = entity?.kind === 'body' ? 0 : (entity?.height ?? movement.height);
    const rise = EYE_SHARE * (height - (own.movement ?? movement).height);
    return { x: x - feet.x, y: y - feet.y + rise, z: z - feet.z };
  }

  /** @param {AbilityType} ability */
  #castOnTarget(ability) {
    const needsOne = ability.aim === 'target';
    const target = ability.friendly
      ? this.#ally()
      : this.#targeting.acquire(ability.range + (needsOne ? SEEKING_MARGIN : 0))?.id;
    if (target || !needsOne) this.#send(ability, { target });
    else this.#toasts.refuse(`${ability.name} needs a target.`);
  }

  /** The target if it can be helped, and else the character. */
  #ally() {
    const { target } = this.#targeting;
    return target?.health && !isDead(target) && !isHostile(target) ? target.id : this.#client.character;
  }

  /** @param {AbilityType} ability @param {Aim} aim */
  #send({ id }, aim) {
    void this.#toasts.attempt(this.#client.cast(id, aim));
  }
}
