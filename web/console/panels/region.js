/** @import { Load, Region } from '../api/types.js' */
/** @import { Panel } from '../shell/inspector.js' */
import { saveRecording } from '../actions/downloads.js';
import { moveRegion } from '../actions/placement.js';
import { isOperator } from '../api/caller.js';
import { live } from '../live/live.js';
import { element, fragment, isInUse, patch } from '../ui/dom.js';
import { number, millis, percent, place, spaced } from '../ui/format.js';
import { link, nodeLink } from '../ui/links.js';
import { button, buttonRow, facts, faint, figures, heading, hint, notice, section } from '../ui/widgets.js';
import { showProfile } from './parts/profile.js';
import { trendChart } from './parts/trend.js';

const MAX_LISTED_PLAYERS = 200;

/** @param {Panel} panel */
export function showRegion({ id, signal, map, addPart }) {
  const [top, profile, players] = [addPart(), addPart(), addPart()];
  map.select({ region: id });
  live.watch(() => {
    const region = live.region(id);
    const asleep = () => notice('warn', 'No node runs it: it is asleep, or not part of the world.');
    patch(top, heading('Region', id), region ? summary(region) : asleep());
    if (!isInUse(players) || !players.hasChildNodes()) patch(players, region && playerList(region));
  }, signal);
  showProfile(profile, id, signal);
}

/** @param {Region} region */
function summary(region) {
  const { id, area, node, epoch, load } = region;
  const silence = node
    ? 'It has not answered within a second: it is loading, or far behind.'
    : 'It waits for a node.';
  return fragment(
    isOperator() &&
      buttonRow(
        button('Move', () => moveRegion(region)),
        button('Save a recording', () => saveRecording(region)),
      ),
    load ? loadFigures(region, load) : notice('bad', silence),
    trendChart(live.trends.get(id) ?? []),
    facts({
      Node: fragment(nodeLink(node), faint(` · epoch ${epoch}`)),
      Area: area ? `${place(area.min)} to ${place(area.max)}` : 'None: it keeps shared records',
      Entities: load && census(load),
    }),
  );
}

/** @param {Region} region @param {Load} load */
function loadFigures({ players }, { tick_ms, mailbox_depth }) {
  return figures({
    Tick: millis(tick_ms),
    'Of its budget': percent(tick_ms / live.budgetMs),
    Players: number(players.length),
    'Unread letters': number(mailbox_depth),
  });
}

/** @param {Load} load */
function census({ entities }) {
  const present = Object.entries(entities).filter(([, count]) => count > 0);
  return present.map(([kind, count]) => `${spaced(kind)} ${number(count)}`).join(' · ') || 'None';
}

/** @param {Region} region */
function playerList({ players }) {
  const listed = players.toSorted((a, b) => a.name.localeCompare(b.name)).slice(0, MAX_LISTED_PLAYERS);
  const rest = players.length - listed.length;
  if (listed.length === 0) return undefined;
  return section(
    'Players',
    element('ul', 'names', ...listed.map(({ id, name }) => element('li', '', link('player', id, name)))),
    rest > 0 && hint(`And ${number(rest)} more, whom the search finds.`),
  );
}
