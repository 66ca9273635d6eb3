import { byId, element, setShown } from '../dom.js';
import { floorOf, settlementsOf } from '../scene/ground.js';

/** @import { Client, Volume } from '../../sdk/src/index.js' */
/** @import { Frame } from '../render/frame.js' */
/** @import { Sightlines } from '../scene/sightlines.js' */

/** The names of portals and triggers, over them. */
export class Signs {
  #client;
  #sightlines;
  /** @type {{label: HTMLElement, volume: Volume, lift: number, range: number}[]} */
  #signs = [];

  /** @param {Client} client @param {Sightlines} sightlines */
  constructor(client, sightlines) {
    this.#client = client;
    this.#sightlines = sightlines;
    this.#list();
    client.on('zone', () => this.#list());
  }

  /** @param {Frame} frame */
  follow({ camera }) {
    for (const { label, volume, lift, range } of this.#signs) {
      const { x, z } = volume.shape.base;
      const y = floorOf(this.#client.replica, volume) + lift;
      const isShown =
        camera.sees(x, y, z, 0, range) &&
        camera.project(x, y, z) &&
        this.#sightlines.shows(camera.eye, { x, y, z, height: 0 });
      setShown(label, isShown);
      if (isShown) label.style.transform = `translate(${camera.projected.x}px, ${camera.projected.y}px)`;
    }
  }

  #list() {
    const { zone } = this.#client;
    const settlements = settlementsOf(zone);
    this.#signs = [...zone.portals, ...zone.triggers]
      .filter((volume) => volume.name && !settlements.includes(volume))
      .map((volume) => ({
        label: element('span', 'sign', volume.name),
        volume,
        ...(zone.portals.includes(volume)
          ? { lift: 2.8 * volume.shape.radius, range: 55 }
          : { lift: 1.5, range: 22 }),
      }));
    byId('signs').replaceChildren(...this.#signs.map(({ label }) => label));
  }
}
