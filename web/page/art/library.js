import { ArtMesh } from '../render/art-mesh.js';

/** @import { Client } from '../../sdk/src/index.js' */
/** @import { Order, Outcome } from './worker.js' */

/**
 * @typedef {object} Entry
 * @property {ArtMesh} [mesh]
 * @property {string} [flaw]
 * @property {string[]} files those that it was made from
 * @property {Order['urls']} urls of all assets, as of then
 */

const ENDINGS = ['.glb', '.gltf'];

/** The models in the game's `assets/` folder. Each is loaded when it is first asked for. */
export class Library {
  #client;
  /** By path. @type {Map<string, Entry>} */
  #entries = new Map();
  /** @type {Order['urls']} */
  #urls = new Map();
  /** @type {(() => void)[]} */
  #listeners = [];
  /** @type {Worker | undefined} */
  #worker;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    this.#takeStock();
    client.on('rules', () => this.#takeStock());
    // A download may have broken with the connection.
    client.on('status', (status) => {
      if (status === 'ready') this.#entries.forEach(({ flaw }, path) => flaw && this.#load(path));
    });
  }

  /** Calls back whenever `model` may answer differently. @param {() => void} listener */
  onChange(listener) {
    this.#listeners.push(listener);
  }

  /** Undefined if the game has none, if it cannot be used, and until it has loaded. @param {string} asset */
  model(asset) {
    if (this.#urls.size === 0) return undefined;
    const name = asset.normalize();
    const paths = ENDINGS.map((ending) => (name.endsWith(ending) ? name : name + ending));
    const path = paths.find((it) => this.#urls.has(it));
    if (!path) return undefined;
    if (!this.#entries.has(path)) this.#load(path);
    return this.#entries.get(path)?.mesh;
  }

  #takeStock() {
    const paths = Object.keys(this.#client.catalogue.assets);
    if (paths.length === 0 && this.#urls.size === 0) return;
    this.#urls = new Map(paths.map((path) => [path.normalize(), this.#client.assetUrl(path)]));
    for (const [path, entry] of this.#entries) {
      if (!this.#urls.has(path)) this.#entries.delete(path);
      else if (this.#isStale(entry)) this.#load(path);
    }
    this.#announce();
  }

  /** A .gltf stays the same when only its buffer or a texture changes. @param {Entry} entry */
  #isStale({ files, urls }) {
    return files.some((file) => urls.get(file) !== this.#urls.get(file));
  }

  /** An earlier version is shown meanwhile. @param {string} path */
  async #load(path) {
    /** @type {Entry} */
    const entry = { ...this.#entries.get(path), files: [], urls: this.#urls };
    this.#entries.set(path, entry);
    const { sculpture, flaw, files } = await this.#order({ path, urls: entry.urls });
    if (this.#entries.get(path) !== entry) return;
    entry.files = files;
    if (this.#isStale(entry)) return void this.#load(path);
    if (flaw && flaw !== entry.flaw)
      console.warn(`assets/${path} ${sculpture ? 'is drawn without a texture' : 'is not drawn'}: ${flaw}`);
    entry.flaw = flaw;
    entry.mesh = sculpture && new ArtMesh(sculpture);
    this.#announce();
  }

  /** @type {(order: Order) => Promise<Outcome>} */
  #order(order) {
    const { port1, port2 } = new MessageChannel();
    this.#worker ??= new Worker(new URL('worker.js', import.meta.url), { type: 'module' });
    this.#worker.postMessage(order, [port2]);
    return new Promise((resolve) => {
      port1.onmessage = ({ data }) => {
        port1.close();
        resolve(data);
      };
    });
  }

  #announce() {
    for (const listener of this.#listeners) listener();
  }
}
