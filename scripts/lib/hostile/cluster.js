// The drill's local cluster: its admin API, and guests on plain WebSockets, since the SDK keeps the rules.

import { setTimeout as sleep } from 'node:timers/promises';
import WebSocket from 'ws';

/**
 * @typedef {{ zone: string, x: number, z: number }} Place
 * @typedef {{ id: string, zone: string, area: any, node: string | null, epoch: number, load: any }} Region
 */

const PORT = Number(process.argv[2]);
const GATEWAY_PORTS = [PORT, PORT + 2];
let guests = 0;

/** @param {string} path @param {object} [body] makes it a POST */
export async function admin(path, body) {
  const response = await fetch(`http://127.0.0.1:${PORT + 1}/admin/v1${path}`, {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${process.env.MARCHLAND_ADMIN_TOKEN}`, 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return body ? undefined : response.json();
}

/** @returns {Promise<Region[]>} */
export const awakeRegions = async () => (await admin('/regions')).regions;

/** How often each outcome was seen, such as `spin SCRIPT_FAILED`. @type {Map<string, number>} */
export const outcomes = new Map();

/** @param {string} outcome */
const count = (outcome) => outcomes.set(outcome, (outcomes.get(outcome) ?? 0) + 1);

/** @param {{ code: string }} error */
const codeOf = (error) => error.code.replace('ERROR_CODE_', '');

/** A new account. Once its connection has closed, nothing that it waits for ever comes. */
export class Guest {
  acknowledges = true;
  /** @type {Map<number, (result: any) => void>} */
  unanswered = new Map();
  #commandNumber = 0;
  #zone = '';

  /** @param {string} role names it in the outcomes */
  constructor(role) {
    this.socket = new WebSocket(`ws://127.0.0.1:${GATEWAY_PORTS[guests++ % 2]}/ws`, 'marchland.v1.json');
    this.socket.on('open', () => this.send({ hello: {} }));
    this.socket.on('error', () => count(`${role} cut off`));
    this.socket.on('message', (text) => this.#receive(role, JSON.parse(String(text))));
    this.closed = new Promise((resolve) => this.socket.on('close', resolve));
  }

  get isOpen() {
    return this.socket.readyState === WebSocket.OPEN;
  }

  /** @param {object} message */
  send(message) {
    this.socket.send(JSON.stringify(message));
  }

  /** @param {string} label names it in the outcomes @param {object} action @returns {Promise<any>} */
  async command(label, action) {
    const number = ++this.#commandNumber;
    this.send({ commands: [{ number, ...action }] });
    const result = await new Promise((resolve) => this.unanswered.set(number, resolve));
    this.unanswered.delete(number);
    count(`${label} ${result.refusal ? codeOf(result.refusal) : 'ok'}`);
    return result;
  }

  /** @param {string} name @param {object} [data] */
  emit(name, data) {
    return this.command(name, { emit: { name, data } });
  }

  /** @param {Place} place */
  async visit({ zone, x, z }) {
    await this.#until(() => this.#zone !== '');
    const data = { table: { fields: { zone: { text: zone }, position: { vector: { x, z } } } } };
    while ((await this.emit('visit', data)).refusal) await sleep(100);
    await this.#until(() => this.#zone === zone);
  }

  /** @param {() => boolean} condition */
  #until(condition) {
    return new Promise((resolve) => {
      const check = () => condition() && resolve(this.socket.off('message', check));
      this.socket.on('message', check);
      check();
    });
  }

  /** @param {string} role @param {any} message */
  #receive(role, { welcome, update, goodbye }) {
    if (goodbye) count(`${role} closed ${codeOf(goodbye)}`);
    this.#zone = (welcome ?? update)?.zone?.name ?? this.#zone;
    const notices = update?.notices ?? [];
    for (const { result } of notices) if (result) this.unanswered.get(Number(result.command))?.(result);
    if (notices.length > 0 && this.acknowledges) this.send({ noticeAck: notices.at(-1).number });
  }
}

/**
 * Plays one guest after another, until the process exits.
 * @param {string} role @param {Place} place @param {(guest: Guest) => unknown} play
 */
export async function keepPlaying(role, place, play) {
  for (;;) {
    const guest = new Guest(role);
    guest.visit(place).then(() => play(guest));
    await guest.closed;
    await sleep(100);
  }
}
