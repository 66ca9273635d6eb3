// The overlay's part of the world: borders, hand-offs, solids and the navmesh.

import { BEAM, FENCE, RING, ROUND_CAGE, SLOPE, SQUARE_CAGE, seeThrough } from '../models/effects.js';
import { WHITE } from '../render/colour.js';
import { place } from '../render/mesh.js';

/** @import { Replica, Solid } from '../../sdk/src/index.js' */
/** @import { Corner } from '../models/effects.js' */
/** @import { Frame } from '../render/frame.js' */
/** @import { Regions } from './regions.js' */

const PANEL_LENGTH = 2.5;
export const HANDOFF_SECONDS = 1.6;

/** @type {(frame: Frame, replica: Replica, regions: Regions) => void} */
export function drawBorders(frame, replica, regions) {
  for (const region of regions.all) {
    const { minX, minZ, maxX, maxZ } = regions.boundsOf(region);
    const colour = regions.colourOf(region);
    const opacity = region.running ? 0.9 : 0.65 + 0.35 * Math.sin(frame.time * 9);
    // Going round this way puts each fence's strip inside its region.
    drawFence(frame, replica, minX, minZ, 0, maxZ - minZ, colour, opacity);
    drawFence(frame, replica, minX, maxZ, 1, maxX - minX, colour, opacity);
    drawFence(frame, replica, maxX, maxZ, 2, maxZ - minZ, colour, opacity);
    drawFence(frame, replica, maxX, minZ, 3, maxX - minX, colour, opacity);
  }
}

/**
 * @type {(frame: Frame, replica: Replica, startX: number, startZ: number, quarterTurns: number,
 *   length: number, colour: number, opacity: number) => void}
 */
function drawFence(frame, replica, startX, startZ, quarterTurns, length, colour, opacity) {
  const yaw = (quarterTurns * Math.PI) / 2;
  const sin = Math.sin(yaw);
  const cos = Math.cos(yaw);
  const { eye } = frame.camera;
  if (Math.abs((eye[0] - startX) * cos - (eye[2] - startZ) * sin) > frame.reach) return;
  for (let along = 0; along < length; along += PANEL_LENGTH) {
    const x = startX + along * sin + 0.1 * cos;
    const z = startZ + along * cos - 0.1 * sin;
    const y = replica.groundAt(x, z);
    if (y === undefined || !frame.camera.sees(x, y, z, 6, frame.reach)) continue;
    const rise = (replica.groundAt(x + PANEL_LENGTH * sin, z + PANEL_LENGTH * cos) ?? y) - y;
    const panel = place(x, y + 0.1, z).turned(yaw, -Math.atan2(rise, PANEL_LENGTH));
    frame.add(
      FENCE,
      panel.scaled(1.6, 1.3, Math.sqrt(PANEL_LENGTH ** 2 + rise ** 2)).tinted(colour, opacity),
    );
  }
}

/** @type {(frame: Frame, regions: Regions) => void} */
export function drawHandoffs(frame, regions) {
  for (const {
    position: { x, y, z },
    at,
  } of regions.handoffs) {
    const progress = (frame.time - at) / HANDOFF_SECONDS;
    if (progress >= 1) continue;
    frame.add(
      BEAM,
      place(x, y, z)
        .scaled(0.6, 14, 0.6)
        .tinted(WHITE, 0.8 * (1 - progress)),
    );
    frame.add(
      RING,
      place(x, y + 0.25, z)
        .scaled(0.6 + 2.4 * progress)
        .tinted(WHITE, 1 - progress),
    );
  }
}

/** @type {(frame: Frame, solids: Solid[]) => void} */
export function drawSolids(frame, solids) {
  for (const { base, height, radius, halfWidth, halfDepth, yaw, rise, model } of solids) {
    if (model) continue;
    // A little larger, so that it shows on a wall of the same size.
    const [across, along] = [(radius || halfWidth) + 0.03, (radius || halfDepth) + 0.03];
    const cage = place(base.x, base.y + 0.02, base.z).turned(yaw).tinted(0xff5fa8, 0.6);
    frame.add(radius > 0 ? ROUND_CAGE : SQUARE_CAGE, cage.scaled(across, height - rise, along));
    cage.y += height - rise;
    if (rise > 0) frame.add(SLOPE, cage.scaled(across, rise, along));
  }
}

/** Each triangle fades towards its middle, so that its edges show. @param {Float32Array} triangles */
export function navmeshVeil(triangles) {
  /** @type {Corner[]} */
  const corners = [];
  for (let at = 0; at + 9 <= triangles.length; at += 9) {
    /** @type {Corner[]} */
    const rim = [at, at + 3, at + 6].map((x) => [triangles[x], triangles[x + 1], triangles[x + 2], 1]);
    const mean = (/** @type {number} */ axis) => (rim[0][axis] + rim[1][axis] + rim[2][axis]) / 3;
    /** @type {Corner} */
    const middle = [mean(0), mean(1), mean(2), 0.2];
    corners.push(...rim.flatMap((from, side) => [from, rim[(side + 1) % 3], middle]));
  }
  return seeThrough('veil', corners);
}
