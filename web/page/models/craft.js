import { WHITE } from '../render/colour.js';
import { DARK, DYED, GLOWING, HEARTWOOD, IRON, STEEL, TIMBER, WOOD } from './palette.js';
import { SIDES } from './shape.js';

/** @import { Design } from './shape.js' */

/** About a metre in radius. @type {Design} */
export const hovercraft = (s) => {
  s.ball([0.9, 0.2, 1.15], [0, 0.28, 0], DARK, { sides: 10 });
  s.box([1.3, 0.28, 1.7], [0, 0.4, 0], WHITE, { ...DYED, taper: [0.8, 0.75], lean: -0.12 });
  s.ball([0.34, 0.26, 0.48], [0, 0.72, 0.12], 0x9fdcf0, { sides: 8 });
  for (const side of SIDES) {
    s.within([side * 0.42, 0.86, -0.5], { pitch: -Math.PI / 2 }, () => {
      s.cone([0.22, 0.27, 0.42], [0, 0, 0], STEEL, { sides: 8 });
      s.cone([0.2, 0.2, 0.01], [0, 0.42, 0], 0x7ae6ff, { ...GLOWING, sides: 8 });
    });
    s.box([0.05, 0.36, 0.4], [side * 0.42, 1.05, -0.72], WHITE, { ...DYED, taper: [1, 0.4], lean: -0.14 });
    s.box([0.1, 0.2, 0.25], [side * 0.42, 0.5, -0.65], IRON);
  }
};

/** For a radius of a metre. It floats at the origin, with its deck 0.33 m up. @type {Design} */
export const boat = (s) => {
  s.box([0.7, 0.52, 1.7], [0, -0.2, -0.15], WOOD, { taper: [1.55, 1.06] });
  s.box([0.92, 0.01, 1.7], [0, 0.32, -0.15], HEARTWOOD);
  s.box([1.06, 0.75, 0.5], [0, 0.15, 0.7], WOOD, { pitch: Math.PI / 2, taper: [0.06, 0.3], lean: -0.24 });
  s.box([1.14, 0.2, 0.08], [0, 0.3, -1.04], TIMBER);
  s.box([0.06, 0.7, 0.3], [0, -0.2, -1.2], TIMBER, { taper: [1, 0.4], lean: 0.08 });
  s.box([0.09, 0.4, 0.09], [0, 0.3, 1.43], TIMBER, { lean: 0.1 });
  for (const side of SIDES) {
    s.box([0.09, 0.18, 1.8], [side * 0.53, 0.3, -0.15], WHITE, DYED);
    s.box([0.09, 0.14, 0.9], [side * 0.28, 0.37, 1.09], WHITE, { ...DYED, yaw: -side * 0.62, pitch: -0.06 });
  }
};
