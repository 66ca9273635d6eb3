// Things that only scripts give a use.

import { TAU } from '../maths.js';
import { WHITE, shade } from '../render/colour.js';
import { CRIMSON, DARK, DYED, FLAME, GLOWING, GOLD, HEARTWOOD, IRON, MASONRY } from './palette.js';
import { STEEL, STONE, TIMBER, WOOD } from './palette.js';
import { SIDES } from './shape.js';

/** @import { Design } from './shape.js' */

/** By asset. A lid is a model's head. @type {Map<string, Design>} */
export const PROPS = new Map(
  Object.entries({
    chest(s) {
      s.box([1.2, 0.55, 0.76], [0, 0, 0], WOOD);
      s.box([1.06, 0.01, 0.62], [0, 0.55, 0], DARK);
      s.ball([0.4, 0.1, 0.24], [0, 0.56, 0], GOLD, { ...GLOWING, rough: 0.2 });
      for (const side of SIDES) s.box([0.12, 0.54, 0.8], [side * 0.42, 0, 0], IRON);
      s.limb('head', [0, 0.55, -0.38], () => {
        s.box([1.24, 0.3, 0.8], [0, 0, 0.38], shade(WOOD, 0.85), { taper: [1, 0.55] });
        for (const side of SIDES)
          s.box([0.12, 0.32, 0.85], [side * 0.42, 0.001, 0.38], IRON, { taper: [1, 0.55] });
        s.box([0.18, 0.24, 0.06], [0, -0.14, 0.79], GOLD);
      });
    },
    workbench(s) {
      s.box([2, 0.14, 0.9], [0, 0.82, 0], HEARTWOOD);
      s.box([1.7, 0.06, 0.7], [0, 0.25, 0], WOOD);
      s.box([1.9, 0.6, 0.06], [0, 0.96, -0.41], WOOD);
      for (const x of SIDES)
        for (const z of SIDES) s.box([0.15, 0.84, 0.15], [x * 0.85, 0, z * 0.33], TIMBER);
      s.box([0.22, 0.16, 0.18], [-0.55, 0.96, 0.08], IRON, { taper: [0.6, 0.7] });
      s.box([0.34, 0.11, 0.14], [-0.55, 1.12, 0.08], IRON, { taper: [1.5, 1.3] });
      s.box([0.05, 0.42, 0.05], [0, 1.04, -0.35], TIMBER);
      s.box([0.24, 0.1, 0.09], [0, 1.4, -0.34], STEEL);
      s.ball([0.13, 0.13, 0.13], [0.55, 1.08, 0.1], 0x6fe08a, GLOWING);
      s.cone([0.04, 0.05, 0.14], [0.55, 1.19, 0.1], STEEL);
    },
    campfire(s) {
      s.cone([0.5, 0.45, 0.14], [0, -0.1, 0], DARK, { sides: 9 });
      for (let stone = 0; stone < 9; stone++) {
        s.within([0, 0, 0], { yaw: (TAU * stone) / 9 }, () => {
          s.ball([0.18, 0.13, 0.13], [0, 0.05, 0.56], STONE, { sides: 5, rough: 0.2 });
          if (stone % 2) s.cone([0.07, 0.06, 0.58], [0, 0.03, 0.42], TIMBER, { pitch: -0.85 });
        });
      }
      s.cone([0.26, 0, 0.85], [0, 0.08, 0], FLAME, { ...GLOWING, sides: 5 });
      for (const side of SIDES)
        s.cone([0.17, 0, 0.5], [side * 0.12, 0.08, side * 0.1], GOLD, { ...GLOWING, roll: -side * 0.2 });
    },
    well(s) {
      s.cone([0.95, 0.9, 1.1], [0, -0.3, 0], STONE, { ...MASONRY, sides: 10 });
      s.cone([0.68, 0.68, 0.01], [0, 0.8, 0], 0x2f6f9c, { sides: 10 });
      for (const side of SIDES) s.box([0.13, 1.4, 0.13], [side * 0.78, 0.8, 0], TIMBER);
      s.cone([0.07, 0.07, 1.56], [0.78, 1.75, 0], WOOD, { roll: Math.PI / 2 });
      s.box([0.03, 0.4, 0.03], [0, 1.35, 0], HEARTWOOD);
      s.cone([0.13, 0.17, 0.24], [0, 1.12, 0], WOOD);
      s.box([2.1, 0.6, 1.6], [0, 2.15, 0], CRIMSON, { taper: [1, 0.02] });
    },
    shrine(s) {
      s.box([1.4, 0.5, 1.4], [0, -0.3, 0], shade(STONE, 0.85));
      s.box([0.8, 0.8, 0.8], [0, 0.2, 0], STONE, MASONRY);
      for (const x of SIDES) for (const z of SIDES) s.box([0.1, 0.6, 0.1], [x * 0.33, 1, z * 0.33], TIMBER);
      s.ball([0.15, 0.22, 0.15], [0, 1.22, 0], FLAME, GLOWING);
      s.box([1.25, 0.5, 1.25], [0, 1.6, 0], CRIMSON, { taper: [0.05, 0.05] });
    },
  }),
);

/** For props that have no model of their own. @type {Design} */
export const waystone = (s) => {
  s.cone([0.55, 0.48, 0.35], [0, -0.2, 0], shade(STONE, 0.85));
  s.cone([0.33, 0.24, 0.65], [0, 0.15, 0], STONE);
  s.cone([0.26, 0.38, 0.12], [0, 0.8, 0], GOLD);
  for (const pitch of [0, Math.PI])
    s.cone([0.24, 0, 0.32], [0, 1.28, 0], WHITE, { ...DYED, sides: 4, pitch });
};
