import { easing, hashText, turnBetween } from '../maths.js';

/** @import { Entity, Point, Pose } from '../../sdk/src/index.js' */
/** @import { Measure } from '../models/buildings.js' */
/** @import { Mesh } from '../render/mesh.js' */

/** @param {Entity} entity */
export const isDead = (entity) => entity.animation === 'dead' || entity.health?.current === 0;

/** @param {Entity} entity */
export const isHostile = (entity) => entity.faction === 'hostile' || entity.faction === 'boss';

/** An entity as it is being shown. Times are in seconds, as `Frame.time`. */
export class Actor {
  x = 0;
  y = 0;
  z = 0;
  yaw = 0;
  /** From the camera. */
  distance = 0;
  /** When it was last in the picture. The fields above are as of then. */
  shownAt = -Infinity;

  /** Over the ground, smoothed. */
  speed = 0;
  struckAt = -Infinity;
  castAt = -Infinity;
  hurtAt = -Infinity;
  /** From 0, upright, to 1, lying dead. */
  fallen = 0;
  /** Of a lid, from 0 to 1. */
  opened = 0;
  /** What it turns to while it stands still. @type {Point | undefined} */
  facing = undefined;

  /**
   * @param {Entity} entity
   * @param {{mesh: Mesh, tint: number, gait?: string, size?: Measure, seated?: () => Mesh}} look
   */
  constructor(entity, { mesh, tint, gait, size, seated }) {
    this.entity = entity;
    /** What its look was chosen by. */
    this.guise = { asset: entity.asset, name: entity.name };
    this.mesh = mesh;
    /** Of those who can ride. */
    this.seated = seated;
    this.tint = tint;
    /** Of players and NPCs. */
    this.gait = gait;
    /** Of bodies. */
    this.size = size;
    /** From its position up to its top. */
    this.height = size ? size.height / 2 : mesh.height;
    /** Keeps it out of step with others. */
    this.offset = 100 * hashText(entity.id);
    /** Where its legs are in their cycle, in radians. */
    this.phase = this.offset;
    this.fallen = Number(isDead(entity));
    this.opened = Number(entity.values.open === true);
  }

  /** @param {Pose} pose @param {number} time */
  follow({ position, yaw }, time) {
    const elapsed = time - this.shownAt;
    const stride = Math.sqrt((position.x - this.x) ** 2 + (position.z - this.z) ** 2);
    const isContinuous = elapsed > 0 && elapsed < 1 && stride < 15 * elapsed + 0.5;
    this.x = position.x;
    this.y = position.y;
    this.z = position.z;
    this.shownAt = time;
    if (!isContinuous || !this.gait) {
      this.yaw = this.#heading(yaw);
      return;
    }
    this.speed += (stride / elapsed - this.speed) * easing(elapsed, 0.08);
    this.phase += elapsed * (4 + 1.35 * this.speed);
    const isUnderWay = this.speed > 0.5 || this.entity.parent;
    if (isUnderWay && time - this.struckAt > 0.4) this.facing = undefined;
    this.yaw += turnBetween(this.yaw, this.#heading(yaw)) * easing(elapsed, 0.06);
  }

  /** @param {number} yaw the entity's own */
  #heading(yaw) {
    return this.facing ? Math.atan2(this.facing.x - this.x, this.facing.z - this.z) : yaw;
  }
}
