import { BoxGeometry, CapsuleGeometry, ConeGeometry, CylinderGeometry, SphereGeometry } from 'three';

import { part, rigged } from './kit.js';

/** @import { BufferGeometry } from 'three' */
/** @import { Joints, Model, Moves, Pose, Triple } from './kit.js' */

const { sin, cos, abs, max, PI } = Math;
const [SKIN, HAIR, LEATHER, BRASS, INK] = [0xf2c19b, 0x6b3f22, 0x5e3d26, 0xe8bd4a, 0x22201f];

/** @type {Joints} */
const JOINTS = {
  hips: [[0, 0.8, 0]],
  chest: [[0, 0.95, 0], 'hips'],
  head: [[0, 1.32, 0], 'chest'],
  armL: [[0.27, 1.22, 0], 'chest'],
  forearmL: [[0.27, 0.98, 0], 'armL'],
  armR: [[-0.27, 1.22, 0], 'chest'],
  forearmR: [[-0.27, 0.98, 0], 'armR'],
  legL: [[0.11, 0.76, 0], 'hips'],
  shinL: [[0.11, 0.42, 0], 'legL'],
  legR: [[-0.11, 0.76, 0], 'hips'],
  shinR: [[-0.11, 0.42, 0], 'legR'],
};

/** A negative angle swings a hanging limb forwards. @type {(phase: number, effort: number) => Pose} */
const stride = (phase, effort) => ({
  lift: effort * (0.06 * abs(cos(phase)) - 0.05),
  turns: {
    chest: [0.25 * effort * effort, 0.15 * sin(phase), 0],
    head: [-0.15 * effort * effort, -0.12 * sin(phase), 0],
    legL: effort * (sin(phase) - 0.2),
    legR: effort * (-sin(phase) - 0.2),
    shinL: effort * (0.2 + 1.4 * max(-cos(phase), 0)),
    shinR: effort * (0.2 + 1.4 * max(cos(phase), 0)),
    armL: [-effort * sin(phase), 0, 0.12],
    armR: [effort * sin(phase), 0, -0.12],
    forearmL: -1.4 * effort * effort,
    forearmR: -1.4 * effort * effort,
  },
});

/** @type {Moves} */
const MOVES = {
  idle: [
    3.2,
    (phase) => ({
      lift: 0.006 * sin(2 * phase),
      turns: {
        chest: 0.02 * sin(2 * phase),
        head: [0, 0.25 * sin(phase), 0],
        armL: [0, 0, 0.14],
        armR: [0, 0, -0.14],
        forearmL: -0.2,
        forearmR: -0.2,
      },
    }),
  ],
  walk: [0.72, (phase) => stride(phase, 0.65)],
  run: [0.54, (phase) => stride(phase, 1)],
  jump: [
    0.3,
    (phase) => {
      const tuck = sin(phase / 4);
      const [armL, armR] = [1, -1].map((side) => /** @type {Triple} */ ([-0.4 * tuck, 0, 1.2 * side * tuck]));
      return { turns: { legL: -tuck, shinL: 1.4 * tuck, legR: 0.2 * tuck, shinR: 0.7 * tuck, armL, armR } };
    },
  ],
  swim: [
    1.4,
    (phase) => ({
      lift: 0.22,
      turns: {
        hips: 1.2,
        head: -0.9,
        armL: -phase,
        armR: -phase - PI,
        legL: 0.3 * sin(2 * phase),
        legR: -0.3 * sin(2 * phase),
        shinL: 0.3,
        shinR: 0.3,
      },
    }),
  ],
  harvest: [
    0.7,
    (phase) => ({
      lift: -0.04,
      turns: {
        chest: 0.35 + 0.2 * sin(phase),
        armL: -1.3 + 0.7 * sin(phase),
        armR: -1.3 + 0.7 * sin(phase),
        forearmL: -0.5,
        forearmR: -0.5,
        legL: -0.4,
        shinL: 0.5,
        legR: 0.2,
      },
    }),
  ],
  dead: [
    0.5,
    (phase) => {
      const fallen = (phase / (2 * PI)) ** 2;
      return {
        lift: -0.6 * fallen,
        turns: { hips: (-PI / 2) * fallen, armL: [0, 0, fallen], armR: [0, 0, -fallen] },
      };
    },
  ],
};

