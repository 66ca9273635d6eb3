// Where a region's time goes.

/** @import { Expense, Profile } from '../../api/types.js' */
import { get } from '../../api/client.js';
import { live } from '../../live/live.js';
import { poll } from '../../live/poll.js';
import { element, fragment, patch } from '../../ui/dom.js';
import { counted, millis, percent } from '../../ui/format.js';
import { bar, button, faint, failure, hint, notice, section, table } from '../../ui/widgets.js';

const SECONDS = 1;
/** Timing each script costs a little, so the region is left alone for most of the time. */
const INTERVAL_MS = 4000;
const FEW = 7;

/** @param {HTMLElement} part @param {string} region @param {AbortSignal} signal */
export function showProfile(part, region, signal) {
  /** @type {Profile | undefined} */
  let profile;
  let [isHeld, showsAll] = [false, false];

  /** @type {(title: string, expenses: Expense[], whole: Expense, colour: string) => Node} */
  function expenseTable(title, expenses, whole, colour) {
    const rows = expenses.slice(0, showsAll ? undefined : FEW).map((it) => {
      const share = it.ms_per_tick / (whole.ms_per_tick || 1);
      const phase = it.phase && it.phase !== it.name && faint(` ${it.phase}`);
      return [
        element('span', { title: counted(it.calls, 'call') }, it.name, phase),
        millis(it.ms_per_tick),
        faint(millis(it.longest_ms)),
        fragment(percent(share), bar(share, colour)),
      ];
    });
    return table([title, '#A tick', '#Longest', '#Share'], rows);
  }

  function show() {
    if (!profile) return patch(part, section('Time by system', hint('Measuring…')));
    const { ticks, overruns, whole, systems, scripts } = profile;
    const longest = millis(whole.longest_ms);
    const hold = button(isHeld ? 'Resume' : 'Hold', toggleHold, 'quiet');
    const more = button(showsAll ? 'Show the costliest' : 'Show all', toggleAll, 'quiet');
    patch(
      part,
      section(
        'Time by system',
        element('div', 'tools', more, hold),
        expenseTable('System', systems, whole, 'var(--accent)'),
        hint(`${counted(ticks, 'tick')}, of ${millis(whole.ms_per_tick)} on average and ${longest} at most.`),
        overruns > 0 && notice('warn', `${counted(overruns, 'tick')} ended after the next was due.`),
      ),
      section(
        'Time by script',
        scripts.length > 0
          ? expenseTable('Script', scripts, whole, 'var(--gold)')
          : hint('No script ran in those ticks.'),
      ),
    );
  }

  function toggleHold() {
    isHeld = !isHeld;
    show();
  }

  function toggleAll() {
    showsAll = !showsAll;
    show();
  }

  async function measure() {
    if (isHeld) return;
    if (!live.region(region)) return patch(part);
    const taken = await get(['regions', region, 'profile'], { query: { seconds: SECONDS }, signal });
    if (!isHeld) profile = taken;
    show();
  }

  show();
  poll(signal, INTERVAL_MS, measure, (refusal) => patch(part, section('Time by system', failure(refusal))));
}
