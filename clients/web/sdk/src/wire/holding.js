// Reads and writes holding.proto.

import { MarchlandError } from '../error.js';
import { uint32 } from './arguments.js';
import { toBase64 } from './ids.js';
import { id, integer, message, table } from './readers.js';
import { itemStack } from './world.js';

/** @import { ItemStack } from '../types.js' */

const containerFields = message({ id, capacity: integer, slots: table(itemStack) });

/** @param {unknown} sent */
export function container(sent) {
  const fields = containerFields(sent);
  const slots = new Map(Object.entries(fields.slots).map(([slot, stack]) => [integer(slot), stack]));
  return { ...fields, slots };
}

/**
 * Says what the player sees in a slot, so that the server refuses rather than move what has taken its place.
 * @param {ReadonlyMap<number, ItemStack> | undefined} stacks
 * @param {number} slot
 * @param {number} [quantity] All that is seen there, unless given.
 */
export function slotItems(stacks, slot, quantity) {
  // The server would take it for the whole stack.
  if (quantity === 0) throw new MarchlandError('INVALID_QUANTITY', 'the quantity must be at least 1');
  const seen = stacks?.get(slot);
  return {
    slot: uint32('slot', slot),
    quantity: uint32('quantity', quantity ?? seen?.quantity ?? 0),
    ...(seen && identityOf(seen)),
  };
}

/** @param {ItemStack} stack */
export const identityOf = ({ item, instance }) => ({ item, instance: toBase64(instance) });
