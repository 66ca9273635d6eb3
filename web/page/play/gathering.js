import { nearestWithin } from '../maths.js';
import { itemName, stackName } from '../words.js';

/** @import { Client, Entity, Vector3, WorldObject } from '../../sdk/src/index.js' */
/** @import { Toasts } from '../hud/toasts.js' */
/** @import { Actors } from '../scene/actors.js' */
/** @import { Interaction } from './interaction.js' */

/** @typedef {{label: string, position: Vector3, radius: number, act: () => Promise<unknown>}} Offer */

/** The server measures reach from where it has the character, which lags a little. */
export const REACH_MARGIN = 0.5;

const HARVEST_REFUSALS = { BAG_FULL: 'Your bag is full. Make room before you gather more.' };

/** Finds the nearest thing that the player can pick up, interact with or harvest. */
export class Gathering {
  /** What the use key would do now. @type {Offer | undefined} */
  offer;
  /** What is being harvested. @type {WorldObject | undefined} */
  harvesting;
  #client;
  #actors;
  #toasts;
  #interaction;
  #loot;

  /**
   * @param {Client} client
   * @param {Actors} actors
   * @param {Toasts} toasts
   * @param {Interaction} interaction
   */
  constructor(client, actors, toasts, interaction) {
    this.#client = client;
    this.#actors = actors;
    this.#toasts = toasts;
    this.#interaction = interaction;
    this.#loot = client.query((entity) => entity.kind === 'ground_item').entities;
  }

  refresh() {
    this.offer = this.#isFree ? this.#findOffer() : undefined;
  }

  use() {
    this.refresh();
    if (this.offer) void this.offer.act();
    else if (this.#isFree) this.#toasts.refuse('Nothing is in reach.');
  }

  cancel() {
    if (this.harvesting) void this.#toasts.attempt(this.#client.cancelHarvest());
  }

  /** @param {Entity} item */
  async pickUp(item) {
    const result = await this.#toasts.attempt(this.#client.pickUp(item.id));
    if (result?.items)
      this.#toasts.gain(`+${stackName(this.#client.catalogue, result.items)}`, result.items.item);
  }

  get #isFree() {
    return !this.harvesting && this.#client.own.respawnIn === undefined;
  }

  /** Objects come last, since grass is nearly always nearest. @returns {Offer | undefined} */
  #findOffer() {
    const { catalogue, replica } = this.#client;
    const { position } = this.#client.ownPose();
    const reach = catalogue.reach - REACH_MARGIN;
    const item = nearestWithin(this.#loot, position, reach);
    const offers = [item && this.#offerOf(item), this.#interaction.nearestOffer(position, reach)];
    const nearest = nearestWithin(offers.filter((offer) => offer !== undefined), position, reach);
    if (nearest) return nearest;
    const object = replica.objectsNear(position, reach).find(({ depleted }) => !depleted);
    if (!object) return undefined;
    const label = `Gather ${itemName(catalogue, object.type.resource)}`;
    const radius = object.scale * (0.85 + (object.type.solid?.halfWidth ?? 0.2));
    return { label, position: object.position, radius, act: () => this.#harvest(object) };
  }

  /** @param {Entity} item @returns {Offer} */
  #offerOf(item) {
    const name = itemName(this.#client.catalogue, item.asset);
    const label = item.quantity > 1 ? `Pick up ${item.quantity} ${name}` : `Pick up ${name}`;
    return { label, position: item.position, radius: 0.7, act: () => this.pickUp(item) };
  }

  /** What it yields is announced from the notice. @param {WorldObject} object */
  async #harvest(object) {
    const own = this.#actors.get(this.#client.character);
    if (own) own.facing = object.position;
    this.harvesting = object;
    await this.#toasts.attempt(this.#client.harvest(object.id), HARVEST_REFUSALS);
    this.harvesting = undefined;
  }
}
