// Solids that have no model of ours: plain shapes in some material, and the geometry that a game brings.

import { WHITE, mix } from '../render/colour.js';
import { Mesh, SURFACE, VERTEX_FLOATS } from '../render/mesh.js';
import { dyeOf, meshOf } from './index.js';
import { DYED, MASONRY, PLANKS, PLASTER, STONE, TIMBER, WOOD } from './palette.js';

/**
 * @import { Geometry } from '../../sdk/src/index.js'
 * @import { Shape, Style } from './shape.js'
 */

/** By asset. @type {Map<string, [colour: number, style: Style]>} */
export const MATERIALS = new Map([
  ['planks', [WOOD, PLANKS]],
  ['door', [TIMBER, PLANKS]],
  ['stonework', [STONE, MASONRY]],
  ['wall', [STONE, MASONRY]],
]);

/** Each fills a cube of a metre on the origin. @satisfies {Record<string, Form>} */
const FORMS = {
  box: (s, colour, style) => s.box([1, 1, 1], [0, 0, 0], colour, style),
  cylinder: (s, colour, style) => s.cone([0.5, 0.5, 1], [0, 0, 0], colour, { ...style, sides: 16 }),
  wedge: (s, colour, style) => s.box([1, 1, 1], [0, 0, 0], colour, { ...style, taper: [1, 0], lean: 0.5 }),
};
/** @typedef {(s: Shape, colour: number, style: Style) => void} Form */

/**
 * What has no material is plastered, and takes `washOf` as its tint.
 * @type {(form: keyof FORMS, asset: string) => Mesh}
 */
export function plainMesh(form, asset) {
  const [colour, style] = MATERIALS.get(asset) ?? [WHITE, DYED];
  return meshOf((s) => FORMS[form](s, colour, style), `${form} ${colour}`);
}

/** @param {string} asset */
export const washOf = (asset) => mix(dyeOf(asset), PLASTER, 0.7);

/** Of a triangle's attributes: it collides, and is not drawn. */
const HIDDEN = 1 << 24;

/** @type {WeakMap<Geometry, Mesh>} */
const converted = new WeakMap();

/** Its `radius` is that of a ball around its origin. @param {Geometry} geometry */
export function geometryMesh(geometry) {
  const mesh = converted.get(geometry) ?? convert(geometry);
  converted.set(geometry, mesh);
  return mesh;
}

/** A level may have 500,000 triangles, so this makes no garbage for each. @param {Geometry} geometry */
function convert({ vertices: v, triangles }) {
  const floats = new Float32Array((triangles.length / 4) * 3 * VERTEX_FLOATS);
  let [at, farthest] = [0, 0];
  for (let first = 0; first < triangles.length; first += 4) {
    const attributes = triangles[first + 3];
    if (attributes & HIDDEN) continue;
    const [a, b, c] = [3 * triangles[first], 3 * triangles[first + 1], 3 * triangles[first + 2]];
    for (let corner = 0; corner < 3; corner++, at += VERTEX_FLOATS) {
      for (let axis = 0; axis < 3; axis++) {
        const [p, q] = [(axis + 1) % 3, (axis + 2) % 3];
        floats[at + axis] = v[3 * triangles[first + corner] + axis];
        // The shader makes a normal 1 long.
        floats[at + 3 + axis] =
          (v[b + p] - v[a + p]) * (v[c + q] - v[a + q]) - (v[b + q] - v[a + q]) * (v[c + p] - v[a + p]);
        floats[at + 6 + axis] = ((attributes >> (8 * axis)) & 255) / 255;
      }
      floats[at + VERTEX_FLOATS - 1] = SURFACE.matte;
      farthest = Math.max(farthest, floats[at] ** 2 + floats[at + 1] ** 2 + floats[at + 2] ** 2);
    }
  }
  return Object.assign(new Mesh(floats.subarray(0, at)), { twoSided: true, radius: Math.sqrt(farthest) });
}
