import { BoxGeometry, ConeGeometry, CylinderGeometry, IcosahedronGeometry } from 'three';
import { Mesh, MeshStandardMaterial } from 'three';

import { clipsOf, faceted, part } from './kit.js';

/** @import { Model, Triple } from './kit.js' */

const { PI } = Math;
const [BARK, TIMBER, PLASTER, TILE, STONE, GLASS] = [
  0x7a5233, 0x5e3d26, 0xf4e9d0, 0xd9694a, 0xb0aca4, 0x6fb4d6,
];

/** @type {(size: Triple, colour: number, at: Triple) => ReturnType<typeof part>} */
const box = (size, colour, at) => part(new BoxGeometry(...size), colour, at);
/** @type {(radius: number, colour: number, at: Triple) => ReturnType<typeof part>} */
const clump = (radius, colour, at) => part(new IcosahedronGeometry(radius, 1).scale(1, 0.8, 1), colour, at);
/** @param {Parameters<typeof faceted>} parts */
const still = (...parts) => ({ nodes: [faceted(...parts)] });

export const tree = () =>
  still(
    part(new CylinderGeometry(0.2, 0.38, 4, 6), BARK, [0, 1.6, 0]),
    clump(1.9, 0x4f9e45, [0, 4.7, 0]),
    clump(1.3, 0x66b34c, [1.2, 3.9, 0.5]),
    clump(1.2, 0x43903f, [-1.1, 4, -0.6]),
  );

export const stump = () => still(part(new CylinderGeometry(0.32, 0.4, 0.9, 6), BARK));

const foliage = () => [clump(0.6, 0x3f8a43, [0, 0.3, 0]), clump(0.42, 0x4f9e45, [0.45, 0.2, 0.2])];

export const bareBush = () => still(...foliage());

export function bush() {
  const berries = Array.from({ length: 9 }, (_, at) => {
    const out = 0.58 - 0.004 * at * at;
    return part(new IcosahedronGeometry(0.07), 0xe0344b, [
      out * Math.sin(2.4 * at),
      0.38 + 0.045 * at,
      out * Math.cos(2.4 * at),
    ]);
  });
  return still(...foliage(), ...berries);
}

/** It fills a solid of 6 × 5 m. */
export function cottage() {
  /** @param {number} radius @param {number} length */
  const gable = (radius, length) =>
    new CylinderGeometry(radius, radius, length, 3).rotateZ(PI / 2).rotateX(-PI / 2);
  return still(
    box([6.3, 1, 5.3], STONE, [0, 0, 0]),
    box([6, 3, 5], PLASTER, [0, 1.5, 0]),
    part(gable(3.5, 6.8).scale(1, 0.42, 1), TILE, [0, 3.7, 0]),
    box([0.7, 2, 0.7], STONE, [1.8, 4.7, -0.6]),
    box([1.1, 2.1, 0.2], TIMBER, [0, 1.05, 2.5]),
    ...[-1, 1].flatMap((side) => [
      box([1.1, 1.1, 5.1], TIMBER, [1.8 * side, 1.75, 0]),
      box([0.85, 0.85, 5.14], GLASS, [1.8 * side, 1.75, 0]),
      box([0.3, 3, 0.3], TIMBER, [2.95 * side, 1.5, 2.45]),
      box([0.3, 3, 0.3], TIMBER, [2.95 * side, 1.5, -2.45]),
    ]),
  );
}

/** Its sails are a node that turns, with no skin. @returns {Model} */
export function windmill() {
  const tower = faceted(
    part(new CylinderGeometry(2.5, 2.6, 2, 10), STONE),
    part(new CylinderGeometry(1.6, 2.45, 8, 10), PLASTER, [0, 4, 0]),
    part(new ConeGeometry(2.1, 2.4, 10), TILE, [0, 9.2, 0]),
    box([1.1, 2.2, 0.6], TIMBER, [0, 1.1, 2.35]),
    box([0.6, 0.8, 0.4], GLASS, [0, 4.4, 1.9]),
    box([0.4, 0.4, 1.6], TIMBER, [0, 7.6, 1.9]),
  );
  const sail = () => [
    box([0.16, 4.8, 0.16], TIMBER, [0, 2.4, 0]),
    box([1.1, 3.6, 0.05], 0xfffaf0, [0.6, 2.9, 0]),
  ];
  const sails = faceted(...[0, 1, 2, 3].flatMap((at) => sail().map((it) => it.rotateZ((at * PI) / 2))));
  sails.name = 'sails';
  sails.position.set(0, 7.6, 2.6);
  const animations = clipsOf([sails], { idle: [12, (phase) => ({ turns: { sails: [0, 0, phase] } })] });
  return { nodes: [tower, sails], animations };
}

/**
 * A level: stairs go down northwards through a hole of 4 × 8 m about its origin, into a room. The server
 * reads materials' colours, and not those of vertices.
 */
export function cellar() {
  /** @type {(size: Triple, color: number, at: Triple) => Mesh} */
  const block = (size, color, at) =>
    new Mesh(new BoxGeometry(...size).translate(...at), new MeshStandardMaterial({ color }));
  const steps = Array.from({ length: 10 }, (_, at) =>
    block([4, 0.35, 0.8], 0xb9b2a4, [0, -0.52 - 0.35 * at, 3.6 - 0.8 * at]),
  );
  const sides = [-1, 1].flatMap((side) => [
    block([0.5, 4.3, 8], STONE, [2.1 * side, -1.6, 0]),
    block([2.3, 3.4, 0.5], STONE, [3.1 * side, -1.9, -4.1]),
    block([0.5, 3.4, 8], STONE, [4 * side, -1.9, -8]),
    block([1, 1, 1], BARK, [2.8 * side, -3, -10.8]),
  ]);
  const room = [
    block([4.7, 1.2, 0.6], STONE, [0, -0.04, -4.15]),
    block([4, 0.8, 0.4], 0xb9b2a4, [0, -0.38, 4.1]),
    block([8.5, 3.4, 0.5], STONE, [0, -1.9, -12]),
    block([8.5, 0.4, 8], 0xd8c49a, [0, -3.7, -8]),
    block([8.5, 0.3, 8], TIMBER, [0, -0.4, -8.2]),
  ];
  return { nodes: [...steps, ...sides, ...room] };
}
