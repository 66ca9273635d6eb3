// The NPCs that walk on four legs.

import { WHITE, shade } from '../render/colour.js';
import { BONE, DARK, DYED, GOLD, LEATHER } from './palette.js';
import { SIDES } from './shape.js';

/**
 * @import { Design } from './shape.js'
 * @typedef {object} Breed
 * @property {number} fur `WHITE` takes the animal's dye
 * @property {number} pale of the muzzle, the chest and the tail's tip
 * @property {number[]} body width, height and length
 * @property {number} legs their length
 * @property {number} neck
 * @property {number} head its size
 * @property {number} ears their length
 * @property {number[]} tail thickness, length, and pitch from upright
 * @property {Design} [onHead]
 * @property {Design} [onBack]
 */

/** @type {(breed: Breed) => Design} */
const beast =
  ({ fur, pale, body: [width, height, length], legs, neck, head, ears, tail, onHead, onBack }) =>
  (s) => {
    const coat = fur === WHITE ? DYED : {};
    const back = legs + height;
    s.box([width * 0.85, length, height * 0.85], [0, legs + height / 2, -length / 2], fur, {
      ...coat,
      pitch: Math.PI / 2,
      taper: [1.2, 1.25],
    });
    s.box([width * 0.7, height * 0.7, 0.08], [0, legs + 0.02, length / 2], pale);
    for (const side of SIDES) {
      for (const end of SIDES) {
        const hip = [side * width * 0.3, legs + 0.1, end * length * 0.38];
        s.limb(side === end ? 'leftLeg' : 'rightLeg', hip, () =>
          s.box([width * 0.2, legs + 0.1, width * 0.24], [0, -legs - 0.1, 0], shade(fur, 0.78), {
            ...coat,
            taper: [1.6, 1.9],
          }),
        );
      }
    }
    s.within([0, back - 0.12, -length / 2 + 0.03], { pitch: -tail[2] }, () => {
      s.cone([tail[0] * 0.5, tail[0], tail[1] * 0.6], [0, 0, 0], fur, { ...coat, sides: 4 });
      s.cone([tail[0], 0, tail[1] * 0.4], [0, tail[1] * 0.6, 0], pale, { sides: 4 });
    });
    s.limb('head', [0, back - height * 0.4, length * 0.42], () => {
      s.box([head * 0.75, neck + 0.1, head * 0.9], [0, 0, 0], fur, { ...coat, pitch: 0.45 });
      s.within([0, neck * 0.9, neck * 0.45 + head * 0.35], {}, () => {
        s.box([head, head * 0.9, head * 1.05], [0, -head * 0.3, 0], fur, coat);
        s.box([head * 0.62, head * 0.65, head * 0.5], [0, -head * 0.03, head / 2], pale, {
          pitch: 1.6,
          taper: [0.75, 0.75],
        });
        s.box([head * 0.26, head * 0.2, 0.05], [0, -head * 0.02, head * 1.15], DARK);
        for (const side of SIDES) {
          s.box([0.045, 0.055, 0.02], [side * head * 0.3, head * 0.28, head * 0.53], DARK);
          s.cone([head * 0.24, 0, ears], [side * head * 0.32, head * 0.55, -head * 0.2], shade(fur, 0.7), {
            ...coat,
            sides: 4,
            roll: -side * 0.3,
          });
        }
        onHead?.(s);
      });
    });
    if (onBack) s.within([0, back, 0], {}, onBack);
  };

/** @type {Design} */
const antlers = (s) => {
  for (const side of SIDES) {
    s.within([side * 0.06, 0.14, 0], { roll: -side * 0.45, pitch: -0.25 }, () => {
      s.cone([0.03, 0.012, 0.6], [0, 0, 0], BONE, { sides: 3 });
      for (const y of [0.16, 0.34])
        s.cone([0.025, 0, 0.26], [0, y, 0], BONE, { sides: 3, pitch: 0.9, roll: side * 0.4 });
    });
  }
};

