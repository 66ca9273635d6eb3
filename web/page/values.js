// Scripts may send anything. These take what the page can show, and pass over the rest.

import { EntityRef, Vector } from '../sdk/src/index.js';
import { figure } from './words.js';

/** @import { Value, Values } from '../sdk/src/index.js' */

/** @param {Value | undefined} value */
export const asText = (value) => (typeof value === 'string' ? value : '');

/** @param {Value | undefined} value */
export const asNumber = (value) => (typeof value === 'number' ? value : undefined);

/** @param {Value | undefined} value */
export const asList = (value) => (Array.isArray(value) ? value : []);

/** @param {Value | undefined} value */
export function asTable(value) {
  const isTable = typeof value === 'object' && Object.getPrototypeOf(value) === null;
  return isTable ? /** @type {Values} */ (value) : undefined;
}

/**
 * Much as a script would write it.
 * @type {(value: Value | undefined, nameOf: (id: string) => string) => string}
 */
export function spell(value, nameOf) {
  if (typeof value === 'number') return figure(value);
  if (typeof value !== 'object') return JSON.stringify(value) ?? 'nil';
  if (value instanceof EntityRef) return `<${nameOf(value.id)}>`;
  if (value instanceof Vector) return `(${Object.values(value).map((axis) => axis.toFixed(1)).join(', ')})`;
  const parts = Array.isArray(value)
    ? value.map((item) => spell(item, nameOf))
    : Object.entries(value).map(([key, field]) => `${key} = ${spell(field, nameOf)}`);
  return `{${parts.join(', ')}}`;
}
