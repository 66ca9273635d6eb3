/** @import { Client, Handoff, Inspection, Point, RegionPlace, RegionStatus } from '../../sdk/src/index.js' */

/** None is near the red of a stalled region. */
const NODE_COLOURS = [0x2fc8ff, 0xffe14a, 0xa47bff, 0x3df0b4, 0xffffff, 0x3d5cff, 0xf59be0, 0xb0f03d];
const STALLED = 0xff3b3b;
const MAX_HANDOFFS = 24;
const MAX_NEWS = 4;

/** @param {RegionPlace} place */
export const nameOf = ({ x, z }) => `${x},${z}`;

/** Which node runs each region in view, and what has lately passed between them. */
export class Regions {
  /** @type {RegionStatus[]} */
  all = [];
  /** Oldest first. `at` is as `Frame.time`. @type {(Handoff & {at: number})[]} */
  handoffs = [];
  /** Stalls and takeovers, in words, newest first. @type {string[]} */
  changes = [];
  /** Likewise for hand-offs, which are so many that they would crowd the others out. @type {string[]} */
  crossings = [];
  /** A node keeps its colour for good, so that a takeover shows as a change. @type {Map<string, number>} */
  #colours = new Map();
  #client;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    client.on('inspection', (inspection) => this.#learn(inspection));
    client.on('zone', () => this.forget());
  }

  forget() {
    this.all = [];
    this.handoffs = [];
    this.changes = [];
    this.crossings = [];
  }

  /** @param {string} node */
  colourOfNode(node) {
    if (!this.#colours.has(node))
      this.#colours.set(node, NODE_COLOURS[this.#colours.size % NODE_COLOURS.length]);
    return this.#colours.get(node) ?? STALLED;
  }

  /** @param {RegionStatus} region */
  colourOf({ node, running }) {
    return running ? this.colourOfNode(node) : STALLED;
  }

  /** @param {RegionStatus} region */
  boundsOf({ place }) {
    const { minX, minZ, maxX, maxZ, regionChunks, chunkSize } = this.#client.zone;
    const side = regionChunks * chunkSize;
    if (side === 0) return { minX, minZ, maxX, maxZ };
    return {
      minX: Math.max(place.x * side, minX),
      minZ: Math.max(place.z * side, minZ),
      maxX: Math.min((place.x + 1) * side, maxX),
      maxZ: Math.min((place.z + 1) * side, maxZ),
    };
  }

  /** @param {Point} point */
  at({ x, z }) {
    return this.all.find((region) => {
      const { minX, minZ, maxX, maxZ } = this.boundsOf(region);
      return x >= minX && x < maxX && z >= minZ && z < maxZ;
    });
  }

  /** @param {Inspection} inspection */
  #learn({ regions, handoffs }) {
    const at = performance.now() / 1000;
    const { entities } = this.#client.replica;
    const crossings = handoffs.map(
      ({ entity, from, to }) =>
        `${entities.get(entity)?.name || 'Something'}: ${nameOf(from)} → ${nameOf(to)}`,
    );
    const changes = regions.flatMap((region) => {
      const name = nameOf(region.place);
      const before = this.all.find(({ place }) => nameOf(place) === name);
      if (before?.node && before.node !== region.node) return `${region.node} took over ${name}`;
      return before?.running && !region.running ? `Region ${name} stalled` : [];
    });
    this.changes = [...changes, ...this.changes].slice(0, MAX_NEWS);
    this.crossings = [...crossings, ...this.crossings].slice(0, MAX_NEWS);
    this.handoffs = [...this.handoffs, ...handoffs.map((handoff) => ({ ...handoff, at }))].slice(
      -MAX_HANDOFFS,
    );
    this.all = regions;
  }
}
