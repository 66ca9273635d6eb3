// An id is 16 bytes: base64 in messages, and a UUID string everywhere else.

const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'));
const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

/** @param {string} base64 */
export function toUuid(base64) {
  const bytes = atob(base64);
  if (bytes.length !== 16) throw new Error(`an id has ${bytes.length} bytes, not 16`);
  let uuid = '';
  for (let index = 0; index < 16; index++) {
    if (index === 4 || index === 6 || index === 8 || index === 10) uuid += '-';
    uuid += HEX[bytes.charCodeAt(index)];
  }
  return uuid;
}

/** @param {string} uuid */
export function toBase64(uuid) {
  const pairs = uuid.match(/[0-9a-f]{2}/gi) ?? [];
  return btoa(String.fromCharCode(...pairs.map((pair) => parseInt(pair, 16))));
}

/**
 * @param {unknown} value
 * @returns {value is string}
 */
export function isUuid(value) {
  return typeof value === 'string' && UUID.test(value);
}
