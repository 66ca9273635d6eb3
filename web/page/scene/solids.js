// The solids of structures and props, but for those that have a model in `models/`.

import { BUILDINGS } from '../models/buildings.js';
import { measure } from '../models/index.js';
import { PROPS } from '../models/props.js';
import { geometryMesh, plainMesh, washOf } from '../models/solids.js';
import { place } from '../render/mesh.js';
import { Layer } from './layer.js';

/** @import { Chunk, Client, Entity, Replica, Solid, Structure } from '../../sdk/src/index.js' */
/** @import { Frame } from '../render/frame.js' */

/** @typedef {{asset: string, solid: Solid}} Piece */

/** Pieces are packed, and left out of the picture, by squares of this size. */
const BATCH_METRES = 16;

/** @param {Structure} structure */
export const isBuilding = ({ asset, solid }) => BUILDINGS.has(asset) && !solid.model && solid.rise === 0;

/** Whether it is drawn as its solid. @param {Entity} entity */
export const isPiece = ({ asset, solid }) => solid !== undefined && (solid.model !== '' || !PROPS.has(asset));

/** A frame costs by the square, not by the piece. */
export class Solids {
  #replica;
  /** @type {Map<string, Batch>} */
  #batches = new Map();
  /** The square of each piece, by its entity's or structure's id. @type {Map<string, string>} */
  #homes = new Map();
  /** How many chunks in view list each structure. @type {Map<string, number>} */
  #listings = new Map();

  /** @param {Client} client */
  constructor(client) {
    const { replica } = client;
    /** @param {Entity} entity */
    const follow = (entity) => this.#set(entity.id, isPiece(entity) ? entity : {});
    this.#replica = replica;
    replica.chunks.forEach((chunk) => this.#list(chunk, 1));
    replica.entities.forEach(follow);
    client.on('chunkEnter', (chunk) => this.#list(chunk, 1));
    client.on('chunkLeave', (chunk) => this.#list(chunk, -1));
    client.on('enter', follow);
    client.on('update', follow);
    client.on('leave', ({ id }) => this.#set(id, {}));
    client.on('geometry', () => this.#batches.forEach((batch) => batch.unpack()));
  }

  /** @param {Frame} frame */
  draw(frame) {
    for (const batch of this.#batches.values()) batch.draw(frame, this.#replica);
  }

  /** @param {Chunk} chunk @param {1 | -1} change */
  #list({ structures }, change) {
    for (const structure of structures) {
      if (isBuilding(structure) || !(structure.asset || structure.solid.model)) continue;
      // A solid and a model may have the same id.
      const id = `${structure.id} ${structure.solid.model}`;
      const count = (this.#listings.get(id) ?? 0) + change;
      if (count > 0) this.#listings.set(id, count);
      else this.#listings.delete(id);
      this.#set(id, count > 0 ? structure : {});
    }
  }

  /** Without a solid, it is taken away. @param {string} id @param {Partial<Piece>} piece */
  #set(id, { asset = '', solid }) {
    const before = this.#homes.get(id);
    if (before && this.#batches.get(before)?.delete(id) === 0) this.#batches.delete(before);
    this.#homes.delete(id);
    if (!solid) return;
    const home = `${Math.floor(solid.base.x / BATCH_METRES)} ${Math.floor(solid.base.z / BATCH_METRES)}`;
    const batch = this.#batches.get(home) ?? new Batch();
    batch.set(id, { asset, solid });
    this.#batches.set(home, batch);
    this.#homes.set(id, home);
  }
}

/** The pieces whose bases are in one square. */
class Batch {
  /** @type {Map<string, Piece>} */
  #pieces = new Map();
  /** @type {ReturnType<typeof pack> | undefined} */
  #packed;

  /** @param {string} id @param {Piece} piece */
  set(id, piece) {
    this.#pieces.set(id, piece);
    this.unpack();
  }

  /** Returns how many are left. @param {string} id */
  delete(id) {
    this.#pieces.delete(id);
    this.unpack();
    return this.#pieces.size;
  }

  unpack() {
    this.#packed = undefined;
  }

  /** @param {Frame} frame @param {Replica} replica */
  draw(frame, replica) {
    const { layer, centre, radius } = (this.#packed ??= pack([...this.#pieces.values()], replica));
    if (frame.camera.sees(centre.x, centre.y, centre.z, radius, frame.reach)) layer.draw(frame, true);
  }
}

/** Their placements, and a ball around them all. @param {Piece[]} pieces @param {Replica} replica */
function pack(pieces, { geometries }) {
  const layer = new Layer();
  const centre = { x: 0, y: 0, z: 0 };
  for (const axis of /** @type {const} */ (['x', 'y', 'z']))
    centre[axis] = pieces.reduce((sum, { solid }) => sum + solid.base[axis], 0) / pieces.length;
  let radius = 0;
  for (const piece of pieces) {
    const { base: { x, y, z }, yaw, model, scale, height, halfWidth, halfDepth } = piece.solid;
    const geometry = geometries.get(model);
    const mesh = geometry && geometryMesh(geometry);
    if (mesh) layer.add(mesh, place(x, y, z).turned(yaw).scaled(scale));
    else if (!model) addPlain(layer, piece);
    const size = mesh ? mesh.radius * scale : Math.hypot(height, halfWidth, halfDepth, piece.solid.radius);
    radius = Math.max(radius, Math.hypot(x - centre.x, y - centre.y, z - centre.z) + size);
  }
  return { layer, centre, radius };
}

/** A ramp is a wedge, on a box if it has a foundation. @param {Layer} layer @param {Piece} piece */
function addPlain(layer, { asset, solid }) {
  const { base: { x, y, z }, yaw, rise } = solid;
  const { width, height, depth, round } = measure(solid);
  /** @type {(form: Parameters<typeof plainMesh>[0], from: number, to: number) => void} */
  const add = (form, from, to) => {
    const placement = place(x, y + from, z).turned(yaw).scaled(width, to - from, depth);
    if (to - from > 1e-3) layer.add(plainMesh(form, asset), placement.tinted(washOf(asset)));
  };
  add(round ? 'cylinder' : 'box', 0, height - rise);
  add('wedge', height - rise, height);
}
