/** @import { Region } from '../../api/types.js' */
import { byCost, live } from '../../live/live.js';
import { costColour } from '../../ui/colours.js';
import { fragment, isInUse, patch } from '../../ui/dom.js';
import { millis, number } from '../../ui/format.js';
import { nodeLink, regionLink } from '../../ui/links.js';
import { badge, bar, hint, section, table } from '../../ui/widgets.js';

const MAX_ROWS = 12;

/** It holds still while it is in use. @param {HTMLElement} part @param {Region[]} regions */
export function showBusiest(part, regions) {
  if (isInUse(part) && part.querySelector('table')) return;
  const rows = byCost(regions)
    .slice(0, MAX_ROWS)
    .map(({ id, node, load, players }) => [
      regionLink(id),
      nodeLink(node),
      number(players.length),
      load
        ? fragment(millis(load.tick_ms), bar(load.tick_ms / live.budgetMs, costColour(load.tick_ms)))
        : badge('silent', 'bad'),
    ]);
  const list =
    rows.length > 0 ? table(['Region', 'Node', '#Players', '#Tick'], rows) : hint('None is awake.');
  patch(part, section('Busiest regions', list));
}
