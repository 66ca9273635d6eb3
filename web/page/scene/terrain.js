import { hash } from '../maths.js';
import { blue, green, red } from '../render/colour.js';
import { Mesh, SURFACE, VERTEX_FLOATS } from '../render/mesh.js';

/** @import { Chunk } from '../../sdk/src/index.js' */
/** @import { GroundPainter } from './ground.js' */

/** The two ways to cut a cell into triangles. Bit 0 of a corner is its x, and bit 1 its z. */
const CUTS = [
  [
    [0, 2, 3],
    [0, 3, 1],
  ],
  [
    [0, 2, 1],
    [1, 2, 3],
  ],
];

/**
 * The ground of a chunk, about its least corner.
 * @param {Chunk} chunk
 * @param {GroundPainter} painter
 * @param {boolean} paved
 */
export function terrainMesh({ x: chunkX, z: chunkZ, size, side, heights, holes }, painter, paved) {
  const cell = size / (side - 1);
  const vertices = new Float32Array(6 * (side - 1) ** 2 * VERTEX_FLOATS);
  const ys = new Float32Array(4);
  const open = new Set(holes);
  let at = 0;
  for (let row = 0; row < side - 1; row++) {
    for (let column = 0; column < side - 1; column++) {
      if (open.has(row * (side - 1) + column)) continue;
      for (let corner = 0; corner < 4; corner++)
        ys[corner] = heights[(row + (corner >> 1)) * side + column + (corner & 1)];
      // Cutting along the more level diagonal keeps the edges of cliffs straight; elsewhere it alternates.
      const skew = Math.abs(ys[0] - ys[3]) - Math.abs(ys[1] - ys[2]);
      for (const corners of CUTS[Math.abs(skew) > cell ? Number(skew > 0) : (row + column) % 2]) {
        const first = at;
        for (const corner of corners) {
          vertices[at] = (column + (corner & 1)) * cell;
          vertices[at + 1] = ys[corner];
          vertices[at + 2] = (row + (corner >> 1)) * cell;
          at += VERTEX_FLOATS;
        }
        finishTriangle(vertices, first, chunkX * size, chunkZ * size, painter, paved);
      }
    }
  }
  return Object.assign(new Mesh(vertices.subarray(0, at)), { castsShadow: false, twoSided: true });
}

/**
 * Gives three vertices that have their positions a normal and a colour.
 * @type {(v: Float32Array, a: number, originX: number, originZ: number, painter: GroundPainter,
 *   paved: boolean) => void}
 */
function finishTriangle(v, a, originX, originZ, painter, paved) {
  const b = a + VERTEX_FLOATS;
  const c = b + VERTEX_FLOATS;
  const normalX =
    (v[b + 1] - v[a + 1]) * (v[c + 2] - v[a + 2]) - (v[b + 2] - v[a + 2]) * (v[c + 1] - v[a + 1]);
  const normalY = (v[b + 2] - v[a + 2]) * (v[c] - v[a]) - (v[b] - v[a]) * (v[c + 2] - v[a + 2]);
  const normalZ = (v[b] - v[a]) * (v[c + 1] - v[a + 1]) - (v[b + 1] - v[a + 1]) * (v[c] - v[a]);
  const length = Math.sqrt(normalX * normalX + normalY * normalY + normalZ * normalZ);
  const x = originX + (v[a] + v[b] + v[c]) / 3;
  const z = originZ + (v[a + 2] + v[b + 2] + v[c + 2]) / 3;
  const colour = painter.colourAt(x, (v[a + 1] + v[b + 1] + v[c + 1]) / 3, z, normalY / length);
  const facet = 0.975 + 0.05 * hash(Math.round(x * 8), Math.round(z * 8));
  for (let at = a; at <= c; at += VERTEX_FLOATS) {
    v[at + 3] = normalX / length;
    v[at + 4] = normalY / length;
    v[at + 5] = normalZ / length;
    v[at + 6] = red(colour) * facet;
    v[at + 7] = green(colour) * facet;
    v[at + 8] = blue(colour) * facet;
    v[at + VERTEX_FLOATS - 1] = paved ? SURFACE.masonry : SURFACE.matte;
  }
}
