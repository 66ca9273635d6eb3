import { folded } from '../accounts/account.js';
import { hasCode } from '../errors.js';

/** @import { Client } from '../../sdk/src/index.js' */
/** @import { Targeting } from './targeting.js' */

/** @typedef {{id: string, name: string}} Listener */
/** @typedef {{to: Listener, text: string}} Whisper */

/**
 * @typedef {object} Draft What is settled about the line that is being written.
 * @property {Listener} [replyTo]
 * @property {Listener} [target]
 * @property {Map<string, Promise<Listener | undefined>>} [lookups] By name.
 */

const MAX_SPEAKERS = 100;
/** Each costs a lookup, and the server allows few. A longer name needs quotes. */
const MAX_UNQUOTED_WORDS = 3;

/** Finds out whom a whisper is for. That never changes while its line is written, unless the name does. */
export class Whispers {
  #client;
  #targeting;
  /** Those who have been heard, latest first. @type {Listener[]} */
  #speakers = [];
  /** @type {Listener | undefined} */
  #lastWhisperer;

  /** @param {Client} client @param {Targeting} targeting */
  constructor(client, targeting) {
    this.#client = client;
    this.#targeting = targeting;
    client.on('chat', ({ channel, speaker: id, name }) => {
      if (!id) return;
      const others = this.#speakers.filter((known) => known.id !== id);
      this.#speakers = [{ id, name }, ...others].slice(0, MAX_SPEAKERS);
      if (channel === 'whisper') this.#lastWhisperer = { id, name };
    });
  }

  /** @param {string} text @param {Draft} draft @returns {Promise<Whisper>} */
  async reply(text, draft) {
    draft.replyTo ??= this.#lastWhisperer;
    if (!draft.replyTo) throw new Error('nobody has whispered to you');
    return { to: draft.replyTo, text };
  }

  /** @param {string} text @param {Draft} draft @returns {Promise<Whisper>} */
  async toTarget(text, draft) {
    const { target } = this.#targeting;
    draft.target ??= target?.kind === 'player' ? target : undefined;
    if (!draft.target) throw new Error('target a player, or write /w, a name and your words');
    return { to: draft.target, text };
  }

  /** @param {string} line a name and a message @param {Draft} draft @returns {Promise<Whisper>} */
  async byName(line, draft) {
    const readings = readingsOf(line);
    if (readings.length === 0) throw new Error('write /w, a name and your words');
    const found = await Promise.all(readings.map(({ name }) => this.#find(name, draft)));
    const whispers = found.flatMap((to, index) => (to ? { to, text: readings[index].text } : []));
    if (whispers.length === 0) throw new Error('nobody has that name');
    if (whispers.length === 1) return whispers[0];
    throw new Error(`put the name in quotes: ${whispers.map(({ to }) => `"${to.name}"`).join(' or ')}`);
  }

  /** @param {string} name @param {Draft} draft */
  #find(name, draft) {
    const players = [...this.#client.replica.entities.values()].filter(({ kind }) => kind === 'player');
    const known = [...players, ...this.#speakers].find((player) => folded(player.name) === folded(name));
    if (known) return known;
    const lookups = (draft.lookups ??= new Map());
    const lookUp = () =>
      this.#client.findPlayer(name).catch((error) => {
        if (hasCode(error, 'NO_SUCH_TARGET')) return undefined;
        lookups.delete(name);
        throw error;
      });
    if (!lookups.has(name)) lookups.set(name, lookUp());
    return lookups.get(name);
  }
}

/** Names may have spaces, so a line may divide into a name and a message in several ways. @param {string} line */
function readingsOf(line) {
  if (line.startsWith('"')) {
    const [, name, text] = /^"(.+?)"\s+(.*)$/s.exec(line) ?? [];
    return name ? [{ name, text }] : [];
  }
  const gaps = [...line.matchAll(/\s+/g)].slice(0, MAX_UNQUOTED_WORDS);
  return gaps.map(({ index }) => ({ name: line.slice(0, index), text: line.slice(index).trim() }));
}
