/**
 * The light and air of a zone. Colours are 0xRRGGBB.
 * @typedef {object} Atmosphere
 * @property {boolean} outdoors
 * @property {number} zenith
 * @property {number} horizon also the fog
 * @property {number} sunlight
 * @property {number} skylight what falls on shaded faces from above
 * @property {number} bounce and from below
 * @property {number} lamps how strongly lamps light their surroundings
 * @property {number} visibility in metres
 */

/** @type {Atmosphere} */
const DAYLIGHT = {
  outdoors: true,
  zenith: 0x4b8fd9,
  horizon: 0xd3e6ee,
  sunlight: 0xf2dcb4,
  skylight: 0xa3b4d2,
  bounce: 0x96917f,
  lamps: 0.5,
  visibility: Infinity,
};

/** @type {Atmosphere} */
const UNDERGROUND = {
  outdoors: false,
  zenith: 0x0a0c16,
  horizon: 0x0a0c16,
  sunlight: 0x353c58,
  skylight: 0x56608a,
  bounce: 0x34344a,
  lamps: 1.8,
  visibility: 62,
};

/** @type {Atmosphere} */
export const UNDERWATER = {
  outdoors: false,
  zenith: 0x2f7fa0,
  horizon: 0x1f5f80,
  sunlight: 0x6fa8b0,
  skylight: 0x5f9cc0,
  bounce: 0x3f7590,
  lamps: 0.5,
  visibility: 30,
};

/** Towards the sun, which stands in the south-west. */
export const SUN = new Float32Array([-0.58, 0.66, 0.477]);

/** Every instance is taken for a dungeon. @param {{instance: number}} zone */
export const atmosphereOf = (zone) => (zone.instance ? UNDERGROUND : DAYLIGHT);
