import { appendBounded, byId, element } from '../dom.js';
import { titleOf } from '../words.js';

/** @import { Client } from '../../sdk/src/index.js' */

const MAX_LINES = 80;

/** What has been said. */
export class ChatLog {
  #list = byId('chat-log');

  /** @param {Client} client */
  constructor(client) {
    client.on('chat', ({ channel, name, text, group }) => this.print(channel, name, text, group));
    // It shrinks when it loses the focus.
    new ResizeObserver(() => this.#showNewest()).observe(this.#list);
  }

  /** @param {string} kind @param {string} name @param {string} text @param {string} [group] */
  print(kind, name, text, group) {
    // `bdi` keeps a right-to-left name from reordering the line.
    const line = element('li', kind, element('bdi', 'text', text));
    if (name) line.prepend(element('bdi', 'speaker', name), ': ');
    if (group) line.dataset.group = titleOf(group);
    appendBounded(this.#list, line, MAX_LINES);
    this.#showNewest();
  }

  #showNewest() {
    this.#list.scrollTop = this.#list.scrollHeight;
  }
}
