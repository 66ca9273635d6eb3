// The two kinds of script value that JavaScript has no type for.

import { badArgument, float } from './wire/arguments.js';
import { isUuid } from './wire/ids.js';

/** A script's `vector`. A plain `{x, y, z}` is a table. */
export class Vector {
  /**
   * @param {number} x
   * @param {number} y
   * @param {number} z
   */
  constructor(x, y, z) {
    /** @readonly */
    this.x = float('x', x);
    /** @readonly */
    this.y = float('y', y);
    /** @readonly */
    this.z = float('z', z);
    Object.freeze(this);
  }

  /** It also keeps TypeScript from taking a plain `{x, y, z}` for one. */
  get [Symbol.toStringTag]() {
    return 'Vector';
  }
}

/** A script's entity, which need not be in view. A plain id is text. */
export class EntityRef {
  /** @param {string} id */
  constructor(id) {
    if (!isUuid(id)) throw badArgument('id', "an entity's id, which is a UUID string", id);
    /** @readonly */
    this.id = id.toLowerCase();
    Object.freeze(this);
  }
}
