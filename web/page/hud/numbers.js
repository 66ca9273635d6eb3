import { byId, element, setShown } from '../dom.js';

/** @import { Client, Vector3, WorldEvent } from '../../sdk/src/index.js' */
/** @import { Frame } from '../render/frame.js' */
/** @import { Actors } from '../scene/actors.js' */

const MAX_NUMBERS = 24;
const MAX_DISTANCE = 45;
const SECONDS = 1.1;

/** Damage and healing, rising from where they happened. */
export class Numbers {
  #layer = byId('numbers');
  #client;
  #actors;
  /** Oldest first. @type {(Vector3 & {label: HTMLElement, drift: number, began: number})[]} */
  #live = [];

  /** @param {Client} client @param {Actors} actors */
  constructor(client, actors) {
    this.#client = client;
    this.#actors = actors;
    client.on('event', (event) => this.#add(event));
  }

  /** @param {Frame} frame */
  follow({ camera, time }) {
    while (this.#live.length > 0 && time - this.#live[0].began > SECONDS) this.#live.shift()?.label.remove();
    for (const { label, x, y, z, drift, began } of this.#live) {
      const progress = Math.max(time - began, 0) / SECONDS;
      const flight = Math.sqrt(progress);
      setShown(label, camera.project(x, y, z));
      const { projected } = camera;
      label.style.transform = `translate(${projected.x + drift * flight}px, ${projected.y - 55 * flight}px)`;
      label.style.opacity = String(1 - progress ** 4);
    }
  }

  /** @param {WorldEvent} event */
  #add({ kind, subject, amount }) {
    if ((kind !== 'damaged' && kind !== 'healed') || amount < 0.5) return;
    const actor = this.#actors.get(subject);
    const began = performance.now() / 1000;
    if (!actor || began - actor.shownAt > 1 || actor.distance > MAX_DISTANCE) return;
    const style = kind === 'healed' ? kind : subject === this.#client.character ? 'suffered' : 'dealt';
    const label = element('b', `number ${style}`, `${kind === 'healed' ? '+' : ''}${Math.round(amount)}`);
    label.hidden = true;
    this.#layer.append(label);
    const drift = (Math.random() < 0.5 ? -1 : 1) * (35 + 30 * Math.random());
    this.#live.push({ label, x: actor.x, y: actor.y + 0.8 * actor.height, z: actor.z, drift, began });
    if (this.#live.length > MAX_NUMBERS) this.#live.shift()?.label.remove();
  }
}
