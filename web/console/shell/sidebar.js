// The nodes and the regions with their load: all that the map shows, as lists that a keyboard can reach.

/** @import { Region, ZoneNode } from '../api/types.js' */
/** @import { Child } from '../ui/dom.js' */
import { byCost, live, playersIn } from '../live/live.js';
import { costColour, nodeColour } from '../ui/colours.js';
import { byId, element, isInUse, patch } from '../ui/dom.js';
import { counted, millis, number } from '../ui/format.js';
import { link } from '../ui/links.js';
import { currentRoute } from '../ui/route.js';
import { badge, bar, faint, swatch } from '../ui/widgets.js';

/** Half of a lease. */
const WORRYING_SILENCE_MS = 1000;

/** @param {ZoneNode} node */
export function nodeBadge({ draining, regions, silent_ms }) {
  if (silent_ms > WORRYING_SILENCE_MS) return badge('silent', 'bad');
  return draining && badge(regions > 0 ? 'draining' : 'drained', 'warn');
}

/** @param {string} kind @param {string} id @param {Child[]} cells */
function row(kind, id, ...cells) {
  const [made, route] = [link(kind, id, ...cells), currentRoute()];
  if (route.kind === kind && route.id === id) made.ariaCurrent = 'true';
  return element('li', '', made);
}

/** @param {ZoneNode} node */
function nodeRow(node) {
  const players = playersIn(live.regions.filter((region) => region.node === node.id));
  return row(
    'node',
    node.id,
    element('span', 'name', swatch(nodeColour(node.id)), node.id, ' ', nodeBadge(node)),
    element('span', 'number', millis(node.tick_ms)),
    faint(`${counted(node.regions, 'region')} · ${counted(players, 'player')}`),
  );
}

/** @param {Region} region */
function regionRow({ id, node, load, players }) {
  return row(
    'region',
    id,
    element('span', { className: 'name', title: id }, swatch(nodeColour(node)), id),
    element('span', { className: 'number faint', title: 'Players' }, number(players.length)),
    element('span', 'number', load ? millis(load.tick_ms) : badge(node ? 'silent' : 'no node', 'bad')),
    bar((load?.tick_ms ?? 0) / live.budgetMs, costColour(load?.tick_ms)),
  );
}

export function startSidebar() {
  const list = byId('regions');
  /** @type {Map<string, number>} */
  let ranks = new Map();

  function show() {
    if (!isInUse(list)) ranks = new Map(byCost(live.regions).map(({ id }, rank) => [id, rank]));
    const rankOf = (/** @type {Region} */ { id }) => ranks.get(id) ?? ranks.size;
    patch(byId('nodes'), ...live.nodes.map(nodeRow));
    patch(list, ...live.regions.toSorted((a, b) => rankOf(a) - rankOf(b)).map(regionRow));
  }

  live.watch(show);
  addEventListener('hashchange', show);
}
