import { Refusal } from '../api/client.js';
import { live } from '../live/live.js';
import { element } from '../ui/dom.js';
import { hex, number } from '../ui/format.js';

/** @param {Partial<HTMLInputElement>} [properties] */
export const textInput = (properties) =>
  element('input', { type: 'text', autocomplete: 'off', ...properties });

/** @param {Partial<HTMLInputElement>} [properties] */
export const numberInput = (properties) => element('input', { type: 'number', step: 'any', ...properties });

/**
 * A count from 1 to `max`. For any other number, the server's complaint would be its JSON parser's.
 * @type {(input: HTMLInputElement, field: string, max: number) => number}
 */
export function countIn({ valueAsNumber: count }, name, max) {
  if (Number.isInteger(count) && count >= 1 && count <= max) return count;
  throw new Refusal({
    code: 'CONSOLE',
    message: `it must be a whole number from 1 to ${number(max)}`,
    field: name,
  });
}

/** A space that was pasted along would make an idempotency key another. @param {HTMLInputElement} input */
export const textIn = (input) => input.value.trim();

/** With a new idempotency key. `crypto.randomUUID` is missing on plain HTTP to another machine. */
export function keyInput() {
  return textInput({ value: `console-${hex(crypto.getRandomValues(new Uint8Array(12)))}` });
}

/** @param {[value: string, label: string][]} options */
export const choice = (options) =>
  element('select', '', ...options.map(([value, label]) => new Option(label, value)));

/** @param {string} none The label for no item. */
export function itemChoice(none) {
  const items = live.world.items.toSorted((a, b) => a.name.localeCompare(b.name));
  return choice([['', none], ...items.map(({ id, name }) => /** @type {[string, string]} */ ([id, name]))]);
}

/** @param {string} label @param {HTMLElement} control */
export const labelled = (label, control) => element('label', '', element('span', '', label), control);

/**
 * Where a refusal that names this part of the request is shown.
 * @param {string} name
 * @param {HTMLElement[]} children
 */
export function fieldGroup(name, ...children) {
  const group = element('div', 'field', ...children);
  group.dataset.field = name;
  return group;
}

/** @param {string} name @param {string} label @param {HTMLElement} control */
export const field = (name, label, control) => fieldGroup(name, labelled(label, control));
