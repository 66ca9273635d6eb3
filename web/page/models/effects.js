// See-through meshes of unit size, which take their colour and strength from each placement.

import { TAU } from '../maths.js';
import { LIMB, Mesh, SURFACE } from '../render/mesh.js';

/** @typedef {[x: number, y: number, z: number, opacity: number]} Corner */

/**
 * Joins each row of corners to the next.
 * @type {(blend: Mesh['blend'], rows: Corner[][]) => Mesh}
 */
function sheet(blend, rows) {
  const corners = rows.slice(1).flatMap((row, level) => {
    const last = rows[level];
    return row
      .slice(1)
      .flatMap((corner, index) => [last[index], row[index], corner, last[index], corner, last[index + 1]]);
  });
  return seeThrough(blend, corners);
}

/**
 * Three corners for each triangle.
 * @type {(blend: Mesh['blend'], corners: Corner[]) => Mesh}
 */
export function seeThrough(blend, corners) {
  const floats = corners.flatMap(([x, y, z, opacity]) => [
    x,
    y,
    z,
    0,
    1,
    0,
    1,
    1,
    1,
    opacity,
    0,
    0,
    0,
    LIMB.none,
    SURFACE.dyed,
  ]);
  return Object.assign(new Mesh(new Float32Array(floats)), { blend, castsShadow: false });
}

/**
 * Turns a profile of radius, height and opacity about the upright axis.
 * @type {(blend: Mesh['blend'], sides: number, profile: number[][]) => Mesh}
 */
const lathe = (blend, sides, profile) =>
  sheet(
    blend,
    profile.map(([radius, y, opacity]) =>
      Array.from({ length: sides + 1 }, (_, side) => {
        const angle = (TAU * (side + 0.5)) / sides;
        return [radius * Math.cos(angle), y, radius * Math.sin(angle), opacity];
      }),
    ),
  );

export const BLOB = lathe('veil', 8, [
  [0, 0, 1],
  [0.6, 0, 0.75],
  [1, 0, 0],
]);
export const RING = lathe('veil', 28, [
  [0.55, 0, 0],
  [0.86, 0, 0.3],
  [0.88, 0, 1],
  [1, 0, 1],
]);
export const HALO = lathe('light', 10, [
  [0, 0, 1],
  [0.35, 0, 0.4],
  [1, 0, 0],
]);
export const BEAM = lathe('veil', 16, [
  [1, 0, 0.9],
  [1, 0.3, 0.35],
  [1, 1, 0],
]);
export const VORTEX = lathe('veil', 7, [
  [0.6, 0, 0],
  [0.95, 0, 0.9],
  [1, 0, 0],
]);

/** @param {number} radius */
const cage = (radius) => [
  [radius, 0, 0.8],
  [radius, 0.08, 0.25],
  [radius, 0.92, 0.25],
  [radius, 1, 0.8],
  [0, 1, 0.25],
];
export const ROUND_CAGE = lathe('veil', 16, cage(1));
export const SQUARE_CAGE = lathe('veil', 4, cage(Math.SQRT2));

/** The slope of a ramp's cage. */
export const SLOPE = sheet('veil', [
  [[-1, 0, -1, 0.5], [1, 0, -1, 0.5]],
  [[-1, 1, 1, 0.5], [1, 1, 1, 0.5]],
]);

/** A strip of ground from x = 1 to 0, and a curtain that rises from its edge. It runs from z = 0 to 1. */
export const FENCE = sheet(
  'veil',
  [
    [1, 0.03, 0],
    [0.12, 0.03, 0.45],
    [0.1, 0.03, 1],
    [0, 0.03, 1],
    [0, 0.1, 0.3],
    [0, 1, 0],
  ].map(([x, y, opacity]) => [
    [x, y, 0, opacity],
    [x, y, 1, opacity],
  ]),
);
