import { distanceBetween } from '../maths.js';
import { isDead, isHostile } from '../scene/actor.js';

/** @import { Client, Entity, Vector3 } from '../../sdk/src/index.js' */
/** @import { Camera } from '../render/camera.js' */
/** @import { Actors } from '../scene/actors.js' */
/** @import { Sightlines } from '../scene/sightlines.js' */

const CYCLE_RADIUS = 30;
/** For so long after a blow, whoever struck it is a threat, whatever its faction. */
const GRUDGE_MS = 10_000;
/** From the camera, beyond any ability's range. */
const FURTHEST_SPOT = 200;
/** How near to a far-off figure a click must be, in pixels. */
const LEAST_CLICK_RADIUS = 16;

/** @param {Entity} entity */
export const isPrey = (entity) => !isDead(entity) && (isHostile(entity) || entity.faction === 'wildlife');

/** An NPC that is on the players' side. @param {Entity} entity */
export const isFriendly = ({ kind, faction }) => kind !== 'player' && ['town', 'player'].includes(faction);

/** Whom the player has picked out. */
export class Targeting {
  /** @type {Entity | undefined} */
  target;
  #client;
  #actors;
  #sightlines;
  /** The latest that the character has taken. @type {{from: Entity, at: number} | undefined} */
  #blow;

  /** @param {Client} client @param {Actors} actors @param {Sightlines} sightlines */
  constructor(client, actors, sightlines) {
    this.#client = client;
    this.#actors = actors;
    this.#sightlines = sightlines;
    client.on('leave', (entity) => entity === this.target && this.clear());
    client.on('event', ({ kind, subject, other }) => {
      if (subject !== client.character) return;
      if (kind === 'teleported') this.target = this.#blow = undefined;
      const attacker = client.replica.entities.get(other);
      if (kind !== 'damaged' || !attacker) return;
      this.#blow = { from: attacker, at: performance.now() };
      if (!this.target || isDead(this.target)) this.target = attacker;
    });
  }

  clear() {
    this.target = undefined;
  }

  /** Goes on to the next nearest: enemies while there are any, and otherwise anyone but friendly NPCs. */
  cycle() {
    const living = this.#within(CYCLE_RADIUS).filter((entity) => !isFriendly(entity));
    const choices = living.some(isHostile) ? living.filter(isHostile) : living;
    this.target = choices[(choices.findIndex((entity) => entity === this.target) + 1) % choices.length];
  }

  /**
   * Whom to strike, who becomes the target. A target that is friendly or out of range gives way to a threat,
   * and one that is dead to any prey.
   * @param {number} range
   */
  acquire(range) {
    const [{ target }, blow, near] = [this, this.#blow, this.#within(range)];
    const attacker = blow && performance.now() - blow.at < GRUDGE_MS ? blow.from : undefined;
    const threat = near.find((entity) => entity === attacker) ?? near.find(isHostile);
    if (!target || isDead(target)) this.target = threat ?? near.find(isPrey);
    else if (threat && (isFriendly(target) || this.#distanceTo(target) > range)) this.target = threat;
    return this.target;
  }

  /**
   * The nearest entity under a point of the window, that no wall or floor hides.
   * @type {(camera: Camera, x: number, y: number) => Entity | undefined}
   */
  pick(camera, x, y) {
    const hits = this.#actors.shown.filter((actor) => {
      if (this.#isOwn(actor.entity) || actor.entity.kind === 'projectile') return false;
      if (!camera.project(actor.x, actor.y + (actor.size ? 0 : actor.height / 2), actor.z)) return false;
      const { projected } = camera;
      const across = Math.max(0.7 * projected.scale, LEAST_CLICK_RADIUS);
      const up = Math.max((actor.height / 2 + 0.2) * projected.scale, LEAST_CLICK_RADIUS);
      return Math.abs(projected.x - x) < across && Math.abs(projected.y - y) < up;
    });
    hits.sort((a, b) => a.distance - b.distance);
    return hits.find((it) => this.#sightlines.shows(camera.eye, it))?.entity;
  }

  /**
   * The feet of the entity under a point of the window, or else where the world is met there.
   * @type {(camera: Camera, x: number, y: number) => Vector3}
   */
  spotUnder(camera, x, y) {
    const entity = this.pick(camera, x, y);
    if (entity) return { ...this.#client.poseOf(entity).position };
    return this.#sightlines.endOf(camera.unproject(x, y, 0), camera.unproject(x, y, FURTHEST_SPOT));
  }

  /** @param {Entity} entity */
  #isOwn({ id }) {
    return id === this.#client.character || id === this.#client.possessed;
  }

  /** @param {Entity} entity */
  #distanceTo({ position }) {
    return distanceBetween(position, this.#client.own.position);
  }

  /** Others that are alive, nearest first. @param {number} radius */
  #within(radius) {
    return [...this.#client.replica.entities.values()]
      .filter((entity) => !this.#isOwn(entity) && entity.health && !isDead(entity))
      .filter((entity) => this.#distanceTo(entity) <= radius)
      .sort((a, b) => this.#distanceTo(a) - this.#distanceTo(b));
  }
}
