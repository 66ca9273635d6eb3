import { clamp } from '../maths.js';
import { css, shade } from '../render/colour.js';
import { GroundPainter } from '../scene/ground.js';
import { submerged } from '../scene/water.js';

/** @import { Chunk, Client } from '../../sdk/src/index.js' */

const SIDE = 64;
const HOLE = 0x23222a;

/** A chunk from above, lit from the north-west. @param {Client} client @param {Chunk} chunk */
export function paintTile(client, chunk) {
  const [{ replica }, { size, side, heights }] = [client, chunk];
  const tile = new OffscreenCanvas(SIDE, SIDE);
  const pen = tile.getContext('2d', { willReadFrequently: true });
  if (!pen) return tile;
  const painter = new GroundPainter(client, chunk);
  const [left, top, cell] = [chunk.x * size, chunk.z * size, size / (side - 1)];
  const ground = new ImageData(SIDE, SIDE);
  const colours = new Int32Array(heights.length).fill(-1);
  for (let pixel = 0; pixel < SIDE * SIDE; pixel++) {
    const column = Math.floor(((pixel % SIDE) * (side - 1)) / SIDE);
    const row = Math.floor((Math.floor(pixel / SIDE) * (side - 1)) / SIDE);
    const at = row * side + column;
    if (colours[at] < 0) {
      const eastward = (heights[at + 1] - heights[at]) / cell;
      const southward = (heights[at + side] - heights[at]) / cell;
      const level = 1 / Math.hypot(eastward, 1, southward);
      const [x, y, z] = [left + (column + 0.5) * cell, heights[at], top + (row + 0.5) * cell];
      const light = clamp(0.85 + 0.6 * (eastward + southward), 0.55, 1.1);
      const lit = shade(painter.colourAt(x, y, z, level), light);
      colours[at] = replica.isHoleAt(x, z) ? HOLE : submerged(lit, (replica.waterAt({ x, y, z }) ?? y) - y);
    }
    ground.data[4 * pixel] = colours[at] >> 16;
    ground.data[4 * pixel + 1] = (colours[at] >> 8) & 255;
    ground.data[4 * pixel + 2] = colours[at] & 255;
    ground.data[4 * pixel + 3] = 255;
  }
  pen.putImageData(ground, 0, 0);

  pen.scale(SIDE / size, SIDE / size);
  pen.translate(-left, -top);
  for (const { base, radius, halfWidth, halfDepth, yaw, height } of chunk.solids) {
    const isBuilt = chunk.structures.some(({ solid, asset }) => asset && solid.base === base);
    const isTree = !isBuilt && radius > 0 && height > 6;
    pen.fillStyle = css(isBuilt ? 0x8a4a35 : isTree ? 0x2f6238 : 0x77797d);
    pen.save();
    pen.translate(base.x, base.z);
    pen.rotate(-yaw);
    pen.beginPath();
    if (radius > 0) pen.arc(0, 0, isTree ? 1.8 : radius, 0, 2 * Math.PI);
    else pen.rect(-halfWidth, -halfDepth, 2 * halfWidth, 2 * halfDepth);
    pen.fill();
    pen.restore();
  }
  return tile;
}
