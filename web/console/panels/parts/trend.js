import { live, TREND_SAMPLES } from '../../live/live.js';
import { costColour } from '../../ui/colours.js';
import { element } from '../../ui/dom.js';
import { millis } from '../../ui/format.js';

/** A column for each of a region's latest tick costs. @param {number[]} samples */
export function trendChart(samples) {
  const peak = Math.max(...samples, 0);
  // Or an idle region's noise would look like trouble.
  const top = Math.max(peak, live.budgetMs / 10);
  const columns = samples.map((ms) => {
    const column = element('span', '');
    column.style.height = `${((100 * ms) / top).toFixed(1)}%`;
    column.style.width = `${100 / TREND_SAMPLES}%`;
    column.style.backgroundColor = costColour(ms);
    return column;
  });
  const caption = `The last minute’s ticks, without their wait for physics: at most ${millis(peak)}`;
  return element('figure', 'trend', element('div', '', ...columns), element('figcaption', 'hint', caption));
}
