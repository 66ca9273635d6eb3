// A list that the API gives a page at a time.

import { Refusal } from '../../api/client.js';
import { element, patch } from '../../ui/dom.js';
import { button, failure, hint } from '../../ui/widgets.js';

/** @typedef {string | number | null} Cursor */

/**
 * @param {HTMLElement} part
 * @param {HTMLElement} list
 * @param {{ more: string, none: string }} words
 * @param {(cursor: Cursor) => Promise<{ rows: HTMLElement[], next: Cursor }>} read
 */
export function showPages(part, list, { more, none }, read) {
  const foot = element('div', 'foot');
  part.replaceChildren(list, foot);

  /** @param {Cursor} cursor */
  async function load(cursor) {
    patch(foot, hint('Reading…'));
    try {
      const { rows, next } = await read(cursor);
      list.append(...rows);
      patch(foot, next ? button(more, () => load(next)) : !list.hasChildNodes() && hint(none));
    } catch (cause) {
      patch(foot, failure(Refusal.from(cause)), button('Try again', () => load(cursor)));
    }
  }

  load(null);
}
