import { byId, byIdAs, setShown, setText } from '../dom.js';
import { hasCode } from '../errors.js';
import { Whispers } from '../play/whispers.js';
import { reasonOf, titleOf } from '../words.js';
import { ChatLog } from './chat-log.js';

/** @import { Client } from '../../sdk/src/index.js' */
/** @import { Targeting } from '../play/targeting.js' */
/** @import { Draft, Listener, Whisper } from '../play/whispers.js' */
/** @import { Dialogue } from './dialogue.js' */

const USAGE =
  'the commands are /n for near, /z for the zone, /w and a name to whisper, /r to reply, ' +
  'and /who and a name to look a player up';

/** The line in which the player writes. */
export class Chat {
  #input = byIdAs('chat-input', HTMLInputElement);
  #channel = byIdAs('chat-channel', HTMLSelectElement);
  #client;
  #dialogue;
  #log;
  #whispers;
  /** @type {Draft} */
  #draft = {};
  /** Who is shown beside the line. A whisper goes to nobody else. @type {Listener | undefined} */
  #recipient;
  /** The choices of channel that the game's scripts have given. @type {HTMLOptionElement[]} */
  #groups = [];

  /** @param {Client} client @param {Targeting} targeting @param {Dialogue} dialogue */
  constructor(client, targeting, dialogue) {
    this.#client = client;
    this.#dialogue = dialogue;
    this.#log = new ChatLog(client);
    this.#whispers = new Whispers(client, targeting);
    this.#listGroups();
    client.on('sheet', () => this.#listGroups());
    this.#channel.addEventListener('change', () => this.#input.focus());
    this.#input.addEventListener('focus', () => this.#preview());
    this.#input.addEventListener('input', () => {
      // A first character may take the place of a line that has come back.
      if (this.#input.value.length <= 1) this.#draft = {};
      void this.#preview();
    });
    this.#input.addEventListener('keydown', (event) => {
      if (event.isComposing || (event.key !== 'Enter' && event.key !== 'Escape')) return;
      if (event.key === 'Enter' && this.#input.value.trim()) void this.#submit();
      else this.#write('', {});
      this.#input.blur();
    });
  }

  /** A line that has come back is selected, so that typing takes its place. */
  focus() {
    this.#input.focus();
    this.#input.select();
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

  /** @param {string} typed @param {Draft} draft */
  #write(typed, draft) {
    this.#input.value = typed;
    this.#draft = draft;
    void this.#preview();
  }

  async #preview() {
    const typed = this.#input.value;
    const whisper = typed ? await this.#parse(typed, this.#draft).whisper?.catch(() => undefined) : undefined;
    if (typed !== this.#input.value) return;
    this.#recipient = whisper?.to;
    setShown(byId('chat-to'), whisper !== undefined);
    setText(byId('chat-recipient'), whisper?.to.name ?? '');
  }

  /** A line that is not sent comes back, or else is quoted. */
  async #submit() {
    const [typed, draft, recipient] = [this.#input.value.trim(), this.#draft, this.#recipient];
    this.#write('', {});
    try {
      if (this.#client.status === 'resuming') throw new Error('not sent: wait until the connection is back');
      const { command, text, group, whisper } = this.#parse(typed, draft);
      if (whisper) await this.#whisper(await whisper, recipient);
      else if (group) await this.#client.sayInGroup(group, text);
      else await this.#run(command, text);
    } catch (refusal) {
      const preface = hasCode(refusal, 'MUTED') ? 'Nobody heard that. ' : '';
      this.#log.print('refusal', '', preface + reasonOf(refusal));
      if (this.#input.value) this.#log.print('unsent', '', typed);
      else this.#write(typed, draft);
    }
  }

  /** @param {string} typed @param {Draft} draft */
  #parse(typed, draft) {
    const [, written, text] = /^\s*(?:\/(\S*)\s*)?(.*)$/s.exec(typed) ?? [];
    const command = written ?? this.#channel.value;
    if (command in this.#client.sheet.groups) return { command, text, group: command };
    if (written === 'r') return { command, text, whisper: this.#whispers.reply(text, draft) };
    if (command !== 'w' && command !== 'whisper') return { command, text };
    return { command, text, whisper: this.#whispers[written ? 'byName' : 'toTarget'](text, draft) };
  }

  /** @param {string} command @param {string} text */
  #run(command, text) {
    switch (command) {
      case 'n':
      case 'near':
        return this.#client.say(text, 'near');
      case 'z':
      case 'zone':
        return this.#client.say(text, 'zone');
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
      throw hasCode(error, 'UNSUPPORTED') ? new Error(USAGE) : error;
    }
  }

  /** @param {string} typed a name */
  async #lookUp(typed) {
    const { name, online } = await this.#client.findPlayer(typed.replace(/^"(.*)"$/, '$1'));
    this.#log.print('answer', '', `${name} is ${online ? 'online' : 'offline'}.`);
  }

  /** @param {Whisper} whisper @param {Listener | undefined} shown */
  async #whisper({ to, text }, shown) {
    if (to.id !== shown?.id) {
      this.#input.focus();
      throw new Error(`not sent yet: Enter sends it to ${to.name}`);
    }
    await this.#client.whisper(to.id, text).catch((error) => {
      throw hasCode(error, 'NO_SUCH_TARGET') ? new Error(`${to.name} is offline`) : error;
    });
    this.#log.print('whispered', to.name, text);
  }
}
