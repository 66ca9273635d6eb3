// Finds out what a piece of text is the name or the id of.

/** @import { History, Player } from '../api/types.js' */
/** @import { Panel } from '../shell/inspector.js' */
/** @import { Route } from '../ui/route.js' */
import { find, get, Refusal } from '../api/client.js';
import { live, playersLike } from '../live/live.js';
import { element, patch } from '../ui/dom.js';
import { isUuid, number } from '../ui/format.js';
import { link, regionLink } from '../ui/links.js';
import { redirect } from '../ui/route.js';
import { failure, heading, hint, notice, section, table } from '../ui/widgets.js';
import { recordPath } from './entity.js';
import { playerBadges } from './player.js';

const MAX_LISTED = 60;
const WHAT_IS_FOUND =
  'Search for a character’s whole name, an account, a region, a node, the id of any entity or item, or a ' +
  'shared record such as guild/Wardens.';

/** @param {string} account @param {AbortSignal} signal @returns {Promise<Player[]>} */
const charactersOf = async (account, signal) =>
  (await get(['players'], { query: { account }, signal })).players;

/** @param {string} text @param {AbortSignal} signal @returns {Promise<Route | undefined>} */
async function identify(text, signal) {
  const as = (/** @type {string} */ kind, id = text) => ({ kind, id });
  if (live.region(text)) return as('region');
  if (live.nodes.some(({ id }) => id === text)) return as('node');
  // An address cannot hold these as a part of its path.
  if (text === '.' || text === '..') return undefined;
  const player = await find(['players', text], { signal });
  if (player) return as('player', player.id);
  if ((await charactersOf(text, signal)).length > 0) return as('account');
  if (text.includes('/') && (await find(recordPath(text), { signal }))) return as('record');
  if (!isUuid(text)) return undefined;

  const id = text.toLowerCase();
  if (await find(['entities', id], { signal })) return as('entity', id);
  /** @type {History} */
  const { lines, before } = await get(['history', id], { query: { limit: 1 }, signal });
  if (lines.length > 0 || before) return as(lines[0]?.instance === id ? 'item' : 'entity', id);
  return undefined;
}

/** @param {Panel} panel */
export async function showSearch({ id: text, signal, addPart }) {
  patch(addPart(), heading('Search', text));
  const results = addPart();
  patch(results, hint('Searching…'));
  try {
    const route = await identify(text, signal);
    if (route) return redirect(route.kind, route.id);
  } catch (cause) {
    return patch(results, failure(Refusal.from(cause)));
  }
  const alike = playersLike(text);
  const names = alike.slice(0, MAX_LISTED).map(({ id, name }) => element('li', '', link('player', id, name)));
  patch(
    results,
    alike.length > 0
      ? section(`Online, with that in the name · ${number(alike.length)}`, element('ul', 'names', ...names))
      : notice('warn', 'Nothing has that name or id.'),
    hint(WHAT_IS_FOUND),
  );
}

/** @param {Panel} panel */
export async function showAccount({ id: account, signal, addPart }) {
  patch(addPart(), heading('Account', account));
  const list = addPart();
  try {
    const rows = (await charactersOf(account, signal)).map((player) => [
      link('player', player.id, player.name),
      player.class,
      player.region && regionLink(player.region),
      playerBadges(player),
    ]);
    const columns = ['Name', 'Class', 'Region', 'State'];
    patch(list, section('Characters', rows.length > 0 ? table(columns, rows) : hint('It has none.')));
  } catch (cause) {
    patch(list, failure(Refusal.from(cause)));
  }
}
