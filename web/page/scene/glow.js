import { HALO } from '../models/effects.js';
import { place } from '../render/mesh.js';

/** @import { Frame } from '../render/frame.js' */

/**
 * A soft spot of light that faces the camera.
 * @type {(frame: Frame, x: number, y: number, z: number, radius: number, colour: number,
 *   strength: number) => void}
 */
export function addGlow(frame, x, y, z, radius, colour, strength) {
  const { yaw, pitch } = frame.camera;
  frame.add(
    HALO,
    place(x, y, z)
      .turned(yaw, pitch - Math.PI / 2)
      .scaled(radius)
      .tinted(colour, strength),
  );
}
