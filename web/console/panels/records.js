/** @import { Panel } from '../shell/inspector.js' */
import { textInput } from '../actions/fields.js';
import { get } from '../api/client.js';
import { element, patch } from '../ui/dom.js';
import { link } from '../ui/links.js';
import { go } from '../ui/route.js';
import { heading } from '../ui/widgets.js';
import { showPages } from './parts/pages.js';

const PAGE_RECORDS = 100;

/** @param {Panel} panel */
export function showRecords({ id: kind, signal, addPart }) {
  const box = textInput({ value: kind, required: true, ariaLabel: 'Kind', placeholder: 'A kind, as guild' });
  const form = element('form', 'row', box, element('button', '', 'List'));
  form.onsubmit = (event) => {
    event.preventDefault();
    go('records', box.value.trim());
  };
  patch(addPart(), heading('Shared records', kind || 'By kind'), form);
  if (!kind) return;

  const words = { more: 'Show more', none: 'There is no record of that kind.' };
  showPages(addPart(), element('ul', 'names'), words, async (cursor) => {
    const query = { limit: PAGE_RECORDS, after: cursor };
    /** @type {{ records: { id: string, key: string }[], after: string | null }} */
    const { records, after } = await get(['records', kind], { query, signal });
    return { rows: records.map(({ id, key }) => element('li', '', link('entity', id, key))), next: after };
  });
}
