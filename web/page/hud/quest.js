import { byId, setShown, setText } from '../dom.js';
import { asNumber, asTable, asText } from '../values.js';
import { clockOf, totalsOf } from '../words.js';
import { Meter } from './meter.js';

/** @import { Client } from '../../sdk/src/index.js' */

const URGENT_SECONDS = 30;

/** Shows the character's value `quest`. */
export class QuestTracker {
  #client;
  #progress = new Meter(byId('quest-progress'));

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
  }

  refresh() {
    const { replica, character, inventory } = this.#client;
    const quest = asTable(replica.entities.get(character)?.values.quest);
    setShown(byId('quest'), quest !== undefined);
    if (!quest) return;
    setText(byId('quest-title'), asText(quest.title));
    setText(byId('quest-text'), asText(quest.text));
    const [progress = 0, goal = 0, due] = [quest.progress, quest.goal, quest.due].map(asNumber);
    setShown(byId('quest-progress'), goal > 0);
    const item = asText(quest.item);
    const held = totalsOf(inventory.values()).find((total) => total.item === item)?.quantity ?? 0;
    if (goal > 0) this.#progress.set(item ? Math.min(progress, held) : progress, goal);
    const left = due === undefined ? Infinity : Math.max(0, Math.ceil(due - this.#client.serverTime()));
    setText(byId('quest-due'), left === Infinity ? '' : clockOf(left));
    byId('quest-due').classList.toggle('urgent', left <= URGENT_SECONDS);
  }
}
