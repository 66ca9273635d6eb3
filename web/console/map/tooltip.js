/** @import { Scene } from './scene.js' */
import { byId, element, patch } from '../ui/dom.js';
import { counted, millis } from '../ui/format.js';
import { faint } from '../ui/widgets.js';

const OFFSET_PIXELS = 14;

/** @typedef {ReturnType<Scene['pick']> & { x: number, y: number }} Pointed */

/** @param {Pointed} pointed */
function describe({ crowd, player, region }) {
  if (crowd) return [counted(crowd.count, 'player'), 'Click to look closer'];
  if (player) return [player.name, region?.id];
  if (!region) return undefined;
  const load = region.load ? millis(region.load.tick_ms) : 'no answer';
  return [region.id, `${region.node ?? 'no node'} · ${load} · ${counted(region.players.length, 'player')}`];
}

/** @param {HTMLElement} canvas @param {Pointed | undefined} pointed */
export function showTooltip(canvas, pointed) {
  const [tooltip, lines] = [byId('tooltip'), pointed && describe(pointed)];
  tooltip.hidden = !lines;
  canvas.classList.toggle('pointing', Boolean(lines));
  if (!pointed || !lines) return;
  patch(tooltip, element('strong', '', lines[0]), faint(lines[1]));
  const left = Math.min(pointed.x + OFFSET_PIXELS, canvas.clientWidth - tooltip.offsetWidth);
  const top = Math.min(pointed.y + OFFSET_PIXELS, canvas.clientHeight - tooltip.offsetHeight);
  tooltip.style.translate = `${left}px ${top}px`;
}
