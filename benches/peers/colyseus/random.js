// Mulberry32, as in rust/src/random.rs, so that both peers start from the same world.

let state = 1;

/** @returns {number} At least 0 and less than 1. */
export function randomFraction() {
  state = (state + 0x6d2b79f5) | 0;
  let bits = Math.imul(state ^ (state >>> 15), state | 1);
  bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
  return ((bits ^ (bits >>> 14)) >>> 8) / 16_777_216;
}
