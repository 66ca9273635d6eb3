import { MarchlandError } from '../../sdk/src/index.js';
import { appendBounded, byId, byIdAs, element } from '../dom.js';
import { reasonOf, titleOf } from '../words.js';

/** @import { ChatLine, Client } from '../../sdk/src/index.js' */
/** @import { Targeting } from '../play/targeting.js' */
/** @import { Dialogue } from './dialogue.js' */
/** @typedef {{id: string, name: string}} Listener */

const MAX_LINES = 80;
const MAX_SPEAKERS = 100;
const USAGE =
  'the commands are /n for near, /z for the zone, /w and a name to whisper, /r to reply, ' +
  'and /who and a name to look a player up';
/** A name, in quotes if it has spaces, and a message. */
const ADDRESSED = /^(?:"([^"]+)"|(\S+))\s+(.+)$/s;

/** The log of what is said, and the line to say more. */
export class Chat {
  #log = byId('chat-log');
  #input = byIdAs('chat-input', HTMLInputElement);
  #channel = byIdAs('chat-channel', HTMLSelectElement);
  #client;
  #targeting;
  #dialogue;
  /** Those who have been heard, latest last. @type {Listener[]} */
  #speakers = [];
  /** @type {Listener | undefined} */
  #lastWhisperer;
  /** The choices of channel that the game's scripts have given. @type {HTMLOptionElement[]} */
  #groups = [];

  /** @param {Client} client @param {Targeting} targeting @param {Dialogue} dialogue */
  constructor(client, targeting, dialogue) {
    this.#client = client;
    this.#targeting = targeting;
    this.#dialogue = dialogue;
    this.#listGroups();
    client.on('sheet', () => this.#listGroups());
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

  #listGroups() {
    const channels = Object.keys(this.#client.sheet.groups);
    if (String(channels) === String(this.#groups.map(({ value }) => value))) return;
    const chosen = this.#chosenGroup;
    for (const option of this.#groups) option.remove();
    this.#groups = channels.map((name) => new Option(titleOf(name), name, false, name === chosen));
    this.#channel.append(...this.#groups);
  }

  get #chosenGroup() {
    return this.#groups.find(({ selected }) => selected)?.value;
  }

  /** @param {string} typed */
  async #send(typed) {
    const [, command, text] = /^(?:\/(\S*)\s*)?(.*)$/s.exec(typed) ?? [];
    const group = command ?? this.#chosenGroup;
    if (group && group in this.#client.sheet.groups) return this.#client.sayInGroup(group, text);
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
      case 'who':
        return this.#lookUp(text);
      default:
        return this.#askScripts(command, text);
    }
  }

  /** The game may have commands of its own. @param {string} name @param {string} text */
  async #askScripts(name, text) {
    try {
      const reply = await this.#client.emit('command', { name, text });
      if (reply !== undefined) this.#dialogue.show(reply);
    } catch (error) {
      throw error instanceof MarchlandError && error.code === 'UNSUPPORTED' ? new Error(USAGE) : error;
    }
  }

  /** @param {string} text */
  #whisperToTarget(text) {
    const { target } = this.#targeting;
    if (target?.kind !== 'player') throw new Error('target a player, or write /w, a name and your words');
    return this.#whisper(target, text);
  }

  /**
   * Names may have spaces, so of those that the player has seen or heard, the longest that fits is taken.
   * @param {string} text a name and a message
   */
  async #whisperByName(text) {
    const players = [...this.#client.replica.entities.values()].filter(({ kind }) => kind === 'player');
    const [listener] = [...players, ...this.#speakers.toReversed()]
      .filter(({ name }) => text.toLowerCase().startsWith(`${name.toLowerCase()} `))
      .sort((a, b) => b.name.length - a.name.length);
    if (listener) return this.#whisper(listener, text.slice(listener.name.length).trim());
    const [, quoted, word, words] = ADDRESSED.exec(text) ?? [];
    if (!words) throw new Error('write /w, a name, in quotes if it has spaces, and your words');
    const player = await this.#client.findPlayer(quoted ?? word);
    if (!player.online) throw new Error(`${player.name} is offline`);
    return this.#whisper(player, words);
  }

  /** @param {string} typed a name */
  async #lookUp(typed) {
    const { name, online } = await this.#client.findPlayer(typed.replace(/^"(.*)"$/, '$1'));
    this.#print('answer', '', `${name} is ${online ? 'online' : 'offline'}.`);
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
  #hear({ channel, speaker: id, name, text, group }) {
    this.#print(channel, name, text, group);
    if (!id) return;
    this.#speakers = [...this.#speakers.filter((known) => known.id !== id), { id, name }].slice(
      -MAX_SPEAKERS,
    );
    if (channel === 'whisper') this.#lastWhisperer = { id, name };
  }

  /** @param {string} kind @param {string} name @param {string} text @param {string} [group] */
  #print(kind, name, text, group) {
    // `bdi` keeps a right-to-left name from reordering the line.
    const line = element('li', kind, element('bdi', 'speaker', name), element('bdi', 'text', text));
    if (group) line.dataset.group = titleOf(group);
    appendBounded(this.#log, line, MAX_LINES);
    this.#log.scrollTop = this.#log.scrollHeight;
  }
}
