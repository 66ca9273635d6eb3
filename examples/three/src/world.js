import { Actor } from './actor.js';
import { Layer } from './layer.js';
import { buildObjects } from './objects.js';
import { Structure } from './structure.js';
import { buildTerrain, buildWater } from './terrain.js';

/** @import { Chunk, Client, Entity, Solid, Structure as Placed } from '@marchland/client' */
/** @import { Scene } from 'three' */
/** @import { Art } from './art.js' */

/** Mirrors the client's replica in a scene. */
export class World {
  #client;

  /** @param {Client} client @param {Art} art @param {Scene} scene */
  constructor(client, art, scene) {
    const { replica } = client;
    /** @param {Solid} [solid] */
    const solidKey = (solid) => solid && `${JSON.stringify(solid)} ${replica.geometries.has(solid.model)}`;
    this.#client = client;
    this.terrain = new Layer((/** @type {Chunk} */ { x, z }) => `${x} ${z}`, buildTerrain);
    this.waters = new Layer((/** @type {Placed} */ { id }) => id, buildWater);
    this.objects = new Layer(
      (/** @type {Chunk} */ { x, z, objects }) => `${x} ${z} ${objects.map(({ depleted }) => +depleted)}`,
      (chunk) => buildObjects(chunk, art),
    );
    this.structures = new Layer(
      (/** @type {Placed} */ { id, solid }) =>
        `${id} ${solidKey(solid)} ${replica.groundAt(solid.base.x, solid.base.z)}`,
      (structure) => new Structure(structure, replica, art),
    );
    this.actors = new Layer(
      (/** @type {Entity} */ { id, asset, name, solid }) => `${id} ${asset} ${name} ${solidKey(solid)}`,
      (entity) => new Actor(entity, client, art),
    );
    const layers = [this.terrain, this.waters, this.objects, this.structures, this.actors];
    scene.add(...layers.map(({ group }) => group));

    const clear = () => layers.forEach((layer) => layer.show([]));
    client.on('zone', clear);
    // A new version of the game may have other art.
    client.on('rules', () => {
      clear();
      art.clear();
      this.#mirror();
    });
    client.on('tick', () => this.#mirror());
    this.#mirror();
  }

  /** @param {number} now @param {number} seconds since the last frame */
  update(now, seconds) {
    for (const actor of this.actors.shown.values()) actor.update(now, seconds);
    for (const structure of this.structures.shown.values()) structure.update(seconds);
  }

  #mirror() {
    const { replica } = this.#client;
    const chunks = [...replica.chunks.values()];
    this.terrain.show(chunks);
    this.objects.show(chunks);
    // One that reaches into several chunks is listed in each, with the same key.
    this.waters.show(chunks.flatMap(({ waters }) => waters));
    this.structures.show(chunks.flatMap(({ structures }) => structures));
    this.actors.show([...replica.entities.values()]);
  }
}
