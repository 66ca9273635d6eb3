// The modelling kit. A model stands on the origin and faces +z, so its right hand is at -x.

import { TAU, hash } from '../maths.js';
import { blue, green, red } from '../render/colour.js';
import { LIMB, Mesh, SURFACE } from '../render/mesh.js';

/**
 * @typedef {number[]} Point x, y and z
 * @typedef {{yaw?: number, pitch?: number, roll?: number, scale?: number}} Turn applied as for a body
 * @typedef {object} Finish
 * @property {keyof typeof SURFACE} [surface]
 * @property {number[]} [taper] of a box: its top's width and depth, as shares of its bottom's
 * @property {number} [lean] of a box: how far its top is shifted forwards
 * @property {number} [sides] of a cone or a ball
 * @property {number} [rough] of a ball: how far its corners stray, as a share of its size
 * @typedef {Turn & Finish} Style
 * @typedef {(shape: Shape) => void} Design
 */

/** Left and right, as the sign of x. */
export const SIDES = [1, -1];

/** A part with less surface than this, in square metres, is left out of a far mesh. */
const SMALL_PART = 0.36;

/** Collects convex parts into a mesh. */
export class Shape {
  /** @type {{area: number, floats: number[]}[]} */
  #parts = [];
  /** Innermost first. @type {{at: Point, turn: Turn}[]} */
  #frames = [];
  #joint = [0, 0, 0, LIMB.none];

  /**
   * A box that stands on `at`.
   * @type {(size: Point, at: Point, colour: number, style?: Style) => void}
   */
  box([width, height, depth], at, colour, style = {}) {
    const { taper: [narrow, thin] = [1, 1], lean = 0 } = style;
    /** @type {(x: number, y: number, z: number, shift: number) => Point[]} */
    const ring = (x, y, z, shift) => [
      [x, y, shift + z],
      [-x, y, shift + z],
      [-x, y, shift - z],
      [x, y, shift - z],
    ];
    const top = ring((width * narrow) / 2, height, (depth * thin) / 2, lean);
    this.#loft([ring(width / 2, 0, depth / 2, 0), top], at, colour, style);
  }

  /**
   * A cone or cylinder that stands on `at`. Its size is its radius below, its radius above, and its height.
   * @type {(size: Point, at: Point, colour: number, style?: Style) => void}
   */
  cone([below, above, height], at, colour, style = {}) {
    const sides = style.sides ?? 6;
    this.#loft([circle(below, 0, sides), circle(above, height, sides)], at, colour, style);
  }

  /**
   * A faceted ball around `at`, with a radius along each axis.
   * @type {(radii: Point, at: Point, colour: number, style?: Style) => void}
   */
  ball([width, height, depth], at, colour, style = {}) {
    const { sides = 6, rough = 0 } = style;
    const rings = [
      [0.45, -0.95],
      [1, -0.33],
      [0.92, 0.45],
      [0.35, 1],
    ].map(([radius, y], level) =>
      circle(radius, y, sides, -level / 2).map((point, corner) => {
        const swell = 1 + rough * (2 * hash(this.#parts.length, level * 31 + corner) - 1);
        return [point[0] * width * swell, point[1] * height * swell, point[2] * depth * swell];
      }),
    );
    this.#loft(rings, at, colour, style);
  }

  /**
   * Draws parts about another origin.
   * @type {(at: Point, turn: Turn, design: Design) => void}
   */
  within(at, turn, design) {
    this.#frames.unshift({ at, turn });
    design(this);
    this.#frames.shift();
  }

  /**
   * Draws parts about a pivot, on which they swing.
   * @type {(limb: keyof typeof LIMB, pivot: Point, design: Design) => void}
   */
  limb(limb, pivot, design) {
    const outer = this.#joint;
    this.#joint = [...this.#placed(pivot), LIMB[limb]];
    this.within(pivot, {}, design);
    this.#joint = outer;
  }

  toMesh() {
    const large = this.#parts.filter((part) => part.area >= SMALL_PART);
    const mesh = new Mesh(new Float32Array(this.#parts.flatMap((part) => part.floats)));
    mesh.far = new Mesh(
      large.length ? new Float32Array(large.flatMap((part) => part.floats)) : mesh.vertices,
    );
    mesh.far.castsShadow = false;
    return mesh;
  }

  /** @param {Point} point */
  #placed(point) {
    return this.#frames.reduce((inner, { at, turn }) => moved(inner, at, turn), point);
  }

  /**
   * Joins rings of corners, from the bottom up, and closes both ends.
   * @type {(rings: Point[][], at: Point, colour: number, style: Style) => void}
   */
  #loft(rings, at, colour, style) {
    const placed = rings.map((ring) => ring.map((point) => this.#placed(moved(point, at, style))));
    const paint = [
      red(colour),
      green(colour),
      blue(colour),
      1,
      ...this.#joint,
      SURFACE[style.surface ?? 'matte'],
    ];
    const part = { area: 0, floats: /** @type {number[]} */ ([]) };
    for (const corners of skin(placed)) {
      const normal = crossOfEdges(corners);
      const length = Math.hypot(...normal);
      if (length < 1e-8) continue;
      part.area += length / 2;
      for (const corner of corners)
        part.floats.push(...corner, ...normal.map((axis) => axis / length), ...paint);
    }
    this.#parts.push(part);
  }
}

/** @param {Design} design */
export function build(design) {
  const shape = new Shape();
  design(shape);
  return shape.toMesh();
}

/** @type {(radius: number, y: number, sides: number, twist?: number) => Point[]} */
function circle(radius, y, sides, twist = 0) {
  return Array.from({ length: sides }, (_, corner) => {
    const angle = (TAU * (corner + 0.5 - twist)) / sides;
    return [radius * Math.cos(angle), y, radius * Math.sin(angle)];
  });
}

/** Triangles that turn anticlockwise when seen from outside. @param {Point[][]} rings */
function* skin(rings) {
  const [bottom, top] = [rings[0], rings[rings.length - 1]];
  for (let corner = 0; corner < bottom.length; corner++) {
    const next = (corner + 1) % bottom.length;
    for (let level = 1; level < rings.length; level++) {
      yield [rings[level - 1][corner], rings[level][corner], rings[level - 1][next]];
      yield [rings[level - 1][next], rings[level][corner], rings[level][next]];
    }
    yield [bottom[0], bottom[corner], bottom[next]];
    yield [top[0], top[next], top[corner]];
  }
}

/** @param {Point[]} corners */
function crossOfEdges([a, b, c]) {
  const [u, v] = [b, c].map((corner) => corner.map((part, axis) => part - a[axis]));
  return [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
}

/** @type {(point: Point, at: Point, turn: Turn) => Point} */
function moved([x, y, z], at, { yaw = 0, pitch = 0, roll = 0, scale = 1 }) {
  [x, y] = spun(x, y, roll);
  [y, z] = spun(y, z, pitch);
  [z, x] = spun(z, x, yaw);
  return [at[0] + x * scale, at[1] + y * scale, at[2] + z * scale];
}

/** @type {(a: number, b: number, angle: number) => number[]} */
const spun = (a, b, angle) => [
  a * Math.cos(angle) - b * Math.sin(angle),
  a * Math.sin(angle) + b * Math.cos(angle),
];
