import { WHITE } from '../render/colour.js';
import { DARK, DYED, GLOWING, IRON, STEEL } from './palette.js';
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
