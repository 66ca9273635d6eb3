// A game's own model as the renderer draws it: indexed, textured, and bent by bones.

import { Mesh } from './mesh.js';

/** The name and length of each shader input that a vertex holds, in order. Its colour is linear. */
export const ART_VERTEX = { position: 3, normal: 3, colour: 4, uv: 2, bones: 4, weights: 4 };
export const ART_OFFSETS = { position: 0, normal: 3, colour: 6, uv: 10, bones: 12, weights: 16 };
export const ART_FLOATS = 20;

/** @typedef {{image: ImageBitmap, magFilter?: number, wrapS?: number, wrapT?: number}} Texture */
/** @typedef {{first: number, steps: number, seconds: number}} Clip `steps` + 1 poses, from `first` on. */

/**
 * @typedef {object} Part A run of indices that is drawn with one call.
 * @property {number} first
 * @property {number} count
 * @property {Texture} [texture]
 * @property {number} cutoff the least alpha that is drawn; below 0, alpha is the share of pixels that are
 * @property {boolean} twoSided
 * @property {number[]} glow
 */

/**
 * @typedef {object} Sculpture Plain data, which a worker can hand over.
 * @property {Float32Array} vertices
 * @property {Uint32Array} indices
 * @property {Part[]} parts
 * @property {number} bones how many
 * @property {Float32Array} poses each has three rows of four for each bone; the first is at rest
 * @property {Map<string, Clip>} clips
 * @property {number} height
 * @property {number} radius
 * @property {ImageBitmap} [portrait]
 */

/**
 * Where a clip is after so many seconds, as the index of a pose and a share of the way to the next.
 * @type {(clip: Clip | undefined, time: number, loops: boolean) => number}
 */
export function poseAt(clip, time, loops) {
  if (!clip) return 0;
  const progress = Math.max(time, 0) / clip.seconds;
  return clip.first + clip.steps * (loops ? progress % 1 : Math.min(progress, 1));
}

/** A placement that is not `posed` plays the idle clip. */
export class ArtMesh extends Mesh {
  /** @param {Sculpture} sculpture */
  constructor(sculpture) {
    super(new Float32Array());
    this.sculpture = sculpture;
    this.height = sculpture.height;
    this.radius = sculpture.radius;
    this.blend = /** @type {Mesh['blend']} */ ('art');
    this.castsShadow = false;
  }
}
