// The start screen's picture: a scrap of the world, made of the game's own models.

import { BEASTS } from '../models/beasts.js';
import { house, tower } from '../models/buildings.js';
import { OAK, PINE, SPECIES } from '../models/nature.js';
import { COSTUMES, person } from '../models/people.js';
import { barrel, crate } from '../models/things.js';

/** @import { Design } from '../models/shape.js' */

export const DIORAMA_GREEN = 0x5fa345;

/** @type {[design: Design | undefined, x: number, z: number, yaw: number, scale: number][]} */
const PIECES = [
  [(s) => house(s, { width: 8, depth: 6, height: 5.4, round: false }), -0.5, -3.5, 0.1, 1],
  [(s) => tower(s, { width: 4, depth: 4, height: 9, round: true }), -8, -2, 0.4, 1],
  [OAK.whole, 8.2, -2.5, 0, 1.15],
  [PINE.whole, 4.5, -9, 0, 1.4],
  [PINE.whole, -4.5, -9.5, 1, 1.25],
  [PINE.whole, -10, 4, 2, 0.8],
  [SPECIES.get('bush')?.whole, 9.5, 3, 0, 1.4],
  [SPECIES.get('bush')?.whole, -4.6, 1, 2, 1.1],
  [SPECIES.get('grass')?.whole, -7, 7.5, 0, 1.4],
  [SPECIES.get('grass')?.whole, 4, 9.5, 0, 1.4],
  [person(COSTUMES.guard), -3, 4.5, 0.2, 1.3],
  [person(COSTUMES.crier), 1.8, 4, -0.7, 1.3],
  [BEASTS.get('dog'), -0.6, 8, 1.2, 1.4],
  [BEASTS.get('deer'), 7, 6, -1.2, 1.4],
];

/** @type {Design} */
export const diorama = (s) => {
  s.cone([13.2, 13, 0.6], [0, -0.6, 0], 0x76ab4e, { sides: 11 });
  s.cone([11.4, 12.7, 2], [0, -2.6, 0], 0x8f6a48, { sides: 11 });
  s.cone([3.5, 11.4, 5], [0, -7.6, 0], 0xa09ea3, { sides: 11 });
  for (let step = 0; step < 8; step++)
    s.cone([0.8, 0.75, 0.06], [0.6 * Math.sin(step), 0, 1.5 + 1.45 * step], 0xd8c9a8, { yaw: step });
  s.within([4.6, 0.6, 0.4], { yaw: 0.4, scale: 1.2 }, crate);
  s.within([3, 0.6, 0.6], { scale: 1.15 }, barrel);
  for (const [design, x, z, yaw, scale] of PIECES) if (design) s.within([x, 0, z], { yaw, scale }, design);
};
