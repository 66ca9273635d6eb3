// Checks what callers pass, and puts it as messages want it. The server closes a connection that sends
// something malformed, so nothing reaches it unchecked.

import { isUuid, toBase64 } from './ids.js';

/** @import { Aim, ObjectId, Vector3 } from '../types.js' */

/** As JSON spells it, which is a little above its exact value. */
const MAX_FLOAT = 3.4028235e38;

/**
 * @param {string} name
 * @param {string} wanted
 * @param {unknown} value
 */
export function badArgument(name, wanted, value) {
  const isPlain = value === null || !['object', 'function'].includes(typeof value);
  const shown = typeof value === 'string' ? JSON.stringify(value.slice(0, 40)) : isPlain && String(value);
  return new TypeError(`${name} must be ${wanted}, not ${shown || `this ${typeof value}`}`);
}

/**
 * @param {string} name
 * @param {number} value
 */
export function finite(name, value) {
  if (!Number.isFinite(value)) throw badArgument(name, 'a finite number', value);
  return value;
}

/**
 * @param {string} name
 * @param {number} value
 */
export function float(name, value) {
  if (!(Math.abs(finite(name, value)) <= MAX_FLOAT)) throw badArgument(name, 'a 32-bit float', value);
  return value;
}

/**
 * @param {string} name
 * @param {number} value
 */
export function uint32(name, value) {
  if (typeof value !== 'number' || value >>> 0 !== value) {
    throw badArgument(name, 'a whole number from 0 to 2^32 - 1', value);
  }
  return value;
}

/**
 * @param {string} name
 * @param {number} value
 */
export function uint64(name, value) {
  if (!Number.isSafeInteger(value) || value < 0) throw badArgument(name, 'a whole number from 0 up', value);
  return String(value);
}

/**
 * @param {string} name
 * @param {number} value
 */
function int32(name, value) {
  if (typeof value !== 'number' || (value | 0) !== value) throw badArgument(name, 'a 32-bit integer', value);
  return value;
}

/**
 * @param {string} name
 * @param {string} value
 */
export function text(name, value) {
  if (typeof value !== 'string') throw badArgument(name, 'a string', value);
  // Half of a surrogate pair, as cutting a string may leave, is not UTF-8.
  return value.replace(/\p{Surrogate}/gu, '\uFFFD');
}

/**
 * @param {string} name
 * @param {unknown} value
 */
export function callable(name, value) {
  if (typeof value !== 'function') throw badArgument(name, 'a function', value);
}

/** @param {string} id */
export function entityId(id) {
  if (!isUuid(id)) throw badArgument('id', "an entity's id, which is a UUID string", id);
  return toBase64(id);
}

/** @param {string} id */
export function characterId(id) {
  // It is not quoted, in case it is the token that is passed beside it.
  if (!isUuid(id)) throw new TypeError("character must be a character's id, which is a UUID string");
  return toBase64(id);
}

/**
 * @param {string} name
 * @param {Vector3} value
 */
export function vector(name, value) {
  if (value?.x === undefined) throw badArgument(name, '{x, y, z}', value);
  return { x: float('x', value.x), y: float('y', value.y), z: float('z', value.z) };
}

/** @param {Aim} aim */
export function aimFields(aim) {
  const { target, point, direction, ...others } = aim ?? {};
  if (!aim || typeof aim !== 'object' || Object.keys(others).length > 0) {
    throw badArgument('aim', '{target}, {point} or {direction}', aim);
  }
  return {
    ...(target !== undefined && { target: entityId(target) }),
    ...(point !== undefined && { point: vector('point', point) }),
    ...(direction !== undefined && { direction: vector('direction', direction) }),
  };
}

/** @param {ObjectId} id */
export function objectId(id) {
  if (id?.index === undefined) throw badArgument('id', "an object's id, {chunkX, chunkZ, index}", id);
  return {
    chunkX: int32('chunkX', id.chunkX),
    chunkZ: int32('chunkZ', id.chunkZ),
    index: uint32('index', id.index),
  };
}
