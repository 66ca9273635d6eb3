// Items, bodies and projectiles.

import { WHITE, shade } from '../render/colour.js';
import { boat } from './craft.js';
import { crown } from './gear.js';
import { BONE, CRIMSON, DYED, FLAME, GLOWING, GOLD, HEARTWOOD, IRON, LEATHER } from './palette.js';
import { STEEL, STONE, TIMBER, WOOD } from './palette.js';
import { SIDES } from './shape.js';

/** @import { Design } from './shape.js' */

const LEAF = 0x5fae62;
const ON_END = Math.PI / 2;

/** @type {(jewel: number) => Design} */
const ring = (jewel) => (s) => {
  for (let link = 0; link < 8; link++) {
    s.within([0, 0.22, 0], { roll: (link * Math.PI) / 4 }, () =>
      s.box([0.17, 0.05, 0.08], [0, 0.15, 0], GOLD),
    );
  }
  s.ball([0.11, 0.09, 0.11], [0, 0.47, 0], jewel, { sides: 5 });
};

/** @type {(colour: number) => Design} */
const skin = (colour) => (s) =>
  s.within([0, 0.22, 0], { pitch: 0.9 }, () => {
    s.ball([0.19, 0.04, 0.28], [0, 0, 0], colour);
    for (const yaw of [0.8, -0.8])
      s.ball([0.07, 0.03, 0.36], [0, 0, 0], shade(colour, 0.8), { yaw, sides: 4 });
  });

/** By item id. Each is about half a metre across. @type {Map<string, Design>} */
export const ITEMS = new Map(
  Object.entries({
    wood(s) {
      for (const [x, y] of [
        [-0.13, 0.12],
        [0.13, 0.12],
        [0, 0.33],
      ]) {
        s.cone([0.13, 0.13, 0.6], [x, y, -0.3], 0x86593a, { pitch: ON_END });
        s.cone([0.1, 0.1, 0.62], [x, y, -0.31], HEARTWOOD, { pitch: ON_END });
      }
    },
    stone(s) {
      s.ball([0.27, 0.2, 0.22], [0, 0.18, 0], STONE, { rough: 0.2 });
      s.ball([0.13, 0.1, 0.12], [0.2, 0.09, 0.18], shade(STONE, 0.85), { rough: 0.2, sides: 5 });
    },
    berries(s) {
      for (const at of [
        [-0.12, 0.12, 0],
        [0.12, 0.12, 0.03],
        [0, 0.3, 0],
      ])
        s.ball([0.13, 0.13, 0.13], at, 0xe03a55);
      s.box([0.16, 0.22, 0.02], [0, 0.38, 0], LEAF, { roll: -0.7, taper: [0.1, 1] });
    },
    herb(s) {
      for (const roll of [-0.55, 0, 0.55]) {
        s.within([0, 0, 0], { roll }, () => {
          s.cone([0.015, 0.06, 0.34], [0, 0, 0], LEAF, { sides: 4 });
          s.cone([0.07, 0.01, 0.2], [0, 0.34, 0], 0xb48cf2, { sides: 4 });
        });
      }
    },
    meat: (s) =>
      s.within([0, 0.25, 0], { roll: -0.8 }, () => {
        s.ball([0.17, 0.23, 0.17], [0, -0.06, 0], 0xbd5644);
        s.box([0.06, 0.24, 0.06], [0, 0.12, 0], BONE);
        s.ball([0.09, 0.05, 0.05], [0, 0.37, 0], BONE, { sides: 4 });
      }),
    potion(s) {
      s.ball([0.2, 0.19, 0.2], [0, 0.18, 0], 0xf0456a, { sides: 8 });
      s.cone([0.07, 0.08, 0.14], [0, 0.35, 0], 0xcfe9f2);
      s.cone([0.055, 0.065, 0.08], [0, 0.49, 0], WOOD);
    },
    pelt: skin(0xb08355),
    hide: skin(LEATHER),
    fibre(s) {
      for (const roll of [-0.36, -0.12, 0.12, 0.36])
        s.within([0, 0.28, 0], { roll }, () => s.box([0.05, 0.56, 0.05], [0, -0.28, roll / 9], 0xc9c474));
      s.cone([0.08, 0.08, 0.06], [0, 0.25, 0], LEATHER);
    },
    ore(s) {
      s.ball([0.27, 0.22, 0.23], [0, 0.2, 0], IRON, { rough: 0.2 });
      for (const at of [
        [-0.12, 0.3, 0.12],
        [0.15, 0.2, 0.15],
        [0.04, 0.38, -0.05],
      ])
        s.ball([0.08, 0.07, 0.08], at, 0xd9823f, { sides: 4 });
    },
    arrow: (s) => s.within([0, 0.25, 0], { scale: 0.65, pitch: -0.8, yaw: ON_END }, arrow),
    stew(s) {
      s.cone([0.14, 0.28, 0.22], [0, 0, 0], WOOD, { sides: 10 });
      s.cone([0.24, 0.24, 0.01], [0, 0.22, 0], 0xa8462a, { sides: 10 });
      for (const side of SIDES) s.ball([0.06, 0.04, 0.06], [side * 0.1, 0.24, side * 0.06], FLAME);
      s.box([0.04, 0.3, 0.03], [0.08, 0.2, -0.08], HEARTWOOD, { roll: -0.6 });
    },
    cabin(s) {
      s.box([0.42, 0.28, 0.36], [0, 0, 0], WOOD);
      s.box([0.11, 0.2, 0.02], [0, 0, 0.18], TIMBER);
      s.box([0.52, 0.2, 0.46], [0, 0.28, 0], CRIMSON, { taper: [0.02, 1] });
    },
    boat: (s) => s.within([0, 0.12, 0], { scale: 0.26, yaw: 1.2, roll: 0.3 }, boat),
    coin(s) {
      for (const level of [0, 1, 2])
        s.cone([0.17, 0.17, 0.06], [0.02 * level - 0.1, level * 0.07, 0], shade(GOLD, 0.9), { sides: 8 });
      s.cone([0.17, 0.17, 0.05], [0.13, 0.17, 0.15], GOLD, { sides: 8, pitch: 1.2 });
    },
    keepsake(s) {
      s.cone([0.2, 0.2, 0.06], [0, 0.2, 0], STEEL, { sides: 8, pitch: ON_END });
      s.ball([0.11, 0.11, 0.07], [0, 0.2, 0.05], 0x49b4dd);
      for (const side of SIDES) s.box([0.025, 0.24, 0.025], [0, 0.37, 0.03], GOLD, { roll: side * 0.5 });
    },
    key: (s) =>
      s.within([0, 0.25, 0], { roll: -0.7 }, () => {
        s.cone([0.13, 0.13, 0.05], [0, 0.2, -0.025], GOLD, { sides: 8, pitch: ON_END });
        s.cone([0.06, 0.06, 0.06], [0, 0.2, -0.03], TIMBER, { pitch: ON_END });
        s.box([0.055, 0.4, 0.05], [0, -0.3, 0], GOLD);
        for (const y of [-0.29, -0.18]) s.box([0.12, 0.06, 0.04], [0.08, y, 0], GOLD);
      }),
    whistle: (s) =>
      s.within([0, 0.22, 0], { roll: 0.35 }, () => {
        s.cone([0.15, 0.15, 0.16], [-0.1, 0, -0.08], STEEL, { sides: 10, pitch: ON_END });
        s.box([0.4, 0.08, 0.15], [0.1, 0.065, 0], STEEL);
        s.box([0.07, 0.06, 0.165], [0.02, 0.095, 0], IRON);
        s.box([0.03, 0.22, 0.03], [-0.23, -0.02, 0], CRIMSON, { roll: 2.2 });
      }),
    tonic(s) {
      s.cone([0.2, 0.07, 0.34], [0, 0, 0], 0x55d67a, { sides: 8 });
      s.cone([0.06, 0.075, 0.14], [0, 0.34, 0], 0xcfe9f2);
      s.cone([0.05, 0.06, 0.08], [0, 0.48, 0], WOOD);
    },
    charm(s) {
      for (const pitch of [0, Math.PI]) s.cone([0.14, 0, 0.2], [0, 0.2, 0], 0xb06bff, { sides: 4, pitch });
      s.cone([0.155, 0.155, 0.04], [0, 0.18, 0], GOLD, { sides: 4 });
      for (const side of SIDES) s.box([0.025, 0.24, 0.025], [0, 0.37, 0], LEATHER, { roll: side * 0.6 });
    },
    signet: ring(CRIMSON),
    crown: (s) => s.within([0, -0.38, 0], {}, crown),
  }),
);

