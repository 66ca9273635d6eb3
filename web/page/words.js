// Ids and errors, put for people.

/** @import { Catalogue, ItemStack } from '../sdk/src/index.js' */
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

/** @param {Catalogue} catalogue @param {string} item */
export const itemName = ({ items }, item) => items.find(({ id }) => id === item)?.name ?? titleOf(item);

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

/** @param {unknown} error */
export const reasonOf = (error) => capitalised(error instanceof Error ? error.message : String(error));
