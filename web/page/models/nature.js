// What grows or lies in chunks, whole and harvested.

import { TAU, hash } from '../maths.js';
import { WHITE } from '../render/colour.js';
import { BONE, DARK, DYED, GOLD, HEARTWOOD, STONE } from './palette.js';

/**
 * @import { Design } from './shape.js'
 * @typedef {object} Species
 * @property {Design} whole
 * @property {Design} spent
 * @property {number[]} tints
 * @property {boolean} [small] it is drawn only nearby
 */

const BARK = 0x75513a;
const CLAY = 0xb9754a;
const LEAVES = /** @type {const} */ ({ surface: 'leafy', rough: 0.14 });

/** @type {(count: number, design: (index: number) => void) => Design} */
const around = (count, design) => (s) => {
  for (let index = 0; index < count; index++)
    s.within([0, 0, 0], { yaw: (TAU * index) / count }, () => design(index));
};

/** @type {Design} */
const stump = (s) => {
  s.cone([0.56, 0.42, 0.95], [0, -0.4, 0], BARK);
  s.cone([0.35, 0.35, 0.02], [0, 0.55, 0], HEARTWOOD);
};

/** @type {Species} */
export const OAK = {
  whole(s) {
    s.cone([0.5, 0.26, 4.4], [0, -0.5, 0], BARK);
    s.cone([0.17, 0.1, 1.7], [0, 2.3, 0], BARK, { sides: 4, roll: -0.8 });
    s.ball([2.2, 1.8, 2.2], [0, 5.3, 0], WHITE, { ...LEAVES, sides: 7 });
    s.ball([1.4, 1.1, 1.4], [1.6, 4.1, 0.3], 0xe6e6e6, { ...LEAVES, sides: 5 });
    s.ball([1.5, 1.1, 1.5], [-1.2, 4.2, -0.8], 0xd8d8d8, { ...LEAVES, sides: 5 });
  },
  spent: stump,
  tints: [0x62a23f, 0x76b045, 0x529643, 0x8cb545, 0x62a23f, 0x6cab4a, 0x529643, 0xdca23a],
};

/** @type {Species} */
export const PINE = {
  whole(s) {
    s.cone([0.48, 0.28, 2.9], [0, -0.5, 0], BARK);
    s.cone([2.2, 0.7, 2.3], [0, 2.1, 0], 0xd4d4d4, { ...LEAVES, sides: 7 });
    s.cone([1.65, 0.4, 2.2], [0, 3.8, 0], 0xe8e8e8, { ...LEAVES, sides: 7, yaw: 0.45 });
    s.cone([1.1, 0, 2.6], [0, 5.4, 0], WHITE, { ...LEAVES, sides: 7 });
  },
  spent: stump,
  tints: [0x357a4e, 0x2f6e50, 0x438650],
};

/** @type {Design} */
const foliage = (s) => {
  s.ball([0.7, 0.55, 0.7], [0, 0.42, 0], WHITE, LEAVES);
  s.ball([0.45, 0.36, 0.45], [0.55, 0.25, 0.2], 0xdddddd, { ...LEAVES, sides: 5 });
};

/** @type {(height: number) => Design} */
const blades = (height) => (s) =>
  around(5, (index) =>
    s.cone([0.07, 0, height * (0.7 + 0.5 * hash(index, 1))], [0, -0.05, 0.07], WHITE, {
      ...LEAVES,
      sides: 3,
      pitch: 0.35,
    }),
  )(s);

/** @type {Species} */
const ROCK = {
  whole(s) {
    s.ball([1.05, 0.85, 0.8], [0, 0.38, 0], WHITE, { ...DYED, rough: 0.16 });
    s.ball([0.42, 0.34, 0.4], [0.72, 0.1, 0.42], 0xdddddd, { ...DYED, sides: 5, rough: 0.2 });
  },
  spent: (s) =>
    around(5, (index) =>
      s.ball([0.36, 0.26, 0.32], [0, 0.1, 0.3 + 0.3 * hash(index, 2)], WHITE, {
        ...DYED,
        sides: 4,
        rough: 0.2,
      }),
    )(s),
  tints: [0x9d9fa3, 0xa9a59b, 0x8d939b],
};

