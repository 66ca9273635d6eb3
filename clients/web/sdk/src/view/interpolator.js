import { squaredDistance } from '../space/land.js';
import { Timeline } from './timeline.js';
import { Track } from './track.js';

/** @import { Entity, Point, Pose } from '../types.js' */
/** @import { ViewChanges } from './changes.js' */

/** The most ticks between two motion blocks of a chunk. */
const MAX_DELAY_TICKS = 8;
/** A slowdown counts in full from this far away, and less nearer by. */
const SLOWED_FROM_METRES = 10;
/** A new slowdown takes this long to show. In less than the longest delay, entities would go backwards. */
const EASING_TICKS = MAX_DELAY_TICKS;
/** Tracks have room for updates that come this much earlier than the latest do. */
const JITTER_SECONDS = 0.5;

/** Shows each entity a little in the past, between two poses that have come. */
export class Interpolator {
  /** The latest `Update.slowdown`. */
  slowdown = 1;
  #easing = { from: 1, to: 1, since: 0 };
  /** @type {WeakMap<Entity, Track>} Weak, so that one who has left can still be faded out where it was. */
  #tracks = new WeakMap();
  #timeline;
  #tickTime = 0;
  /** @type {Point} */
  #viewer = { x: 0, z: 0 };
  #chunkSize = 1;

  /** @param {number} tickRate */
  constructor(tickRate) {
    this.tickRate = tickRate;
    this.#timeline = new Timeline(tickRate);
  }

  /**
   * @param {number} now
   * @param {number} tick
   * @param {Point} viewer Where the character is, which decides how often the server tells of each entity.
   * @param {number} chunkSize
   */
  beginTick(now, tick, viewer, chunkSize) {
    this.#tickTime = tick / this.tickRate;
    this.#timeline.observe(now, this.#tickTime);
    this.#viewer = viewer;
    this.#chunkSize = chunkSize;
    const { to } = this.#easing;
    if (to !== this.slowdown) this.#easing = { from: to, to: this.slowdown, since: this.#tickTime };
  }

  /** @param {ViewChanges} changes Of the tick that has begun. */
  record({ entered, updated }) {
    for (const entity of entered) this.restart(entity);
    for (const entity of updated) {
      this.#tracks.get(entity)?.record(this.#tickTime, entity, this.#delayOf(entity, this.slowdown));
    }
  }

  /** @param {Entity} entity It is where it is at once, by no way between. */
  restart(entity) {
    const capacity = MAX_DELAY_TICKS + 2 + Math.ceil(JITTER_SECONDS * this.tickRate);
    const track = this.#tracks.get(entity) ?? new Track(capacity);
    track.restart(this.#tickTime, entity);
    this.#tracks.set(entity, track);
  }

  /**
   * @param {Entity} entity
   * @param {number} now
   * @returns {Pose | undefined} Undefined for one that was never in view.
   */
  poseOf(entity, now) {
    return this.#tracks.get(entity)?.at(this.shownTime(entity, now));
  }

  /**
   * The moment, on the cluster's clock, at which an entity is being shown.
   * @param {Entity | undefined} entity Without one, that of the nearest.
   * @param {number} now
   */
  shownTime(entity, now) {
    const time = this.#timeline.timeAt(now);
    if (!entity) return time - 1 / this.tickRate;
    const { from, to, since } = this.#easing;
    const delay = this.#delayOf(entity, to);
    const left = Math.min(1 - ((time - since) * this.tickRate) / EASING_TICKS, 1);
    return time - delay - (left > 0 ? left * (this.#delayOf(entity, from) - delay) : 0);
  }

  /**
   * Covers the entity's rate tier, but grows smoothly with distance so that nothing jumps.
   * @param {Entity} entity
   * @param {number} slowdown
   */
  #delayOf({ position }, slowdown) {
    const distance = Math.sqrt(squaredDistance(position, this.#viewer));
    const usual = Math.max(1, (2 * distance) / this.#chunkSize);
    const stretch = 1 + (slowdown - 1) * Math.min(distance / SLOWED_FROM_METRES, 1);
    return Math.min(usual * stretch, MAX_DELAY_TICKS) / this.tickRate;
  }
}
