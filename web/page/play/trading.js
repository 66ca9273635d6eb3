import { hasCode } from '../errors.js';
import { distanceBetween } from '../maths.js';
import { isDead } from '../scene/actor.js';
import { stackNames } from '../words.js';
import { REACH_MARGIN } from './gathering.js';

/** @import { Client, Notice } from '../../sdk/src/index.js' */
/** @import { Toasts } from '../hud/toasts.js' */
/** @import { Targeting } from './targeting.js' */

const ENDINGS = new Map([
  ['cancelled', 'was cancelled'],
  ['timed_out', 'ran out of time'],
  ['disconnected', 'ended, because one of you left or lost the connection'],
  ['changed', 'was called off, because an offer changed at the last moment'],
]);

/**
 * What the player does about a trade, and how it ends. The server opens one for both sides at once, so one
 * that another player has opened is only an invitation here, until it is taken up.
 */
export class Trading {
  #client;
  #targeting;
  #toasts;
  /** The character whom the player has asked, until the answer comes. */
  #asked = '';
  /** The latest that the player has opened or taken up. @type {{id: string, name: string} | undefined} */
  #joined;
  /** The id of the latest that this page has seen open. */
  #seen = '';

  /** @param {Client} client @param {Targeting} targeting @param {Toasts} toasts */
  constructor(client, targeting, toasts) {
    this.#client = client;
    this.#targeting = targeting;
    this.#toasts = toasts;
    client.on('trade', (trade) => {
      if (!trade) return;
      this.#seen = trade.id;
      // One with an offer of the player's was taken up before a reload.
      if (trade.partner === this.#asked || trade.own.length > 0) this.#join();
    });
    client.on('notice', (notice) => notice.type === 'trade_ended' && this.#tellEnd(notice));
  }

  /** The trade that the player takes part in. */
  get current() {
    const { trade } = this.#client;
    return trade?.id === this.#joined?.id ? trade : undefined;
  }

  get invitation() {
    return this.current ? undefined : this.#client.trade;
  }

  get partnerName() {
    const { trade, replica } = this.#client;
    return trade?.partnerName || replica.entities.get(trade?.partner ?? '')?.name || 'Someone';
  }

  /** The target, if a trade with it could begin now. */
  get candidate() {
    const { trade, catalogue, own } = this.#client;
    const { target } = this.#targeting;
    if (trade || target?.kind !== 'player' || isDead(target) || own.respawnIn !== undefined) return undefined;
    const isInReach = distanceBetween(target.position, own.position) < catalogue.reach - REACH_MARGIN;
    return isInReach ? target : undefined;
  }

  /** Takes up the invitation, or else asks the target. */
  async begin() {
    const { target } = this.#targeting;
    if (this.#client.trade) return this.#join();
    if (this.#asked) return;
    if (target?.kind !== 'player') return this.#toasts.refuse('To trade, click a player and press T.');
    this.#asked = target.id;
    await this.#attempt(this.#client.openTrade(target.id), {
      TOO_FAR: `${target.name} is too far away to trade.`,
    });
    this.#asked = '';
  }

  /** @param {number} slot @param {number} quantity */
  add(slot, quantity) {
    return this.#attempt(this.#client.addToTrade(slot, quantity), {
      TRADE_FULL: `You can offer at most ${this.#client.catalogue.tradeSlots} stacks.`,
    });
  }

  /** @param {number} index */
  takeBack(index) {
    return this.#attempt(this.#client.takeFromTrade(index), { BAG_FULL: 'Your bag has no room for that.' });
  }

  /** @param {number} revision */
  confirm(revision) {
    return this.#attempt(this.#client.confirmTrade(revision), {
      TRADE_CHANGED: 'An offer has just changed. Look again before you confirm.',
      BAG_FULL: 'Their offer does not fit in your bag. Make room first.',
    });
  }

  cancel() {
    return this.#attempt(this.#client.cancelTrade());
  }

  #join() {
    const { trade } = this.#client;
    this.#joined = trade && { id: trade.id, name: this.partnerName };
  }

  /** @param {Promise<unknown>} command @param {Record<string, string>} [words] for refusals, by code */
  async #attempt(command, words = {}) {
    const unlessEnded = command.catch((error) => {
      // The trade ended first, and its own notice says how.
      if (!hasCode(error, 'NOT_TRADING')) throw error;
    });
    await this.#toasts.attempt(unlessEnded, words);
  }

  /** @param {Notice & {type: 'trade_ended'}} ending */
  #tellEnd({ id, partner, outcome, given, received }) {
    const joined = id === this.#joined?.id ? this.#joined : undefined;
    // An invitation that lapses is no news, and a refusal is told by the result of asking.
    if (outcome === 'refused' || (!joined && id === this.#seen && outcome !== 'completed')) return;
    // One that this page has never seen was open before a reload.
    const name = joined?.name ?? this.#client.replica.entities.get(partner)?.name ?? 'another player';
    if (outcome !== 'completed') {
      const how = ENDINGS.get(outcome) ?? 'has ended';
      return this.#toasts.report(`The trade with ${name} ${how}. Nothing changed hands.`);
    }
    const [gave, got] = [given, received].map((stacks) => stackNames(this.#client.catalogue, stacks));
    this.#toasts.reportGain(`You traded with ${name}: ${gave} for ${got}.`, received);
  }
}
