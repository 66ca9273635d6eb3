import { FLAME } from '../models/palette.js';
import { atmosphereOf } from '../render/atmosphere.js';
import { place } from '../render/mesh.js';
import { addGlow } from './glow.js';
import { GroundPainter, areNeighbours } from './ground.js';
import { decorate, furnish } from './scenery.js';
import { terrainMesh } from './terrain.js';
import { WATER, waterMesh } from './water.js';

/** @import { Chunk, Client } from '../../sdk/src/index.js' */
/** @import { Library } from '../art/library.js' */
/** @import { Frame } from '../render/frame.js' */
/** @import { Mesh } from '../render/mesh.js' */

/**
 * @typedef {object} Plot A chunk, and what has been made of it so far.
 * @property {Chunk} chunk
 * @property {GroundPainter} [painter]
 * @property {Mesh} [terrain]
 * @property {Mesh} [water]
 * @property {ReturnType<typeof furnish>} [scenery]
 * @property {ReturnType<typeof decorate>} [decoration]
 */

/** The share of the time that may go into meshing chunks that have come into sight. */
const BUILDING_SHARE = 0.15;
/** Beyond this share of the reach, the fog leaves little to see. */
const CLEAR_SHARE = 0.85;

/** Draws the chunks in view. */
export class Landscape {
  #client;
  #art;
  /** @type {Map<Chunk, Plot>} */
  #plots = new Map();

  /** @param {Client} client @param {Library} art */
  constructor(client, art) {
    this.#client = client;
    this.#art = art;
    art.onChange(() => this.#plots.forEach((plot) => (plot.scenery = undefined)));
    for (const chunk of client.replica.chunks.values()) this.#enter(chunk);
    client.on('chunkEnter', (chunk) => this.#enter(chunk));
    client.on('chunkLeave', (chunk) => this.#plots.delete(chunk));
    client.on('object', ({ id }) => {
      for (const plot of this.#plots.values()) {
        if (plot.chunk.x === id.chunkX && plot.chunk.z === id.chunkZ) plot.scenery = undefined;
      }
    });
  }

  /** @param {Frame} frame */
  draw(frame) {
    const { camera, quality } = frame;
    const deadline = performance.now() + 1000 * frame.elapsed * BUILDING_SHARE;
    for (const plot of this.#plots.values()) {
      const { chunk } = plot;
      const x = (chunk.x + 0.5) * chunk.size;
      const z = (chunk.z + 0.5) * chunk.size;
      const across = Math.max(Math.abs(x - camera.eye[0]) - chunk.size / 2, 0);
      const along = Math.max(Math.abs(z - camera.eye[2]) - chunk.size / 2, 0);
      const gap = Math.sqrt(across * across + along * along);
      const y = chunk.heights[chunk.heights.length >> 1];
      const depth = Math.max((chunk.waterLevel ?? y) - y, 0);
      if (gap > frame.reach || !camera.sees(x, y, z, 0.75 * chunk.size + 12 + depth, frame.reach)) continue;
      if (!plot.painter && performance.now() < deadline) this.#survey(plot);
      this.#drawPlot(frame, plot, gap < quality.detail, quality.rich && gap < quality.detail / 2);
    }
  }

  /** @type {(frame: Frame, plot: Plot, near: boolean, decorated: boolean) => void} */
  #drawPlot(frame, plot, near, decorated) {
    const { chunk, terrain, water, painter } = plot;
    if (!terrain) return;
    frame.add(terrain, place(chunk.x * chunk.size, 0, chunk.z * chunk.size));
    if (water) frame.add(water, place(chunk.x * chunk.size, 0, chunk.z * chunk.size).tinted(WATER));
    plot.scenery ??= furnish(this.#client, chunk, this.#art);
    const { large, small } = plot.scenery;
    if (frame.quality.sparing) {
      large.drawSparingly(frame, frame.reach * CLEAR_SHARE);
      small.drawSparingly(frame, frame.quality.detail * 1.5);
    } else {
      large.draw(frame, near);
      if (near) small.draw(frame, true);
    }
    if (decorated && painter) (plot.decoration ??= decorate(this.#client, chunk, painter)).draw(frame, true);
    for (const { x, y, z } of plot.scenery.torches) {
      frame.addLamp(x, y, z, 17, FLAME);
      addGlow(frame, x, y, z, 2.6, FLAME, 0.4);
    }
  }

  /** @param {Plot} plot */
  #survey(plot) {
    plot.painter = new GroundPainter(this.#client, plot.chunk);
    plot.terrain = terrainMesh(plot.chunk, plot.painter, !atmosphereOf(this.#client.zone).outdoors);
    plot.water = waterMesh(plot.chunk);
  }

  /** @param {Chunk} chunk */
  #enter(chunk) {
    for (const plot of this.#plots.values()) {
      if (plot.chunk.biome !== chunk.biome && areNeighbours(plot.chunk, chunk)) plot.painter = undefined;
    }
    this.#plots.set(chunk, { chunk });
  }
}
