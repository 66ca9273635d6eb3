// Readers turn proto3 JSON into plain values. Each fills in the default for an absent value, and throws
// for one of the wrong type.

import { toUuid } from './ids.js';

/**
 * @template T
 * @typedef {(value: unknown) => T} Reader
 */

/**
 * @param {string} wanted
 * @param {unknown} value
 */
function mismatch(wanted, value) {
  return new Error(`expected ${wanted}, not ${JSON.stringify(value).slice(0, 40)}`);
}

/** @type {Reader<string>} */
export function text(value) {
  const read = value ?? '';
  if (typeof read !== 'string') throw mismatch('a string', value);
  return read;
}

/** @type {Reader<boolean>} */
export function flag(value) {
  const read = value ?? false;
  if (typeof read !== 'boolean') throw mismatch('true or false', value);
  return read;
}

/** @type {Reader<number>} 64-bit numbers and infinities come as strings. */
export function number(value) {
  if (typeof value === 'number') return value;
  const read = typeof value === 'string' ? Number(value) : (value ?? 0);
  if (typeof read !== 'number' || Number.isNaN(read)) throw mismatch('a number', value);
  return read;
}

/** @type {Reader<number>} Exactly the server's 32-bit float, of which JSON has only enough digits. */
export const float = (value) => Math.fround(number(value));

/** @type {Reader<string>} A `fixed64` as 16 hex digits, or '' for 0. */
export function hash(value) {
  const read = BigInt(text(value));
  return read ? read.toString(16).padStart(16, '0') : '';
}

/** @type {Reader<number>} */
export function integer(value) {
  const read = number(value);
  if (!Number.isInteger(read)) throw mismatch('a whole number', value);
  return read;
}

/** @type {Reader<number>} For what is divided by. */
export function positive(value) {
  const read = number(value);
  if (!(read > 0 && read < Infinity)) throw mismatch('a number above 0', read);
  return read;
}

/** @type {Reader<string>} */
export function id(value) {
  const base64 = text(value);
  return base64 && toUuid(base64);
}

/** @type {Reader<Record<string, unknown>>} */
export function record(value) {
  const read = value ?? {};
  if (typeof read !== 'object' || Array.isArray(read)) throw mismatch('an object', value);
  return /** @type {Record<string, unknown>} */ (read);
}

/** @type {Reader<Record<string, string>>} */
export function textMap(value) {
  return Object.fromEntries(Object.entries(record(value)).map(([key, entry]) => [key, text(entry)]));
}

/**
 * With no prototype, so that `__proto__` and `constructor` are names like any other.
 * @template T
 * @param {Iterable<[string, T]>} entries
 * @returns {Record<string, T>}
 */
export const tableOf = (entries) => Object.setPrototypeOf(Object.fromEntries(entries), null);

/**
 * @template T
 * @param {Reader<T>} read
 * @returns {Reader<Record<string, T>>}
 */
export function table(read) {
  return (value) => tableOf(Object.entries(record(value)).map(([key, entry]) => [key, read(entry)]));
}

/**
 * @template T
 * @param {Reader<T>} read
 * @returns {Reader<T[]>}
 */
export function list(read) {
  return (value) => {
    const items = value ?? [];
    if (!Array.isArray(items)) throw mismatch('a list', value);
    return items.map(read);
  };
}

/**
 * @template T
 * @param {Reader<T>} read
 * @returns {Reader<T | undefined>}
 */
export function optional(read) {
  return (value) => (value === undefined || value === null ? undefined : read(value));
}

/**
 * @template {string} Name
 * @param {string} prefix
 * @param {readonly Name[]} names The first stands for any that is not known.
 * @returns {Reader<Name>}
 */
export function enumeration(prefix, names) {
  /** @type {Map<unknown, Name>} */
  const known = new Map(names.map((name) => [`${prefix}_${name.toUpperCase()}`, name]));
  return (value) => known.get(value) ?? names[0];
}

/**
 * Reads these fields, and passes over any others.
 * @template T
 * @param {{[Name in keyof T]: Reader<T[Name]>}} fields
 * @returns {Reader<T>}
 */
export function message(fields) {
  const readers = /** @type {[string, Reader<unknown>][]} */ (Object.entries(fields));
  return (value) => {
    const sent = record(value);
    /** @type {Record<string, unknown>} */
    const result = {};
    for (const [name, read] of readers) {
      try {
        result[name] = read(sent[name]);
      } catch (cause) {
        throw new Error(`${name}: ${/** @type {Error} */ (cause).message}`, { cause });
      }
    }
    return /** @type {T} */ (result);
  };
}
