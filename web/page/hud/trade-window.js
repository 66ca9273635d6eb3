import { byId, byIdAs, element, setText } from '../dom.js';
import { describeStack } from '../tooltips.js';
import { clockOf, stackName } from '../words.js';
import { itemIcon } from './icons.js';
import { OfferChanges } from './offer-changes.js';
import { OfferForm } from './offer-form.js';

/** @import { Client, ItemStack, Trade } from '../../sdk/src/index.js' */
/** @import { Trading } from '../play/trading.js' */
/** @import { Bag } from './bag.js' */

const URGENT_SECONDS = 20;

/** Both offers of the trade that the player takes part in. */
export class TradeWindow {
  #confirm = byIdAs('trade-confirm', HTMLButtonElement);
  #client;
  #trading;
  #bag;
  #form;
  /** It is this that gets confirmed, whatever has arrived since. @type {Trade | undefined} */
  #shown;
  #changes = new OfferChanges([]);
  #isTakingBack = false;

  /** @param {Client} client @param {Trading} trading @param {Bag} bag */
  constructor(client, trading, bag) {
    this.#client = client;
    this.#trading = trading;
    this.#bag = bag;
    this.#form = new OfferForm(client, bag);
    // Between frames too, so that no change goes unmarked in a tab that draws none.
    client.on('trade', () => this.refresh());
    byId('trade-cancel').addEventListener('click', () => trading.cancel());
    this.#confirm.addEventListener('click', () => {
      if (this.#shown) void trading.confirm(this.#shown.revision);
    });
  }

  refresh() {
    const [trade, before] = [this.#trading.current, this.#shown];
    this.#shown = trade;
    if (trade?.id !== before?.id) this.#turnTo(trade);
    if (!trade) return;
    if (trade !== before) this.#showOffers(trade);
    this.#form.refresh();
    this.#showState(trade);
  }

  /** @param {Trade | undefined} trade */
  #turnTo(trade) {
    this.#changes = new OfferChanges(trade?.theirs ?? []);
    this.#bag.accompany(byId('trade'), trade !== undefined);
  }

  /** @param {Trade} trade */
  #showOffers({ own, theirs, confirmed }) {
    const changes = this.#changes;
    if (changes.follow(theirs, performance.now())) flash(byId('trade-theirs'));
    if (confirmed) changes.accept();
    setText(byId('trade-partner'), this.#trading.partnerName);
    setText(byId('own-offer-count'), `${own.length} / ${this.#client.catalogue.tradeSlots}`);
    setText(byId('their-offer-count'), `${theirs.length} / ${this.#client.catalogue.tradeSlots}`);
    byId('own-offer').replaceChildren(...own.map((stack, index) => this.#ownRow(stack, index)));
    byId('their-offer').replaceChildren(
      ...theirs.map((stack, index) => this.#row(stack, changes.added.has(index) ? 'new' : '')),
      ...changes.withdrawn.map((stack) => this.#row(stack, 'gone')),
    );
  }

  /** @param {ItemStack} stack @param {'' | 'new' | 'gone'} mark */
  #row(stack, mark) {
    const name = element(mark === 'gone' ? 'del' : 'span', 'stack', stackName(this.#client.catalogue, stack));
    name.title = describeStack(this.#client.catalogue, stack);
    return element('li', mark, itemIcon(stack.item), name, element('small', '', mark));
  }

  /** @param {ItemStack} stack @param {number} index */
  #ownRow(stack, index) {
    const [row, button] = [this.#row(stack, ''), element('button', '', '×')];
    button.title = button.ariaLabel = `Take back ${row.textContent}`;
    button.addEventListener('click', async () => {
      // The places shift with each, so a second click before the answer would take another stack.
      if (this.#isTakingBack) return;
      this.#isTakingBack = true;
      await this.#trading.takeBack(index);
      this.#isTakingBack = false;
    });
    row.append(button);
    return row;
  }

  /** @param {Trade} trade */
  #showState(trade) {
    const { own, theirs, confirmed, partnerConfirmed, expiresAt } = trade;
    const left = Math.max(0, Math.ceil(expiresAt - this.#client.serverTime()));
    setText(byId('trade-due'), clockOf(left));
    byId('trade-due').classList.toggle('urgent', left <= URGENT_SECONDS);
    showConfirmation('trade-own', confirmed);
    showConfirmation('trade-theirs', partnerConfirmed);
    const isRecent = this.#changes.isRecent(performance.now());
    this.#confirm.disabled = confirmed || isRecent || own.length + theirs.length === 0;
    const warning = this.#warning(trade, isRecent);
    setText(byId('trade-note'), warning || adviceOn(trade));
    byId('trade-note').classList.toggle('warning', warning !== '');
  }

  /** @param {Trade} trade @param {boolean} isRecent */
  #warning({ own, theirs, confirmed }, isRecent) {
    if (isRecent) return 'Their offer has just changed.';
    if (this.#changes.withdrawn.length > 0) return 'They have taken something back. Check their offer.';
    return !confirmed && own.length > 0 && theirs.length === 0 ? 'They offer nothing in return so far.' : '';
  }
}

/** @param {Trade} trade */
function adviceOn({ confirmed, partnerConfirmed }) {
  if (confirmed) return partnerConfirmed ? 'Exchanging…' : 'Waiting for them to confirm.';
  return partnerConfirmed ? 'Confirm too, and the trade is made.' : 'Any change undoes both confirmations.';
}

/** @param {string} side its element's id @param {boolean} confirmed */
function showConfirmation(side, confirmed) {
  byId(side).classList.toggle('confirmed', confirmed);
  setText(byId(`${side}-state`), confirmed ? '✓ Confirmed' : 'Not confirmed');
}

/** @param {HTMLElement} side */
function flash(side) {
  side.animate({ backgroundColor: ['#f2b63299', '#f2b63200'] }, { duration: 1200, easing: 'ease-out' });
}
