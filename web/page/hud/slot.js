import { byId, element, setShown } from '../dom.js';
import { CLICK_SLACK } from '../play/controls.js';
import { describeStack } from '../tooltips.js';
import { stackName } from '../words.js';
import { itemIcon } from './icons.js';

/** @import { Catalogue, ItemStack } from '../../sdk/src/index.js' */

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
  #stack;

  /** @param {number | string} name @param {SlotActions} actions */
  constructor(name, { activate, release }) {
    const { button } = this;
    button.dataset.slot = String(name);
    button.addEventListener('pointerdown', (event) => this.#grab(event, release));
    for (const type of /** @type {const} */ (['dblclick', 'contextmenu'])) {
      button.addEventListener(type, (event) => {
        event.preventDefault();
        if (this.#stack) activate(event.shiftKey);
      });
    }
  }

  /** @param {Catalogue} catalogue @param {ItemStack | undefined} stack */
  show(catalogue, stack) {
    const { button } = this;
    const [item, quantity] = [stack?.item ?? '', String(stack?.quantity ?? 0)];
    this.#stack = stack;
    button.ariaLabel = stack ? stackName(catalogue, stack) : 'Empty slot';
    button.title = stack ? describeStack(catalogue, stack) : '';
    if (button.dataset.item === item && button.dataset.quantity === quantity) return;
    Object.assign(button.dataset, { item, quantity });
    button.replaceChildren(
      ...(stack ? [itemIcon(item), element('b', '', stack.quantity > 1 ? quantity : '')] : []),
    );
  }

  /**
   * Follows a drag until the button is let go.
   * @param {PointerEvent} press
   * @param {SlotActions['release']} release
   */
  #grab(press, release) {
    const [stack, { button }, carried] = [this.#stack, this, byId('carried')];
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
        // Another player may have changed the slot meanwhile.
        const isSame = this.#stack?.item === stack.item && this.#stack.instance === stack.instance;
        if (!carried.hidden && isSame) release(document.elementFromPoint(clientX, clientY), shiftKey);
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
