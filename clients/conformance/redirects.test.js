import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

import WebSocket from 'ws';

import { createCharacter } from '../web/sdk/src/index.js';
import { startCluster } from '../web/testing/cluster.js';
import { addressesAt, countsAt } from '../web/testing/server.js';
import { until } from '../web/testing/wait.js';
import { SDKS, startPuppet, withEach } from './support/puppets.js';

const GAME = fileURLToPath(new URL('game', import.meta.url));
const BAGS = ['0:berries:50 1:coin:50', '0:coin:50 1:berries:50'];

test('with gateways that serve areas', async (suite) => {
  const cluster = await startCluster({ game: '', env: { MARCHLAND_GAME: GAME, CLUSTER_AREAS: '1' } });
  suite.after(cluster.stop);
  const [firstAdmin, secondAdmin] = [cluster.port + 1, cluster.port + 3];
  const closed = (admin) => countsAt(admin, 'marchland_sessions_closed_total');

  async function join(sdk, url, name, ...token) {
    const puppet = startPuppet(suite, sdk);
    const [id] = await puppet.ask('connect', url, `${name}${sdk}`, ...token);
    await puppet.wait('status', 'ready');
    return { ...puppet, id };
  }

  // As many on each side, so a second gateway gets just those in the east.
  const [, walkers] = await withEach([['West', -100], ['East', 100]], ([side, x]) =>
    withEach(SDKS, async (sdk) => {
      const player = await join(sdk, cluster.url, side);
      await player.ask('emit', 'go', `${x},40`);
      await player.wait('own', (own) => Math.abs(own[0] - x) < 0.01);
      await player.wait('status', 'ready');
      return player;
    }));

  await suite.test('walkers are moved with no resume, and each of their commands takes effect once', async () => {
    await withEach(walkers, (walker) => walker.ask('steer', 0, 0.1));
    await cluster.start('gateway-2');
    await withEach(walkers, async (walker) => {
      let swaps = 0;
      async function play() {
        await walker.ask('move', 0, 1);
        await walker.wait('bag', BAGS[++swaps % 2]);
        assert.deepEqual(await walker.ask('status'), ['ready'], walker.sdk);
        for (const { id } of walkers) assert.ok((await walker.ask('entity', id)).length > 0, walker.sdk);
      }
      for (const { id } of walkers) await walker.wait(`entity ${id}`, (seen) => seen.length > 0);
      await until('all are moved', () => play().then(async () => (await closed(firstAdmin)).REDIRECTED >= SDKS.length));
      const [, , z] = await walker.numbers('own');
      await until('it walks on', () => play().then(async () => (await walker.numbers('own'))[2] > z + 0.2));
    });
    // A resume would have ended a session in another way.
    assert.deepEqual([await closed(firstAdmin), await closed(secondAdmin)], [{ REDIRECTED: SDKS.length }, {}]);
  });

  await suite.test('a login at the wrong gateway goes on at the right one', async () => {
    // New characters begin in the west.
    await withEach(SDKS, async (sdk) => {
      const { token } = await createCharacter(cluster.url, { name: `New${sdk}`, WebSocket });
      const player = await join(sdk, addressesAt(cluster.port + 2).url, 'New', token);
      await player.ask('move', 0, 1);
      await player.wait('bag', BAGS[1]);
      await player.ask('leave');
    });
    assert.deepEqual(await countsAt(secondAdmin, 'marchland_redirects_total'), { '': SDKS.length });
    // Each request for a character has ended so too.
    await until('they have left by the first gateway', async () => (await closed(firstAdmin)).LEFT === 2 * SDKS.length);
  });
});
