/** @import { Handoff, Region } from '../api/types.js' */

/**
 * @typedef {{ region: string, from: string, to: string }} Move Of a region, between nodes.
 * @typedef {{ moves: Move[], handoffs: (Handoff & { from: string })[] }} Changes
 */

/** Finds what has happened between one list of regions and the next. */
export class ChangeFinder {
  /** @type {Map<string, { node: string | null, lastHandoffTick: number }> | undefined} */
  #known;

  /**
   * @param {Region[]} regions
   * @param {boolean} isAfterGap Old hand-offs must not be shown as if they happened now.
   * @returns {Changes}
   */
  compare(regions, isAfterGap) {
    /** @type {Changes} */
    const changes = { moves: [], handoffs: [] };
    const known = new Map();
    for (const { id, node, handoffs } of regions) {
      const before = this.#known?.get(id) ?? { node: null, lastHandoffTick: -1 };
      if (node && before.node && node !== before.node) {
        changes.moves.push({ region: id, from: before.node, to: node });
      }
      const fresh = handoffs.filter(({ tick }) => tick > before.lastHandoffTick);
      if (!isAfterGap) changes.handoffs.push(...fresh.map((handoff) => ({ ...handoff, from: id })));
      // A region that is between nodes has neither.
      known.set(id, { node: node ?? before.node, lastHandoffTick: fresh[0]?.tick ?? before.lastHandoffTick });
    }
    this.#known = known;
    changes.handoffs.sort((a, b) => a.tick - b.tick);
    return changes;
  }
}
