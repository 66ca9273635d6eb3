// Structures, each made to the measure of its solid. A footing reaches into the ground, which may slope.

import { TAU, choose, hash } from '../maths.js';
import { shade } from '../render/colour.js';
import { CRIMSON, DARK, FLAME, GLOWING, GOLD, GRAVE_LIGHT, IRON, MASONRY } from './palette.js';
import { PLASTER, STONE, TIMBER, WOOD } from './palette.js';
import { SIDES } from './shape.js';

/**
 * @import { Design, Shape } from './shape.js'
 * @typedef {{width: number, depth: number, height: number, round: boolean, footing?: number}} Measure
 * @typedef {(s: Shape, measure: Measure) => void} Plan
 */

export const FOOTING = 2;
const ROOFS = [0xc0573c, 0x4f6f96, 0xcfa552, 0x9c4a45];

/** How high a pillar's torches burn. */
export const TORCH_HEIGHT = 3.4;

/** On a wall that faces +z. @type {Design} */
const casement = (s) => {
  s.box([1, 1.15, 0.12], [0, -0.08, 0], TIMBER);
  s.box([0.76, 0.92, 0.16], [0, 0.04, 0], 0xffdf94, GLOWING);
  s.box([0.07, 1, 0.2], [0, 0, 0], TIMBER);
  s.box([0.8, 0.07, 0.2], [0, 0.48, 0], TIMBER);
};

/** @type {(footing: number) => Design} */
const door = (footing) => (s) => {
  s.box([1.55, 2.35, 0.3], [0, 0, 0], TIMBER);
  s.box([1.2, 2.15, 0.36], [0, 0, 0], WOOD);
  s.box([0.1, 0.1, 0.46], [0.38, 1.05, 0], GOLD);
  s.box([2, footing + 0.08, 0.9], [0, -footing, 0.2], STONE);
};

/**
 * Beams and windows on a wall that faces +z.
 * @type {(length: number, height: number, entrance?: Design) => Design}
 */
const framing = (length, height, entrance) => (s) => {
  const bays = 2 * Math.floor(length / 5.5) + 1;
  const bay = length / bays;
  s.box([length, 0.24, 0.16], [0, height - 0.24, 0], TIMBER);
  if (height > 4) s.box([length, 0.2, 0.16], [0, 2.75, 0], TIMBER);
  for (let index = 0; index < bays; index++) {
    const x = (index + 0.5) * bay - length / 2;
    s.box([0.26, height, 0.26], [x - bay / 2, 0, -0.03], TIMBER);
    if (entrance && index === (bays - 1) / 2) s.within([x, 0, 0], {}, entrance);
    else s.within([x, 1.3, 0], {}, casement);
  }
};

/** @type {Plan} */
export function house(s, { width, depth, height, footing = FOOTING }) {
  const eaves = Math.max(height * 0.66, Math.min(height, 2.9));
  const rise = Math.max(height - eaves, depth * 0.4);
  const tiles = choose(ROOFS, hash(width * 3, depth * 7 + height));
  s.box([width + 0.2, footing + 0.7, depth + 0.2], [0, -footing, 0], STONE, MASONRY);
  s.box([width, eaves, depth], [0, 0, 0], PLASTER);
  s.box([width, rise, depth], [0, eaves, 0], PLASTER, { taper: [1, 0] });
  for (let side = 0; side < 4; side++) {
    const [length, out] = side % 2 ? [depth, width / 2] : [width, depth / 2];
    s.within([0, 0, 0], { yaw: (side * TAU) / 4 }, () =>
      s.within([0, 0, out], {}, framing(length, eaves, side === 0 ? door(footing) : undefined)),
    );
  }
  const course = (Math.hypot(rise, depth / 2) + 0.7) / 5;
  for (const side of SIDES) {
    s.box([0.16, rise, 0.22], [(side * width) / 2, eaves, 0], TIMBER);
    s.within(
      [0, eaves + rise, 0],
      { yaw: side > 0 ? 0 : Math.PI, pitch: Math.atan2(rise, depth / 2) },
      () => {
        for (let row = 0; row < 5; row++) {
          s.box(
            [width + 1, 0.2, course + 0.1],
            [0, 0.03, (row + 0.5) * course],
            shade(tiles, 1 - 0.07 * (row % 2)),
            { pitch: -0.09 },
          );
        }
      },
    );
  }
  s.box([width + 1.1, 0.3, 0.4], [0, eaves + rise, 0], shade(tiles, 0.72));
  s.box([0.9, rise + 1, 0.9], [width * 0.28, eaves, -depth * 0.16], STONE, MASONRY);
  s.box([1.1, 0.2, 1.1], [width * 0.28, eaves + rise + 1, -depth * 0.16], IRON);
}

