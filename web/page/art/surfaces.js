// Turns a model's materials into the parts that are each drawn with one call.

import { Unusable, limit } from './source.js';

/** @import { Part, Texture } from '../render/art-mesh.js' */
/** @import { Material } from './schema.js' */
/** @import { Source } from './source.js' */

/** Any WebGL2 takes this. Larger images are scaled down. */
const MAX_SIDE = 2048;
/** That is 340 MB on the graphics processor. */
const MAX_TEXELS = 64_000_000;
const MAX_PARTS = 256;

/**
 * A texture that cannot be used is left out, and `flaws` says why.
 * @param {Source} source
 * @param {Map<number | undefined, number[]>} triangles by material
 */
export async function partsOf(source, triangles) {
  /** Colours are in the vertices, so most materials can share a part. @type {Map<string, Surface>} */
  const surfaces = new Map();
  for (const [material, corners] of triangles) {
    const look = lookOf(material === undefined ? {} : source.gltf.materials[material]);
    const key = JSON.stringify(look);
    const surface = surfaces.get(key) ?? { ...look, lists: [] };
    surfaces.set(key, surface);
    surface.lists.push(corners);
  }
  limit(surfaces.size, MAX_PARTS, 'materials that differ in more than colour');

  const textures = new Textures(source);
  const indices = Uint32Array.from([...surfaces.values()].flatMap(({ lists }) => lists.flat()));
  /** @type {Part[]} */
  const parts = [];
  let first = 0;
  for (const { lists, texture, ...look } of surfaces.values()) {
    const count = lists.reduce((sum, { length }) => sum + length, 0);
    parts.push({
      ...look,
      first,
      count,
      texture: texture === undefined ? undefined : await textures.get(texture),
    });
    first += count;
  }
  return { indices, parts, flaws: textures.flaws };
}

/** @typedef {ReturnType<typeof lookOf> & {lists: number[][]}} Surface */

/** @param {Material} material */
function lookOf({
  pbrMetallicRoughness,
  alphaMode,
  alphaCutoff = 0.5,
  doubleSided,
  emissiveFactor,
  emissiveTexture,
}) {
  return {
    texture: pbrMetallicRoughness?.baseColorTexture?.index,
    cutoff: alphaMode === 'MASK' ? Number(alphaCutoff) : alphaMode === 'BLEND' ? -1 : 0,
    twoSided: Boolean(doubleSided),
    // Without its texture, the factor would light up the whole surface.
    glow: [0, 1, 2].map((channel) => (emissiveTexture ? 0 : Number(emissiveFactor?.[channel] ?? 0))),
  };
}

class Textures {
  /** @type {string[]} */
  flaws = [];
  #source;
  #texels = 0;
  /**
   * Exporters list a texture again for each material that uses it.
   * @type {Map<string, Texture | undefined>}
   */
  #loaded = new Map();

  /** @param {Source} source */
  constructor(source) {
    this.#source = source;
  }

  /** @param {number} index */
  async get(index) {
    const { textures, samplers } = this.#source.gltf;
    const { extensions, source = extensions?.EXT_texture_webp?.source, sampler } = textures[index];
    const key = `${source} ${sampler}`;
    if (!this.#loaded.has(key)) {
      const image = await this.#decode(source).catch((error) => {
        this.flaws.push(
          error instanceof Unusable ? error.message : 'an image is damaged, or not PNG, JPEG or WebP',
        );
      });
      this.#loaded.set(
        key,
        image ? { ...(sampler === undefined ? {} : samplers[sampler]), image } : undefined,
      );
    }
    return this.#loaded.get(key);
  }

  /** @param {number} index of an image */
  async #decode(index = -1) {
    limit(this.#texels, MAX_TEXELS, 'texels');
    const { uri, bufferView } = this.#source.gltf.images[index];
    const bytes = uri ? await this.#source.bytesAt(uri) : this.#source.view(bufferView);
    const asStored = /** @type {const} */ ({ premultiplyAlpha: 'none', colorSpaceConversion: 'none' });
    const whole = await createImageBitmap(new Blob([bytes]), asStored);
    const [resizeWidth, resizeHeight] = [whole.width, whole.height].map((side) => Math.min(side, MAX_SIDE));
    this.#texels += resizeWidth * resizeHeight;
    if (Math.max(whole.width, whole.height) <= MAX_SIDE) return whole;
    const smaller = createImageBitmap(whole, {
      ...asStored,
      resizeWidth,
      resizeHeight,
      resizeQuality: 'medium',
    });
    return smaller.finally(() => whole.close());
  }
}