/** @param {number} radius */
const ball = (radius) => new SphereGeometry(radius, 10, 7);

/** @type {(tunic: number, trousers: number, hat: BufferGeometry[], pack?: BufferGeometry[]) => Model} */
function person(tunic, trousers, hat, pack = []) {
  /** @type {(side: number, name: string) => Parameters<typeof rigged>[1]} */
  const half = (side, name) => [
    [
      part(new CapsuleGeometry(0.07, 0.4, 2, 8, 5), tunic, [0.27 * side, 1.02, 0]),
      `arm${name}`,
      `forearm${name}`,
    ],
    [part(ball(0.07), SKIN, [0.27 * side, 0.73, 0]), `forearm${name}`],
    [
      part(new CapsuleGeometry(0.085, 0.5, 2, 8, 6), trousers, [0.11 * side, 0.47, 0]),
      `leg${name}`,
      `shin${name}`,
    ],
    [part(new CylinderGeometry(0.1, 0.085, 0.22, 8), LEATHER, [0.11 * side, 0.17, 0]), `shin${name}`],
    [part(ball(0.09).scale(1, 0.75, 1.6), LEATHER, [0.11 * side, 0.065, 0.05]), `shin${name}`],
    [part(ball(0.026).scale(1, 1.4, 1), INK, [0.075 * side, 1.52, 0.185]), 'head'],
  ];
  /** @type {(bone: string, parts: BufferGeometry[]) => [BufferGeometry, string][]} */
  const on = (bone, parts) => parts.map((it) => [it, bone]);
  const head = [
    part(ball(0.21), SKIN, [0, 1.51, 0]),
    part(ball(0.035), SKIN, [0, 1.47, 0.205]),
    part(ball(0.215), HAIR, [0, 1.53, -0.035]),
  ];
  const waist = [
    part(new CylinderGeometry(0.2, 0.26, 0.24, 10).scale(1, 1, 0.8), tunic, [0, 0.74, 0]),
    part(new CylinderGeometry(0.22, 0.22, 0.07, 10).scale(1, 1, 0.8), LEATHER, [0, 0.87, 0]),
    part(new BoxGeometry(0.08, 0.08, 0.03), BRASS, [0, 0.87, 0.175]),
  ];
  const torso = part(new CapsuleGeometry(0.21, 0.25, 3, 10, 3).scale(1, 1, 0.78), tunic, [0, 1.01, 0]);
  return rigged(
    JOINTS,
    [
      [torso, 'chest'],
      ...on('head', [...head, ...hat]),
      ...on('chest', pack),
      ...on('hips', waist),
      ...half(1, 'L'),
      ...half(-1, 'R'),
    ],
    MOVES,
  );
}

export const explorer = () =>
  person(
    0xd9533b,
    0x39465e,
    [
      part(new CylinderGeometry(0.3, 0.31, 0.025, 12), LEATHER, [0, 1.64, 0]),
      part(new CylinderGeometry(0.15, 0.19, 0.16, 12), LEATHER, [0, 1.72, 0]),
      part(new CylinderGeometry(0.188, 0.198, 0.04, 12), BRASS, [0, 1.67, 0]),
    ],
    [
      part(new BoxGeometry(0.3, 0.3, 0.16), 0xb98a4e, [0, 1.04, -0.22]),
      part(new CapsuleGeometry(0.07, 0.28, 2, 8).rotateZ(PI / 2), 0x4f8a6a, [0, 1.25, -0.23]),
    ],
  );

export const miller = () =>
  person(0x5b8fc7, 0xe6dcc3, [part(new ConeGeometry(0.38, 0.22, 12), 0xe5c878, [0, 1.73, 0])]);
