import { nearestWithin } from '../maths.js';
import { asText } from '../values.js';

/** @import { Client, Vector3 } from '../../sdk/src/index.js' */
/** @import { Dialogue } from '../hud/dialogue.js' */
/** @import { Toasts } from '../hud/toasts.js' */
/** @import { Offer } from './gathering.js' */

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
      ({ id, values }) => asText(values.interact) && id !== client.character && id !== client.possessed,
    ).entities;
  }

  /** @type {(position: Vector3, reach: number) => Offer | undefined} */
  nearestOffer(position, reach) {
    const target = nearestWithin(this.#inviting, position, reach);
    if (!target) return undefined;
    const label = [asText(target.values.interact), target.name].filter(Boolean).join(' · ');
    const act = () => this.#dialogue.ask('interact', { target });
    return { label, position: target.position, radius: 1.1, act };
  }

  dismount() {
    if (this.#client.own.possessing) void this.#toasts.attempt(this.#client.emit('dismount'));
  }
}
