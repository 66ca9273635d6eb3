// Which node runs what.

/** @import { Region, ZoneNode } from '../api/types.js' */
import { call } from '../api/client.js';
import { live, playersIn } from '../live/live.js';
import { counted, millis } from '../ui/format.js';
import { confirmAction } from './confirm.js';
import { choice, field } from './fields.js';

/** @param {Region} region */
export function moveRegion({ id, node }) {
  const others = live.nodes.filter((it) => it.id !== node && !it.draining);
  const to = choice(
    others
      .sort((a, b) => a.tick_ms - b.tick_ms)
      .map((it) => [it.id, `${it.id}: ${counted(it.regions, 'region')}, ${millis(it.tick_ms)}`]),
  );
  if (others.length === 0) to.append(new Option('No other node takes regions', ''));
  to.required = true;
  confirmAction({
    title: `Move ${id}`,
    consequence:
      'The region moves between two ticks, and its players stay connected. Balancing leaves it on the new ' +
      'node for ten minutes.',
    verb: 'Move',
    fields: [field('to', 'To the node', to)],
    async perform() {
      await call('POST', ['regions', id, 'move'], { body: { to: to.value } });
      return `${id} is now on ${to.value}.`;
    },
  });
}

/** @param {ZoneNode} node */
export function drain({ id, regions }) {
  const players = counted(playersIn(live.regions.filter(({ node }) => node === id)), 'player');
  confirmAction({
    title: `Drain ${id}`,
    consequence:
      `Other nodes take its ${counted(regions, 'region')}, with ${players}, and nobody is disconnected. ` +
      'It gets no more until it is undrained or restarts, unless no other node can take them.',
    verb: 'Drain',
    isHarsh: true,
    async perform() {
      await call('PUT', ['nodes', id, 'drain']);
      return `${id} is drained.`;
    },
  });
}

/** @param {ZoneNode} node */
export function undrain({ id }) {
  confirmAction({
    title: `Undrain ${id}`,
    consequence: 'It takes regions again, and balancing may move some to it.',
    verb: 'Undrain',
    async perform() {
      await call('DELETE', ['nodes', id, 'drain']);
      return `${id} takes regions again.`;
    },
  });
}
