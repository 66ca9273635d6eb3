// The dialog that stands before every action.

/** @import { Child } from '../ui/dom.js' */
import { get, Refusal } from '../api/client.js';
import { pollNow } from '../live/poll.js';
import { element } from '../ui/dom.js';
import { counted, sentence } from '../ui/format.js';
import { toast } from '../ui/toasts.js';
import { button, buttonRow } from '../ui/widgets.js';

/** After these, nobody knows whether the action was done. */
const IN_DOUBT = ['UNREACHABLE', 'UNAVAILABLE', 'INTERNAL'];
const MAY_BE_DONE = 'It may have been done all the same.';
const PROGRESS_INTERVAL_MS = 500;

/**
 * @typedef {object} Action
 * @property {string} title
 * @property {string} consequence What will happen.
 * @property {string} verb On the button.
 * @property {Child[]} [fields]
 * @property {boolean} [isHarsh]
 * @property {boolean} [readsAll] It goes through the whole world, so its progress is shown.
 * @property {string} [ifInDoubt] What to do when it may or may not have been done.
 * @property {() => Promise<string | Report | Action>} perform Resolves with what to tell the operator, or
 *   with the next step to confirm.
 */

/** @typedef {{ title: string, details: Child[] }} Report It stays until the operator closes it. */

/** @param {Action} action */
export function confirmAction(action) {
  const { title, consequence, verb, fields = [], isHarsh } = action;
  const cancel = button('Cancel', () => dialog.close());
  const submit = element('button', isHarsh ? 'primary harsh' : 'primary', verb);
  const about = element('p', '', consequence);
  const { dialog, form } = openDialog(title, about, ...fields, buttonRow(cancel, submit));

  form.onsubmit = async (event) => {
    event.preventDefault();
    clearRefusal(form);
    // What has been sent cannot be called back.
    [submit.disabled, submit.textContent, cancel.textContent] = [true, 'Working…', 'Close'];
    const showProgress = async () => {
      const progress = await get(['progress']).catch(() => null);
      if (progress && submit.disabled) submit.textContent = `${counted(progress.records, 'record')}…`;
    };
    const timer = action.readsAll ? setInterval(showProgress, PROGRESS_INTERVAL_MS) : undefined;
    try {
      const result = await action.perform().finally(() => clearInterval(timer));
      const isAwaited = dialog.open;
      dialog.close();
      dialog.remove();
      if (typeof result === 'string') toast(result);
      else if ('details' in result) showReport(result);
      else if (isAwaited) confirmAction(result);
    } catch (cause) {
      const refusal = Refusal.from(cause);
      [submit.disabled, submit.textContent, cancel.textContent] = [false, verb, 'Cancel'];
      if (dialog.open) showRefusal(form, refusal, action);
      else toast(`${title}: ${refusal.message}`, 'bad');
    }
    pollNow();
  };
}

/** @param {Report} report */
function showReport({ title, details }) {
  const { form } = openDialog(title, ...details, buttonRow(element('button', 'primary', 'Close')));
  form.method = 'dialog';
}

/** @param {string} title @param {Child[]} children */
function openDialog(title, ...children) {
  const form = element('form', '', element('h2', '', title), ...children);
  const dialog = element('dialog', { ariaLabel: title, onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
  return { dialog, form };
}

/** @param {HTMLFormElement} form */
function clearRefusal(form) {
  form.querySelector('#refusal')?.remove();
  const control = form.querySelector('[aria-invalid]');
  ['aria-invalid', 'aria-describedby'].forEach((name) => control?.removeAttribute(name));
}

/** @type {(form: HTMLFormElement, refusal: Refusal, action: Action) => void} */
function showRefusal(form, { code, message, field = '' }, { ifInDoubt = MAY_BE_DONE }) {
  const group = groupFor(form, field);
  const text = sentence(group ? message.replace(`${field}: `, '') : message);
  const said = IN_DOUBT.includes(code) ? `${text}. ${ifInDoubt}` : text;
  const complaint = element('p', { id: 'refusal', role: 'alert' }, said);
  if (group) group.append(complaint);
  else form.lastElementChild?.before(complaint);

  const control = group?.querySelector('input, select, textarea');
  control?.setAttribute('aria-invalid', 'true');
  control?.setAttribute('aria-describedby', complaint.id);
  /** @type {HTMLElement | null} */ (control ?? form.querySelector('.primary'))?.focus();
}

/**
 * That of the field, or else of the nearest thing that it is part of.
 * @type {(form: Element, field: string) => Element | null}
 */
function groupFor(form, field) {
  if (!field) return null;
  const whole = field.slice(0, Math.max(0, field.lastIndexOf('.'), field.lastIndexOf('[')));
  return form.querySelector(`[data-field="${CSS.escape(field)}"]`) ?? groupFor(form, whole);
}
