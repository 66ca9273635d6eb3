// What marks a portal or a trigger. Neither blocks the way, so these stay low.

import { TAU, hash } from '../maths.js';
import { shade } from '../render/colour.js';
import { DARK, GLOWING, STEEL, STONE } from './palette.js';

/** @import { Plan } from './buildings.js' */

/** @type {Plan} */
export function kerb(s, { width }) {
  const count = Math.ceil(width * 3.6);
  for (let index = 0; index < count; index++) {
    const colour = shade(STONE, 0.8 + 0.25 * hash(index, 5));
    s.within([0, 0, 0], { yaw: (TAU * index) / count }, () =>
      s.ball([0.5, 0.3, 0.32], [0, 0.05, width / 2 + 0.1], colour, { sides: 5, rough: 0.2 }),
    );
  }
}

/** @type {Plan} */
export function pool(s, size) {
  kerb(s, size);
  s.cone([size.width / 2, size.width / 2, 0.5], [0, -0.4, 0], 0x4cc3dc, { ...GLOWING, sides: 14 });
  s.cone([size.width / 3.4, size.width / 3.4, 0.02], [0, 0.1, 0], 0x86e3ee, { ...GLOWING, sides: 9 });
}

/** @type {Plan} */
function spikes(s, { width, depth }) {
  s.box([width, 0.25, depth], [0, -0.2, 0], DARK);
  const pitch = Math.max(0.6, width / 12, depth / 12);
  for (let x = (pitch - width) / 2; x < width / 2; x += pitch) {
    for (let z = (pitch - depth) / 2; z < depth / 2; z += pitch)
      s.cone([0.1, 0, 0.6], [x, 0, z], STEEL, { sides: 4 });
  }
}

/** The protocol does not say what a trigger does, so these go by its id. */
export const TRIGGERS = new Map(Object.entries({ spring: pool, font: pool, spikes }));