/** By asset. Trees are oaks or pines, by where they stand. @type {Map<string, Species>} */
export const SPECIES = new Map(
  Object.entries({
    tree: OAK,
    rock: ROCK,
    bush: {
      whole(s) {
        foliage(s);
        around(7, (index) => {
          const high = index % 2;
          s.cone([0.05, 0.09, 0.13], [0, 0.42 + 0.3 * high, 0.68 - 0.14 * high], 0xe03a55, {
            sides: 4,
            pitch: 0.8,
          });
        })(s);
      },
      spent: (s) => s.within([0, 0, 0], { scale: 0.6 }, foliage),
      tints: [0x4a9145, 0x5a9c40],
      small: true,
    },
    grass: {
      whole(s) {
        blades(0.7)(s);
        around(3, () => s.cone([0.07, 0.02, 0.26], [0, 0.52, 0.16], 0xb48cf2, { sides: 4, pitch: 0.25 }))(s);
      },
      spent: blades(0.2),
      tints: [0x5fae62, 0x72b85c],
      small: true,
    },
    urn: {
      whole(s) {
        s.cone([0.22, 0.42, 0.5], [0, 0, 0], CLAY, { sides: 8 });
        s.cone([0.42, 0.42, 0.1], [0, 0.5, 0], DARK, { sides: 8 });
        s.cone([0.42, 0.18, 0.25], [0, 0.6, 0], CLAY, { sides: 8 });
        s.cone([0.18, 0.26, 0.15], [0, 0.85, 0], GOLD, { sides: 8 });
      },
      spent(s) {
        s.cone([0.22, 0.34, 0.3], [0, 0, 0], CLAY, { sides: 8 });
        around(4, () => s.box([0.22, 0.04, 0.2], [0, 0.03, 0.5], CLAY, { pitch: 0.3, taper: [0.4, 1] }))(s);
      },
      tints: [WHITE],
    },
  }),
);

/** For objects that have no model of their own: crystals, a metre high and across. @type {Species} */
export const OUTCROP = {
  whole(s) {
    s.cone([0.3, 0.05, 1.1], [0, -0.1, 0], WHITE, { ...DYED, sides: 5 });
    around(3, () => s.cone([0.2, 0.03, 0.7], [0, -0.1, 0.2], 0xdddddd, { ...DYED, sides: 5, pitch: 0.4 }))(s);
  },
  spent: (s) => s.cone([0.5, 0.3, 0.3], [0, -0.1, 0], WHITE, { ...DYED, sides: 5 }),
  tints: [WHITE],
};

/** Only for show. @type {Design} */
export const tuft = blades(0.3);

/** @type {Design} */
export const flowers = (s) =>
  around(3, (index) => {
    const [height, out] = [0.16 + 0.07 * index, 0.15 + 0.16 * index];
    s.cone([0.025, 0, height], [0, 0, out], 0x5a9c40, { sides: 3 });
    s.cone([0.02, 0.075, 0.05], [0, height - 0.04, out], WHITE, { ...DYED, sides: 5 });
  })(s);

/** @type {Design} */
export const flagstone = (s) => s.cone([0.47, 0.43, 0.1], [0, -0.06, 0], WHITE, DYED);

/** @type {Design} */
export const remains = (s) => {
  s.ball([0.14, 0.13, 0.16], [0, 0.1, 0], BONE, { sides: 5 });
  for (const yaw of [0.4, 1.9]) s.box([0.06, 0.06, 0.5], [0.4, 0, yaw / 8], BONE, { yaw });
  s.ball([0.25, 0.14, 0.2], [-0.7, 0.05, 0.5], STONE, { sides: 4, rough: 0.2 });
};
