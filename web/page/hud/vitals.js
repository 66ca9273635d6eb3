// The frames of the player and of the target.

import { byId, setShown, setText } from '../dom.js';
import { distanceBetween } from '../maths.js';
import { isFriendly } from '../play/targeting.js';
import { isDead, isHostile } from '../scene/actor.js';
import { className, nameIn, titleOf } from '../words.js';
import { ConditionList } from './condition-list.js';
import { picture } from './icons.js';
import { Meter } from './meter.js';
import { ResourceBars } from './resource-bars.js';

/** @import { Client, Entity } from '../../sdk/src/index.js' */
/** @import { Actor } from '../scene/actor.js' */

const FIGHTING = ['engaged', 'pursuing', 'retreating', 'flanking', 'defending', 'casting'];

/** How the player should take someone; it names a colour in the style sheet. @param {Entity} entity */
export function standingOf(entity) {
  if (isHostile(entity)) return 'hostile';
  if (entity.kind === 'player') return 'player';
  return isFriendly(entity) ? 'friendly' : 'neutral';
}

/** As "Hostile, angry". @param {Entity} entity */
function describe(entity) {
  if (isDead(entity)) return 'Dead';
  if (entity.kind === 'player') return className(entity.asset);
  if (!entity.demeanour) return titleOf(entity.kind);
  const { stance, emotion } = entity.demeanour;
  const standing = titleOf(FIGHTING.includes(stance) ? 'fighting' : standingOf(entity));
  return emotion === 'neutral' || emotion === 'unspecified' ? standing : `${standing}, ${emotion}`;
}

/** A face and a name. */
class Portrait {
  #face;
  #name;
  /** @type {Actor | undefined} */
  #actor;

  /** @param {string} prefix of the elements' ids */
  constructor(prefix) {
    this.#face = byId(`${prefix}-face`);
    this.#name = byId(`${prefix}-name`);
  }

  /** @param {Actor} actor */
  show(actor) {
    if (actor === this.#actor) return;
    this.#actor = actor;
    const { mesh, tint, gait, entity } = actor;
    this.#face.replaceChildren(
      picture(mesh, 128, 128, { tint, above: gait === 'biped' ? 0.5 * mesh.height : undefined }),
    );
    setText(this.#name, entity.name);
  }
}

export class Vitals {
  #client;
  #own = new Portrait('own');
  #target = new Portrait('target');
  #health = new Meter(byId('health'));
  #targetHealth = new Meter(byId('target-health'));
  #resources;
  #ownCondition;
  #targetCondition;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    this.#resources = new ResourceBars(client);
    this.#ownCondition = new ConditionList(client, byId('own-condition'));
    this.#targetCondition = new ConditionList(client, byId('target-condition'));
  }

  /** @param {Actor | undefined} own @param {Actor | undefined} target */
  refresh(own, target) {
    const {
      catalogue,
      own: { position },
    } = this.#client;
    if (own) this.#own.show(own);
    setShown(byId('health'), own?.entity.health !== undefined);
    if (own?.entity.health) this.#health.set(own.entity.health.current, own.entity.health.max);
    this.#resources.refresh(own?.entity.health !== undefined);
    this.#ownCondition.show(own?.entity.condition);

    setShown(byId('target'), target !== undefined);
    if (!target) return;
    const { entity } = target;
    this.#target.show(target);
    byId('target').dataset.standing = standingOf(entity);
    setShown(byId('target-health'), entity.health !== undefined);
    if (entity.health) this.#targetHealth.set(entity.health.current, entity.health.max);
    this.#targetCondition.show(entity.condition);
    const cast = entity.condition?.cast;
    const caption = cast ? `Casting ${nameIn(catalogue.abilities, cast.ability)}` : describe(entity);
    setText(byId('target-state'), `${caption} · ${distanceBetween(entity.position, position).toFixed(0)} m`);
  }
}
