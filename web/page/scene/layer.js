import { INSTANCE_FLOATS } from '../render/mesh.js';

/** @import { Frame } from '../render/frame.js' */
/** @import { Mesh, Placement } from '../render/mesh.js' */

/** A mesh may be placed up to so much larger than it is. */
const SCALE_MARGIN = 1.5;

const scratch = new Float32Array(INSTANCE_FLOATS);

/** Placements that never change, by mesh. Nothing can be added once it has been drawn. */
export class Layer {
  /** @type {Map<Mesh, number[]>} */
  #pending = new Map();
  /** @type {{mesh: Mesh, placements: Float32Array}[] | undefined} */
  #packed;

  /** @param {Mesh} mesh @param {Placement} placement */
  add(mesh, placement) {
    const floats = this.#pending.get(mesh) ?? [];
    this.#pending.set(mesh, floats);
    placement.write(scratch, 0);
    floats.push(...scratch);
  }

  /** All of it, which costs the least script. @param {Frame} frame @param {boolean} near */
  draw(frame, near) {
    for (const { mesh, placements } of this.#pack()) frame.addAll(near ? mesh : mesh.far, placements);
  }

  /** Only what is in sight, which costs the fewest triangles. @param {Frame} frame @param {number} reach */
  drawSparingly(frame, reach) {
    const { camera, quality } = frame;
    for (const { mesh, placements } of this.#pack()) {
      const radius = SCALE_MARGIN * Math.max(mesh.radius, mesh.height / 2);
      for (let at = 0; at < placements.length; at += INSTANCE_FLOATS) {
        const x = placements[at];
        const y = placements[at + 1] + mesh.height / 2;
        const z = placements[at + 2];
        if (!camera.sees(x, y, z, radius, reach)) continue;
        const near = camera.sees(x, y, z, radius, quality.detail);
        frame.addAll(near ? mesh : mesh.far, placements.subarray(at, at + INSTANCE_FLOATS));
      }
    }
  }

  #pack() {
    if (!this.#packed) {
      this.#packed = [...this.#pending].map(([mesh, floats]) => ({
        mesh,
        placements: new Float32Array(floats),
      }));
      this.#pending.clear();
    }
    return this.#packed;
  }
}
