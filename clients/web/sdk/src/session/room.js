/** For a message's field names, and those of its fields that are not lists. */
const ENVELOPE_BYTES = 256;
/** For the number that a command gets. */
const NUMBER_BYTES = 40;

const utf8 = new TextEncoder();

/**
 * As JSON, with its comma. Protobuf is shorter.
 * @param {object} item
 */
export const sizeOf = (item) => utf8.encode(JSON.stringify(item)).length + 1;

/**
 * Whether a command fits in a message by itself.
 * @type {(action: object, maxMessageBytes: number) => boolean}
 */
export const fitsAlone = (action, maxMessageBytes) =>
  sizeOf(action) + NUMBER_BYTES + ENVELOPE_BYTES <= maxMessageBytes;

/**
 * Gives a function that takes room in one message for an item, and says whether there was any. After its
 * first no it takes nothing more, so nothing overtakes.
 * @param {number} maxMessageBytes
 * @returns {(item: object) => boolean}
 */
export function roomIn(maxMessageBytes) {
  let left = maxMessageBytes - ENVELOPE_BYTES;
  return (item) => left > 0 && (left -= sizeOf(item)) >= 0;
}
