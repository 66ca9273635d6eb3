import { CapsuleGeometry, IcosahedronGeometry, SphereGeometry } from 'three';

import { part, rigged } from './kit.js';

/** @import { BufferGeometry } from 'three' */
/** @import { Joints, Pose, Triple } from './kit.js' */

const [WOOL, HIDE] = [0xf5f1e6, 0x3b3532];

/** @type {Record<string, Triple>} */
const LEGS = {
  foreL: [0.16, 0.42, 0.26],
  foreR: [-0.16, 0.42, 0.26],
  hindL: [0.16, 0.42, -0.26],
  hindR: [-0.16, 0.42, -0.26],
};

/** @type {(phase: number, effort: number) => Pose} */
function trot(phase, effort) {
  const swing = effort * Math.sin(phase);
  const turns = { foreL: swing, hindR: swing, foreR: -swing, hindL: -swing, head: 0.1 * Math.sin(2 * phase) };
  return { lift: 0.08 * effort * Math.abs(Math.cos(phase)), turns };
}

export function sheep() {
  /** @type {Joints} */
  const joints = { body: [[0, 0.6, 0]], head: [[0, 0.66, 0.34], 'body'] };
  /** @type {[BufferGeometry, string][]} */
  const parts = [
    [part(new SphereGeometry(0.13, 8, 6).scale(1, 1, 1.4), HIDE, [0, 0.8, 0.58]), 'head'],
    [part(new SphereGeometry(0.04, 8, 4).scale(5.5, 1, 1.3), HIDE, [0, 0.84, 0.5]), 'head'],
    [part(new IcosahedronGeometry(0.13, 1), WOOL, [0, 0.9, 0.49]), 'head'],
    [part(new IcosahedronGeometry(0.08, 1), WOOL, [0, 0.7, -0.53]), 'body'],
  ];
  for (let tuft = 0; tuft < 10; tuft++) {
    const [x, y] = [0.12 * Math.sin(2.4 * tuft), 0.62 + 0.1 * Math.cos(2.4 * tuft)];
    parts.push([part(new IcosahedronGeometry(0.24, 1), WOOL, [x, y, 0.06 * tuft - 0.27]), 'body']);
  }
  for (const [name, [x, y, z]] of Object.entries(LEGS)) {
    joints[name] = [[x, y, z], 'body'];
    parts.push([part(new CapsuleGeometry(0.05, 0.36, 2, 6), HIDE, [x, 0.23, z]), name]);
  }
  return rigged(joints, parts, {
    idle: [4, (phase) => ({ turns: { head: 0.7 - 0.7 * Math.cos(phase) + 0.08 * Math.sin(4 * phase) } })],
    walk: [0.8, (phase) => trot(phase, 0.45)],
    run: [0.4, (phase) => trot(phase, 0.9)],
  });
}
