import { isSameChunk, unpackChunk } from '../space/chunk.js';
import { placeKey } from '../space/grid.js';
import { Land } from '../space/land.js';
import { replicated } from '../wire/value.js';
import { METRES_PER_UNIT, RADIANS_PER_UNIT } from '../wire/world.js';
import { ViewChanges } from './changes.js';
import { Ledger } from './ledger.js';
import { animationOf, applyMotion, blendOf } from './motion.js';

/** @import { Catalogue, Chunk, Entity, Values, WorldObject, Zone } from '../types.js' */
/** @import { Occupant, View } from '../wire/world.js' */

/**
 * @typedef {object} HeldChunk The personal one has only slots.
 * @property {(Entity | undefined)[]} slots
 * @property {Chunk} [chunk]
 * @property {number} [objectCount] With those that are not there, and only keep the others' indices.
 */

/** Far more than a chunk ever holds. It keeps a bad message from taking all memory. */
const MAX_SLOT = 2 ** 20;

/** All that is in view, kept up to date from `View` messages. */
export class Scene {
  /** @type {Map<string, Entity>} */
  entities = new Map();
  /** @type {Map<number, HeldChunk>} By the keys of the present connection. */
  #held = new Map();
  #ledger = new Ledger();

  /**
   * @param {Zone} zone
   * @param {Catalogue} catalogue
   */
  constructor(zone, catalogue) {
    this.land = new Land(zone);
    this.catalogue = catalogue;
  }

