// The classes, and the NPCs that walk on two legs.

import { WHITE, shade } from '../render/colour.js';
import * as gear from './gear.js';
import { BONE, CRIMSON, DARK, DYED, FLAME, GLOWING, GOLD, GRAVE_LIGHT } from './palette.js';
import { IRON, LEATHER, SKIN, STEEL, TANNED } from './palette.js';
import { SIDES } from './shape.js';

/**
 * @import { Design, Shape } from './shape.js'
 * @typedef {object} Costume Cloth that is `WHITE` takes the wearer's dye.
 * @property {number} coat
 * @property {number} [sleeves]
 * @property {number} [legs]
 * @property {number} [skin]
 * @property {number} [eyes] makes them glow
 * @property {number} [cape]
 * @property {number} [shoulders]
 * @property {boolean} [robed]
 * @property {boolean} [seated] astride a mount
 * @property {boolean} [bony]
 * @property {number} [girth]
 * @property {number} [size]
 * @property {Design[]} [head] hair, a beard or a mask
 * @property {Design[]} [headgear]
 * @property {Design} [right] held forwards
 * @property {Design} [left]
 * @property {Design} [pole] held upright, on the right
 * @property {Design} [offHand] held upright, on the left
 */

/** How far a rider sinks into the saddle. */
const SITTING_METRES = 0.2;

/** @param {number} colour */
const cloth = (colour) => (colour === WHITE ? DYED : {});

/** @type {(s: Shape, costume: Costume) => void} */
function trunk(s, { coat, cape, robed, bony, girth = 1 }) {
  if (bony) {
    s.box([0.14, 0.7, 0.14], [0, 0.6, 0], coat);
    s.box([0.42, 0.14, 0.26], [0, 0.58, 0], coat);
    for (const rib of [0, 1, 2]) s.box([0.4 + rib * 0.07, 0.08, 0.3], [0, 0.88 + rib * 0.15, 0], coat);
  } else {
    s.box([0.5 * girth, 0.72, 0.34 * girth], [0, 0.56, 0], coat, { ...cloth(coat), taper: [1.16, 1] });
    s.box([0.54 * girth, 0.08, 0.37 * girth], [0, 0.7, 0], robed ? GOLD : shade(LEATHER, 0.7));
    s.box([0.11, 0.11, 0.04], [0, 0.685, 0.18 * girth], GOLD);
  }
  if (robed) s.cone([0.44, 0.27, 0.6], [0, 0.12, 0], coat, { ...cloth(coat), sides: 8 });
  if (cape)
    s.box([0.72, 0.95, 0.05], [0, 0.33, -0.2 - 0.19 * girth], cape, {
      ...cloth(cape),
      pitch: 0.2,
      taper: [0.68, 1],
    });
}

/** @type {(s: Shape, costume: Costume, side: number) => void} */
function limbs(s, costume, side) {
  const { coat, sleeves = coat, legs = 0x55463c, skin = SKIN, shoulders, bony, girth = 1 } = costume;
  const thick = bony ? 0.55 : 1;
  /** @type {Design} */
  const leg = () => {
    s.box([0.21 * thick, 0.58, 0.23 * thick], [0, -0.58, 0], legs);
    s.box([0.23 * thick, 0.17 * thick, 0.32], [0, -0.6, 0.035], bony ? legs : shade(LEATHER, 0.6));
  };
  if (costume.seated) s.within([side * 0.2, 0.66, 0.02], { roll: side * 0.5, pitch: -0.55 }, leg);
  else s.limb(side > 0 ? 'leftLeg' : 'rightLeg', [side * 0.14, 0.6, 0], leg);
  s.limb(side > 0 ? 'leftArm' : 'rightArm', [side * (0.29 * girth + 0.09), 1.2, 0], () => {
    s.box([0.18 * thick, 0.5, 0.2 * thick], [0, -0.44, 0], sleeves, cloth(sleeves));
    s.box([0.15, 0.14, 0.16], [0, -0.57, 0.02], skin);
    if (shoulders) s.box([0.28, 0.17, 0.3], [side * 0.02, -0.04, 0], shoulders, { taper: [0.7, 0.7] });
    const [forwards, upright] = side > 0 ? [costume.left, costume.offHand] : [costume.right, costume.pole];
    if (forwards) s.within([0, -0.5, 0.04], { pitch: 1.1 }, forwards);
    if (upright) s.within([side * 0.03, -0.5, 0.12], { pitch: 0.1 }, upright);
  });
}

/** @type {(costume: Costume) => Design} */
export const person = (costume) => (s) =>
  s.within([0, costume.seated ? -SITTING_METRES : 0, 0], { scale: costume.size }, () => {
    trunk(s, costume);
    for (const side of SIDES) limbs(s, costume, side);
    s.limb('head', [0, 1.29, 0], () => {
      const { skin = SKIN, eyes, head = [], headgear = [] } = costume;
      s.box([0.45, 0.44, 0.43], [0, 0, 0], skin);
      for (const side of SIDES) {
        if (costume.bony) s.box([0.14, 0.15, 0.02], [side * 0.11, 0.16, 0.21], DARK);
        s.box([0.06, 0.09, 0.03], [side * 0.11, 0.19, 0.212], eyes ?? DARK, eyes ? GLOWING : {});
      }
      for (const piece of [...head, ...headgear]) piece(s);
    });
  });

