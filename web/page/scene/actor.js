import { easing, hashText, turnBetween } from '../maths.js';
import { ArtMesh } from '../render/art-mesh.js';
import { Playback } from './playback.js';

/** @import { Entity, Point, Pose } from '../../sdk/src/index.js' */
/** @import { Measure } from '../models/buildings.js' */
/** @import { Mesh } from '../render/mesh.js' */

/** @param {Entity} entity */
export const isDead = (entity) => entity.animation === 'dead' || entity.health?.current === 0;

/** @param {Entity} entity */
export const isHostile = (entity) => entity.faction === 'hostile' || entity.faction === 'boss';

/** @param {Entity} entity */
export const isContainer = (entity) => Boolean(entity.condition?.containerSlots);

/** @param {Entity} entity */
export const guiseOf = ({ asset, name, radius, height, solid, condition }) =>
  `${asset} ${name} ${radius} ${height} ${solid?.height} ${Object.values(condition?.equipment ?? {})}`;

/** A tall wall is named and clicked no higher than this. */
const MARKER_METRES = 1.8;
/** A person's radius, as a share of their height. */
const BUILD = 0.4 / 1.8;

/**
 * Fits a figure to the size that its entity has been given. Only people grow stout.
 * @type {(entity: Entity, gait: string, mesh: Mesh) => {across: number, up: number}}
 */
function scaleOf({ radius, height }, gait, mesh) {
  const up = gait === 'craft' ? (radius ?? 1) : (height ?? mesh.height) / mesh.height;
  return { across: gait === 'biped' && radius ? radius / (BUILD * mesh.height) : up, up };
}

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

  /** How much its model is stretched, across and up. */
  scale = { across: 1, up: 1 };
  /** Over the ground, smoothed. */
  speed = 0;
  struckAt = -Infinity;
  castAt = -Infinity;
  hurtAt = -Infinity;
  /** From 0, upright, to 1, lying dead. */
  fallen = 0;
  /** Of a lid, from 0 to 1. */
  opened = 0;
  /** Below 1, it is see-through, for standing between the camera and the character. */
  presence = 1;
  /** What it turns to while it stands still. @type {Point | undefined} */
  facing = undefined;

  /**
   * @param {Entity} entity
   * @param {{mesh: Mesh, tint: number, gait?: string, size?: Measure, seated?: () => Mesh,
   *   isMarker?: boolean}} look
   */
  constructor(entity, { mesh, tint, gait, size, seated, isMarker = false }) {
    this.entity = entity;
    /** What its look was chosen by. */
    this.guise = guiseOf(entity);
    this.mesh = mesh;
    /** Of those who can ride. */
    this.seated = seated;
    this.tint = tint;
    /** Of players and NPCs. */
    this.gait = gait;
    /** Of bodies. */
    this.size = size;
    /** It is drawn with the solids, if at all, and is here only to be named and clicked. */
    this.isMarker = isMarker;
    // A game's own model keeps the size that it was made in.
    if (gait && !(mesh instanceof ArtMesh)) this.scale = scaleOf(entity, gait, mesh);
    /** From its position up to its top. */
    this.height = size ? size.height / 2 : mesh.height * this.scale.up;
    if (isMarker) this.height = Math.min(entity.solid?.height || MARKER_METRES, MARKER_METRES);
    /** Keeps it out of step with others. */
    this.offset = 100 * hashText(entity.id);
    /** Of a game's own model. */
    this.playback = mesh instanceof ArtMesh ? new Playback(mesh.sculpture.clips, this.offset) : undefined;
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
