// Ids and errors, put for people.

/** @import { AbilityType, Catalogue, Entity, ItemStack } from '../sdk/src/index.js' */
/** @typedef {Pick<ItemStack, 'item' | 'quantity'>} Amount */

const LIST = new Intl.ListFormat('en-GB');

/** @param {string} text */
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** `OldMine` and `old_mine` both give "Old mine". @param {string} id */
export const titleOf = (id) =>
  capitalised(
    id
      .replace(/([a-z])([A-Z])/g, '$1 $2')
      .replace(/[_-]/g, ' ')
      .toLowerCase(),
  );

/** A class has only an id, and one of the standard ones reads backwards. @param {string} id */
export const className = (id) => (id === 'RogueHooded' ? 'Hooded rogue' : titleOf(id));

/** @param {{id: string, name: string}[]} types @param {string} wanted an id, which they may not have */
export const nameIn = (types, wanted) => types.find(({ id }) => id === wanted)?.name ?? titleOf(wanted);

/** @param {Catalogue} catalogue @param {string} item */
export const itemName = ({ items }, item) => nameIn(items, item);

/** @param {Catalogue} catalogue @param {string} stat */
export const statName = ({ stats }, stat) => nameIn(stats, stat);

/** A prop that has been given no name goes by its asset. @param {Entity} entity */
export const entityName = ({ name, asset }) => (name && name !== asset ? name : titleOf(asset));

/** With at most two decimals. @param {number} value */
export const figure = (value) => String(Number(value.toFixed(2)));

/** As "5 Mana, 10 Stamina". @param {Catalogue} catalogue @param {AbilityType} ability */
export const costOf = ({ resources }, { costs }) =>
  Object.entries(costs)
    .map(([id, cost = 0]) => `${figure(cost)} ${nameIn(resources, id)}`)
    .join(', ');

/** @param {Catalogue} catalogue @param {Amount} stack */
export const stackName = (catalogue, { item, quantity }) => `${quantity} ${itemName(catalogue, item)}`;

/** One for each type of item. @param {Iterable<Amount>} stacks @returns {Amount[]} */
export function totalsOf(stacks) {
  const totals = new Map();
  for (const { item, quantity } of stacks) totals.set(item, (totals.get(item) ?? 0) + quantity);
  return [...totals].map(([item, quantity]) => ({ item, quantity }));
}

/** As "3 Wood and 12 Coin". @param {Catalogue} catalogue @param {Amount[]} stacks */
export const stackNames = (catalogue, stacks) =>
  LIST.format(totalsOf(stacks).map((total) => stackName(catalogue, total))) || 'nothing';

/** @param {number} seconds */
export const clockOf = (seconds) => `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;

/** In the largest unit of which there are at least two. @param {number} seconds */
export function timeLeft(seconds) {
  if (seconds >= 7200) return `${Math.round(seconds / 3600)} h`;
  return seconds >= 120 ? `${Math.round(seconds / 60)} min` : `${Math.max(0, Math.ceil(seconds))} s`;
}

/** @param {unknown} error */
export const reasonOf = (error) => capitalised(error instanceof Error ? error.message : String(error));
