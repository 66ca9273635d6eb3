// The solids of structures and props, but for those that have a model in `models/`.

import { BUILDINGS } from '../models/buildings.js';
import { measure } from '../models/index.js';
import { PROPS } from '../models/props.js';
import { geometryMesh, plainMesh, washOf } from '../models/solids.js';
import { place } from '../render/mesh.js';
import { Layer } from './layer.js';

/** @import { Chunk, Client, Entity, Replica, Solid, Structure } from '../../sdk/src/index.js' */
/** @import { Library } from '../art/library.js' */
/** @import { Frame } from '../render/frame.js' */

/** @typedef {{id: string, asset: string, solid: Solid, kind?: string}} Piece A structure has no `kind`. */

/** Pieces are packed, and left out of the picture, by squares of this size. */
const BATCH_METRES = 16;

/** @param {Structure} structure */
export const isBuilding = ({ asset, solid }) => BUILDINGS.has(asset) && !solid.model && solid.rise === 0;

/**
 * Whether it is drawn here. One with a lid or the like is an actor.
 * @param {Entity} entity
 * @param {Library} art
 */
export const isPiece = ({ asset, solid }, art) =>
  solid !== undefined &&
  (solid.model !== '' || !PROPS.has(asset)) &&
  !art.model(asset)?.sculpture.clips.has('open');

/**
 * A structure that the ground cuts through stands on it. Any other is in the air, or in a cave.
 * @param {Solid} solid
 * @param {Replica} replica
 */
export function floorLevelOf({ base, height }, replica) {
  const ground = replica.groundAt(base.x, base.z) ?? Infinity;
  return base.y < ground && ground < base.y + height ? ground : base.y;
}

/** A frame costs by the square, not by the piece. */
export class Solids {
  #replica;
  #art;
  /** @type {Map<string, Batch>} */
  #batches = new Map();
  /** The square of each piece, by its entity's or structure's id. @type {Map<string, string>} */
  #homes = new Map();
  /** How many chunks in view list each structure. @type {Map<string, number>} */
  #listings = new Map();

  /** @param {Client} client @param {Library} art */
  constructor(client, art) {
    const { replica } = client;
    /** @param {Entity} entity */
    const follow = (entity) => this.#set(entity.id, isPiece(entity, art) ? entity : undefined);
    const unpack = () => this.#batches.forEach((batch) => batch.unpack());
    this.#replica = replica;
    this.#art = art;
    replica.chunks.forEach((chunk) => this.#list(chunk, 1));
    replica.entities.forEach(follow);
    client.on('chunkEnter', (chunk) => this.#list(chunk, 1));
    client.on('chunkLeave', (chunk) => this.#list(chunk, -1));
    client.on('enter', follow);
    client.on('update', follow);
    client.on('leave', ({ id }) => this.#set(id, undefined));
    client.on('geometry', unpack);
    art.onChange(() => {
      replica.entities.forEach(follow);
      unpack();
    });
  }

  /** @param {Frame} frame */
  draw(frame) {
    for (const batch of this.#batches.values()) batch.draw(frame, this.#replica, this.#art);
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
      this.#set(id, count > 0 ? structure : undefined);
    }
  }

  /** Without a solid, it is taken away. @param {string} id @param {Structure | Entity | undefined} thing */
  #set(id, thing) {
    const before = this.#homes.get(id);
    if (before && this.#batches.get(before)?.delete(id) === 0) this.#batches.delete(before);
    this.#homes.delete(id);
    if (!thing?.solid) return;
    const { solid } = thing;
    const home = `${Math.floor(solid.base.x / BATCH_METRES)} ${Math.floor(solid.base.z / BATCH_METRES)}`;
    const batch = this.#batches.get(home) ?? new Batch();
    batch.set(id, { ...thing, solid });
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

  /** @param {Frame} frame @param {Replica} replica @param {Library} art */
  draw(frame, replica, art) {
    const { layer, centre, radius } = (this.#packed ??= pack([...this.#pieces.values()], replica, art));
    if (frame.camera.sees(centre.x, centre.y, centre.z, radius, frame.reach)) layer.draw(frame, true);
  }
}

/**
 * Their placements, and a ball around them all.
 * @param {Piece[]} pieces
 * @param {Replica} replica
 * @param {Library} art
 */
function pack(pieces, replica, art) {
  const layer = new Layer();
  const centre = { x: 0, y: 0, z: 0 };
  for (const axis of /** @type {const} */ (['x', 'y', 'z']))
    centre[axis] = pieces.reduce((sum, { solid }) => sum + solid.base[axis], 0) / pieces.length;
  let radius = 0;
  for (const piece of pieces) {
    const { id, asset, solid, kind } = piece;
    const { base: { x, z }, yaw, model, height, halfWidth, halfDepth } = solid;
    const y = model || kind ? solid.base.y : floorLevelOf(solid, replica);
    const scale = model ? solid.scale : 1;
    const geometry = replica.geometries.get(model);
    // A level has no asset, and goes by its id.
    const mesh = art.model(asset || id) ?? (geometry && geometryMesh(geometry));
    if (mesh) layer.add(mesh, place(x, y, z).turned(yaw).scaled(scale));
    else if (!model) addPlain(layer, piece);
    const size = mesh
      ? Math.hypot(mesh.radius, mesh.height) * scale
      : Math.hypot(height, halfWidth, halfDepth, solid.radius);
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
