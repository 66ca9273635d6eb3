// Names, health bars and speech over the heads of those nearby.

import { byId, element, setShown, setText } from '../dom.js';
import { isDead, isHostile } from '../scene/actor.js';
import { asText } from '../values.js';
import { standingOf } from './vitals.js';

/** @import { Client, Entity } from '../../sdk/src/index.js' */
/** @import { Camera } from '../render/camera.js' */
/** @import { Frame } from '../render/frame.js' */
/** @import { Actor } from '../scene/actor.js' */
/** @import { Scene } from '../scene/scene.js' */

const MAX_PLATES = 32;
const SPEECH_SECONDS = 7;

/** How far from the camera it has a plate. Bystanders have one only close up. @param {Entity} entity */
function rangeOf(entity) {
  if (entity.kind === 'ground_item') return 20;
  if (entity.kind === 'player') return 50;
  if (!entity.health && (entity.values.interact || entity.values.status)) return 24;
  if (!entity.health || isDead(entity)) return 0;
  return isHostile(entity) || entity.health.current < entity.health.max ? 50 : 24;
}

/**
 * Leaves out each whose plate would cover an earlier one's, but for players: friends must be found.
 * @param {Actor[]} actors
 * @param {Camera} camera
 */
function uncluttered(actors, camera) {
  /** @type {{x: number, y: number}[]} */
  const taken = [];
  return actors.filter((actor) => {
    if (!camera.project(actor.x, actor.y + actor.height, actor.z)) return false;
    const { x, y } = camera.projected;
    const isCovering = taken.some((spot) => Math.abs(spot.x - x) < 64 && Math.abs(spot.y - y) < 16);
    if (isCovering && actor.entity.kind !== 'player') return false;
    taken.push({ x, y });
    return true;
  });
}

class Plate {
  speech = element('bdi', 'speech');
  name = element('bdi', 'name');
  status = element('bdi', 'status');
  fill = element('i', 'fill');
  bar = element('div', 'bar', this.fill);
  root = element('div', 'plate', this.speech, this.name, this.status, this.bar);
  x = NaN;
  y = NaN;

  /** @param {Actor} actor */
  constructor(actor) {
    this.actor = actor;
    this.root.dataset.id = actor.entity.id;
    this.root.dataset.standing = standingOf(actor.entity);
  }

  /** @param {string} speech @param {boolean} isTarget */
  refresh(speech, isTarget) {
    const { entity, distance } = this.actor;
    const { name, quantity, health } = entity;
    setText(this.name, quantity > 1 ? `${quantity} ${name}` : name);
    setText(this.status, asText(entity.values.status));
    setText(this.speech, speech);
    setShown(this.bar, !!health && (isTarget || isHostile(entity) || health.current < health.max));
    if (health) this.fill.style.transform = `scaleX(${health.current / health.max})`;
    this.root.classList.toggle('far', distance > 28 && !isTarget);
  }

  /** @param {Frame} frame */
  follow({ camera, time }) {
    const { actor } = this;
    const isInPicture =
      actor.shownAt === time && camera.project(actor.x, actor.y + actor.height + 0.25, actor.z);
    setShown(this.root, isInPicture);
    const x = Math.round(camera.projected.x);
    const y = Math.round(camera.projected.y);
    if (!isInPicture || (x === this.x && y === this.y)) return;
    this.x = x;
    this.y = y;
    this.root.style.transform = `translate(${x}px, ${y}px)`;
  }
}

export class Plates {
  #layer = byId('plates');
  #client;
  #scene;
  /** @type {Map<Actor, Plate>} */
  #plates = new Map();
  /** @type {WeakMap<Actor, {text: string, until: number}>} */
  #speeches = new WeakMap();

  /** @param {Client} client @param {Scene} scene */
  constructor(client, scene) {
    this.#client = client;
    this.#scene = scene;
    client.on('chat', ({ channel, speaker, text }) => {
      const actor = channel === 'near' && scene.actors.get(speaker);
      if (actor) this.#speeches.set(actor, { text, until: performance.now() / 1000 + SPEECH_SECONDS });
    });
  }

  /** Chooses who has a plate. @param {Frame} frame @param {Entity | undefined} target */
  refresh({ camera, time }, target) {
    const { actors, sightlines } = this.#scene;
    /** @param {Actor} actor */
    const speechOf = (actor) => {
      const speech = this.#speeches.get(actor);
      return speech && speech.until > time ? speech.text : '';
    };
    /** @param {Actor} actor */
    const deservesOne = (actor) => {
      const { character, possessed } = this.#client;
      if (actor.entity.id === character || actor.entity.id === possessed) return speechOf(actor) !== '';
      return actor.entity === target || actor.distance < rangeOf(actor.entity) || speechOf(actor) !== '';
    };
    /** @param {Actor} actor */
    const rankOf = (actor) => (speechOf(actor) ? -2 : actor.entity === target ? -1 : actor.distance);
    const candidates = actors.shown
      .filter(deservesOne)
      .sort((a, b) => rankOf(a) - rankOf(b))
      .slice(0, MAX_PLATES)
      .filter((actor) => sightlines.shows(camera.eye, actor));
    const chosen = uncluttered(candidates, camera);
    for (const [actor, plate] of this.#plates) {
      if (chosen.includes(actor)) continue;
      plate.root.remove();
      this.#plates.delete(actor);
    }
    for (const actor of chosen) this.#plateOf(actor).refresh(speechOf(actor), actor.entity === target);
  }

  /** @param {Frame} frame */
  follow(frame) {
    for (const plate of this.#plates.values()) plate.follow(frame);
  }

  /** @param {Actor} actor */
  #plateOf(actor) {
    const plate = this.#plates.get(actor) ?? new Plate(actor);
    if (!plate.root.isConnected) this.#layer.append(plate.root);
    this.#plates.set(actor, plate);
    return plate;
  }
}
