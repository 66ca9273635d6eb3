// Fetches the geometry of models, which is named by its content and so never changes.

import { Mesh } from '../space/mesh.js';
import { pause } from './dialler.js';

/** @import { Land } from '../space/land.js' */
/** @import { Dialler } from './dialler.js' */

/** @typedef {{mesh: Promise<Mesh | undefined>, request: AbortController, waiting: number}} Download */

/** About twenty levels of 500,000 triangles. What is in a client's view stays with it, whatever this. */
const MAX_CACHED_BYTES = 256 * 2 ** 20;
/** For one try. Such a level takes that long at 1 Mbit/s. */
const TIMEOUT_MS = 120_000;
const FIRST_BACK_OFF_SECONDS = 0.5;
const MAX_BACK_OFF_SECONDS = 30;

/** @type {Map<string, Mesh>} By model, for all clients of the process. The latest to be wanted is last. */
const cache = new Map();
/** @type {Map<string, Download>} By URL. */
const downloads = new Map();

/** Gives a land the meshes of the models that are in it. */
export class GeometryLoader {
  /** @type {Map<string, AbortController>} By model. Aborted when it has left the view. */
  #wanted = new Map();
  #land;
  #dialler;
  #onArrival;

  /**
   * @param {Land} land
   * @param {Dialler} dialler
   * @param {(model: string, mesh: Mesh) => void} onArrival
   */
  constructor(land, dialler, onArrival) {
    this.#land = land;
    this.#dialler = dialler;
    this.#onArrival = onArrival;
  }

  /** Call it when the view may have changed. */
  refresh() {
    const { models, meshes } = this.#land;
    for (const [model, interest] of this.#wanted) {
      if (models.has(model)) continue;
      interest.abort();
      this.#wanted.delete(model);
      meshes.delete(model);
    }
    for (const model of models.keys()) if (!this.#wanted.has(model)) void this.#load(model);
  }

  stop() {
    for (const interest of this.#wanted.values()) interest.abort();
  }

  /**
   * Even a 404 is tried again, since a gateway may learn of a new version of the game after its zones do.
   * @param {string} model
   */
  async #load(model) {
    const interest = new AbortController();
    const { signal } = interest;
    this.#wanted.set(model, interest);
    const path = `geometry/${model}`;
    for (let tries = 0, backOff = FIRST_BACK_OFF_SECONDS; !signal.aborted; tries++, backOff *= 2) {
      // After a redirect, a browser may have cached the first of these, but only the second is known to be up.
      const url = tries % 2 === 0 ? this.#dialler.stableUrlOf(path) : this.#dialler.urlOf(path);
      const mesh = await (cache.get(model) ?? download(url, signal));
      if (mesh && !signal.aborted) {
        remember(model, mesh);
        this.#land.meshes.set(model, mesh);
        return this.#onArrival(model, mesh);
      }
      await pause(Math.min(backOff, MAX_BACK_OFF_SECONDS) * (0.5 + Math.random() / 2), signal);
    }
  }
}

/**
 * One try, which all who want it meanwhile share. It is given up when the last of them has.
 * @param {string} url
 * @param {AbortSignal} signal
 */
function download(url, signal) {
  const shared = downloads.get(url) ?? startDownload(url);
  const leave = () => --shared.waiting === 0 && shared.request.abort();
  shared.waiting++;
  signal.addEventListener('abort', leave);
  return shared.mesh.finally(() => signal.removeEventListener('abort', leave));
}

/** @param {string} url */
function startDownload(url) {
  const request = new AbortController();
  const timer = setTimeout(() => request.abort(), TIMEOUT_MS);
  const mesh = fetch(url, { signal: request.signal })
    .then(async (response) => {
      const bytes = await response.arrayBuffer();
      return response.ok ? new Mesh(bytes) : undefined;
    })
    .catch(() => undefined)
    .finally(() => {
      clearTimeout(timer);
      downloads.delete(url);
    });
  const started = { mesh, request, waiting: 0 };
  downloads.set(url, started);
  return started;
}

/**
 * @param {string} model
 * @param {Mesh} mesh
 */
function remember(model, mesh) {
  cache.delete(model);
  cache.set(model, mesh);
  let bytes = 0;
  for (const [other, { vertices }] of [...cache].reverse()) {
    bytes += vertices.buffer.byteLength;
    if (bytes > MAX_CACHED_BYTES) cache.delete(other);
  }
}
