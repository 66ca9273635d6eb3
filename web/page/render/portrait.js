// Still pictures of meshes, for icons and the start screen. They are drawn in script, so they need no WebGL.

import { WHITE, blue, green, red } from './colour.js';
import { SURFACE, VERTEX_FLOATS } from './mesh.js';

/** @typedef {{yaw?: number, pitch?: number, tint?: number, above?: number}} View `above` crops it */

/**
 * Fills a canvas with a mesh, seen from the front without perspective.
 * @param {HTMLCanvasElement | OffscreenCanvas} canvas
 * @param {{vertices: Float32Array}} mesh
 * @param {View} [view]
 */
export function paintPortrait(
  canvas,
  { vertices },
  { yaw = 0.5, pitch = 0.25, tint = WHITE, above = -Infinity } = {},
) {
  const { width, height } = canvas;
  /** To right, down and nearer. @param {number} at */
  const viewed = (at) => {
    const [x, y, z] = vertices.subarray(at, at + 3);
    const near = z * Math.cos(yaw) - x * Math.sin(yaw);
    const [sin, cos] = [Math.sin(pitch), Math.cos(pitch)];
    return [x * Math.cos(yaw) + z * Math.sin(yaw), near * sin - y * cos, near * cos + y * sin];
  };
  const points = Array.from({ length: vertices.length / VERTEX_FLOATS }, (_, index) =>
    viewed(index * VERTEX_FLOATS),
  );
  fit(
    points,
    points.filter((_, index) => vertices[index * VERTEX_FLOATS + 1] >= above),
    width,
    height,
  );

  const image = new ImageData(width, height);
  const depths = new Float32Array(width * height).fill(-Infinity);
  for (let index = 0; index < points.length; index += 3) {
    const at = index * VERTEX_FLOATS;
    const [right, down, near] = viewed(at + 3);
    if (near <= 0) continue;
    const surface = vertices[at + VERTEX_FLOATS - 1];
    const light =
      surface === SURFACE.glowing ? 1 : 0.62 + 0.5 * Math.max(0.7 * near + 0.3 * right - 0.65 * down, 0);
    const dye = surface >= SURFACE.dyed ? tint : WHITE;
    const colour = [red, green, blue].map(
      (part, channel) => 255 * light * part(dye) * vertices[at + 6 + channel],
    );
    fillTriangle(image, depths, points.slice(index, index + 3), [...colour, 255]);
  }
  /** @type {CanvasImageData | null} */ (canvas.getContext('2d'))?.putImageData(image, 0, 0);
}

/**
 * Moves and scales `points` so that those in `kept` fill the picture.
 * @type {(points: number[][], kept: number[][], width: number, height: number) => void}
 */
function fit(points, kept, width, height) {
  const [across, down] = [0, 1].map((axis) => {
    const least = kept.reduce((edge, point) => Math.min(edge, point[axis]), Infinity);
    const most = kept.reduce((edge, point) => Math.max(edge, point[axis]), -Infinity);
    return { middle: (least + most) / 2, size: most - least };
  });
  const scale = 0.94 * Math.min(width / across.size, height / down.size);
  for (const point of points) {
    point[0] = width / 2 + (point[0] - across.middle) * scale;
    point[1] = height / 2 + (point[1] - down.middle) * scale;
  }
}

/** @type {(image: ImageData, depths: Float32Array, corners: number[][], colour: number[]) => void} */
function fillTriangle({ data, width, height }, depths, [[ax, ay, az], [bx, by, bz], [cx, cy, cz]], colour) {
  const area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax);
  const left = Math.max(Math.ceil(Math.min(ax, bx, cx)), 0);
  const right = Math.min(Math.max(ax, bx, cx), width - 1);
  const bottom = Math.min(Math.max(ay, by, cy), height - 1);
  for (let y = Math.max(Math.ceil(Math.min(ay, by, cy)), 0); y <= bottom; y++) {
    for (let x = left; x <= right; x++) {
      const towardsB = ((x - ax) * (cy - ay) - (y - ay) * (cx - ax)) / area;
      const towardsC = ((bx - ax) * (y - ay) - (by - ay) * (x - ax)) / area;
      if (!(towardsB >= 0 && towardsC >= 0 && towardsB + towardsC <= 1)) continue;
      const depth = az + towardsB * (bz - az) + towardsC * (cz - az);
      if (depth <= depths[y * width + x]) continue;
      depths[y * width + x] = depth;
      data.set(colour, 4 * (y * width + x));
    }
  }
}
