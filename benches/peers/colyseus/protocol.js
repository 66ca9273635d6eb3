// What the server and the probe agree on.

export const ROOM = 'world';
export const TICK_MS = 100;
export const HEALTH = 100;

/** Every process exits by itself after this long, so that none outlives a harness that was killed. */
export const LIFETIME_MS = 120_000;

/** From a client: a 16-bit heading, low byte first. */
export const INPUT = 0;
/** From the probe: asks for the truth after the next patch. */
export const CHECK = 'check';
/** To the probe: a `Sighting` for each entity that it should hold. */
export const TRUTH = 'truth';

/** @typedef {[id: number, x: number, z: number]} Sighting */
