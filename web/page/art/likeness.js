// How large a model is, and its portrait for the HUD, both as it stands idle.

import { ART_FLOATS, ART_OFFSETS } from '../render/art-mesh.js';
import { VERTEX_FLOATS } from '../render/mesh.js';
import { paintPortrait } from '../render/portrait.js';
import { dot } from './matrix.js';
import { Unusable } from './source.js';

/** @import { Sculpture } from '../render/art-mesh.js' */

const PORTRAIT_SIDE = 128;
/** More than any character has. Painting a level would only delay it. */
const MAX_PORTRAIT_TRIANGLES = 100_000;
const SWATCH_SIDE = 128;

/** @param {Omit<Sculpture, 'height' | 'radius' | 'portrait'>} model */
export function likenessOf(model) {
  const points = pointsOf(model);
  let [height, depth, radius] = [0, 0, 0];
  for (let at = 0; at < points.length; at += 3) {
    height = Math.max(height, points[at + 1]);
    depth = Math.max(depth, 2 * Math.abs(points[at + 2]));
    radius = Math.max(radius, Math.hypot(points[at], points[at + 2]), -points[at + 1]);
  }
  if (!Number.isFinite(height + radius)) throw new Unusable('a position or a transform is not a number');
  if (model.indices.length > 3 * MAX_PORTRAIT_TRIANGLES) return { height, radius };
  const canvas = new OffscreenCanvas(PORTRAIT_SIDE, PORTRAIT_SIDE);
  const isUpright = height > 1.5 * depth;
  paintPortrait(canvas, { vertices: facetsOf(model, points) }, { above: isUpright ? height / 2 : undefined });
  return { height, radius, portrait: canvas.transferToImageBitmap() };
}

/** @param {Parameters<typeof likenessOf>[0]} model */
function pointsOf({ vertices: v, poses, bones, clips }) {
  const pose = poses.subarray(12 * bones * (clips.get('idle')?.first ?? 0));
  return new Float32Array((3 * v.length) / ART_FLOATS).map((_, index) => {
    const at = Math.floor(index / 3) * ART_FLOATS;
    let sum = 0;
    for (let part = 0; part < 4; part++) {
      const row = 12 * v[at + ART_OFFSETS.bones + part] + 4 * (index % 3);
      sum += v[at + ART_OFFSETS.weights + part] * dot(pose, row, v[at], v[at + 1], v[at + 2], 1);
    }
    return sum;
  });
}

/**
 * The triangles as a built-in model has them, each in the colour of its middle.
 * @type {(model: Parameters<typeof likenessOf>[0], points: Float32Array) => Float32Array}
 */
function facetsOf({ vertices, indices, parts }, points) {
  const facets = new Float32Array(indices.length * VERTEX_FLOATS);
  for (const { first, count, texture } of parts) {
    const texelAt = texture && swatchOf(texture.image);
    for (let at = first; at < first + count; at += 3) {
      const corners = [indices[at], indices[at + 1], indices[at + 2]];
      /** @param {number} offset */
      const mean = (offset) => corners.reduce((sum, it) => sum + vertices[it * ART_FLOATS + offset], 0) / 3;
      const texel = texelAt?.(mean(ART_OFFSETS.uv), mean(ART_OFFSETS.uv + 1)) ?? [255, 255, 255];
      const colour = [0, 1, 2].map(
        (part) => (mean(ART_OFFSETS.colour + part) ** (1 / 2.2) * texel[part]) / 255,
      );
      const [a, b, c] = corners.map((it) => points.subarray(3 * it, 3 * it + 3));
      const normal = [
        [1, 2],
        [2, 0],
        [0, 1],
      ].map(([p, q]) => (b[p] - a[p]) * (c[q] - a[q]) - (b[q] - a[q]) * (c[p] - a[p]));
      const length = Math.hypot(...normal) || 1;
      facets.set([...normal.map((it) => it / length), ...colour], at * VERTEX_FLOATS + 3);
      [a, b, c].forEach((point, corner) => facets.set(point, (at + corner) * VERTEX_FLOATS));
    }
  }
  return facets;
}

/** @type {(image: ImageBitmap) => (u: number, v: number) => Uint8ClampedArray | undefined} */
function swatchOf(image) {
  const pen = new OffscreenCanvas(SWATCH_SIDE, SWATCH_SIDE).getContext('2d');
  if (pen) pen.imageSmoothingEnabled = false;
  pen?.drawImage(image, 0, 0, SWATCH_SIDE, SWATCH_SIDE);
  const data = pen?.getImageData(0, 0, SWATCH_SIDE, SWATCH_SIDE).data;
  const cell = (/** @type {number} */ share) => Math.floor((share - Math.floor(share)) * SWATCH_SIDE);
  return (u, v) => data?.subarray(4 * (cell(v) * SWATCH_SIDE + cell(u)));
}