/** For items that have no model of their own. @type {Design} */
export const sack = (s) => {
  s.ball([0.24, 0.21, 0.24], [0, 0.2, 0], WHITE, { ...DYED, rough: 0.08 });
  s.cone([0.06, 0.14, 0.14], [0, 0.39, 0], WHITE, DYED);
  s.cone([0.1, 0.1, 0.04], [0, 0.39, 0], LEATHER);
};

/** Fills a cube of a metre around the origin. @type {Design} */
export const crate = (s) => {
  s.box([0.92, 0.92, 0.92], [0, -0.46, 0], 0xc79a5f);
  for (const turn of [{}, { pitch: ON_END }, { roll: ON_END }]) {
    s.within([0, 0, 0], turn, () => {
      for (const x of SIDES)
        for (const z of SIDES) s.box([0.14, 0.99, 0.14], [x * 0.43, -0.495, z * 0.43], 0x8d6238);
    });
  }
  for (const yaw of [0, ON_END])
    s.within([0, 0, 0], { yaw, roll: 0.785 }, () => s.box([0.12, 1.2, 0.96], [0, -0.6, 0], WOOD));
};

/** Likewise. @type {Design} */
export const barrel = (s) => {
  for (const pitch of [0, Math.PI]) {
    s.cone([0.52, 0.42, 0.5], [0, 0, 0], WOOD, { sides: 10, pitch });
    s.within([0, 0, 0], { pitch }, () => {
      s.cone([0.49, 0.475, 0.07], [0, 0.25, 0], IRON, { sides: 10 });
      s.cone([0.35, 0.35, 0.01], [0, 0.5, 0], TIMBER, { sides: 10 });
    });
  }
};

/** Around the origin, flying along +z. @type {Design} */
export const arrow = (s) => {
  s.box([0.035, 0.035, 0.9], [0, -0.017, 0], HEARTWOOD);
  s.cone([0.06, 0, 0.18], [0, 0, 0.42], STEEL, { sides: 4, pitch: ON_END });
  s.cone([0.08, 0.02, 0.2], [0, 0, -0.45], CRIMSON, { sides: 3, pitch: ON_END });
};

/** The heart of any other projectile. @type {Design} */
export const bolt = (s) => s.ball([0.17, 0.17, 0.26], [0, 0, 0], 0xfff4d6, GLOWING);

/** What a bolt shines with, by asset. */
export const BOLT_LIGHTS = new Map([
  ['fireball', FLAME],
  ['shadow-bolt', 0xa64dff],
]);
