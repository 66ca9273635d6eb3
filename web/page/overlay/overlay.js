import { byId, element, setText } from '../dom.js';
import { css } from '../render/colour.js';
import { place } from '../render/mesh.js';
import { drawBorders, drawHandoffs, drawSolids, navmeshVeil } from './markings.js';
import { Regions, nameOf } from './regions.js';
import { showValues } from './values.js';

/** @import { Client, Entity, Navmesh, Solid } from '../../sdk/src/index.js' */
/** @import { Frame } from '../render/frame.js' */
/** @import { Mesh } from '../render/mesh.js' */
/** @import { Stats } from '../stats.js' */

const SOLIDS_RADIUS = 40;
/** The navmesh follows the ground only roughly, and would sink into it. */
const NAVMESH_LIFT = 0.3;

/** A look behind the scenes, in the world and in a panel. */
export class Overlay {
  isOpen = false;
  /** @type {{source: Navmesh, ground: Mesh, water: Mesh} | undefined} */
  navmesh;
  #client;
  #stats;
  /** @type {Solid[]} */
  #solids = [];

  /** @param {Client} client @param {Stats} stats */
  constructor(client, stats) {
    this.#client = client;
    this.#stats = stats;
    this.regions = new Regions(client);
    client.on('inspection', ({ navmesh: source }) => {
      if (source === this.navmesh?.source) return;
      this.navmesh = source && {
        source,
        ground: navmeshVeil(source.ground),
        water: navmeshVeil(source.water),
      };
    });
  }

  toggle() {
    this.isOpen = !this.isOpen;
    byId('overlay').hidden = !this.isOpen;
    this.#client.inspect(this.isOpen);
    this.regions.forget();
  }

  /** @param {Frame} frame */
  draw(frame) {
    if (!this.isOpen) return;
    if (this.navmesh) {
      frame.add(this.navmesh.ground, place(0, NAVMESH_LIFT, 0).tinted(0xff8a1e, 0.55));
      frame.add(this.navmesh.water, place(0, NAVMESH_LIFT, 0).tinted(0x3d5cff, 0.55));
    }
    drawBorders(frame, this.#client.replica, this.regions);
    drawHandoffs(frame, this.regions);
    drawSolids(frame, this.#solids);
  }

  /** @param {Frame} frame @param {Entity | undefined} target */
  refresh(frame, target) {
    if (!this.isOpen) return;
    const { own, replica, roundTrip, character } = this.#client;
    const { frameRate, script, received, sent, correction } = this.#stats.summary;
    const here = this.regions.at(own.position);
    this.#solids = replica.solidsNear(own.position, SOLIDS_RADIUS);
    setText(byId('stat-round-trip'), `${(1000 * roundTrip).toFixed(0)} ms`);
    setText(byId('stat-bandwidth'), `↓ ${(received / 1000).toFixed(1)}  ↑ ${(sent / 1000).toFixed(1)} kB/s`);
    setText(byId('stat-error'), `${(100 * correction).toFixed(1)} cm`);
    setText(byId('stat-script'), `${script.toFixed(1)} ms`);
    setText(byId('stat-frames'), `${frameRate.toFixed(0)} a second, ${frame.quality.name}`);
    setText(byId('stat-entities'), String(replica.entities.size));
    setText(byId('stat-region'), here ? `${nameOf(here.place)}, epoch ${here.epoch}` : 'unknown');
    setText(byId('stat-handoffs'), String(own.handoffs));
    showValues(replica, target ?? replica.entities.get(character));
    byId('nodes').replaceChildren(...this.#legend(here?.node));
    byId('takeovers').replaceChildren(...this.regions.changes.map((line) => element('li', '', line)));
    byId('handoffs').replaceChildren(...this.regions.crossings.map((line) => element('li', '', line)));
  }

  /** @param {string | undefined} ownNode */
  #legend(ownNode) {
    const { all } = this.regions;
    return [...new Set(all.map(({ node }) => node))].sort().map((node) => {
      const owned = all.filter((region) => region.node === node);
      const stalled = owned.filter((region) => !region.running).length;
      const swatch = element('i', 'swatch');
      if (node) swatch.style.background = css(this.regions.colourOfNode(node));
      const count = stalled
        ? `${stalled} stalled`
        : `${owned.length} ${owned.length === 1 ? 'region' : 'regions'}`;
      const name = element('span', 'node', `${node || 'no node'}${node === ownNode ? ' (here)' : ''}`);
      const row = element('li', stalled ? 'stalled' : '', swatch, name, element('span', '', count));
      row.dataset.node = node;
      return row;
    });
  }
}
