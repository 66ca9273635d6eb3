/** @import { Panel } from '../shell/inspector.js' */
import { live, playersIn } from '../live/live.js';
import { isUnknown, zoneTitle } from '../map/zone-picker.js';
import { patch } from '../ui/dom.js';
import { millis, number, place } from '../ui/format.js';
import { facts, figures, heading, notice, section } from '../ui/widgets.js';
import { showBusiest } from './parts/regions.js';

/** What shows while nothing else is selected. @param {Panel} panel */
export function showZone({ id, signal, map, addPart }) {
  const nameNow = () => id || live.world.zones[0].name;
  const [top, busiest, help] = [addPart(), addPart(), addPart()];
  map.showZone(nameNow());
  live.watch(() => {
    const name = nameNow();
    const bounds = live.zone(name)?.bounds;
    const regions = live.regions.filter(({ zone }) => zone === name || zone.startsWith(`${name}~`));
    const worst = Math.max(0, ...regions.map(({ load }) => load?.tick_ms ?? 0));
    patch(
      top,
      heading(name.includes('~') ? 'Instance' : 'Zone', zoneTitle(name)),
      isUnknown(name) && notice('warn', 'The game has no such zone now.'),
      figures({
        Players: number(playersIn(regions)),
        'Regions awake': number(regions.length),
        'Slowest tick': millis(worst),
        Budget: millis(live.budgetMs),
      }),
      bounds && facts({ Bounds: `${place(bounds.min)} to ${place(bounds.max)}` }),
    );
    showBusiest(busiest, regions);
  }, signal);
  const pointers = facts({
    'A lost item': 'Search for the player, filter the history by the item, and click its id.',
    Lag: 'Colour the map by tick cost, and click the region for its time by system and script.',
    Keys: '/ searches. On the map, arrows pan, + and − zoom, and 0 fits.',
  });
  patch(help, section('Where to look', pointers));
}
