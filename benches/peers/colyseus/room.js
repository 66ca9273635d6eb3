// One room that holds the whole world.

import { Room } from '@colyseus/core';
import { StateView, schema, t as types } from '@colyseus/schema';

import { Body, MAX_HEIGHT_METRES, NPC_STRIDE_METRES, PLAYER_STRIDE_METRES } from './body.js';
import { CHECK, HEALTH, INPUT, TICK_MS, TRUTH } from './protocol.js';

/**
 * @typedef {import('@colyseus/core').Client} Client
 *
 * @typedef {object} Workload
 * @property {number} players
 * @property {number} npcs
 * @property {number} sideMetres
 * @property {number} viewChunks With 0, everyone sees everything.
 */

/** @param {Workload} workload */
function defineSchemas({ sideMetres, viewChunks }) {
  const fields = {
    x: types.quantized({ min: 0, max: sideMetres }),
    y: types.quantized({ min: -MAX_HEIGHT_METRES, max: MAX_HEIGHT_METRES }),
    z: types.quantized({ min: 0, max: sideMetres }),
    yaw: types.angle({ bits: 8 }),
    health: types.uint8(),
    animation: types.uint8(),
  };
  const Entity = schema(fields, 'Entity');
  const entities = viewChunks === 0 ? types.map(Entity) : types.map(Entity).view();
  return { Entity, State: schema({ entities }, 'State') };
}

export class World extends Room {
  /** @type {Body[]} Players first, in the order in which they join. */
  bodies = [];
  joined = 0;
  /** The sizes of all clients' views, added up. */
  visiblePairs = 0;
  totals = { frames: 0, updates: 0, inputs: 0 };
  /** @type {Client | null} The probe, while it waits for the truth. */
  checker = null;

  /** @param {Workload} workload */
  onCreate(workload) {
    this.workload = workload;
    this.populate();
    this.onMessageBytes(INPUT, (client, bytes) => {
      client.userData.steer(bytes[0] | (bytes[1] << 8));
      this.totals.inputs++;
    });
    this.onMessage(CHECK, (client) => {
      this.checker = client;
    });
    // Ticks begin once every client has joined.
    this.setTimestep(() => (this.joined < workload.players ? this.broadcastPatch() : this.tick()), TICK_MS);
    // Exactly one patch per tick, which tick() sends.
    this.patchRate = null;
  }

  /** @param {Client} client */
  onJoin(client) {
    const player = this.bodies[this.joined++];
    client.userData = player;
    if (this.workload.viewChunks > 0) {
      player.view = new StateView();
      client.view = player.view;
    }
    for (const body of this.seenBy(player)) {
      player.view?.add(body.entity);
      this.visiblePairs++;
    }
  }

  populate() {
    const { players, npcs, sideMetres } = this.workload;
    const { Entity, State } = defineSchemas(this.workload);
    this.state = new State();
    for (let id = 0; id < players + npcs; id++) {
      const body = new Body(id, sideMetres, new Entity({ health: HEALTH, animation: 1 }));
      this.state.entities.set(String(id), body.entity);
      this.bodies.push(body);
    }
  }

  tick() {
    for (const body of this.bodies) this.move(body);
    this.broadcastPatch();
    this.answerCheck();
    this.printProgress();
  }

  /** @param {Body} body */
  move(body) {
    const { players, sideMetres, viewChunks } = this.workload;
    const { chunkX, chunkZ } = body;
    if (body.id < players) {
      body.walk(PLAYER_STRIDE_METRES, sideMetres);
    } else {
      body.wander();
      body.walk(NPC_STRIDE_METRES, sideMetres);
    }
    body.publish();
    const changedChunk = body.chunkX !== chunkX || body.chunkZ !== chunkZ;
    if (viewChunks > 0 && changedChunk) this.updateViews(body, chunkX, chunkZ);
  }

  /**
   * For a body that has changed chunk. Touches only the pairs whose visibility flips.
   * @param {Body} mover
   * @param {number} oldChunkX
   * @param {number} oldChunkZ
   */
  updateViews(mover, oldChunkX, oldChunkZ) {
    const { players } = this.workload;
    const others = mover.id < players ? this.bodies.length : players;
    for (let id = 0; id < others; id++) {
      const other = this.bodies[id];
      const visible = this.inView(mover.chunkX, mover.chunkZ, other);
      if (other === mover || visible === this.inView(oldChunkX, oldChunkZ, other)) continue;
      this.setVisible(mover, other, visible);
      this.setVisible(other, mover, visible);
    }
  }

  /**
   * @param {Body} viewer
   * @param {Body} seen
   * @param {boolean} visible
   */
  setVisible(viewer, seen, visible) {
    if (!viewer.view) return;
    if (visible) viewer.view.add(seen.entity);
    else viewer.view.remove(seen.entity);
    this.visiblePairs += visible ? 1 : -1;
  }

  /**
   * @param {number} chunkX
   * @param {number} chunkZ
   * @param {Body} body
   */
  inView(chunkX, chunkZ, body) {
    const { viewChunks } = this.workload;
    if (viewChunks === 0) return true;
    return Math.abs(chunkX - body.chunkX) <= viewChunks && Math.abs(chunkZ - body.chunkZ) <= viewChunks;
  }

  /** @param {Body} player */
  seenBy(player) {
    return this.bodies.filter((body) => this.inView(player.chunkX, player.chunkZ, body));
  }

  answerCheck() {
    if (!this.checker) return;
    const sightings = this.seenBy(this.checker.userData).map(({ id, x, z }) => [id, x, z]);
    this.checker.send(TRUTH, sightings);
    this.checker = null;
  }

  /** The line of rust/src/progress.rs. The clients count the bytes. */
  printProgress() {
    const { totals } = this;
    totals.frames += this.clients.length;
    totals.updates += this.visiblePairs;
    console.log(`${totals.frames} ${totals.updates} ${totals.inputs} 0`);
  }
}
