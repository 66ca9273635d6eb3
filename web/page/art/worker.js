// Reads models in a worker, so that no file, however large or damaged, holds up a frame.

import { takesOf } from './clips.js';
import { geometryOf } from './geometry.js';
import { likenessOf } from './likeness.js';
import { Rig } from './rig.js';
import { Source, Unusable } from './source.js';
import { partsOf } from './surfaces.js';

/** @import { Sculpture } from '../render/art-mesh.js' */
/** @import { Bytes } from './source.js' */

/** @typedef {{path: string, urls: Map<string, string | undefined>}} Order `urls` has every asset, by path. */

/**
 * @typedef {object} Outcome
 * @property {Sculpture} [sculpture]
 * @property {string} [flaw] why there is none, or why it lacks a texture
 * @property {string[]} files all that it asked for
 */

addEventListener(
  'message',
  async (/** @type {MessageEvent<Order>} */ { data: { path, urls }, ports: [port] }) => {
    /** @type {Map<string, Promise<Bytes>>} */
    const downloads = new Map();
    /** @param {string} file */
    const downloadOnce = (file) => {
      const bytes = downloads.get(file) ?? download(file, urls.get(file));
      downloads.set(file, bytes);
      return bytes;
    };
    try {
      const { sculpture, flaw } = await sculpt(await Source.open(path, downloadOnce));
      const { vertices, indices, poses, parts } = sculpture;
      const images = new Set(parts.flatMap(({ texture }) => texture?.image ?? []));
      const moved = [vertices.buffer, indices.buffer, poses.buffer, ...images];
      port.postMessage({ sculpture, flaw, files: [...downloads.keys()] }, moved);
    } catch (error) {
      const flaw = error instanceof Unusable ? error.message : `it is damaged (${error})`;
      port.postMessage({ flaw, files: [...downloads.keys()] });
    }
  },
);

/** @param {string} file @param {string | undefined} url */
async function download(file, url) {
  if (!url) throw new Unusable(`it needs "${file}", which is not in assets/`);
  try {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`status ${response.status}`);
    return new Uint8Array(await response.arrayBuffer());
  } catch (error) {
    throw new Unusable(`"${file}" could not be downloaded (${error})`);
  }
}

/** @param {Source} source */
async function sculpt(source) {
  const rig = new Rig(source.gltf, takesOf(source));
  const { vertices, triangles } = geometryOf(source, rig);
  const { indices, parts, flaws } = await partsOf(source, triangles);
  const model = { vertices, indices, parts, ...rig.bake() };
  return { sculpture: { ...model, ...likenessOf(model) }, flaw: flaws.at(0) };
}
