// Portals, and the triggers that can be seen.

import { TAU } from '../maths.js';
import { BEAM, HALO, RING, VORTEX } from '../models/effects.js';
import { measure } from '../models/index.js';
import { TRIGGERS, kerb, pool } from '../models/landmarks.js';
import { build } from '../models/shape.js';
import { place } from '../render/mesh.js';
import { addGlow } from './glow.js';
import { floorOf, placeOnFloor, settlementsOf } from './ground.js';

/** @import { Client, Volume } from '../../sdk/src/index.js' */
/** @import { Plan } from '../models/buildings.js' */
/** @import { Frame } from '../render/frame.js' */
/** @import { Mesh } from '../render/mesh.js' */
/** @typedef {{volume: Volume, portal: boolean, wet: boolean, mesh?: Mesh}} Mark */

export const PORTAL_LIGHT = 0xa673ff;
const WATER_LIGHT = 0x7ae6ff;

export class Landmarks {
  #client;
  /** @type {Mark[]} */
  #marks = [];

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    this.#list();
    client.on('zone', () => this.#list());
  }

  /** @param {Frame} frame */
  draw(frame) {
    const { replica } = this.#client;
    for (const { volume, portal, wet, mesh } of this.#marks) {
      const {
        base: { x, z },
        radius,
        halfWidth,
        yaw,
      } = volume.shape;
      const y = floorOf(replica, volume);
      if (!frame.camera.sees(x, y, z, 30, frame.reach)) continue;
      if (mesh) frame.add(mesh, placeOnFloor(replica, { x, y, z }, 0, yaw));
      else
        frame.add(
          RING,
          placeOnFloor(replica, { x, y, z }, 0.08)
            .scaled(radius || halfWidth)
            .tinted(0xffe9a8, 0.5),
        );
      if (portal) drawPortal(frame, x, y, z, radius);
      if (portal || wet) {
        const light = portal ? PORTAL_LIGHT : WATER_LIGHT;
        frame.addLamp(x, y + 2, z, 12, light);
        drawMotes(frame, x, y, z, radius, light);
      }
    }
  }

  #list() {
    const { zone } = this.#client;
    const settlements = settlementsOf(zone);
    /** @type {(volume: Volume, plan?: Plan) => Mark} */
    const mark = (volume, plan) => ({
      volume,
      portal: plan === kerb,
      wet: plan === pool,
      mesh: plan && build((s) => plan(s, measure(volume.shape))),
    });
    this.#marks = [
      ...zone.portals.map((portal) => mark(portal, kerb)),
      ...zone.triggers.filter((it) => !settlements.includes(it)).map((it) => mark(it, TRIGGERS.get(it.id))),
    ];
  }
}

/** @type {(frame: Frame, x: number, y: number, z: number, radius: number) => void} */
function drawPortal(frame, x, y, z, radius) {
  const middle = y + radius * 1.35;
  frame.add(
    HALO,
    place(x, y + 0.2, z)
      .scaled(radius * 2.2)
      .tinted(PORTAL_LIGHT, 0.8),
  );
  frame.add(
    BEAM,
    place(x, y, z)
      .scaled(radius * 0.95, 26, radius * 0.95)
      .tinted(PORTAL_LIGHT, 0.2),
  );
  addGlow(frame, x, middle, z, radius * 1.9, PORTAL_LIGHT, 0.85);
  for (let ring = 0; ring < 5; ring++) {
    const closing = (frame.time * 0.3 + ring / 5) % 1;
    const size = radius * 1.25 * (1 - closing * closing);
    // Rolled upright, a flat ring spins by its pitch and faces along its yaw's side.
    const placement = place(x, middle, z).turned(
      frame.camera.yaw + Math.PI / 2,
      frame.time + ring,
      Math.PI / 2,
    );
    frame.add(
      VORTEX,
      placement.scaled(size).tinted(ring % 2 ? 0x5a2bc2 : 0xd9c2ff, Math.min(closing * 5, 1)),
    );
  }
}

/** @type {(frame: Frame, x: number, y: number, z: number, radius: number, colour: number) => void} */
function drawMotes(frame, x, y, z, radius, colour) {
  for (let mote = 0; mote < 12; mote++) {
    const life = (frame.time * 0.22 + mote * 0.618) % 1;
    const angle = (TAU * mote) / 12 + life;
    const out = radius * (0.35 + 0.2 * (mote % 4));
    addGlow(
      frame,
      x + out * Math.sin(angle),
      y + 3 * life,
      z + out * Math.cos(angle),
      0.18,
      colour,
      Math.sin(life * Math.PI),
    );
  }
}
