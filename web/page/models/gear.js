// Things to hold, gripped at the origin and pointing up, and things for a head that stands on it.

import { TAU } from '../maths.js';
import { WHITE } from '../render/colour.js';
import { BONE, DARK, DYED, GLOWING, GOLD, IRON, LEATHER, STEEL, TIMBER, WOOD } from './palette.js';
import { SIDES } from './shape.js';

/** @import { Design } from './shape.js' */

/** @type {(length: number, colour?: number) => Design} */
export const blade =
  (length, colour = STEEL) =>
  (s) => {
    s.box([0.06, 0.22, 0.06], [0, -0.12, 0], LEATHER);
    s.box([0.07, 0.06, 0.16 + length / 5], [0, 0.1, 0], GOLD);
    s.box([0.04, length, 0.14], [0, 0.16, 0], colour, { taper: [1, 0.8] });
    s.box([0.04, 0.16, 0.112], [0, 0.16 + length, 0], colour, { taper: [0.3, 0] });
  };

/** @type {(edges: number[]) => Design} */
export const axe = (edges) => (s) => {
  s.box([0.06, 1.05, 0.06], [0, -0.2, 0], TIMBER);
  for (const edge of edges)
    s.box([0.07, 0.3, 0.14], [0, 0.66, 0], STEEL, { pitch: edge * 1.57, taper: [0.2, 3] });
};

/** @type {Design} */
export const pickaxe = (s) => {
  s.box([0.06, 0.95, 0.06], [0, -0.2, 0], TIMBER);
  for (const side of SIDES) s.cone([0.07, 0, 0.42], [0, 0.7, 0], IRON, { pitch: side * 1.8, sides: 4 });
};

/** @type {Design} */
export const hammer = (s) => {
  s.box([0.06, 0.75, 0.06], [0, -0.2, 0], TIMBER);
  s.box([0.18, 0.2, 0.38], [0, 0.5, 0], IRON);
};

/** @type {(light: number) => Design} */
export const staff = (light) => (s) => {
  s.box([0.06, 1.65, 0.06], [0, -0.65, 0], TIMBER);
  s.cone([0.04, 0.11, 0.12], [0, 0.95, 0], GOLD);
  s.ball([0.12, 0.17, 0.12], [0, 1.2, 0], light, { ...GLOWING, sides: 4 });
};

/** @type {Design} */
export const spear = (s) => {
  s.box([0.05, 2.1, 0.05], [0, -0.7, 0], WOOD);
  s.cone([0.09, 0, 0.38], [0, 1.4, 0], STEEL, { sides: 4 });
};

/** @type {Design} */
export const bow = (s) => {
  for (const pitch of [-0.35, Math.PI + 0.35]) s.box([0.05, 0.65, 0.07], [0, 0, 0.03], WOOD, { pitch });
  s.box([0.015, 1.2, 0.015], [0, -0.6, -0.19], BONE);
};

/** @type {Design} */
export const crossbow = (s) => {
  s.box([0.09, 0.7, 0.09], [0, -0.12, 0], WOOD);
  for (const side of SIDES) s.box([0.05, 0.4, 0.06], [0, 0.52, 0], IRON, { roll: side * 1.95 });
  s.box([0.72, 0.015, 0.015], [0, 0.36, 0], BONE);
};

/** @type {Design} */
export const bell = (s) => s.cone([0.05, 0.15, 0.24], [0, 0.08, 0], GOLD);

/** @type {Design} */
export const shield = (s) =>
  s.within([0.1, 0.12, 0.1], { yaw: 0.6, pitch: Math.PI / 2 }, () => {
    s.cone([0.38, 0.38, 0.05], [0, 0, 0], STEEL);
    s.cone([0.32, 0.3, 0.09], [0, -0.01, 0], WHITE, DYED);
    s.cone([0.1, 0.04, 0.07], [0, 0.08, 0], GOLD);
  });

/** @type {(colour: number) => Design} */
export const hair = (colour) => (s) => {
  s.box([0.5, 0.15, 0.48], [0, 0.34, 0], colour, { taper: [0.85, 0.85] });
  s.box([0.5, 0.26, 0.2], [0, 0.08, -0.14], colour);
};

/** @type {(colour: number) => Design} */
export const beard = (colour) => (s) =>
  s.box([0.42, 0.34, 0.14], [0, 0.15, 0.2], colour, { roll: Math.PI, taper: [0.45, 0.7] });

/** @type {(colour: number) => Design} */
export const mask = (colour) => (s) => s.box([0.48, 0.19, 0.47], [0, -0.02, 0.005], colour);

/** @type {(colour: number) => Design} */
export const hood = (colour) => (s) => {
  s.box([0.58, 0.46, 0.46], [0, -0.04, -0.06], colour);
  s.box([0.58, 0.26, 0.58], [0, 0.37, -0.01], colour, { taper: [0.2, 0.35], pitch: -0.12 });
};

/** @type {(colour: number, brim: number, peak: number, top: number) => Design} */
export const hat = (colour, brim, peak, top) => (s) => {
  s.cone([brim, 0.34, 0.09], [0, 0.4, 0], colour, { sides: 8 });
  s.cone([0.33, top, peak], [0, 0.46, 0], colour, { sides: 8, pitch: -0.12 });
};

/** @type {(colour: number) => Design} */
export const plume = (colour) => (s) =>
  s.box([0.05, 0.45, 0.16], [0.24, 0.45, 0], colour, { roll: -0.4, taper: [1, 0.2] });

/** @type {Design} */
export const greatHelm = (s) => {
  s.box([0.52, 0.52, 0.5], [0, -0.02, 0], STEEL, { taper: [0.92, 0.92] });
  s.box([0.38, 0.07, 0.04], [0, 0.23, 0.235], DARK);
  s.box([0.07, 0.2, 0.04], [0, 0.05, 0.24], DARK);
  s.box([0.1, 0.22, 0.34], [0, 0.5, -0.05], WHITE, { ...DYED, taper: [1, 1.5] });
};

/** @type {Design} */
export const helmet = (s) => {
  s.box([0.56, 0.08, 0.54], [0, 0.29, 0], GOLD);
  s.box([0.54, 0.3, 0.52], [0, 0.37, 0], IRON, { taper: [0.45, 0.45] });
  s.box([0.54, 0.27, 0.3], [0, 0.02, -0.11], IRON);
  s.box([0.07, 0.18, 0.04], [0, 0.12, 0.24], GOLD);
};

/** @type {Design} */
export const hornedHelm = (s) => {
  s.box([0.56, 0.24, 0.54], [0, 0.33, 0], IRON, { taper: [0.72, 0.72] });
  for (const side of SIDES) {
    s.cone([0.08, 0.06, 0.2], [side * 0.2, 0.4, 0], BONE, { roll: -side * 1.2, sides: 4 });
    s.cone([0.065, 0, 0.28], [side * 0.37, 0.44, 0], BONE, { roll: -side * 0.15, sides: 4 });
  }
};

/** @type {Design} */
export const crown = (s) => {
  s.cone([0.29, 0.31, 0.13], [0, 0.4, 0], GOLD);
  for (let point = 0; point < 6; point++) {
    s.within([0, 0.52, 0], { yaw: (TAU * point) / 6 }, () =>
      s.cone([0.08, 0, 0.22], [0, 0, 0.25], GOLD, { sides: 4 }),
    );
  }
};
