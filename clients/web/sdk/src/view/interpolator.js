import { squaredDistance } from '../space/land.js';
import { Timeline } from './timeline.js';
import { Track } from './track.js';

/** @import { Entity, Point, Pose } from '../types.js' */
/** @import { ViewChanges } from './changes.js' */

/** The most ticks between two motion blocks of a chunk. */
const MAX_DELAY_TICKS = 8;
/** Tracks have room for updates that come this much earlier than the latest do. */
const JITTER_SECONDS = 0.5;

/** Shows each entity a little in the past, between two poses that have come. */
export class Interpolator {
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
  }

  /** @param {ViewChanges} changes Of the tick that has begun. */
  record({ entered, updated }) {
    for (const entity of entered) this.restart(entity);
    for (const entity of updated) {
      this.#tracks.get(entity)?.record(this.#tickTime, entity, this.#delayOf(entity));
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
    return this.#timeline.timeAt(now) - (entity ? this.#delayOf(entity) : 1 / this.tickRate);
  }

  /**
   * Covers the entity's rate tier, but grows smoothly with distance so that nothing jumps.
   * @param {Entity} entity
   */
  #delayOf({ position }) {
    const ticks = (2 * Math.sqrt(squaredDistance(position, this.#viewer))) / this.#chunkSize;
    return Math.max(1, Math.min(ticks, MAX_DELAY_TICKS)) / this.tickRate;
  }
}
