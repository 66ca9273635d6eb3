import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { startServer } from '../../testing/server.js';
import { codec } from '../binary/index.js';
import { assertNear, newSession, sentId, uuid } from './support/messages.js';
import { amounts, held, join, market, nameOf, record } from './support/play.js';

const [BERRIES, COINS] = [0, 1];

for (const [encoding, options] of Object.entries({ JSON: {}, protobuf: { codec } })) {
  describe(`trading in ${encoding}`, { concurrency: true, timeout: 120_000 }, () => {
    let server;
    before(async () => (server = await startServer({ game: market })));
    after(() => server.stop());

    /** With `ended`, which waits for the notice. */
    async function trader(t, more, { url } = server) {
      const client = await join(t, url, { ...options, ...more });
      const notices = record(client, 'notice');
      const ended = () => client.until(() => notices.find(({ type }) => type === 'trade_ended'));
      return Object.assign(client, { ended });
    }

    /** Ada offers 4 berries, and Bob 20 coins. */
    async function bargain(t) {
      const pair = await Promise.all([trader(t), trader(t)]);
      const [ada, bob] = pair;
      await ada.until(() => ada.replica.entities.has(bob.character));
      await ada.openTrade(bob.character);
      await Promise.all([ada.addToTrade(BERRIES, 4), bob.addToTrade(COINS, 20)]);
      await Promise.all(pair.map((client) => client.until(() => client.trade.revision === 2)));
      return pair;
    }

    const wealth = (client) => [held(client, 'berries'), held(client, 'coin')];

    test('the offers change hands once both have confirmed', async (t) => {
      const [ada, bob] = await bargain(t);
      const { id, partner, partnerName, own, theirs, expiresAt } = ada.trade;
      assert.deepEqual([id, partner, partnerName], [bob.trade.id, bob.character, nameOf(bob)]);
      assert.deepEqual([amounts(own), amounts(theirs), wealth(ada)], [['4 berries'], ['20 coin'], [6, 50]]);
      assertNear(expiresAt, ada.serverTime() + 600, 120);
      assert.deepEqual(ada.catalogue.items.filter(({ currency }) => currency).map((it) => it.id), ['coin']);

      const trades = record(ada, 'trade');
      // The server tells the trade again with the bag, which is no change.
      await ada.moveItems(BERRIES, 2);
      await ada.confirmTrade(ada.trade.revision);
      assert.deepEqual(trades.map((it) => [it.confirmed, it.partnerConfirmed]), [[true, false]]);
      await bob.until(() => bob.trade.partnerConfirmed);
      await bob.confirmTrade(bob.trade.revision);

      const [ending] = await Promise.all([ada.ended(), bob.ended()]);
      const wanted = { type: 'trade_ended', id, partner, outcome: 'completed', given: own, received: theirs };
      assert.deepEqual(ending, wanted);
      assert.deepEqual([ada.trade, trades.at(-1), bob.trade], [undefined, undefined, undefined]);
      assert.deepEqual([wealth(ada), wealth(bob)], [[6, 70], [14, 30]]);
    });

    test('a change undoes a confirmation, and what was seen before it cannot be confirmed', async (t) => {
      const [ada, bob] = await bargain(t);
      const seen = ada.trade;
      await ada.confirmTrade(seen.revision);
      await bob.until(() => bob.trade.partnerConfirmed);
      await bob.takeFromTrade(0);
      await ada.until(() => ada.trade.theirs.length === 0);
      assert.deepEqual([ada.trade.confirmed, bob.trade.partnerConfirmed], [false, false]);
      assert.deepEqual([amounts(seen.theirs), wealth(bob)], [['20 coin'], [10, 50]]);
      await assert.rejects(ada.confirmTrade(seen.revision), { code: 'TRADE_CHANGED' });
      await assert.rejects(ada.confirmTrade(), /TypeError: revision must be a whole number/);
    });

    test('an offer has a limit, and cancelling refunds both', async (t) => {
      const [ada, bob] = await bargain(t);
      assert.equal(ada.catalogue.tradeSlots, 2);
      await ada.addToTrade(COINS, 1);
      await assert.rejects(ada.addToTrade(COINS, 1), { code: 'TRADE_FULL' });
      await bob.cancelTrade();
      for (const client of [ada, bob]) {
        const { outcome, given, received } = await client.ended();
        assert.deepEqual([outcome, given, received, wealth(client)], ['cancelled', [], [], [10, 50]]);
      }
      await assert.rejects(ada.cancelTrade(), { code: 'NOT_TRADING' });
    });

    test('a player who leaves ends the trade, and both are refunded', async (t) => {
      const [ada, bob] = await bargain(t);
      await bob.leave();
      assert.deepEqual([(await ada.ended()).outcome, wealth(ada)], ['disconnected', [10, 50]]);
      const again = await trader(t, { token: bob.token });
      assert.deepEqual([again.trade, wealth(again)], [undefined, [10, 50]]);
    });

    test('a trade that nobody confirms times out for both', async (t) => {
      const hasty = await startServer({ game: market.replace('timeout = 600', 'timeout = 1') });
      t.after(() => hasty.stop());
      const pair = await Promise.all([trader(t, {}, hasty), trader(t, {}, hasty)]);
      const [ada, bob] = pair;
      await ada.until(() => ada.replica.entities.has(bob.character));
      await ada.openTrade(bob.character);
      for (const client of pair) {
        assert.deepEqual([(await client.ended()).outcome, client.trade], ['timed_out', undefined]);
      }
    });

    test('a player who is trading is busy to a third', async (t) => {
      const [[ada], cy] = await Promise.all([bargain(t), trader(t)]);
      await cy.until(() => cy.replica.entities.has(ada.character));
      await assert.rejects(cy.openTrade(ada.character), { code: 'BUSY' });
      assert.deepEqual([(await cy.ended()).outcome, cy.trade], ['refused', undefined]);
    });
  });
}

// On a real server it takes two letters that cross between regions, which no client can bring about at will.
test('a trade whose offer changed at the last confirmation ends as changed', () => {
  const { session, tell } = newSession();
  const trade = { id: sentId(9), partner: sentId(2) };
  tell({ inventory: { trade: { ...trade, confirmed: true, partnerConfirmed: true } } });
  const tradeEnded = { ...trade, outcome: 'TRADE_OUTCOME_CHANGED' };
  const ending = { id: uuid(9), partner: uuid(2), outcome: 'changed', given: [], received: [] };
  assert.deepEqual(tell({ inventory: {}, notices: [{ number: 1, tradeEnded }] }), [
    ['inventory', session.belongings.inventory],
    ['trade', undefined],
    ['notice', { type: 'trade_ended', ...ending }],
  ]);
});
