// Readers for trade.proto.

import { TRADE_OUTCOMES } from './names.js';
import { enumeration, flag, id, integer, list, message, text } from './readers.js';
import { itemStack } from './world.js';

const tradeFields = message({
  id,
  partner: id,
  partnerName: text,
  own: list(itemStack),
  theirs: list(itemStack),
  revision: integer,
  confirmed: flag,
  partnerConfirmed: flag,
  expiresMicros: integer,
});

/** @param {unknown} sent */
export function trade(sent) {
  const { expiresMicros, ...fields } = tradeFields(sent);
  return { ...fields, expiresAt: expiresMicros / 1e6 };
}

export const tradeEnded = message({
  id,
  partner: id,
  outcome: enumeration('TRADE_OUTCOME', TRADE_OUTCOMES),
  given: list(itemStack),
  received: list(itemStack),
});
