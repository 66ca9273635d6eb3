/** @import { Area, Point, Region, Sighting } from '../api/types.js' */
/** @import { Camera } from './camera.js' */
import { live } from '../live/live.js';
import { contains, hullOf, intersect } from './camera.js';
import { crowdRadius, distance, gather } from './crowds.js';

/**
 * @typedef {{ region: Region, area: Area }} Tile
 * @typedef {{ at: number, from: Area, position: Point, isPlayer: boolean }} Crossing
 * @typedef {{ at: number, area: Area, to: string }} Relocation
 */

export const CROSSING_MS = 1800;
export const RELOCATION_MS = 4000;
const GLIDE_MS = 500;
/** More than this in one poll would hide the map. */
const MAX_CROSSINGS = 60;
const PICK_PIXELS = 9;
/** From far above a full world, a click means the region, though it would nearly always meet a player. */
const [MIN_PICKING_SCALE, MAX_PICKABLE] = [0.5, 400];
const SHELF = { side: 100, pitch: 108, columns: 4 };
const prefersStillness = matchMedia('(prefers-reduced-motion: reduce)');

/** The regions of shared records are nowhere, so they are laid out in rows. @param {number} index */
function shelfArea(index) {
  const [x, z] = [index % SHELF.columns, Math.floor(index / SHELF.columns)].map((it) => it * SHELF.pitch);
  return { min: { x, z }, max: { x: x + SHELF.side, z: z + SHELF.side } };
}

/** What there is to draw of one zone. */
export class Scene {
  /** @type {Tile[]} */
  tiles = [];
  /** @type {Map<string, Sighting>} */
  players = new Map();
  /** @type {Crossing[]} */
  crossings = [];
  /** @type {Relocation[]} */
  relocations = [];

  /** As of the poll before. @type {Map<string, Sighting>} */
  #earlier = new Map();
  #updatedAt = 0;
  /** Of the regions that have been awake. @type {Map<string, Area>} */
  #seen = new Map();
  /** @type {(ReturnType<typeof gather> & { scale: number }) | undefined} */
  #gathered;

  /** @param {string} zone */
  constructor(zone) {
    this.zone = zone;
    this.#takeRegions();
  }

  /** Takes in the latest poll. @param {number} now */
  update(now) {
    [this.#earlier, this.#updatedAt] = [this.players, now];
    this.#takeRegions();
    this.crossings = this.crossings.filter(({ at }) => now - at < CROSSING_MS);
    this.relocations = this.relocations.filter(({ at }) => now - at < RELOCATION_MS);
    for (const { from, to, entity, is_player } of live.changes.handoffs.slice(-MAX_CROSSINGS)) {
      const area = this.areaOf(to) && (this.areaOf(from) ?? this.areaOf(to));
      if (area) this.crossings.push({ at: now, from: area, position: entity.position, isPlayer: is_player });
    }
    for (const { region, to } of live.changes.moves) {
      const area = this.areaOf(region);
      if (area) this.relocations.push({ at: now, area, to });
    }
  }

  #takeRegions() {
    const regions = live.regions.filter(({ zone }) => zone === this.zone);
    this.tiles = regions.map((region, index) => ({ region, area: region.area ?? shelfArea(index) }));
    this.players = new Map(regions.flatMap(({ players }) => players).map((player) => [player.id, player]));
    this.#gathered = undefined;
  }

  /** @param {string} id */
  areaOf(id) {
    return this.tiles.find(({ region }) => region.id === id)?.area;
  }

  /** Of all that has been awake, so that a region which falls asleep does not shift the view. */
  extent() {
    const bounds = live.zone(this.zone)?.bounds;
    for (const { region, area } of this.tiles) this.#seen.set(region.id, area);
    // A reshape may have left some outside the zone.
    const areas = [...this.#seen.values()].filter((area) => !bounds || intersect(area, bounds));
    return areas.length > 0 ? hullOf(areas) : bounds;
  }

  forgetExtent() {
    this.#seen.clear();
  }

  /** @param {number} scale */
  groups(scale) {
    if (this.#gathered?.scale !== scale)
      this.#gathered = { scale, ...gather([...this.players.values()], scale) };
    return this.#gathered;
  }

  /** The one that is drawn over this point. @param {Point} point @param {number} scale */
  crowdAt(point, scale) {
    const { crowds } = this.groups(scale);
    return crowds.find(({ position, count }) => distance(position, point) * scale < crowdRadius(count));
  }

  /** On its way from where the poll before had it. @param {Sighting} player @param {number} now */
  positionOf({ id, position }, now) {
    const [from, share] = [this.#earlier.get(id)?.position, (now - this.#updatedAt) / GLIDE_MS];
    if (!from || share >= 1 || prefersStillness.matches) return position;
    return { x: from.x + (position.x - from.x) * share, z: from.z + (position.z - from.z) * share };
  }

  /** @param {number} now */
  isMoving(now) {
    if (prefersStillness.matches) return false;
    return (
      (this.players.size > 0 && now - this.#updatedAt < GLIDE_MS) ||
      this.crossings.some(({ at }) => now - at < CROSSING_MS) ||
      this.relocations.some(({ at }) => now - at < RELOCATION_MS)
    );
  }

  /** What is drawn at this pixel. @param {Camera} camera @param {number} x @param {number} y */
  pick(camera, x, y) {
    const [point, now] = [camera.toWorld(x, y), performance.now()];
    const { loners } = this.groups(camera.scale);
    const gapTo = (/** @type {Sighting} */ it) => distance(this.positionOf(it, now), point) * camera.scale;
    const near = loners.filter((it) => gapTo(it) < PICK_PIXELS);
    const isClear = camera.scale >= MIN_PICKING_SCALE || loners.length <= MAX_PICKABLE;
    return {
      crowd: this.crowdAt(point, camera.scale),
      player: isClear ? near.sort((a, b) => gapTo(a) - gapTo(b)).at(0) : undefined,
      region: this.tiles.find(({ area }) => contains(area, point))?.region,
    };
  }
}