/** @type {Design} */
const tusks = (s) => {
  for (const side of SIDES)
    s.cone([0.045, 0, 0.28], [side * 0.15, -0.08, 0.38], BONE, { sides: 4, roll: -side * 0.4 });
};

const MANE = 0x35261f;

/** @type {Design} */
const mane = (s) => {
  s.box([0.1, 0.85, 0.16], [0, -0.52, -0.6], MANE, { pitch: 0.45 });
  s.box([0.26, 0.24, 0.3], [0, -0.17, 0.38], 0x9a5f35, { pitch: 0.3 });
  s.box([0.29, 0.27, 0.05], [0, -0.17, 0.34], MANE, { pitch: 0.3 });
};

/** @type {Design} */
const saddle = (s) => {
  s.box([0.66, 0.38, 0.66], [0, -0.34, -0.02], WHITE, DYED);
  s.box([0.68, 0.05, 0.68], [0, -0.36, -0.02], GOLD);
  s.box([0.44, 0.07, 0.52], [0, 0.04, -0.02], LEATHER);
  for (const end of SIDES) s.box([0.3, 0.12, 0.07], [0, 0.1, end * 0.26 - 0.02], LEATHER);
};

/** @type {Record<string, Breed>} */
const BREEDS = {
  horse: {
    fur: 0x9a5f35,
    pale: 0x6b4128,
    body: [0.6, 0.58, 1.55],
    legs: 0.8,
    neck: 0.68,
    head: 0.34,
    ears: 0.18,
    tail: [0.13, 0.95, 2.55],
    onHead: mane,
    onBack: saddle,
  },
  deer: {
    fur: 0xbf8a52,
    pale: 0xf3e4c8,
    body: [0.42, 0.44, 1.05],
    legs: 0.72,
    neck: 0.52,
    head: 0.26,
    ears: 0.2,
    tail: [0.08, 0.22, 0.7],
    onHead: antlers,
  },
  fox: {
    fur: 0xe8762a,
    pale: 0xfff4e4,
    body: [0.27, 0.26, 0.62],
    legs: 0.26,
    neck: 0.16,
    head: 0.25,
    ears: 0.2,
    tail: [0.14, 0.62, 1.4],
  },
  dog: {
    fur: 0xe0b56c,
    pale: 0xfff4e4,
    body: [0.32, 0.32, 0.68],
    legs: 0.34,
    neck: 0.24,
    head: 0.29,
    ears: 0.11,
    tail: [0.06, 0.36, 0.45],
    onHead: (s) => s.box([0.3, 0.07, 0.32], [0, -0.16, -0.08], 0x3f7fd6, { pitch: 0.4 }),
  },
  boar: {
    fur: 0x594238,
    pale: 0xb98a7c,
    body: [0.62, 0.6, 1.1],
    legs: 0.26,
    neck: 0.02,
    head: 0.44,
    ears: 0.16,
    tail: [0.03, 0.25, 2.2],
    onHead: tusks,
    onBack: (s) => s.box([0.2, 0.2, 0.9], [0, -0.04, 0.05], DARK, { taper: [0.1, 0.75], pitch: -0.1 }),
  },
  wolf: {
    fur: 0x737b8a,
    pale: 0xd5dae0,
    body: [0.4, 0.42, 1.05],
    legs: 0.48,
    neck: 0.18,
    head: 0.34,
    ears: 0.22,
    tail: [0.12, 0.62, 2],
    onBack: (s) => s.ball([0.3, 0.3, 0.32], [0, -0.14, 0.3], 0x515866, { sides: 5, rough: 0.15 }),
  },
};

/** By asset. */
export const BEASTS = new Map(Object.entries(BREEDS).map(([asset, breed]) => [asset, beast(breed)]));

/** For wildlife that has no model of its own. */
export const STRANGE_BEAST = beast({
  fur: WHITE,
  pale: BONE,
  body: [0.45, 0.45, 0.9],
  legs: 0.4,
  neck: 0.22,
  head: 0.32,
  ears: 0.2,
  tail: [0.08, 0.4, 1.2],
});
