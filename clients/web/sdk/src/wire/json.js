/** @type {import('../types.js').Codec} */
export const json = {
  subprotocol: 'marchland.v1.json',
  encode: (message) => JSON.stringify(message),
  decode(data) {
    if (typeof data !== 'string') throw new Error('a message is binary, not text');
    return JSON.parse(data);
  },
};
