import { distanceBetween } from '../maths.js';
import { isDead, isHostile } from '../scene/actor.js';

/** @import { Client, Entity, Vector3 } from '../../sdk/src/index.js' */
/** @import { Camera } from '../render/camera.js' */
/** @import { Actors } from '../scene/actors.js' */
/** @import { Sightlines } from '../scene/sightlines.js' */

const CYCLE_RADIUS = 30;
/** From the camera, beyond any ability's range. */
const FURTHEST_SPOT = 200;
/** How near to a far-off figure a click must be, in pixels. */
const LEAST_CLICK_RADIUS = 16;

/** @param {Entity} entity */
export const isPrey = (entity) => !isDead(entity) && (isHostile(entity) || entity.faction === 'wildlife');

/** Whom the player has picked out. */
export class Targeting {
  /** @type {Entity | undefined} */
  target;
  #client;
  #actors;
  #sightlines;

  /** @param {Client} client @param {Actors} actors @param {Sightlines} sightlines */
  constructor(client, actors, sightlines) {
    this.#client = client;
    this.#actors = actors;
    this.#sightlines = sightlines;
    client.on('leave', (entity) => entity === this.target && this.clear());
    client.on('event', ({ kind, subject, other }) => {
      const attacker = client.replica.entities.get(other);
      const isFree = !this.target || isDead(this.target);
      if (kind === 'teleported' && subject === client.character) this.clear();
      if (kind === 'damaged' && subject === client.character && attacker && isFree) this.target = attacker;
    });
  }

  clear() {
    this.target = undefined;
  }

  /** Goes on to the next nearest: enemies while there are any, and otherwise anyone alive. */
  cycle() {
    const living = this.#within(CYCLE_RADIUS).filter((entity) => !isDead(entity));
    const choices = living.some(isHostile) ? living.filter(isHostile) : living;
    this.target = choices[(choices.findIndex((entity) => entity === this.target) + 1) % choices.length];
  }

  /** The target if it is alive, or else the nearest prey, which becomes the target. @param {number} range */
  acquire(range) {
    if (this.target && !isDead(this.target)) return this.target;
    const prey = this.#within(range).filter(isPrey);
    return (this.target = prey.find(isHostile) ?? prey[0]);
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

  /** Others that have health, nearest first. @param {number} radius */
  #within(radius) {
    const { replica, own } = this.#client;
    /** @param {Entity} entity */
    const distanceTo = (entity) => distanceBetween(entity.position, own.position);
    return [...replica.entities.values()]
      .filter((entity) => !this.#isOwn(entity) && entity.health && distanceTo(entity) <= radius)
      .sort((a, b) => distanceTo(a) - distanceTo(b));
  }
}
