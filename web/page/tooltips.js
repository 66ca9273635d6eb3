// What the player is told on pointing at something: its name, and a line for each thing that is known of it.

import { spell } from './values.js';
import { costOf, figure, itemName, nameIn, statName, titleOf } from './words.js';

/** @import { AbilityType, Catalogue, ItemStack, Values } from '../sdk/src/index.js' */

/** @param {(string | false | undefined)[]} all */
const lines = (...all) => all.filter(Boolean).join('\n');

/** @param {Values} keys */
const keyLines = (keys = {}) =>
  Object.entries(keys).map(
    ([key, value]) => `${titleOf(key)}: ${typeof value === 'string' ? value : spell(value, String)}`,
  );

/** @type {(catalogue: Catalogue, how: string, stat: string, by: number) => string} */
const modifierLine = (catalogue, how, stat, by) =>
  `${how === 'multiply' ? '×' : by > 0 ? '+' : ''}${figure(by)} ${statName(catalogue, stat)}`;

/** A key that begins with `_` is for scripts alone. @param {Catalogue} catalogue @param {Values} metadata */
const metadataLines = (catalogue, metadata = {}) =>
  Object.entries(metadata).flatMap(([key, value]) => {
    const [, how, stat] = key.match(/^(add|multiply)\.(.+)/) ?? [];
    if (stat && Number.isFinite(Number(value))) return modifierLine(catalogue, how, stat, Number(value));
    return key.startsWith('_') ? [] : keyLines({ [key]: value });
  });

/** @param {Catalogue} catalogue @param {ItemStack} stack */
export function describeStack(catalogue, { item, metadata }) {
  const { slots = [], add = {}, multiply = {}, data } = catalogue.items.find(({ id }) => id === item) ?? {};
  return lines(
    itemName(catalogue, item),
    slots.map(titleOf).join(' or '),
    ...Object.entries(add).map(([stat, by = 0]) => modifierLine(catalogue, 'add', stat, by)),
    ...Object.entries(multiply).map(([stat, by = 1]) => modifierLine(catalogue, 'multiply', stat, by)),
    ...keyLines(data),
    ...metadataLines(catalogue, metadata),
  );
}

/** @param {Catalogue} catalogue @param {string} effect */
export function describeEffect({ effects }, effect) {
  const { tags = [], data } = effects.find(({ id }) => id === effect) ?? {};
  return lines(nameIn(effects, effect), tags.map(titleOf).join(', '), ...keyLines(data));
}

/** @param {Catalogue} catalogue @param {AbilityType} ability */
export function describeAbility(catalogue, ability) {
  const { name, aim, range, radius, castTime, cooldown, data } = ability;
  return lines(
    name,
    costOf(catalogue, ability),
    aim !== 'self' && `Range: ${figure(range)} m`,
    radius > 0 && `Radius: ${figure(radius)} m`,
    castTime > 0 && `Cast time: ${figure(castTime)} s`,
    cooldown > 0 && `Cooldown: ${figure(cooldown)} s`,
    ...keyLines(data),
  );
}
