import { tableOf } from '../wire/readers.js';

/** @import { Entity, Value, Values } from '../types.js' */
/** @import { ViewChanges } from './changes.js' */

/** Keeps public and private script values apart, as they come, and puts them together on the entities. */
export class Ledger {
  /** @type {Map<string, Values>} Of entities in view. */
  #public = new Map();
  /** @type {Map<string, Values>} Of the player's entities, in view or not. */
  #private = new Map();
  /** @type {Set<string>} Whose `values` may be out of date. */
  #touched = new Set();

  /** @type {(id: string, values: Values) => void} */
  setPublic(id, values) {
    this.#public.set(id, values);
    this.#touched.add(id);
  }

  /** @type {(id: string, entries: [string, Value | undefined][]) => void} */
  changePublic(id, entries) {
    const changed = new Map([...Object.entries(this.#public.get(id) ?? {}), ...entries]);
    this.setPublic(id, tableOf([...changed].filter(([, value]) => value !== undefined)));
  }

  /** @type {(id: string, values: Values) => void} */
  setPrivate(id, values) {
    if (Object.keys(values).length > 0) this.#private.set(id, values);
    else this.#private.delete(id);
    this.#touched.add(id);
  }

  /** For when it has come to serve other entity objects. */
  touchAll() {
    this.#touched = new Set(this.#public.keys());
  }

  /**
   * Brings the entities up to date, once all else of a message is applied.
   * @param {ReadonlyMap<string, Entity>} entities
   * @param {ViewChanges} changes
   */
  settle(entities, changes) {
    for (const { id } of changes.left) this.#public.delete(id);
    for (const id of this.#touched) {
      const entity = entities.get(id);
      if (!entity) continue;
      const values = Object.assign(tableOf([]), this.#public.get(id), this.#private.get(id));
      if (changes.entered.has(entity)) entity.values = values;
      else restate(entity, values, changes);
    }
    this.#touched.clear();
  }
}

/**
 * Changes only those that differ, since the server sends many again as they were.
 * @type {(entity: Entity, values: Values, changes: ViewChanges) => void}
 */
function restate(entity, values, changes) {
  const shown = entity.values;
  for (const name of new Set([...Object.keys(shown), ...Object.keys(values)])) {
    const [now, before] = [values[name], shown[name]];
    if (isSame(now, before)) continue;
    if (now === undefined) delete shown[name];
    else shown[name] = now;
    changes.values.push([changes.updating(entity), name, now, before]);
  }
}

/** @type {(a: unknown, b: unknown) => boolean} */
function isSame(a, b) {
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object') return false;
  const [fields, others] = [Object.entries(Object(a)), new Map(Object.entries(Object(b)))];
  return (
    Object.getPrototypeOf(a) === Object.getPrototypeOf(b) &&
    fields.length === others.size &&
    fields.every(([key, field]) => isSame(field, others.get(key)))
  );
}
