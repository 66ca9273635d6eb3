/** @import { ItemStack } from '../sdk/src/index.js' */

/**
 * Whether two stacks differ at most in quantity, and so can be merged.
 * @type {(a: ItemStack, b: ItemStack) => boolean}
 */
export function areAlike(a, b) {
  const keys = Object.keys({ ...a.metadata, ...b.metadata });
  const hasSameMetadata = keys.every((key) => a.metadata[key] === b.metadata[key]);
  return a.item === b.item && a.instance === b.instance && hasSameMetadata;
}
