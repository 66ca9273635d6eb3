import { byId, byIdAs, setShown, setText } from '../dom.js';
import { areAlike } from '../stacks.js';
import { stackName } from '../words.js';
import { Equipment } from './equipment.js';
import { Slot, portionOf } from './slot.js';

/** @import { Client } from '../../sdk/src/index.js' */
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
  #selected = -1;
  /** The windows that have opened it. @type {Set<object>} */
  #openedFor = new Set();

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
    byId('equip').addEventListener('click', () => this.#equip(this.#selected));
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
    this.#openedFor.clear();
    setShown(this.#panel, !this.isOpen);
  }

  /**
   * Opens and closes with a window, unless the player has opened it.
   * @param {object} window
   * @param {boolean} isShown
   */
  accompany(window, isShown) {
    if (isShown && (!this.isOpen || this.#openedFor.size > 0)) this.#openedFor.add(window);
    else if (!this.#openedFor.delete(window)) return;
    setShown(this.#panel, this.#openedFor.size > 0);
  }

  refresh() {
    if (!this.isOpen) return;
    const { inventory, catalogue } = this.#client;
    const [stack, type] = [inventory.get(this.#selected), this.#typeIn(this.#selected)];
    this.#slots.forEach(({ button }, index) =>
      button.classList.toggle('selected', !!stack && index === this.#selected),
    );
    setText(
      byId('selection'),
      stack ? stackName(catalogue, stack) : `${inventory.size} of ${this.#slots.length} slots`,
    );
    setShown(byId('equip'), Boolean(type?.slots.length));
    byIdAs('use', HTMLButtonElement).disabled = !type?.usable;
    byIdAs('give', HTMLButtonElement).disabled = !stack || this.#targeting.target?.kind !== 'player';
    byIdAs('drop', HTMLButtonElement).disabled = !stack;
  }

  #fill() {
    const { inventory, catalogue } = this.#client;
    // A bag from a game that had larger ones may reach past the last slot.
    const count = Math.max(catalogue.inventorySlots, Math.max(...inventory.keys()) + 1);
    while (this.#slots.length < count) this.#addSlot(this.#slots.length);
    this.#slots.forEach((slot, index) => slot.show(catalogue, inventory.get(index)));
  }

  /** @param {number} index */
  #addSlot(index) {
    const slot = new Slot(index, {
      activate: (half) => this.#activate(index, half),
      release: (over, half) => this.#release(index, over, half),
    });
    slot.button.addEventListener('click', () => (this.#selected = index));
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
    else if (byId('target').contains(over)) this.#give(from, half);
    else if (byId('trade').contains(over)) this.#offer(from, half);
    else if (over?.id === 'world') this.#drop(from, half);
  }

  /** @param {number} from @param {number} to @param {boolean} half */
  #move(from, to, half) {
    const client = this.#client;
    const [stack, other] = [client.inventory.get(from), client.inventory.get(to)];
    if (!stack || from === to) return;
    const maxStack = this.#typeIn(from)?.maxStack ?? 1;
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
    else if (this.#client.container) this.#stow(slot, half);
    else if (this.#typeIn(slot)?.slots.length) this.#equip(slot);
    else this.#use(slot);
  }

  /** @param {number} slot @param {string} [into] */
  #equip(slot, into) {
    void this.#toasts.attempt(this.#client.equip(slot, into));
  }

  /** @param {number} slot @param {boolean} half */
  #stow(slot, half) {
    const stack = this.#client.inventory.get(slot);
    if (stack) void this.#toasts.attempt(this.#client.putInContainer(slot, portionOf(stack, half)));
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
