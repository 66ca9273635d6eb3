import { badArgument, callable } from './wire/arguments.js';

/** @import { Report } from './session/session.js' */
/** @import { Entity, Events, Query, QueryListeners } from './types.js' */

/** @typedef {(...values: any[]) => unknown} Callback */

/** The caller's listeners, live queries and waits. What one of them throws harms no other. */
export class Observers {
  /** @type {Record<keyof Events, Callback[]>} Lists are replaced, not changed, so that one can be in use. */
  #listeners = {
    enter: [], update: [], leave: [], chunkEnter: [], chunkLeave: [], object: [], event: [], notice: [],
    chat: [], inventory: [], own: [], zone: [], tick: [], status: [], correction: [], inspection: [],
    value: [], scriptEvent: [], rules: [], trade: [], waitingItems: [], missed: [], geometry: [],
    equipment: [], container: [], sheet: [], resources: [],
  };
  /** @type {Set<() => void>} Each brings one query up to date. */
  #queries = new Set();
  /** @type {Set<() => void>} Each settles one wait, if it is over. */
  #waits = new Set();
  /** @type {Error | undefined} */
  #closedBy;
  #entities;

  /** @param {ReadonlyMap<string, Entity>} entities */
  constructor(entities) {
    this.#entities = entities;
  }

  /**
   * @param {keyof Events} name
   * @param {Callback} listener
   */
  on(name, listener) {
    const listeners = this.#listeners;
    if (!Object.hasOwn(listeners, name)) {
      throw badArgument('name', `one of ${Object.keys(listeners).join(', ')}`, name);
    }
    callable('listener', listener);
    let isOn = true;
    /** @type {Callback} */
    const entry = (...values) => isOn && listener(...values);
    listeners[name] = [...listeners[name], entry];
    return () => {
      isOn = false;
      listeners[name] = listeners[name].filter((other) => other !== entry);
    };
  }

  /** @param {Report} report */
  emit([name, ...values]) {
    for (const listener of this.#listeners[name]) guarded(listener, ...values);
  }

  /**
   * @param {(entity: Entity) => unknown} predicate
   * @param {QueryListeners} listeners
   * @returns {Query}
   */
  query(predicate, { enter = () => {}, leave = () => {} }) {
    Object.entries({ predicate, enter, leave }).forEach(([name, value]) => callable(name, value));
    /** @type {Set<Entity>} */
    const matches = new Set();
    // Every entity is tried, not only those that changed: a predicate may depend on anything.
    const refresh = () => {
      const matching = new Set([...this.#entities.values()].filter((entity) => guarded(predicate, entity)));
      for (const entity of matches) {
        if (matching.has(entity) || !this.#queries.has(refresh)) continue;
        matches.delete(entity);
        guarded(leave, entity);
      }
      for (const entity of matching) {
        if (matches.has(entity) || !this.#queries.has(refresh)) continue;
        matches.add(entity);
        guarded(enter, entity);
      }
    };
    this.#queries.add(refresh);
    refresh();
    return { entities: matches, stop: () => void this.#queries.delete(refresh) };
  }

  refreshQueries() {
    for (const refresh of [...this.#queries]) refresh();
  }

  /**
   * @template T
   * @param {() => T} predicate
   * @returns {Promise<Exclude<NonNullable<T>, false | 0 | ''>>}
   */
  until(predicate) {
    return new Promise((resolve, reject) => {
      callable('predicate', predicate);
      const check = () => {
        try {
          const value = predicate();
          if (!value && !this.#closedBy) return;
          if (value) resolve(/** @type {any} */ (value));
          else reject(this.#closedBy);
        } catch (error) {
          reject(error);
        }
        this.#waits.delete(check);
      };
      this.#waits.add(check);
      check();
    });
  }

  checkWaits() {
    for (const check of [...this.#waits]) check();
  }

  /** @param {Error} reason What those who wait in vain are told, now and from now on. */
  close(reason) {
    this.#closedBy = reason;
    this.checkWaits();
  }
}

/**
 * @param {Callback} callback
 * @param {unknown[]} values
 */
function guarded(callback, ...values) {
  try {
    return callback(...values);
  } catch (error) {
    // Node has no `reportError`, and would end the process for an uncaught one.
    (globalThis.reportError ?? console.error)(error);
    return undefined;
  }
}
