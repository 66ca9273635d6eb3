import { byId, byIdAs, setText } from '../dom.js';
import { TAU, distanceBetween } from '../maths.js';
import { HANDOFF_SECONDS } from '../overlay/markings.js';
import { css } from '../render/colour.js';
import { isDead } from '../scene/actor.js';
import { PORTAL_LIGHT } from '../scene/landmarks.js';
import { paintTile } from './map-tile.js';
import { standingOf } from './vitals.js';

/** @import { Chunk, Client, Point } from '../../sdk/src/index.js' */
/** @import { Regions } from '../overlay/regions.js' */
/** @import { Frame } from '../render/frame.js' */
/** @import { Actors } from '../scene/actors.js' */

const DOTS = { player: '#6fc3ff', friendly: '#c9f5b0', neutral: '#ffe28a', hostile: '#ff4a3d' };
const MAX_DOTS = 200;
const TILES_PER_REFRESH = 3;

/** The surroundings from above, with north at the top. It draws in metres. */
export class Minimap {
  #canvas = byIdAs('minimap', HTMLCanvasElement);
  #pen = /** @type {CanvasRenderingContext2D} */ (
    this.#canvas.getContext('2d', { willReadFrequently: true })
  );
  #client;
  #actors;
  /** @type {WeakMap<Chunk, OffscreenCanvas>} */
  #tiles = new WeakMap();
  /** From the middle to the edge. */
  #range = 1;

  /** @param {Client} client @param {Actors} actors */
  constructor(client, actors) {
    this.#client = client;
    this.#actors = actors;
  }

  /** @param {Frame} frame @param {Regions | undefined} regions */
  refresh(frame, regions) {
    const pen = this.#pen;
    const { position, yaw } = this.#client.ownPose(frame.now);
    const middle = this.#canvas.width / 2;
    this.#range = this.#client.zone.chunkSize * (regions ? 2.6 : 1.5);
    const scale = middle / this.#range;
    pen.resetTransform();
    pen.clearRect(0, 0, 2 * middle, 2 * middle);
    pen.setTransform(scale, 0, 0, scale, middle - position.x * scale, middle - position.z * scale);
    this.#drawGround(position);
    if (regions) this.#drawRegions(regions, frame.time);
    this.#drawEntities(position);
    this.#drawPortals(position);
    pen.setTransform(middle / 100, 0, 0, middle / 100, middle, middle);
    this.#drawPlayer(this.#actors.get(this.#client.possessed)?.yaw ?? yaw, frame.camera.yaw);
    setText(byId('coordinates'), `${Math.round(position.x)}, ${Math.round(position.z)}`);
  }

  /** @param {Point} centre */
  #drawGround(centre) {
    let budget = TILES_PER_REFRESH;
    for (const chunk of this.#client.replica.chunks.values()) {
      const { x, z, size } = chunk;
      if (Math.hypot((x + 0.5) * size - centre.x, (z + 0.5) * size - centre.z) > this.#range + 0.71 * size)
        continue;
      if (!this.#tiles.has(chunk) && budget-- > 0) this.#tiles.set(chunk, paintTile(this.#client, chunk));
      const tile = this.#tiles.get(chunk);
      // The overlap hides the seams.
      if (tile) this.#pen.drawImage(tile, x * size, z * size, size * 1.015, size * 1.015);
    }
  }

  /** @param {Regions} regions @param {number} time */
  #drawRegions(regions, time) {
    const pen = this.#pen;
    const line = (pen.lineWidth = this.#range / 40);
    for (const region of regions.all) {
      const { minX, minZ, maxX, maxZ } = regions.boundsOf(region);
      pen.strokeStyle = css(regions.colourOf(region));
      pen.fillStyle = pen.strokeStyle + (region.running ? '50' : 'a0');
      pen.setLineDash(region.running ? [] : [3 * line, 2 * line]);
      pen.fillRect(minX, minZ, maxX - minX, maxZ - minZ);
      pen.strokeRect(minX + line / 2, minZ + line / 2, maxX - minX - line, maxZ - minZ - line);
    }
    pen.setLineDash([]);
    for (const { position, at } of regions.handoffs) {
      if (time - at < HANDOFF_SECONDS) this.#dot(position, 3 + 4 * (time - at), '#fff8');
    }
  }

  /** @param {Point} centre */
  #drawEntities(centre) {
    let budget = MAX_DOTS;
    for (const entity of this.#client.replica.entities.values()) {
      const isAnyone = entity.health || entity.kind === 'player';
      if (!isAnyone || isDead(entity) || entity.id === this.#client.character) continue;
      if (distanceBetween(entity.position, centre) > this.#range) continue;
      if (budget-- <= 0 && entity.kind !== 'boss') continue;
      const size = entity.kind === 'boss' ? 5 : entity.kind === 'player' ? 3 : 2.3;
      this.#dot(entity.position, size, DOTS[standingOf(entity)]);
    }
  }

  /** One that is out of range shows at the edge, to point the way. @param {Point} centre */
  #drawPortals(centre) {
    for (const {
      shape: { base },
    } of this.#client.zone.portals) {
      const share = Math.min((0.9 * this.#range) / distanceBetween(base, centre), 1);
      const spot = { x: centre.x + (base.x - centre.x) * share, z: centre.z + (base.z - centre.z) * share };
      this.#dot(spot, 6, css(PORTAL_LIGHT));
      this.#dot(spot, 2.5, '#fff');
    }
  }

  /** Draws in hundredths of the range, about the middle. @param {number} yaw @param {number} cameraYaw */
  #drawPlayer(yaw, cameraYaw) {
    const pen = this.#pen;
    pen.fillStyle = '#fff3';
    pen.beginPath();
    pen.moveTo(0, 0);
    pen.arc(0, 0, 48, TAU / 4 - cameraYaw - 0.65, TAU / 4 - cameraYaw + 0.65);
    pen.fill();
    pen.rotate(-yaw);
    pen.beginPath();
    for (const [x, z] of [
      [0, 9],
      [-6, -6],
      [0, -3],
      [6, -6],
    ])
      pen.lineTo(x, z);
    pen.closePath();
    Object.assign(pen, { fillStyle: '#fff', strokeStyle: '#1a1d26', lineWidth: 1.5 });
    pen.fill();
    pen.stroke();
  }

  /** @param {Point} spot @param {number} radius in hundredths of the range @param {string} colour */
  #dot({ x, z }, radius, colour) {
    const pen = this.#pen;
    pen.fillStyle = colour;
    pen.beginPath();
    pen.arc(x, z, (radius * this.#range) / 100, 0, TAU);
    pen.fill();
  }
}
