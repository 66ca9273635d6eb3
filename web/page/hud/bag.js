import { byId, byIdAs, setShown, setText } from '../dom.js';
import { areAlike } from '../stacks.js';
import { stackName } from '../words.js';
import { Equipment } from './equipment.js';
import { Slot, portionOf } from './slot.js';

/** @import { Client, ItemStack } from '../../sdk/src/index.js' */
/** @import { Targeting } from '../play/targeting.js' */
/** @import { Trading } from '../play/trading.js' */
/** @import { Toasts } from './toasts.js' */

/** The inventory. It shows only what the server has saved, so nothing here ever has to be taken back. */
export class Bag {
  #panel = byId('bag');
  #client;
  #targeting;
  #trading;
  #toasts;
  #equipment;
  /** @type {Slot[]} */
  #slots = [];
  /** @type {{slot: number, stack: ItemStack} | undefined} */
  #selection;

  /** @param {Client} client @param {Targeting} targeting @param {Trading} trading @param {Toasts} toasts */
  constructor(client, targeting, trading, toasts) {
    this.#client = client;
    this.#targeting = targeting;
    this.#trading = trading;
    this.#toasts = toasts;
    this.#equipment = new Equipment(client, toasts);
    this.#fill();
    client.on('inventory', () => this.#fill());
    client.on('rules', () => this.#fill());
    byId('equip').addEventListener('click', () => this.#equip(this.selected));
    byId('use').addEventListener('click', () => this.#use(this.selected));
    byId('give').addEventListener('click', (event) => this.#give(this.selected, event.shiftKey));
    byId('drop').addEventListener('click', (event) => this.#drop(this.selected, event.shiftKey));
  }

  get isOpen() {
    return !this.#panel.hidden;
  }

  /** The slot of the stack that was clicked last, or -1 if that stack has left it. */
  get selected() {
    return this.#selection?.slot ?? -1;
  }

  toggle() {
    setShown(this.#panel, !this.isOpen);
  }

  /**
   * Opens and closes with a window, so that no click or drag that was meant for that one does something else.
   * @param {HTMLElement} window
   * @param {boolean} isShown
   */
  accompany(window, isShown) {
    if (window.hidden === isShown) setShown(this.#panel, isShown);
    setShown(window, isShown);
  }

  refresh() {
    if (!this.isOpen) return;
    const { inventory, catalogue } = this.#client;
    const [stack, type] = [inventory.get(this.selected), this.#typeIn(this.selected)];
    this.#slots.forEach(({ button }, index) => button.classList.toggle('selected', index === this.selected));
    setText(
      byId('selection'),
      stack ? stackName(catalogue, stack) : `${inventory.size} of ${this.#slots.length} slots`,
    );
    setShown(byId('equip'), Boolean(type?.slots.length));
    byIdAs('use', HTMLButtonElement).disabled = !type?.usable;
    byIdAs('give', HTMLButtonElement).disabled = !stack || this.#targeting.target?.kind !== 'player';
    byIdAs('drop', HTMLButtonElement).disabled = !stack;
  }

  /** @param {number} slot @param {(stack: ItemStack) => number} quantityOf */
  offer(slot, quantityOf) {
    void this.#slots[slot]?.act((stack) => this.#trading.add(slot, quantityOf(stack)));
  }

  #fill() {
    const { inventory, catalogue } = this.#client;
    // A bag from a game that had larger ones may reach past the last slot.
    const count = Math.max(catalogue.inventorySlots, Math.max(...inventory.keys()) + 1);
    while (this.#slots.length < count) this.#addSlot(this.#slots.length);
    this.#slots.forEach((slot, index) => slot.show(inventory.get(index)));
    const [before, now] = [this.#selection?.stack, inventory.get(this.selected)];
    if (!before || !now || !areAlike(before, now)) this.#selection = undefined;
  }

  /** @param {number} index */
  #addSlot(index) {
    const slot = new Slot(this.#client, this.#toasts, index, {
      activate: (half) => this.#activate(index, half),
      release: (over, half) => this.#release(index, over, half),
    });
    slot.button.addEventListener('click', () => {
      this.#selection = slot.stack && !slot.isBusy ? { slot: index, stack: slot.stack } : undefined;
    });
    this.#slots.push(slot);
    byId('slots').append(slot.button);
  }

  /** @param {number} slot */
  #typeIn(slot) {
    const { inventory, catalogue } = this.#client;
    return catalogue.items.find(({ id }) => id === inventory.get(slot)?.item);
  }

  /** @param {number} from @param {Element | null} over @param {boolean} half */
  #release(from, over, half) {
    const to = this.#slots.findIndex(({ button }) => button.contains(over));
    if (to >= 0) this.#move(from, to, half);
    else if (byId('equipment').contains(over)) this.#equip(from, this.#equipment.slotAt(over));
    else if (byId('container').contains(over)) this.#stow(from, half);
    else if (byId('trade').contains(over)) this.offer(from, (stack) => portionOf(stack, half));
    // Beside an open window, it has most likely missed that.
    else if (this.#trading.current || this.#client.container) this.#toasts.refuse('It stays in your bag.');
    else if (byId('target').contains(over)) void this.#give(from, half);
    else if (over?.id === 'world') void this.#drop(from, half);
  }

  /** @param {number} from @param {number} to @param {boolean} half */
  #move(from, to, half) {
    const [client, source, target] = [this.#client, this.#slots[from], this.#slots[to]];
    const [stack, other] = [source.stack, target.stack];
    if (!stack || from === to) return;
    const room = other && areAlike(stack, other) ? (this.#typeIn(from)?.maxStack ?? 1) - other.quantity : 0;
    const portion = portionOf(stack, half);
    const isPart = portion < stack.quantity;
    if (isPart && !other) void source.act(() => client.splitItems(from, to, portion), target);
    else if (isPart && portion < room) this.#mergePart(from, to, portion);
    else void source.act(() => (room > 0 ? client.mergeItems(from, to) : client.moveItems(from, to)), target);
  }

  /**
   * A merge takes all that fits, so the part goes by way of a free slot.
   * @type {(from: number, to: number, quantity: number) => void}
   */
  #mergePart(from, to, quantity) {
    const [client, slots] = [this.#client, this.#slots];
    const via = slots.findIndex(({ stack, isBusy }) => !stack && !isBusy);
    if (via < 0) return this.#toasts.refuse('Splitting a stack takes a free slot.');
    const merge = () => Promise.all([client.splitItems(from, via, quantity), client.mergeItems(via, to)]);
    void slots[from].act(merge, slots[via], slots[to]);
  }

  /** In a trade, nobody means to eat the goods. @param {number} slot @param {boolean} half */
  #activate(slot, half) {
    if (this.#trading.current) this.offer(slot, (stack) => portionOf(stack, half));
    else if (this.#client.container) this.#stow(slot, half);
    else if (this.#typeIn(slot)?.slots.length) this.#equip(slot);
    else this.#use(slot);
  }

  /** @param {number} slot @param {string} [into] */
  #equip(slot, into) {
    void this.#slots[slot]?.act(() => this.#client.equip(slot, into));
  }

  /** @param {number} slot @param {boolean} half */
  #stow(slot, half) {
    void this.#slots[slot].act((stack) => this.#client.putInContainer(slot, portionOf(stack, half)));
  }

  /** @param {number} slot */
  #use(slot) {
    void this.#slots[slot]?.act(() => this.#client.useItem(slot));
  }

  /** @param {number} slot @param {boolean} half */
  #drop(slot, half) {
    return this.#partWith(slot, half, 'You dropped', (quantity) => this.#client.dropItems(slot, quantity));
  }

  /** @param {number} slot @param {boolean} half */
  async #give(slot, half) {
    const { target } = this.#targeting;
    if (target?.kind !== 'player') return this.#toasts.refuse('Only players take gifts.');
    const give = (/** @type {number} */ quantity) => this.#client.giveItems(slot, quantity, target.id);
    return this.#partWith(slot, half, `You gave ${target.name}`, give);
  }

  /**
   * @param {number} slot
   * @param {boolean} half
   * @param {string} words that begin the toast
   * @param {(quantity: number) => Promise<unknown>} command
   */
  async #partWith(slot, half, words, command) {
    await this.#slots[slot]?.act(async (stack) => {
      const quantity = portionOf(stack, half);
      // A stack that waits for room moves in at once, and may look the same.
      if (quantity === stack.quantity) this.#selection = undefined;
      await command(quantity);
      this.#toasts.gain(`${words} ${stackName(this.#client.catalogue, { ...stack, quantity })}`, stack.item);
    });
  }
}
