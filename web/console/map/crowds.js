// Groups the players who stand closest together, in one pass over them.

/** @import { Point, Sighting } from '../api/types.js' */

/** @typedef {{ position: Point, count: number }} Crowd */

const CELL_PIXELS = 36;
const [SMALLEST_CROWD, ALWAYS_A_CROWD] = [5, 60];
/** Beyond about this many, crowds would cover the map, and a real one would not stand out. */
const FEW_CROWDS = 16;

/** In pixels. @param {number} count */
export const crowdRadius = (count) => 7 + 4.5 * Math.log10(count);

/**
 * @param {Sighting[]} players
 * @param {number} scale Pixels a metre.
 */
export function gather(players, scale) {
  // Cells are fixed to the ground, and change size in steps, so that crowds hold still under pan and zoom.
  const side = 2 ** Math.round(Math.log2(CELL_PIXELS / scale));
  /** @type {Map<string, Sighting[]>} */
  const cells = new Map();
  for (const player of players) {
    const key = `${Math.floor(player.position.x / side)} ${Math.floor(player.position.z / side)}`;
    if (!cells.get(key)?.push(player)) cells.set(key, [player]);
  }

  /** @type {{ crowds: Crowd[], loners: Sighting[] }} */
  const { crowds, loners } = { crowds: [], loners: [] };
  const fullestFirst = [...cells.values()].sort((a, b) => b.length - a.length);
  const usual = fullestFirst.at(FEW_CROWDS)?.length ?? 0;
  const threshold = Math.min(ALWAYS_A_CROWD, Math.max(SMALLEST_CROWD, 1.5 * usual));
  for (const members of fullestFirst) {
    const isCrowd = members.length >= threshold;
    const group = { position: meanOf(members), count: members.length };
    const reach = isCrowd ? crowdRadius(group.count) : 0;
    const over = crowds.find(
      ({ position, count }) => distance(position, group.position) * scale < crowdRadius(count) + reach + 2,
    );
    if (over) over.count += group.count;
    else if (isCrowd) crowds.push(group);
    else loners.push(...members);
  }
  return { crowds, loners };
}

/** @param {Point} a @param {Point} b */
export const distance = (a, b) => Math.sqrt((a.x - b.x) ** 2 + (a.z - b.z) ** 2);

/** @param {Sighting[]} players */
function meanOf(players) {
  const mean = { x: 0, z: 0 };
  for (const { position } of players) {
    mean.x += position.x / players.length;
    mean.z += position.z / players.length;
  }
  return mean;
}
