import { byId, byIdAs, element, setShown, setText } from '../dom.js';
import { CLICK_SLACK } from '../play/controls.js';
import { areAlike } from '../stacks.js';
import { itemName, stackName } from '../words.js';
import { itemIcon } from './icons.js';

/** @import { Client, ItemStack } from '../../sdk/src/index.js' */
/** @import { Targeting } from '../play/targeting.js' */
/** @import { Trading } from '../play/trading.js' */
/** @import { Toasts } from './toasts.js' */

/** @type {(stack: ItemStack, half: boolean) => number} */
const portionOf = ({ quantity }, half) => (half ? Math.ceil(quantity / 2) : quantity);

/** The inventory. It shows only what the server has saved, so nothing here ever has to be taken back. */
export class Bag {
  #panel = byId('bag');
  #carried = byId('carried');
  #client;
  #targeting;
  #trading;
  #toasts;
  /** @type {HTMLButtonElement[]} */
  #slots = [];
  #selected = -1;

  /** @param {Client} client @param {Targeting} targeting @param {Trading} trading @param {Toasts} toasts */
  constructor(client, targeting, trading, toasts) {
    this.#client = client;
    this.#targeting = targeting;
    this.#trading = trading;
    this.#toasts = toasts;
    this.#fill();
    client.on('inventory', () => this.#fill());
    client.on('rules', () => this.#fill());
    byId('use').addEventListener('click', () => this.#use(this.#selected));
    byId('give').addEventListener('click', (event) => this.#give(this.#selected, event.shiftKey));
    byId('drop').addEventListener('click', (event) => this.#drop(this.#selected, event.shiftKey));
  }

  get isOpen() {
    return !this.#panel.hidden;
  }

  /** The slot that was clicked last, which may be empty by now. */
  get selected() {
    return this.#selected;
  }

  toggle() {
    setShown(this.#panel, !this.isOpen);
  }

  refresh() {
    if (!this.isOpen) return;
    const { inventory, catalogue } = this.#client;
    const stack = inventory.get(this.#selected);
    this.#slots.forEach((slot, index) =>
      slot.classList.toggle('selected', !!stack && index === this.#selected),
    );
    setText(
      byId('selection'),
      stack ? stackName(catalogue, stack) : `${inventory.size} of ${this.#slots.length} slots`,
    );
    byIdAs('use', HTMLButtonElement).disabled = !catalogue.items.some(
      ({ id, usable }) => usable && id === stack?.item,
    );
    byIdAs('give', HTMLButtonElement).disabled = !stack || this.#targeting.target?.kind !== 'player';
    byIdAs('drop', HTMLButtonElement).disabled = !stack;
  }

  #fill() {
    const { inventory, catalogue } = this.#client;
    // A bag from a game that had larger ones may reach past the last slot.
    const count = Math.max(catalogue.inventorySlots, Math.max(...inventory.keys()) + 1);
    while (this.#slots.length < count) this.#addSlot(this.#slots.length);
    this.#slots.forEach((slot, index) => {
      const stack = inventory.get(index);
      const [item, quantity] = [stack?.item ?? '', String(stack?.quantity ?? 0)];
      slot.ariaLabel = stack ? stackName(catalogue, stack) : 'Empty slot';
      slot.title = stack ? itemName(catalogue, item) : '';
      if (slot.dataset.item === item && slot.dataset.quantity === quantity) return;
      Object.assign(slot.dataset, { item, quantity });
      slot.replaceChildren(
        ...(stack ? [itemIcon(item), element('b', '', stack.quantity > 1 ? quantity : '')] : []),
      );
    });
  }

  /** @param {number} index */
  #addSlot(index) {
    const slot = element('button', 'slot');
    slot.dataset.slot = String(index);
    slot.addEventListener('pointerdown', (event) => this.#grab(index, event));
    slot.addEventListener('click', () => (this.#selected = index));
    slot.addEventListener('dblclick', (event) => this.#activate(index, event.shiftKey));
    slot.addEventListener('contextmenu', (event) => {
      event.preventDefault();
      this.#activate(index, event.shiftKey);
    });
    this.#slots.push(slot);
    byId('slots').append(slot);
  }

  /** Follows a drag until the button is let go. @param {number} from @param {PointerEvent} press */
  #grab(from, press) {
    const stack = this.#client.inventory.get(from);
    if (!stack || press.button !== 0) return;
    const slot = this.#slots[from];
    const dragging = new AbortController();
    const options = { signal: dragging.signal };
    slot.setPointerCapture(press.pointerId);
    this.#carried.replaceChildren(itemIcon(stack.item));
    slot.addEventListener(
      'pointermove',
      ({ clientX: x, clientY: y }) => {
        if (Math.hypot(x - press.clientX, y - press.clientY) > CLICK_SLACK) setShown(this.#carried, true);
        this.#carried.style.transform = `translate(${x}px, ${y}px)`;
      },
      options,
    );
    slot.addEventListener(
      'pointerup',
      ({ clientX, clientY, shiftKey }) => {
        if (!this.#carried.hidden) this.#release(from, document.elementFromPoint(clientX, clientY), shiftKey);
      },
      options,
    );
    slot.addEventListener(
      'lostpointercapture',
      () => {
        dragging.abort();
        setShown(this.#carried, false);
      },
      options,
    );
  }

  /** @param {number} from @param {Element | null} over @param {boolean} half */
  #release(from, over, half) {
    const to = this.#slots.findIndex((slot) => slot.contains(over));
    if (to >= 0) this.#move(from, to, half);
    else if (byId('target').contains(over)) this.#give(from, half);
    else if (byId('trade').contains(over)) this.#offer(from, half);
    else if (over?.id === 'world') this.#drop(from, half);
  }

  /** @param {number} from @param {number} to @param {boolean} half */
  #move(from, to, half) {
    const client = this.#client;
    const [stack, other] = [client.inventory.get(from), client.inventory.get(to)];
    if (!stack || from === to) return;
    const maxStack = client.catalogue.items.find(({ id }) => id === stack.item)?.maxStack ?? 1;
    const canMerge = other && areAlike(stack, other) && other.quantity < maxStack;
    let command;
    if (!other && half && stack.quantity > 1) command = client.splitItems(from, to, portionOf(stack, half));
    else if (canMerge) command = client.mergeItems(from, to);
    else command = client.moveItems(from, to);
    void this.#toasts.attempt(command);
  }

  /** In a trade, nobody means to eat the goods. @param {number} slot @param {boolean} half */
  #activate(slot, half) {
    if (this.#trading.current) this.#offer(slot, half);
    else this.#use(slot);
  }

  /** @param {number} slot @param {boolean} half */
  #offer(slot, half) {
    const stack = this.#client.inventory.get(slot);
    if (stack) void this.#trading.add(slot, portionOf(stack, half));
  }

  /** @param {number} slot */
  #use(slot) {
    if (this.#client.inventory.has(slot)) void this.#toasts.attempt(this.#client.useItem(slot));
  }

  /** @param {number} slot @param {boolean} half */
  #drop(slot, half) {
    const stack = this.#client.inventory.get(slot);
    if (stack) void this.#toasts.attempt(this.#client.dropItems(slot, portionOf(stack, half)));
  }

  /** @param {number} slot @param {boolean} half */
  async #give(slot, half) {
    const stack = this.#client.inventory.get(slot);
    const { target } = this.#targeting;
    if (!stack) return;
    if (target?.kind !== 'player') return this.#toasts.refuse('Only players take gifts.');
    const given = (
      await this.#toasts.attempt(this.#client.giveItems(slot, portionOf(stack, half), target.id))
    )?.items;
    if (given)
      this.#toasts.gain(`You gave ${target.name} ${stackName(this.#client.catalogue, given)}`, given.item);
  }
}
