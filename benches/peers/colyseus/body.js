// How a player or an NPC moves. rust/examples/replicon/body.rs has the same rules.

import { randomFraction } from './random.js';

export const PLAYER_STRIDE_METRES = 0.5;
export const NPC_STRIDE_METRES = 0.3;
export const MAX_HEIGHT_METRES = 8;
const CHUNK_METRES = 50;
const TAU = 2 * Math.PI;
const HEADINGS_PER_TURN = 65_536;
/** In each tick, which makes a turn about every 2 s. */
const TURN_CHANCE = 0.05;

/** @param {number} metres */
const chunkAt = (metres) => (metres / CHUNK_METRES) | 0;

export class Body {
  /**
   * Starts at a random place.
   * @param {number} id
   * @param {number} sideMetres
   * @param {import('@colyseus/schema').Schema} entity What clients get of it.
   */
  constructor(id, sideMetres, entity) {
    this.id = id;
    this.entity = entity;
    this.x = randomFraction() * sideMetres;
    this.z = randomFraction() * sideMetres;
    this.yaw = randomFraction() * TAU;
    this.chunkX = chunkAt(this.x);
    this.chunkZ = chunkAt(this.z);
    this.lastInput = -1;
    /** @type {import('@colyseus/schema').StateView | null} Only for a player who does not see everything. */
    this.view = null;
    this.publish();
  }

  /**
   * A repeated heading is ignored, so that it does not undo a bounce.
   * @param {number} heading
   */
  steer(heading) {
    if (heading === this.lastInput) return;
    this.lastInput = heading;
    this.yaw = (heading / HEADINGS_PER_TURN) * TAU;
  }

  wander() {
    if (randomFraction() < TURN_CHANCE) this.yaw = randomFraction() * TAU;
  }

  /**
   * Takes one step, and bounces at the bounds.
   * @param {number} strideMetres
   * @param {number} sideMetres
   */
  walk(strideMetres, sideMetres) {
    const aheadX = this.x + Math.cos(this.yaw) * strideMetres;
    const aheadZ = this.z + Math.sin(this.yaw) * strideMetres;
    if (aheadX < 0 || aheadX >= sideMetres) this.yaw = Math.PI - this.yaw;
    if (aheadZ < 0 || aheadZ >= sideMetres) this.yaw = -this.yaw;
    this.x += Math.cos(this.yaw) * strideMetres;
    this.z += Math.sin(this.yaw) * strideMetres;
    this.chunkX = chunkAt(this.x);
    this.chunkZ = chunkAt(this.z);
  }

  /** Copies the pose to the replicated entity. */
  publish() {
    this.entity.x = this.x;
    this.entity.z = this.z;
    this.entity.y = 4 * Math.sin(this.x * 0.05) + 4 * Math.cos(this.z * 0.05);
    this.entity.yaw = this.yaw;
  }
}
