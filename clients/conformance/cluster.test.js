import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

import { startCluster } from '../web/testing/cluster.js';
import { startProxy } from '../web/testing/proxy.js';
import { addressesAt, adminAt } from '../web/testing/server.js';
import { until } from '../web/testing/wait.js';
import { assertNear, SDKS, startPuppet, withEach } from './support/puppets.js';

const GAME = fileURLToPath(new URL('game', import.meta.url));

/** Resolves with where it has come to rest, once the prediction and the server agree on that. */
async function stop(player) {
  await player.ask('steer', 0, 0);
  let last;
  const own = await player.wait('own', (words) => {
    const [x, y, z, ...shown] = words.map(Number);
    const [isStill, agrees] = [String(words) === last, Math.hypot(x - shown[0], y - shown[1], z - shown[2]) < 0.002];
    last = String(words);
    return isStill && agrees;
  });
  return own.slice(0, 3).map(Number);
}

async function goTo(player, x, z) {
  await player.ask('emit', 'go', `${x},${z}`);
  await player.wait('own', (own) => Math.hypot(own[0] - x, own[2] - z) < 0.01);
}

test('on a cluster', async (suite) => {
  const cluster = await startCluster({ game: '', env: { MARCHLAND_GAME: GAME } });
  suite.after(cluster.stop);
  await cluster.start('gateway-2');
  const [first, second] = [await startProxy(cluster.port), addressesAt(cluster.port + 2)];
  suite.after(first.stop);
  // Two of each, so that all have a partner of the next SDK.
  const players = await withEach([...SDKS, ...SDKS], async (sdk, index) => {
    const [puppet, name] = [startPuppet(suite, sdk), `${sdk}${index}`];
    const [id] = await puppet.ask('connect', `${first.url},${second.url}`, name);
    await puppet.wait('status', 'ready');
    return { ...puppet, id, name, lane: 4 + 7 * index };
  });
  const pairs = SDKS.map((_, index) => [players[index], players[SDKS.length + ((index + 1) % SDKS.length)]]);

  await suite.test('a name that is taken, and an event of the wrong type, are refused with their codes', (it) =>
    withEach(pairs, async ([player]) => {
      await assert.rejects(startPuppet(it, player.sdk).ask('connect', second.url, player.name), { code: 'NAME_TAKEN' });
      await assert.rejects(player.ask('emit', 'build', 'castle'), { code: 'INVALID_VALUE' });
    }));

  await suite.test('a walk over a border is predicted, and seen from the other side', () =>
    withEach(pairs, async ([walker, watcher]) => {
      await Promise.all([goTo(walker, -5, walker.lane), goTo(watcher, -8, walker.lane)]);
      const handoffs = (await walker.numbers('own'))[6];
      await walker.ask('steer', 1, 0);
      await walker.wait('own', (own) => own[6] > handoffs);
      const [x, y, z] = await stop(walker);
      assertNear([y, z], [0, walker.lane], 0.01, walker.sdk);
      await watcher.wait(`entity ${walker.id}`, (seen) => Math.hypot(seen[0] - x, seen[2] - z) < 0.02);
    }));

  await suite.test('a wall that is built over a border stops its builder, and is gone when demolished', () =>
    withEach(pairs, async ([builder, watcher]) => {
      await Promise.all([goTo(builder, -3, builder.lane), goTo(watcher, 6, builder.lane)]);
      const [wall] = await builder.ask('emit', 'build', 'wall');
      const line = `sweep -3 1 ${builder.lane} 3 1 ${builder.lane} 0.5`;
      await withEach([builder, watcher], async (player) => {
        await player.wait(`entity ${wall}`, (seen) => seen[3] === 'solid');
        assert.deepEqual(await player.ask('value', wall, 'builder'), [builder.name]);
        assertNear(await player.numbers(line), [2.5 / 6], 0.001, player.sdk);
      });
      await builder.ask('steer', 1, 0);
      await builder.wait('own', (own) => {
        assert.ok(own[3] < -0.39, `${builder.sdk} predicts ${own[3]}, which is in the wall`);
        return own[0] > -0.41;
      });
      await builder.ask('emit', 'demolish', wall);
      await watcher.wait(`entity ${wall}`, '');
      assert.deepEqual(await watcher.ask(line), []);
      await builder.wait('own', (own) => own[0] > 1);
      await stop(builder);
    }));

  await suite.test('a trade over a border is refused for an old revision, and then completes', () =>
    withEach(pairs, async ([seller, buyer]) => {
      await Promise.all([goTo(seller, -20, seller.lane), goTo(buyer, 20, seller.lane)]);
      await assert.rejects(seller.ask('open-trade', buyer.id), ({ code }) => /TOO_FAR|NO_SUCH_TARGET/.test(code));
      await Promise.all([goTo(seller, -1, seller.lane), goTo(buyer, 1, seller.lane)]);
      await seller.wait(`entity ${buyer.id}`, (seen) => Math.abs(seen[0] - 1) < 0.02);
      await seller.ask('open-trade', buyer.id);
      await seller.ask('add-to-trade', 0, 10);
      const [early] = await buyer.wait('trade', (trade) => trade[1] === 'berries:10');
      await buyer.ask('add-to-trade', 1, 7);
      await assert.rejects(buyer.ask('confirm-trade', early), { code: 'TRADE_CHANGED' });
      for (const [player, offer] of [[seller, 'coin:7'], [buyer, 'berries:10']]) {
        await player.ask('confirm-trade', (await player.wait('trade', (trade) => trade[1] === offer))[0]);
      }
      await seller.wait('bag', '0:berries:40 1:coin:57');
      await buyer.wait('bag', '0:berries:60 1:coin:43');
      await withEach([seller, buyer], (player) => player.wait('trade', ''));
    }));

  await suite.test('commands whose results were lost take effect once, after a resume on another gateway', async () => {
    const bags = await withEach(players, (player) => player.ask('bag'));
    first.lose('down');
    // The second names the slot that the first fills. The last names berries, which are stones by its turn.
    const outcomes = players.map((player) =>
      Promise.allSettled(['move 1 5', 'drop 5 3', 'emit petrify now', 'drop 0 1'].map((it) => player.ask(it))));
    await withEach(players, ({ id }) =>
      until('the stones are saved', async () => JSON.stringify(await cluster.admin.call('GET', `players/${id}`)).includes('"stone"')));
    await cluster.end('gateway-1', 'KILL');
    await withEach(players, async (player, index) => {
      const codes = (await outcomes[index]).map(({ reason }) => reason && (reason.code ?? reason.message));
      assert.deepEqual(codes, [undefined, undefined, undefined, 'INVALID_SLOT'], player.sdk);
      await player.wait('status', 'ready');
      await player.wait('bag', `0:stone:5 5:coin:${bags[index][1].split(':')[2] - 3}`);
      const [x] = await player.numbers('own');
      await player.ask('steer', -1, 0);
      await player.wait('own', (own) => own[0] < x - 1);
      await stop(player);
    });
  });

  await suite.test('one who leaves goes out of view, and a kick closes a client for good', () =>
    withEach(pairs, async ([leaver, watcher]) => {
      await watcher.wait(`entity ${leaver.id}`, (seen) => seen.length > 0);
      await leaver.ask('leave');
      await leaver.wait('status', 'closed CLOSED');
      await watcher.wait(`entity ${leaver.id}`, '');
      const admin = adminAt(cluster.port + 3, cluster.admin.token);
      await admin.call('POST', `players/${watcher.id}/kick`, { reason: 'closing time' });
      await watcher.wait('status', 'closed KICKED');
    }));
});
