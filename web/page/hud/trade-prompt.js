import { byId, setShown, setText } from '../dom.js';

/** @import { Trading } from '../play/trading.js' */

/** Offers the trade key, for the target or for an invitation. It takes neither the focus nor other keys. */
export class TradePrompt {
  #trading;

  /** @param {Trading} trading */
  constructor(trading) {
    this.#trading = trading;
    byId('trade-decline').addEventListener('click', () => trading.cancel());
  }

  refresh() {
    const { invitation, candidate, partnerName } = this.#trading;
    const [name, verb] = invitation ? [partnerName, 'wants to trade'] : [candidate?.name, ''];
    setShown(byId('trade-prompt'), name !== undefined);
    setShown(byId('trade-decline'), invitation !== undefined);
    byId('trade-prompt').classList.toggle('invited', invitation !== undefined);
    setText(byId('trade-prompt-before'), invitation ? '' : 'Trade with');
    setText(byId('trade-prompt-name'), name ?? '');
    setText(byId('trade-prompt-after'), verb);
  }
}
