// The ledger's lines about a keeper or an item, the latest first.

/** @import { History, Line } from '../../api/types.js' */
import { itemChoice } from '../../actions/fields.js';
import { get, Refusal } from '../../api/client.js';
import { element, isInUse, patch } from '../../ui/dom.js';
import { spaced } from '../../ui/format.js';
import { keeperLink, regionLink, stackLabel, traceLink } from '../../ui/links.js';
import { badge, button, failure, hint, section, time } from '../../ui/widgets.js';

const PAGE_LINES = 30;

export class HistoryView {
  /** @type {Line[]} */
  #lines = [];
  /** @type {string | null} */
  #before = null;
  #hasPaged = false;
  #stock = '';
  #request = new AbortController();
  #filter = itemChoice('All items');
  #list = element('ol', 'history');
  #foot = element('div', 'foot');
  #subject;
  #signal;
  #onLatest;

  /**
   * @param {HTMLElement} part
   * @param {string} subject
   * @param {AbortSignal} signal
   * @param {(line: Line | undefined) => void} [onLatest] Only for an item, which needs no filter.
   */
  constructor(part, subject, signal, onLatest) {
    this.#subject = subject;
    this.#signal = signal;
    this.#onLatest = onLatest;
    this.#filter.ariaLabel = 'Only this item';
    // It is kept with the step of the browser's history, so that Back from an item finds it as it was.
    this.#filter.value = history.state?.item ?? '';
    this.#filter.onchange = () => {
      history.replaceState({ item: this.#filter.value }, '');
      patch(this.#list);
      this.#load();
    };
    const refresh = button('Refresh', () => this.#load(), 'quiet');
    const tools = element('div', 'tools', !onLatest && this.#filter, refresh);
    part.append(section('History', tools, this.#list, this.#foot));
    this.#load();
  }

  /** Reads anew if the keeper's items have changed, unless the operator is reading. @param {string} stock */
  follow(stock) {
    if (stock === this.#stock || this.#hasPaged || isInUse(this.#list)) return;
    if (this.#stock) this.#load();
    this.#stock = stock;
  }

  /** @param {string} [before] */
  async #load(before) {
    this.#request.abort();
    this.#request = new AbortController();
    const signal = AbortSignal.any([this.#signal, this.#request.signal]);
    this.#hasPaged = Boolean(before);
    if (!this.#list.hasChildNodes()) patch(this.#foot, hint('Reading the ledger…'));
    try {
      const query = { item: this.#filter.value, limit: PAGE_LINES, before };
      /** @type {History} */
      const page = await get(['history', this.#subject], { query, signal });
      [this.#lines, this.#before] = [before ? [...this.#lines, ...page.lines] : page.lines, page.before];
      this.#show();
    } catch (cause) {
      if (signal.aborted) return;
      patch(
        this.#foot,
        failure(Refusal.from(cause)),
        button('Try again', () => this.#load(before)),
      );
    }
  }

  #show() {
    const before = this.#before;
    const end = this.#lines.length > 0 ? 'The ledger has nothing older.' : 'The ledger has nothing on this.';
    patch(this.#list, ...this.#lines.map((line) => entry(line, this.#subject)));
    patch(this.#foot, before ? button('Show older', () => this.#load(before)) : hint(end));
    this.#onLatest?.(this.#lines[0]);
  }
}

/**
 * Whether the subject has gained or lost by it; or for an item, has begun or ended.
 * @param {Line} line
 * @param {string} subject
 */
function directionOf({ from, to }, subject) {
  if (from?.id === to?.id) return 'within';
  if (!to || from?.id === subject) return 'loss';
  return !from || to.id === subject ? 'gain' : 'within';
}

/** @param {Line} line @param {string} subject */
function entry(line, subject) {
  const { at, tick, region, from, to, reason, note, trace_id } = line;
  const ends = [from ? keeperLink(from) : 'made', to ? keeperLink(to) : 'destroyed'];
  // New metadata moves nothing.
  const way = reason === 'metadata' ? ['in ', ends[1]] : [ends[0], ' → ', ends[1]];
  const where = element('span', { title: `Tick ${tick}` }, regionLink(region));
  return element(
    'li',
    directionOf(line, subject),
    element('p', '', element('strong', '', stackLabel(line)), badge(spaced(reason)), time(at)),
    element(
      'p',
      '',
      element('span', '', ...way),
      element('span', 'source', where, trace_id && traceLink(trace_id)),
    ),
    note && element('p', 'note', note),
  );
}
