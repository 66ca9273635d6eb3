import { byId, element, setShown } from '../dom.js';
import { CLICK_SLACK } from '../play/controls.js';
import { areAlike } from '../stacks.js';
import { describeStack } from '../tooltips.js';
import { stackName } from '../words.js';
import { itemIcon } from './icons.js';

/** @import { Client, ItemStack } from '../../sdk/src/index.js' */
/** @import { Toasts } from './toasts.js' */

/**
 * @typedef {object} SlotActions `half` says that Shift is held.
 * @property {(half: boolean) => void} activate on a right-click or a double-click
 * @property {(over: Element | null, half: boolean) => void} release at the end of a drag
 */

/** @type {(stack: ItemStack, half: boolean) => number} */
export const portionOf = ({ quantity }, half) => (half ? Math.ceil(quantity / 2) : quantity);

/** A square that holds a stack: of the bag, the equipment or a container. */
export class Slot {
  button = element('button', 'slot');
  /** @type {ItemStack | undefined} */
  stack;
  #client;
  #toasts;

  /** @param {Client} client @param {Toasts} toasts @param {number | string} name @param {SlotActions} actions */
  constructor(client, toasts, name, { activate, release }) {
    const { button } = this;
    this.#client = client;
    this.#toasts = toasts;
    button.dataset.slot = String(name);
    button.addEventListener('pointerdown', (event) => this.#grab(event, release));
    for (const type of /** @type {const} */ (['dblclick', 'contextmenu'])) {
      button.addEventListener(type, (event) => {
        event.preventDefault();
        if (this.stack) activate(event.shiftKey);
      });
    }
  }

  /** A command on it is unanswered, so it may no longer hold what it shows. */
  get isBusy() {
    return this.button.ariaBusy === 'true';
  }

  /** @param {ItemStack | undefined} stack */
  show(stack) {
    const [{ button }, { catalogue }] = [this, this.#client];
    const [item, quantity] = [stack?.item ?? '', String(stack?.quantity ?? 0)];
    this.stack = stack;
    button.ariaLabel = stack ? stackName(catalogue, stack) : 'Empty slot';
    button.title = stack ? describeStack(catalogue, stack) : '';
    if (button.dataset.item === item && button.dataset.quantity === quantity) return;
    Object.assign(button.dataset, { item, quantity });
    button.replaceChildren(
      ...(stack ? [itemIcon(item), element('b', '', stack.quantity > 1 ? quantity : '')] : []),
    );
  }

  /**
   * Sends a command on the stack, unless what is shown may be out of date.
   * @template Result
   * @param {(stack: ItemStack) => Promise<Result>} command
   * @param {Slot[]} others those that it changes too
   */
  async act(command, ...others) {
    const slots = [this, ...others];
    const isCutOff = this.#client.status === 'resuming';
    if (isCutOff) this.#toasts.refuse('Wait until the connection is back.');
    if (isCutOff || !this.stack || slots.some(({ isBusy }) => isBusy)) return undefined;
    for (const { button } of slots) button.ariaBusy = 'true';
    const result = await this.#toasts.attempt(command(this.stack));
    for (const { button } of slots) button.ariaBusy = null;
    return result;
  }

  /**
   * Follows a drag until the button is let go.
   * @param {PointerEvent} press
   * @param {SlotActions['release']} release
   */
  #grab(press, release) {
    const [{ stack, button }, carried] = [this, byId('carried')];
    if (!stack || press.button !== 0) return;
    const dragging = new AbortController();
    const options = { signal: dragging.signal };
    button.setPointerCapture(press.pointerId);
    carried.replaceChildren(itemIcon(stack.item));
    button.addEventListener(
      'pointermove',
      ({ clientX: x, clientY: y }) => {
        if (Math.hypot(x - press.clientX, y - press.clientY) > CLICK_SLACK) setShown(carried, true);
        carried.style.transform = `translate(${x}px, ${y}px)`;
      },
      options,
    );
    button.addEventListener(
      'pointerup',
      ({ clientX, clientY, shiftKey }) => {
        // Another player may have closed its window, or changed the slot.
        if (carried.hidden || button.closest('[hidden]')) return;
        const over = document.elementFromPoint(clientX, clientY);
        if (this.stack && areAlike(this.stack, stack)) release(over, shiftKey);
        else this.#toasts.refuse('That stack is no longer there.');
      },
      options,
    );
    // The document hears of it even if the slot has gone.
    document.addEventListener(
      'lostpointercapture',
      () => {
        dragging.abort();
        setShown(carried, false);
      },
      options,
    );
  }
}
