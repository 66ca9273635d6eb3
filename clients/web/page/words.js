// Ids and errors, put for people.

/** @import { Catalogue, ItemStack } from '../sdk/src/index.js' */

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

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

/** @param {Catalogue} catalogue @param {ItemStack} stack */
export const stackName = (catalogue, { item, quantity }) => `${quantity} ${itemName(catalogue, item)}`;

/** @param {unknown} error */
export const reasonOf = (error) => capitalised(error instanceof Error ? error.message : String(error));