/** @type {Plan} */
export function tower(s, { width, height, footing = FOOTING }) {
  const radius = width / 2;
  const gallery = height * 0.78;
  s.cone([radius * 1.08, radius * 0.9, gallery + footing], [0, -footing, 0], STONE, {
    ...MASONRY,
    sides: 10,
  });
  s.cone([radius * 0.9, radius * 1.2, 0.7], [0, gallery - 0.7, 0], TIMBER, { sides: 10 });
  s.cone([radius * 1.15, radius * 1.15, height - gallery], [0, gallery, 0], PLASTER, { sides: 10 });
  s.cone([radius * 1.5, 0, radius * 1.7], [0, height, 0], ROOFS[1], { sides: 10 });
  s.box([0.08, 2, 0.08], [0, height + radius * 1.6, 0], TIMBER);
  s.box([0.8, 1.6, 0.04], [0, height + radius * 1.6 + 1.5, 0], GOLD, { roll: -Math.PI / 2, taper: [0.1, 1] });
  s.within([0, 0, radius * 1.03], {}, door(footing));
  for (let side = 0; side < 5; side++) {
    s.within([0, gallery + 0.8, 0], { yaw: (side * TAU) / 5 + TAU / 20 }, () =>
      s.within([0, 0, radius * 1.1], {}, casement),
    );
  }
}

/** @type {Plan} */
function tent(s, { width, depth, height }) {
  s.box([width * 1.15, height + 0.4, depth], [0, -0.4, 0], 0xd8c39a, { taper: [0.02, 1] });
  s.box([width * 1.17, height + 0.44, depth * 0.25], [0, -0.4, 0], CRIMSON, { taper: [0.02, 1] });
  s.box([width * 0.45, height * 0.75 + 0.4, 0.06], [0, -0.4, depth / 2], DARK, { taper: [0, 1] });
  for (const end of SIDES) s.box([0.1, height + 0.8, 0.1], [0, -0.4, end * (depth / 2 + 0.06)], TIMBER);
}

/** @type {Plan} */
function menhir(s, { width, depth, height }) {
  s.box([width * 1.1, height + 0.6, depth * 1.1], [0, -1, 0], 0x7f8590, { taper: [0.75, 0.75] });
  s.box([width * 0.825, 0.5, depth * 0.825], [0, height - 0.4, 0], 0x7f8590, { taper: [0.3, 0.6] });
  for (let rune = 0; rune < 4; rune++) {
    const share = 0.3 + 0.14 * rune;
    s.box([0.09, 0.45, depth * (1.1 - 0.27 * share)], [0, height * share, 0], GRAVE_LIGHT, {
      ...GLOWING,
      roll: rune % 2 ? 0.6 : -0.6,
    });
  }
}

/** @type {Plan} */
function pillar(s, { width, height }) {
  const radius = width / 2;
  s.cone([radius * 1.3, radius * 1.1, 1.1], [0, -0.5, 0], shade(STONE, 0.8), { sides: 8 });
  s.cone([radius, radius * 0.9, height], [0, 0, 0], STONE, { ...MASONRY, sides: 8 });
  s.cone([radius * 0.9, radius * 1.35, 0.7], [0, height - 0.7, 0], shade(STONE, 0.8), { sides: 8 });
  for (const side of SIDES) {
    s.cone([0.05, 0.2, 0.55], [0, TORCH_HEIGHT - 0.75, side * (radius + 0.12)], DARK);
    s.cone([0.17, 0, 0.55], [0, TORCH_HEIGHT - 0.2, side * (radius + 0.12)], FLAME, { ...GLOWING, sides: 5 });
  }
}

/** @type {Plan} */
function throne(s, { width, depth, height }) {
  const stone = 0x5d6270;
  s.box([width, 1.4, depth], [0, -0.5, 0], stone);
  s.box([width * 0.85, height, depth * 0.25], [0, 0, -depth * 0.36], stone, { taper: [0.7, 1] });
  s.box([width * 0.5, height * 0.62, 0.06], [0, 0.9, -depth * 0.22], 0x1f5a56);
  s.cone([0.35, 0, 0.7], [0, height, -depth * 0.36], GOLD, { sides: 4 });
  for (const side of SIDES)
    s.box([width * 0.17, 0.6, depth], [side * width * 0.41, 0.9, 0], shade(stone, 1.2));
}

/** @type {Plan} */
function wall(s, { width, depth, height, round, footing = FOOTING }) {
  const coping = shade(STONE, 0.82);
  if (round) {
    s.cone([width / 2, width / 2, height + footing], [0, -footing, 0], STONE, { ...MASONRY, sides: 12 });
    s.cone([width / 2 + 0.1, width / 2 + 0.1, 0.22], [0, height - 0.2, 0], coping, { sides: 12 });
  } else {
    s.box([width, height + footing, depth], [0, -footing, 0], STONE, MASONRY);
    s.box([width + 0.2, 0.22, depth + 0.2], [0, height - 0.2, 0], coping);
  }
}

/** By asset. */
export const BUILDINGS = new Map(Object.entries({ house, tower, tent, menhir, pillar, throne, wall }));
