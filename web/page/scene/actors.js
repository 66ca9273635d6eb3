import { TAU, clamp, easing, lerp } from '../maths.js';
import { BEAM, BLOB, RING } from '../models/effects.js';
import { bodyMesh, dyeOf, figureOf, itemMesh, measure, projectileMesh, propMesh } from '../models/index.js';
import { FLAME, GOLD, LEATHER } from '../models/palette.js';
import { MATERIALS, plainMesh, washOf } from '../models/solids.js';
import { BOLT_LIGHTS } from '../models/things.js';
import { WHITE, mix } from '../render/colour.js';
import { place } from '../render/mesh.js';
import { Actor, guiseOf, isContainer, isHostile } from './actor.js';
import { animate } from './animation.js';
import { addGlow } from './glow.js';
import { placeOnFloor } from './ground.js';
import { isPiece } from './solids.js';

/** @import { Client, Entity, Pose } from '../../sdk/src/index.js' */
/** @import { Library } from '../art/library.js' */
/** @import { Measure } from '../models/buildings.js' */
/** @import { Frame } from '../render/frame.js' */

/** Enough for the largest built-in model, and for the way between the latest position and the shown one. */
const CULLING_RADIUS = 7;
/** Blob shadows, which must find the slope of the ground, end at this share of the distance for detail. */
const BLOB_SHARE = 0.7;
/** A character that is no higher than this over what it possesses has become that, and is no rider. */
const LEAST_SADDLE_METRES = 0.2;
const LEAST_CAMERA_METRES = 1.2;
/** A figure of this many times the character's height can hide it, as any boss can. */
const LARGE = 1.5;
/** So much of it is then drawn. */
const FAINT = 0.3;
const OPEN_LID_RADIANS = 1.8;
const UNIT_CUBE = { width: 1, height: 1, depth: 1, round: false };

/**
 * A door that has lost its solid is open, and shows as nothing.
 * @param {Entity} entity
 * @param {Library} art
 */
const isMarker = (entity, art) =>
  isPiece(entity, art) || (entity.kind === 'prop' && MATERIALS.has(entity.asset) && !art.model(entity.asset));

/** Draws the entities in view. */
export class Actors {
  /** Those in the last frame's picture. @type {Actor[]} */
  shown = [];
  /** @type {Map<string, Actor>} */
  #byId = new Map();
  #client;
  #art;