/** @type {Record<string, Costume>} */
export const COSTUMES = {
  Knight: {
    coat: WHITE,
    sleeves: STEEL,
    legs: IRON,
    shoulders: STEEL,
    cape: WHITE,
    headgear: [gear.greatHelm],
    right: gear.blade(0.7),
    offHand: gear.shield,
  },
  Barbarian: {
    coat: TANNED,
    skin: TANNED,
    legs: LEATHER,
    shoulders: 0xd9cdb8,
    cape: WHITE,
    girth: 1.3,
    size: 1.05,
    head: [gear.hair(0xc9622b), gear.beard(0xc9622b)],
    headgear: [gear.hornedHelm],
    right: gear.axe(SIDES),
  },
  Mage: {
    coat: WHITE,
    robed: true,
    head: [gear.hair(0xe8e8ee), gear.beard(0xe8e8ee)],
    headgear: [gear.hat(0x3d3a8c, 0.52, 0.62, 0)],
    pole: gear.staff(FLAME),
  },
  Rogue: {
    coat: 0x4a3b38,
    sleeves: WHITE,
    legs: 0x35303a,
    girth: 0.9,
    cape: WHITE,
    head: [gear.hair(0xb5502a)],
    right: gear.blade(0.3),
    left: gear.blade(0.3),
  },
  RogueHooded: {
    coat: LEATHER,
    sleeves: 0x2f5d43,
    legs: 0x35303a,
    cape: WHITE,
    girth: 0.9,
    head: [gear.mask(0x23352c)],
    headgear: [gear.hood(0x2f5d43)],
    right: gear.crossbow,
  },

  villager: {
    coat: WHITE,
    sleeves: 0xeee3cb,
    size: 0.92,
    head: [gear.hair(0x6b4428)],
    headgear: [gear.hat(0xe3c878, 0.44, 0.12, 0.2)],
  },
  elder: {
    coat: 0x3f7a6c,
    robed: true,
    cape: 0xd9cdb8,
    size: 0.94,
    head: [gear.hair(0xe8e8ee)],
    pole: gear.staff(0x9df2a8),
  },
  guard: {
    coat: 0x2d559c,
    sleeves: IRON,
    legs: IRON,
    shoulders: GOLD,
    headgear: [gear.hat(STEEL, 0.42, 0.22, 0.08)],
    pole: gear.spear,
  },
  crier: {
    coat: 0x8c2f6b,
    sleeves: GOLD,
    legs: 0xeee3cb,
    girth: 1.25,
    head: [gear.hair(0xe8e8ee)],
    headgear: [gear.hat(DARK, 0.42, 0.18, 0.24), gear.plume(0xfffaf0)],
    right: gear.bell,
  },
  woodcutter: {
    coat: 0x4c7a3d,
    sleeves: SKIN,
    legs: 0x3f4c66,
    girth: 1.15,
    head: [gear.hair(0x4a2f1c), gear.beard(0x4a2f1c)],
    right: gear.axe([1]),
  },

  bandit: {
    coat: 0x4b3a30,
    sleeves: CRIMSON,
    skin: TANNED,
    head: [gear.hair(DARK), gear.mask(CRIMSON)],
    right: gear.blade(0.5),
  },
  lookout: {
    coat: 0x6a6238,
    sleeves: LEATHER,
    girth: 0.9,
    headgear: [gear.hood(CRIMSON)],
    offHand: gear.bow,
  },
  cutthroat: {
    coat: DARK,
    legs: DARK,
    girth: 0.85,
    head: [gear.mask(CRIMSON)],
    headgear: [gear.hood(DARK)],
    right: gear.blade(0.3, IRON),
    left: gear.blade(0.3, IRON),
  },
  chief: {
    coat: 0x3a2c2c,
    sleeves: CRIMSON,
    skin: TANNED,
    cape: CRIMSON,
    shoulders: GOLD,
    girth: 1.3,
    size: 1.2,
    head: [gear.beard(DARK)],
    headgear: [gear.hat(DARK, 0.5, 0.2, 0.22), gear.plume(CRIMSON)],
    right: gear.blade(0.85),
  },

  skeleton: {
    coat: BONE,
    legs: BONE,
    skin: BONE,
    bony: true,
    eyes: 0xff5a3c,
    right: gear.blade(0.55, 0x9a7a5c),
  },
  acolyte: {
    coat: 0x4d2a72,
    skin: 0x191420,
    eyes: 0xe08bff,
    robed: true,
    headgear: [gear.hood(0x4d2a72)],
    pole: gear.staff(0xc56bff),
  },
  barrow_king: {
    coat: BONE,
    legs: BONE,
    skin: BONE,
    bony: true,
    eyes: GRAVE_LIGHT,
    cape: 0x1f5a56,
    shoulders: GOLD,
    size: 1.9,
    head: [gear.beard(0xb9c4c0)],
    headgear: [gear.crown],
    right: gear.blade(0.9, GRAVE_LIGHT),
  },
};

/** By asset. */
export const PEOPLE = new Map(Object.entries(COSTUMES));

/** For assets that have no model of their own. @satisfies {Record<string, Costume>} */
export const STRANGERS = {
  player: { coat: WHITE, cape: WHITE, head: [gear.hair(0x6b4428)], right: gear.blade(0.5) },
  friend: { coat: WHITE, head: [gear.hair(0x6b4428)] },
  enemy: {
    coat: CRIMSON,
    sleeves: DARK,
    skin: 0x8fa35f,
    head: [gear.hair(DARK)],
    right: gear.axe([1]),
  },
  boss: {
    coat: DARK,
    cape: CRIMSON,
    skin: 0x8fa35f,
    eyes: FLAME,
    shoulders: IRON,
    girth: 1.3,
    size: 1.8,
    headgear: [gear.hornedHelm],
    right: gear.axe(SIDES),
  },
};
