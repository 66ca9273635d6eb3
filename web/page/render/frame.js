import { blue, green, red } from './colour.js';
import { INSTANCE_FLOATS } from './mesh.js';

/** @import { Camera } from './camera.js' */
/** @import { Mesh, Placement } from './mesh.js' */
/** @import { Quality } from './quality.js' */

export const MAX_LAMPS = 12;

/** All that is to be drawn in one frame. The scene fills it, and the renderer reads it. */
export class Frame {
  /** As `performance.now()`. */
  now = 0;
  /** The same in seconds, and the seconds since the last frame. */
  time = 0;
  elapsed = 0;
  /** How far from the camera the fog hides everything. */
  reach = 0;

  /** Those with placements. @type {Mesh[]} */
  meshes = [];
  lampCount = 0;
  lampPlaces = new Float32Array(4 * MAX_LAMPS);
  lampColours = new Float32Array(3 * MAX_LAMPS);

  /** @param {Camera} camera @param {Quality} quality */
  constructor(camera, quality) {
    this.camera = camera;
    this.quality = quality;
  }

  /** @param {number} now */
  begin(now) {
    this.elapsed = Math.min((now - this.now) / 1000, 0.5);
    this.now = now;
    this.time = now / 1000;
    for (const mesh of this.meshes) mesh.count = 0;
    this.meshes.length = this.lampCount = 0;
  }

  /** @param {Mesh} mesh @param {Placement} placement */
  add(mesh, placement) {
    if (mesh.count === 0) this.meshes.push(mesh);
    const at = mesh.reserve(1);
    placement.write(mesh.instances, at);
  }

  /** @param {Mesh} mesh @param {Float32Array} placements written beforehand */
  addAll(mesh, placements) {
    if (mesh.count === 0) this.meshes.push(mesh);
    const at = mesh.reserve(placements.length / INSTANCE_FLOATS);
    mesh.instances.set(placements, at);
  }

  /**
   * Lights what is within `radius`. Lamps past the limit stay dark, so add those that matter most first.
   * @type {(x: number, y: number, z: number, radius: number, colour: number) => void}
   */
  addLamp(x, y, z, radius, colour) {
    if (this.lampCount === MAX_LAMPS || !this.camera.sees(x, y, z, radius, this.reach)) return;
    const { lampPlaces, lampColours } = this;
    const index = this.lampCount++;
    lampPlaces[4 * index] = x;
    lampPlaces[4 * index + 1] = y;
    lampPlaces[4 * index + 2] = z;
    lampPlaces[4 * index + 3] = radius * (1 + 0.025 * Math.sin(this.time * 9 + index * 2));
    lampColours[3 * index] = red(colour);
    lampColours[3 * index + 1] = green(colour);
    lampColours[3 * index + 2] = blue(colour);
  }
}