  /** @param {Client} client @param {Library} art */
  constructor(client, art) {
    this.#client = client;
    this.#art = art;
    for (const entity of client.replica.entities.values()) this.#enter(entity);
    client.on('enter', (entity) => this.#enter(entity));
    client.on('update', (entity) => {
      if (this.#byId.get(entity.id)?.guise !== guiseOf(entity)) this.#enter(entity);
    });
    client.on('rules', () => client.replica.entities.forEach((entity) => this.#enter(entity)));
    art.onChange(() => {
      for (const entity of client.replica.entities.values()) {
        const actor = this.#byId.get(entity.id);
        if (art.model(entity.asset) !== (actor?.playback && actor.mesh)) this.#enter(entity);
      }
    });
    client.on('leave', (entity) => this.#byId.delete(entity.id));
  }

  /** @param {string} id */
  get(id) {
    return this.#byId.get(id);
  }

  /** @param {Frame} frame */
  draw(frame) {
    const { camera } = frame;
    const client = this.#client;
    const own = this.#byId.get(client.possessed);
    let count = 0;
    for (const actor of this.#byId.values()) {
      const { position } = actor.entity;
      const radius = CULLING_RADIUS + (actor.playback ? actor.mesh.radius + actor.mesh.height : 0);
      if (actor !== own && !camera.sees(position.x, position.y, position.z, radius, frame.reach)) continue;
      if (this.#isEmbodied(actor, own)) continue;
      const pose = client.poseOf(actor.entity, frame.now);
      actor.follow(pose, frame.time);
      actor.distance = Math.sqrt((actor.x - camera.eye[0]) ** 2 + (actor.z - camera.eye[2]) ** 2);
      this.shown[count++] = actor;
      if (actor.isMarker) continue;
      const presence = actor.gait && own && hides(actor, own, camera.eye) ? FAINT : 1;
      if (presence !== actor.presence)
        actor.presence += clamp(presence - actor.presence, -4 * frame.elapsed, 4 * frame.elapsed);
      if (actor.gait)
        this.#drawFigure(
          frame,
          actor,
          actor === own && !client.own.carried ? this.#ownAnimation(actor, frame) : actor.entity.animation,
        );
      else if (actor.size) this.#drawBody(frame, actor, actor.size, pose);
      else if (actor.entity.kind === 'projectile') drawProjectile(frame, actor, pose);
      else if (actor.entity.kind === 'prop') this.#drawProp(frame, actor);
      else drawItem(frame, actor);
    }
    this.shown.length = count;
  }

  /** @param {Actor} actor @param {Actor | undefined} possessed */
  #isEmbodied({ entity }, possessed) {
    if (entity.id !== this.#client.character || entity.parent !== possessed?.entity.id) return false;
    return entity.position.y - possessed.entity.position.y < LEAST_SADDLE_METRES;
  }

  /**
   * A jump or a step shows at once, before the server has heard of it.
   * @param {Actor} actor
   * @param {Frame} frame
   */
  #ownAnimation({ entity: { animation } }, frame) {
    const { grounded, afloat, velocity } = this.#client.ownPose(frame.now);
    if (!grounded && !afloat) return 'air';
    if (!['idle', 'walk', 'run', 'air'].includes(animation)) return animation;
    if (velocity.x === 0 && velocity.z === 0) return 'idle';
    return animation === 'run' ? 'run' : 'walk';
  }

  /** @param {Frame} frame @param {Actor} actor @param {string} animation */
  #drawFigure(frame, actor, animation) {
    const { x, y, z, seated, entity } = actor;
    const parent = entity.parent ? this.#byId.get(entity.parent) : undefined;
    // Nothing says how many legs a game's own model has.
    const isRidden = parent?.gait === 'quadruped' || (parent?.gait === 'biped' && parent.playback);
    const mount = isRidden ? parent : undefined;
    const mesh = mount && seated ? seated() : actor.mesh;
    const near = actor.distance < frame.quality.detail;
    const { across, up } = actor.scale;
    const pose = place(x, y, z).turned(actor.yaw).scaled(across, up, across);
    pose.tinted(actor.tint, actor.presence);
    animate(pose, actor, parent?.gait && animation === 'air' ? 'idle' : animation, frame, mount);
    // A wall may have pushed the camera into the character.
    if (actor.distance > LEAST_CAMERA_METRES * across || frame.camera.eye[1] > y + actor.height + 0.5)
      frame.add(near ? mesh : mesh.far, pose);
    if (!near) return;
    const breadth = actor.gait === 'craft' ? 1.4 : 0.3 + 0.2 * mesh.height;
    if (!mount && animation !== 'swim') this.#drawShadow(frame, actor, across * breadth);
    if (animation === 'stunned') drawStars(frame, actor);
    if (animation === 'cast') {
      const swell = (frame.time * 1.4) % 1;
      const ring = placeOnFloor(this.#client.replica, actor, 0.1).scaled(swell * actor.height * 1.3);
      frame.add(RING, ring.tinted(isHostile(actor.entity) ? 0xff4d6a : GOLD, 1 - swell * swell));
    }
  }

  /** @param {Frame} frame @param {Actor} actor */
  #drawProp(frame, actor) {
    const isOpen = actor.entity.values.open === true || actor.entity.id === this.#client.container?.id;
    actor.opened += (Number(isOpen) - actor.opened) * easing(frame.elapsed, 0.15);
    const pose = place(actor.x, actor.y, actor.z).turned(actor.yaw).tinted(actor.tint);
    if (actor.entity.solid?.model) pose.scaled(actor.entity.solid.scale);
    if (actor.playback) actor.playback.play(pose, isOpen ? 'open' : 'idle', frame.time);
    else pose.head = OPEN_LID_RADIANS * actor.opened;
    frame.add(actor.mesh, pose);
    if (actor.entity.asset === 'campfire') drawFirelight(frame, actor);
    else this.#drawShadow(frame, actor, 1);
  }

  /** @type {(frame: Frame, actor: Actor, size: Measure, pose: Pose) => void} */
  #drawBody(frame, actor, { width, height, depth }, { yaw, pitch, roll }) {
    const pose = place(actor.x, actor.y, actor.z).turned(yaw, pitch, roll);
    frame.add(actor.mesh, actor.playback ? pose : pose.scaled(width, height, depth));
    this.#drawShadow(frame, actor, 0.9 * width);
  }

  /** @param {Frame} frame @param {Actor} actor @param {number} radius */
  #drawShadow(frame, actor, radius) {
    if (actor.distance > frame.quality.detail * BLOB_SHARE) return;
    const blob = placeOnFloor(this.#client.replica, actor, 0.07).scaled(radius);
    frame.add(BLOB, blob.tinted(0x0c120c, frame.quality.rich ? 0.25 : 0.4));
  }

  /** @param {Entity} entity */
  #enter(entity) {
    const { health, values } = entity;
    // There may be thousands, and most have nothing to show but their solid.
    const isPlain = !health && !values.interact && !values.status && !isContainer(entity);
    if (isMarker(entity, this.#art) && isPlain) return void this.#byId.delete(entity.id);
    const look = this.#lookOf(entity);
    const mesh = this.#art.model(entity.asset);
    const actor = new Actor(entity, mesh ? { ...look, mesh, seated: undefined } : look);
    // One who changes clothes does not turn round.
    actor.facing = this.#byId.get(entity.id)?.facing;
    this.#byId.set(entity.id, actor);
  }

  /** @param {Entity} entity */
  #lookOf(entity) {
    const { kind, asset } = entity;
    if (isMarker(entity, this.#art))
      return { mesh: plainMesh('box', asset), tint: washOf(asset), isMarker: true };
    if (kind === 'ground_item' || kind === 'object') return { mesh: itemMesh(asset), tint: dyeOf(asset) };
    if (kind === 'prop') return { mesh: propMesh(asset), tint: dyeOf(asset) };
    if (kind === 'projectile')
      return { mesh: projectileMesh(asset), tint: BOLT_LIGHTS.get(asset) ?? dyeOf(asset) };
    if (kind === 'body') {
      const shape = this.#client.catalogue.bodies.find((body) => body.id === asset)?.shape;
      const size = shape ? measure(shape) : UNIT_CUBE;
      return { mesh: bodyMesh(size), tint: WHITE, size };
    }
    // A player wears the colour of its name, and wildlife that of its species.
    if (entity.faction === 'wildlife') return { ...figureOf(entity), tint: mix(dyeOf(asset), LEATHER, 0.65) };
    return { ...figureOf(entity), tint: dyeOf(kind === 'player' ? entity.name : entity.id) };
  }
}

/**
 * Whether a large figure, taken as an upright cylinder, is between the camera and the character's waist.
 * @type {(figure: Actor, own: Actor, eye: Float32Array) => boolean}
 */
function hides({ x, y, z, height, mesh, scale, entity }, own, eye) {
  const isLarge = entity.kind === 'boss' || height > LARGE * own.height;
  if (!isLarge || entity === own.entity || entity.id === own.entity.parent) return false;
  const [east, south] = [own.x - eye[0], own.z - eye[2]];
  const length = Math.hypot(east, south);
  const along = ((x - eye[0]) * east + (z - eye[2]) * south) / length;
  const radius = Math.min(mesh.radius * scale.across, height / 2);
  if (!(along < length && along > -radius)) return false;
  const aside = Math.abs((x - eye[0]) * south - (z - eye[2]) * east) / length;
  const level = lerp(eye[1], own.y + own.height / 2, clamp((along + radius) / length, 0, 1));
  return aside < radius && level < y + height;
}

/** @param {Frame} frame @param {Actor} actor */
function drawItem(frame, { x, y, z, mesh, tint, offset, playback }) {
  const beat = frame.time + offset;
  frame.add(
    mesh,
    place(x, y + 0.25 + 0.07 * Math.sin(beat * 2.5), z)
      .turned(beat)
      .scaled(playback ? 1 : 1.2)
      .tinted(tint),
  );
  frame.add(BEAM, place(x, y, z).scaled(0.42, 1.3, 0.42).tinted(0xffe9a8, 0.35));
}

/** @param {Frame} frame @param {Actor} actor @param {Pose} pose */
function drawProjectile(frame, { x, y, z, mesh, tint, entity, playback }, { yaw, pitch }) {
  frame.add(mesh, place(x, y, z).turned(yaw, pitch));
  if (entity.asset === 'arrow' || playback) return;
  frame.addLamp(x, y, z, 9, tint);
  for (let puff = 0; puff < 5; puff++) {
    const back = puff * 0.38;
    addGlow(frame, x - back * Math.sin(yaw), y, z - back * Math.cos(yaw), 0.95 - puff * 0.16, tint, 0.95);
  }
}

/** @param {Frame} frame @param {Actor} actor */
function drawFirelight(frame, { x, y, z, offset }) {
  frame.addLamp(x, y + 0.6, z, 7, FLAME);
  addGlow(frame, x, y + 0.45, z, 0.9 + 0.08 * Math.sin(11 * frame.time + offset), FLAME, 0.7);
}

/** @param {Frame} frame @param {Actor} actor */
function drawStars(frame, { x, y, z, height }) {
  for (let star = 0; star < 3; star++) {
    const angle = frame.time * 5 + (TAU * star) / 3;
    addGlow(frame, x + 0.45 * Math.sin(angle), y + height, z + 0.45 * Math.cos(angle), 0.22, GOLD, 1);
  }
}