  /**
   * Everything is taken out before anything is put in, so an entity that changes chunk never seems to leave.
   * @param {View} view
   * @param {{entity: string, values: Values}[]} [privateValues]
   */
  apply(view, privateValues = []) {
    const changes = new ViewChanges();
    this.#vacate(view, changes);
    for (const { key, occupants, depleted } of view.snapshots) {
      const { chunk } = this.#heldChunk(key);
      const harvested = new Set(depleted);
      chunk?.objects.forEach((it) => setDepleted(chunk, it, harvested.has(it.id.index), changes));
      for (const occupant of occupants) this.#place(key, occupant, changes);
    }
    for (const { key, arrivals, healths, demeanours, depleted, regrown, happened, values } of view.events) {
      const held = this.#heldChunk(key);
      for (const occupant of arrivals) this.#place(key, occupant, changes);
      for (const { slot, health } of healths) changes.updating(this.#occupant(key, slot)).health = health;
      for (const { slot, demeanour } of demeanours) {
        changes.updating(this.#occupant(key, slot)).demeanour = demeanour;
      }
      for (const it of values) this.#ledger.changePublic(this.#occupant(key, it.slot).id, it.values);
      for (const index of depleted) setDepletedAt(held, index, true, changes);
      for (const index of regrown) setDepletedAt(held, index, false, changes);
      for (const event of happened) changes.happened.push(event);
    }
    applyMotion(view.motion, (key, slot) => changes.updating(this.#occupant(key, slot)));
    this.#dismiss(changes.left);
    for (const { entity, values } of privateValues) this.#ledger.setPrivate(entity, values);
    this.#ledger.settle(this.entities, changes);
    return changes;
  }

  /**
   * Becomes `newer`, but keeps its own objects for the entities and chunks that are in both.
   * @param {Scene} newer
   */
  replace(newer) {
    const changes = new ViewChanges();
    changes.left = new Set(this.entities.values());
    const stale = new Set(this.land.chunks.values());
    for (const held of newer.#held.values()) {
      held.slots = held.slots.map((entity) => entity && this.#admit(entity, changes));
      if (!held.chunk) continue;
      const known = this.land.chunks.get(placeKey(held.chunk.x, held.chunk.z));
      if (known && isSameChunk(known, held.chunk)) {
        held.chunk.objects.forEach((it, at) => setDepleted(known, known.objects[at], it.depleted, changes));
        held.chunk = known;
        stale.delete(known);
      } else {
        changes.chunksEntered.add(held.chunk);
      }
    }
    changes.chunksLeft = [...stale];
    this.#dismiss(changes.left);
    for (const chunk of stale) this.land.deleteChunk(chunk);
    for (const chunk of changes.chunksEntered) this.land.addChunk(chunk);
    this.#held = newer.#held;
    this.land.zone = newer.land.zone;
    this.catalogue = newer.catalogue;
    this.#ledger = newer.#ledger;
    this.#ledger.touchAll();
    this.#ledger.settle(this.entities, changes);
    return changes;
  }

  /**
   * Drops and adds chunks, and empties the slots that the view replaces. Those who were in them count as
   * having left until they are put in again.
   * @param {View} view
   * @param {ViewChanges} changes
   */
  #vacate(view, changes) {
    const empty = (/** @type {HeldChunk} */ { slots }) => {
      for (const entity of slots.splice(0)) if (entity) changes.left.add(entity);
    };
    const drop = (/** @type {number} */ key) => {
      const held = this.#heldChunk(key);
      empty(held);
      this.#held.delete(key);
      if (!held.chunk) return;
      this.land.deleteChunk(held.chunk);
      changes.chunksLeft.push(held.chunk);
    };
    view.dropped.forEach(drop);
    for (const packed of view.statics) {
      if (this.#held.has(packed.key)) drop(packed.key);
      if (packed.personal) {
        this.#held.set(packed.key, { slots: [] });
        continue;
      }
      const place = placeKey(packed.x, packed.z);
      if (this.land.chunks.has(place)) throw new Error(`chunk ${packed.x}, ${packed.z} has two keys`);
      const chunk = unpackChunk(packed, this.land.zone.chunkSize, this.catalogue);
      this.#held.set(packed.key, { chunk, slots: [], objectCount: packed.objects.length });
      this.land.addChunk(chunk);
      changes.chunksEntered.add(chunk);
    }
    for (const { key } of view.snapshots) empty(this.#heldChunk(key));
    for (const { key, leaves } of view.events) {
      for (const slot of leaves) {
        changes.left.add(this.#occupant(key, slot));
        this.#heldChunk(key).slots[slot] = undefined;
      }
    }
  }

  /**
   * @param {number} key
   * @param {Occupant} occupant
   * @param {ViewChanges} changes
   */
  #place(key, { slot, entity }, changes) {
    const { slots } = this.#heldChunk(key);
    if (slot < 0 || slot >= MAX_SLOT || slots[slot]) {
      throw new Error(`slot ${slot} of chunk key ${key} is not free`);
    }
    slots[slot] = this.#admit(unpackEntity(entity), changes);
    this.#ledger.setPublic(entity.id, entity.values);
  }

  /**
   * @param {Entity} sent
   * @param {ViewChanges} changes
   * @returns {Entity} The object that stands for it: the same as before, if it was in view.
   */
  #admit(sent, changes) {
    const known = this.entities.get(sent.id);
    this.land.replaceBuilt(known?.solid, sent.solid);
    if (!known) {
      this.entities.set(sent.id, sent);
      replicated.add(sent);
      changes.entered.add(sent);
      return sent;
    }
    if (!changes.left.delete(known)) throw new Error(`entity ${sent.id} is in two places`);
    return Object.assign(changes.updating(known), sent, {
      position: Object.assign(known.position, sent.position),
      values: known.values,
    });
  }

  /** @param {Set<Entity>} entities */
  #dismiss(entities) {
    for (const { id, solid } of entities) {
      this.entities.delete(id);
      this.land.replaceBuilt(solid, undefined);
    }
  }

  /** @param {number} key */
  #heldChunk(key) {
    const held = this.#held.get(key);
    if (!held) throw new Error(`chunk key ${key} is not in view`);
    return held;
  }

  /**
   * @param {number} key
   * @param {number} slot
   */
  #occupant(key, slot) {
    const entity = this.#heldChunk(key).slots[slot];
    if (!entity) throw new Error(`slot ${slot} of chunk key ${key} is empty`);
    return entity;
  }
}

/** @type {(held: HeldChunk, index: number, depleted: boolean, changes: ViewChanges) => void} */
function setDepletedAt({ chunk, objectCount = 0 }, index, depleted, changes) {
  if (!chunk) throw new Error('the personal chunk has no objects');
  if (index >= objectCount) throw new Error(`chunk ${chunk.x}, ${chunk.z} has no object ${index}`);
  const object = chunk.objects.find(({ id }) => id.index === index);
  if (object) setDepleted(chunk, object, depleted, changes);
}

/** @type {(chunk: Chunk, object: WorldObject, depleted: boolean, changes: ViewChanges) => void} */
function setDepleted(chunk, object, depleted, changes) {
  if (object.depleted !== depleted && !changes.chunksEntered.has(chunk)) changes.objects.add(object);
  object.depleted = depleted;
}

/**
 * @param {Occupant['entity']} sent
 * @returns {Entity}
 */
function unpackEntity({ id, description, pose, health, demeanour, values, collider, condition }) {
  if (!id) throw new Error('an entity has no id');
  const { kind, name, asset, quantity, faction, source, ties: { owner, authority, parent } } = description;
  return {
    id, kind, name, asset, quantity, faction, source, owner, authority, parent,
    position: { x: pose.x * METRES_PER_UNIT, y: pose.y * METRES_PER_UNIT, z: pose.z * METRES_PER_UNIT },
    yaw: pose.yaw * RADIANS_PER_UNIT,
    pitch: pose.pitch * RADIANS_PER_UNIT,
    roll: pose.roll * RADIANS_PER_UNIT,
    animation: animationOf(pose.animation),
    blend: blendOf(pose.blend),
    health,
    demeanour,
    condition,
    values,
    solid: collider?.solid,
    radius: collider?.radius || undefined,
    height: collider?.height || undefined,
  };
}
