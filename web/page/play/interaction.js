import { nearestWithin } from '../maths.js';
import { isContainer } from '../scene/actor.js';
import { asText } from '../values.js';
import { entityName } from '../words.js';

/** @import { Client, Entity, Vector3 } from '../../sdk/src/index.js' */
/** @import { Dialogue } from '../hud/dialogue.js' */
/** @import { Toasts } from '../hud/toasts.js' */
/** @import { Offer } from './gathering.js' */

/** @param {Entity} entity */
const invites = (entity) => asText(entity.values.interact) || isContainer(entity);

/** As a rider or as a passenger. @param {Client['own']} own */
export const isAboard = ({ possessing, carried }) => possessing || carried;

/** What the game's scripts let the player do. */
export class Interaction {
  #client;
  #dialogue;
  #toasts;
  #inviting;

  /** @param {Client} client @param {Dialogue} dialogue @param {Toasts} toasts */
  constructor(client, dialogue, toasts) {
    this.#client = client;
    this.#dialogue = dialogue;
    this.#toasts = toasts;
    this.#inviting = client.query(
      (entity) => invites(entity) && entity.id !== client.character && entity.id !== client.possessed,
    ).entities;
  }

  /** @type {(position: Vector3, reach: number) => Offer | undefined} */
  nearestOffer(position, reach) {
    const target = nearestWithin(this.#inviting, position, reach);
    if (!target) return undefined;
    const [verb, spot] = [asText(target.values.interact), { position: target.position, radius: 1.1 }];
    if (verb) {
      const label = [verb, target.name].filter(Boolean).join(' · ');
      return { ...spot, label, act: () => this.#dialogue.ask('interact', { target }) };
    }
    if (target.id === this.#client.container?.id) return undefined;
    return { ...spot, label: `Open · ${entityName(target)}`, act: () => this.open(target) };
  }

  /** @param {Entity} container */
  open({ id }) {
    return this.#toasts.attempt(this.#client.openContainer(id));
  }

  dismount() {
    if (isAboard(this.#client.own)) void this.#toasts.attempt(this.#client.emit('dismount'));
  }
}
