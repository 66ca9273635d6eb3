import { EntityRef } from '../../sdk/src/index.js';
import { byId, element, setShown, setText } from '../dom.js';
import { distanceBetween } from '../maths.js';
import { asList, asNumber, asTable, asText } from '../values.js';
import { itemName } from '../words.js';

/** @import { Client, Data, Point, Value, Values } from '../../sdk/src/index.js' */
/** @import { Toasts } from './toasts.js' */

/** So much further off than at the start, or than the reach, the player has walked away. */
const LEAVING_METRES = 2;
const MAX_CHOICES = 128;
/** The choices that have a number key. */
const KEYED_CHOICES = 9;
/** A script that must ask a shared record replies nil, and sends the next dialogue a few ticks later. */
const LINGER_MS = 500;

/** What a script has someone say, and the player's choices. */
export class Dialogue {
  #client;
  #toasts;
  /** @type {{speaker?: Value, isLive: boolean, choices: Values[], spot: Point, range: number} | undefined} */
  #open;
  /** The event whose reply is awaited. @type {Promise<unknown> | undefined} */
  #asking;
  /** When a dialogue that has ended goes, unless another takes its place. @type {number | undefined} */
  #closesAt;

  /** @param {Client} client @param {Toasts} toasts */
  constructor(client, toasts) {
    this.#client = client;
    this.#toasts = toasts;
    client.on('scriptEvent', ({ name, data }) => name === 'dialogue' && this.show(data));
    client.on('inventory', () => this.#renew());
    byId('dialogue-close').addEventListener('click', () => this.close());
  }

  get isOpen() {
    return this.#open !== undefined;
  }

  /**
   * Emits an event, and shows the reply unless the player has closed the panel since.
   * @param {string} name
   * @param {Data} data
   */
  async ask(name, data) {
    if (this.#asking) return;
    const asking = (this.#asking = this.#client.emit(name, data));
    const before = this.#open;
    const showing = asking.then((reply) => {
      // A dialogue that was sent by itself may come ahead of the nil that was replied.
      const isOvertaken = reply === undefined && this.#open !== before;
      if (this.#asking === asking && !isOvertaken) this.show(reply);
    });
    await this.#toasts.attempt(showing);
    if (this.#asking === asking) this.#asking = undefined;
  }

  /** @param {Value | undefined} value Anything but a dialogue closes the panel. */
  show(value) {
    const { speaker, title, text, live, choices: offered } = asTable(value) ?? {};
    if (!asText(text)) return this.#end();
    const { replica, own, catalogue } = this.#client;
    const entity = speaker instanceof EntityRef ? replica.entities.get(speaker.id) : undefined;
    const spot = entity?.position ?? own.position;
    const range = Math.max(catalogue.reach, distanceBetween(spot, own.position)) + LEAVING_METRES;
    const choices = asList(offered).slice(0, MAX_CHOICES).map(asTable).filter((choice) => !!choice);
    this.#open = { speaker, isLive: live === true, choices, spot, range };
    this.#closesAt = undefined;
    byId('dialogue').classList.remove('ended');
    const heading = asText(title) || (entity?.name ?? '');
    // A shop or a bank sends its list anew after each choice, and the player keeps their place in it.
    const scrolled = heading === byId('dialogue-title').textContent ? byId('choices').scrollTop : 0;
    setText(byId('dialogue-title'), heading);
    setText(byId('dialogue-text'), asText(text));
    byId('choices').replaceChildren(...choices.map((choice, index) => this.#button(choice, index)));
    setShown(byId('dialogue'), true);
    byId('choices').scrollTop = scrolled;
  }

  /** Says whether it has taken the key. @param {string} code */
  handleKey(code) {
    const digit = /^(?:Digit|Numpad)([1-9])$/.exec(code)?.[1];
    if (!digit || !this.#open) return false;
    this.#choose(Number(digit) - 1);
    return true;
  }

  close() {
    this.#asking = undefined;
    this.#hide();
  }

  refresh() {
    const open = this.#open;
    if (open && distanceBetween(open.spot, this.#client.own.position) > open.range) this.close();
    else if (performance.now() >= (this.#closesAt ?? Infinity)) this.#hide();
  }

  /** Asks again for a dialogue that follows the bag, unless a reply is on its way. It holds up no choice. */
  async #renew() {
    if (!this.#open?.isLive || this.#asking) return;
    const { speaker: target } = this.#open;
    const reply = await this.#client.emit('interact', { target }).catch(() => undefined);
    const isStillOpen = this.#open?.isLive && JSON.stringify(this.#open.speaker) === JSON.stringify(target);
    if (reply !== undefined && isStillOpen) this.show(reply);
  }

  #hide() {
    this.#open = this.#closesAt = undefined;
    setShown(byId('dialogue'), false);
  }

  #end() {
    if (!this.#open) return;
    this.#open.choices = [];
    this.#open.isLive = false;
    this.#closesAt ??= performance.now() + LINGER_MS;
    byId('dialogue').classList.add('ended');
  }

  /** @param {number} index */
  #choose(index) {
    const choice = this.#open?.choices[index];
    if (choice && !choice.disabled) void this.ask('choose', { target: this.#open?.speaker, id: choice.id });
  }

  /** @param {Values} choice @param {number} index */
  #button({ text, item, quantity, disabled }, index) {
    // Scripts know only an item's id.
    const name = asText(item) && itemName(this.#client.catalogue, asText(item));
    const label = [asText(text), name && asNumber(quantity), name].filter(Boolean).join(' ');
    const key = element('kbd', '', index < KEYED_CHOICES ? String(index + 1) : '·');
    const button = element('button', 'choice', key, element('bdi', '', label));
    button.disabled = Boolean(disabled);
    button.addEventListener('click', () => this.#choose(index));
    return button;
  }
}
