/** @import { Chunk, Entity, Events, WorldEvent, WorldObject } from '../types.js' */

/** What one message did to the view. An entity that only changed chunk is `updated`. */
export class ViewChanges {
  /** @type {Set<Entity>} */
  entered = new Set();
  /** @type {Set<Entity>} */
  updated = new Set();
  /** @type {Set<Entity>} */
  left = new Set();
  /** @type {Set<Chunk>} */
  chunksEntered = new Set();
  /** @type {Chunk[]} */
  chunksLeft = [];
  /** @type {Set<WorldObject>} Harvested or regrown, in chunks that were already in view. */
  objects = new Set();
  /** @type {WorldEvent[]} */
  happened = [];
  /** @type {Events['value'][]} Of entities that were already in view. */
  values = [];

  /**
   * @param {Entity} entity
   * @returns {Entity} The same, to be changed.
   */
  updating(entity) {
    if (!this.entered.has(entity)) this.updated.add(entity);
    return entity;
  }
}
