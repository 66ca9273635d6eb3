// Reads and writes value.proto.

import { EntityRef, Vector } from '../values.js';
import { badArgument, entityId, finite, text as checkedText } from './arguments.js';
import { flag, id, list, message, number, optional, record, tableOf, text } from './readers.js';

/** @import { Value, Values } from '../types.js' */
/** @import { Reader } from './readers.js' */

/** Lists and tables within each other. This also ends a cycle. */
const MAX_DEPTH = 8;

/** @type {WeakSet<object>} Every replica's entities. They look like tables, but are sent as references. */
export const replicated = new WeakSet();

/** @type {Reader<[string, Value | undefined][]>} Nil is kept, for where it removes a value. */
export const valueEntries = (sent) => Object.entries(record(sent)).map(([name, it]) => [name, value(it)]);

/** @type {Reader<Values>} */
export const values = (sent) => tableOf(valueEntries(sent).filter(([, it]) => it !== undefined));

const kinds = message({
  boolean: optional(flag),
  number: optional(number),
  text: optional(text),
  vector: optional(message({ x: number, y: number, z: number })),
  entity: optional(id),
  list: optional(message({ items: list(value) })),
  table: optional(message({ fields: values })),
});

/**
 * @param {unknown} sent
 * @returns {Value | undefined} Undefined for nil, and for a kind that is not known.
 */
export function value(sent) {
  const read = kinds(sent);
  if (read.vector) return new Vector(read.vector.x, read.vector.y, read.vector.z);
  if (read.entity) return new EntityRef(read.entity);
  const items = read.list?.items.filter((item) => item !== undefined);
  return read.boolean ?? read.number ?? read.text ?? items ?? read.table?.fields;
}

export const scriptEvent = message({ name: text, data: value });

/**
 * @param {string} path How the caller would name it, for errors.
 * @param {unknown} data
 * @param {number} [depth] How many lists and tables it is within.
 * @returns {object}
 */
export function toValue(path, data, depth = 0) {
  if (isNil(data)) return {};
  if (typeof data === 'boolean') return { boolean: data };
  if (typeof data === 'number') return { number: finite(path, data) };
  if (typeof data === 'string') return { text: checkedText(path, data) };
  if (data instanceof Vector) return { vector: { ...data } };
  if (isEntity(data)) return { entity: entityId(data.id) };
  if (!Array.isArray(data) && !isTable(data)) {
    throw badArgument(path, 'a boolean, number, string, array, plain object, Vector or entity', data);
  }
  if (depth === MAX_DEPTH) throw new TypeError(`${path} is more than ${MAX_DEPTH} arrays or objects deep`);
  if (Array.isArray(data)) {
    const items = Array.from(data, (item, index) => {
      if (isNil(item)) throw badArgument(`${path}[${index}]`, 'a value, as a list has no gaps', item);
      return toValue(`${path}[${index}]`, item, depth + 1);
    });
    return { list: { items } };
  }
  const fields = Object.entries(data)
    .filter(([, field]) => !isNil(field))
    .map(([key, field]) => [checkedText(path, key), toValue(`${path}.${key}`, field, depth + 1)]);
  return { table: { fields: Object.fromEntries(fields) } };
}

/** @param {unknown} data */
const isNil = (data) => data === undefined || data === null;

/** @type {(data: unknown) => data is {id: string}} */
const isEntity = (data) => data instanceof EntityRef || replicated.has(Object(data));

/** @type {(data: unknown) => data is object} */
const isTable = (data) => [null, Object.prototype].includes(Object.getPrototypeOf(data));
