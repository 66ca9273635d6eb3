import { MarchlandError } from '../../sdk/src/index.js';
import { appendBounded, byId, byIdAs, element } from '../dom.js';
import { reasonOf } from '../words.js';

/** @import { ChatLine, Client } from '../../sdk/src/index.js' */
/** @import { Targeting } from '../play/targeting.js' */
/** @typedef {{id: string, name: string}} Listener */

const MAX_LINES = 80;
const MAX_SPEAKERS = 100;

/** The log of what is said, and the line to say more. */
export class Chat {
  #log = byId('chat-log');
  #input = byIdAs('chat-input', HTMLInputElement);
  #channel = byIdAs('chat-channel', HTMLSelectElement);
  #client;
  #targeting;
  /** Those who can be whispered to when out of sight, latest last. @type {Listener[]} */
  #speakers = [];
  /** @type {Listener | undefined} */
  #lastWhisperer;

  /** @param {Client} client @param {Targeting} targeting */
  constructor(client, targeting) {
    this.#client = client;
    this.#targeting = targeting;
    client.on('chat', (line) => this.#hear(line));
    this.#channel.addEventListener('change', () => this.focus());
    this.#input.addEventListener('keydown', (event) => {
      if (event.isComposing || (event.key !== 'Enter' && event.key !== 'Escape')) return;
      const typed = this.#input.value.trim();
      this.#input.value = '';
      this.#input.blur();
      if (event.key === 'Enter' && typed) this.#send(typed).catch((error) => this.#explain(error));
    });
  }

  focus() {
    this.#input.focus();
  }

  /** @param {string} typed */
  async #send(typed) {
    const [, command, text] = /^(?:\/(\S*)\s*)?(.*)$/s.exec(typed) ?? [];
    if (command === undefined && this.#channel.value === 'whisper') return this.#whisperToTarget(text);
    switch (command ?? this.#channel.value) {
      case 'n':
      case 'near':
        return this.#client.say(text, 'near');
      case 'z':
      case 'zone':
        return this.#client.say(text, 'zone');
      case 'w':
      case 'whisper':
        return this.#whisperByName(text);
      case 'r':
        if (!this.#lastWhisperer) throw new Error('nobody has whispered to you');
        return this.#whisper(this.#lastWhisperer, text);
      default:
        throw new Error(
          'the commands are /n for near, /z for the zone, /w and a name to whisper, and /r to reply',
        );
    }
  }

  /** @param {string} text */
  #whisperToTarget(text) {
    const { target } = this.#targeting;
    if (target?.kind !== 'player') throw new Error('target a player, or write /w, a name and your words');
    return this.#whisper(target, text);
  }

  /** Names may have spaces, so the longest that fits is taken. @param {string} text a name and a message */
  #whisperByName(text) {
    const players = [...this.#client.replica.entities.values()].filter(({ kind }) => kind === 'player');
    const [listener] = [...players, ...this.#speakers.toReversed()]
      .filter(({ name }) => text.toLowerCase().startsWith(`${name.toLowerCase()} `))
      .sort((a, b) => b.name.length - a.name.length);
    if (!listener)
      throw new Error('write /w, the name of a player whom you can see or have heard, and your words');
    return this.#whisper(listener, text.slice(listener.name.length).trim());
  }

  /** @param {Listener} listener @param {string} text */
  async #whisper({ id, name }, text) {
    await this.#client.whisper(id, text);
    this.#print('whisper', `To ${name}`, text);
  }

  /** @param {unknown} refusal */
  #explain(refusal) {
    const isMuted = refusal instanceof MarchlandError && refusal.code === 'MUTED';
    this.#print('refusal', '', `${isMuted ? 'Nobody heard that. ' : ''}${reasonOf(refusal)}`);
  }

  /** @param {ChatLine} line */
  #hear({ channel, speaker: id, name, text }) {
    if (channel === 'announcement') return this.#print(channel, '', text);
    this.#speakers = [...this.#speakers.filter((known) => known.id !== id), { id, name }].slice(
      -MAX_SPEAKERS,
    );
    if (channel === 'whisper') this.#lastWhisperer = { id, name };
    this.#print(channel, name, text);
  }

  /** @param {string} kind @param {string} name @param {string} text */
  #print(kind, name, text) {
    // `bdi` keeps a right-to-left name from reordering the line.
    const line = element('li', kind, element('bdi', 'speaker', name), element('bdi', 'text', text));
    appendBounded(this.#log, line, MAX_LINES);
    this.#log.scrollTop = this.#log.scrollHeight;
  }
}
