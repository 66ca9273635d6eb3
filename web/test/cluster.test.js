import assert from 'node:assert/strict';
import { test } from 'node:test';

import { launchBrowser } from '../../clients/web/testing/browser.js';
import { startCluster } from '../../clients/web/testing/cluster.js';
import { until } from '../../clients/web/testing/wait.js';
import { EAST, NORTH, Player, WEST } from './support/player.js';

/**
 * A pen from (-10, 10) to (10, 18), with a region border at x = 0. Every walk ends at its edge, so a key that
 * is released late changes nothing.
 */
const PEN = `
view.distance = 1
harvest.heartbeat_timeout = 30
players.linger = 60
items.wood = {}

[objects]
tree = { per_chunk = [0, 0], resource = "wood", yields = [3, 3], harvest_time = 1, respawn_time = 600 }

[zones.overworld]
bounds = { centre = [0, 14], size = [20, 8] }
chunk_size = 32
region_chunks = 2
terrain.amplitude = 0
spawn = { centre = [-8, 16], size = [1, 1] }
placed.west = { object = "tree", at = [-6, 11] }
placed.east = { object = "tree", at = [6, 11] }
`;
const isAtNorthEdge = ({ z }) => z < 11;
const isAtEastEdge = ({ x }) => x > 9;
const isAtWestEdge = ({ x }) => x < -9;

async function watchWalk(watcher, walker, key, hasArrived) {
  const id = await walker.id();
  assert.ok(!hasArrived(await until('the walker is drawn', () => watcher.drawn(id))));
  await walker.walk(key, hasArrived);
  await until('the walker is drawn where it went', async () => hasArrived((await watcher.drawn(id)) ?? {}));
}

async function harvest(player) {
  await player.sees('#prompt', 'Gather');
  await player.page.keyboard.press('KeyE');
}

/** The zone node that the overlay says runs the player's region. */
async function nodeHere(player) {
  return (await player.sees('#nodes li:not(.stalled)', '(here)')).getAttribute('data-node');
}

/** Chromium itself logs each request to a gateway that is away, and no page can stop that. */
function isAboutAbsent({ url, httpUrl }, line) {
  return (
    line.startsWith(`WebSocket connection to '${url}' failed`) ||
    (line.startsWith('Failed to load resource: net::ERR_CONNECTION_') && line.endsWith(`(${httpUrl}info)`))
  );
}

test('two pages on a real cluster', { timeout: 600_000 }, async (t) => {
  const cluster = await startCluster({ game: PEN });
  t.after(() => cluster.stop());
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const ada = await Player.join(t, browser, cluster, 'Ada');
  const bob = await Player.join(t, browser, cluster, 'Bob');

  /** Each goes on from the one before, so the first to fail ends the story. */
  async function chapter(title, play) {
    let hasPassed = false;
    await t.test(title, async () => {
      await play();
      assert.deepEqual([await ada.takeErrors(), await bob.takeErrors()], [[], []]);
      hasPassed = true;
    });
    assert.ok(hasPassed, `the story ended at: ${title}`);
  }

  await chapter('they see each other move', async () => {
    await Promise.all([ada.sees('.plate', 'Bob'), bob.sees('.plate', 'Ada')]);
    await watchWalk(bob, ada, NORTH, isAtNorthEdge);
    await watchWalk(ada, bob, NORTH, isAtNorthEdge);
  });

  await chapter('one harvests, and finds the wood after a reload', async () => {
    const id = await ada.id();
    await ada.page.keyboard.press('KeyI');
    await ada.seesInBag({});
    await harvest(ada);
    await ada.seesInBag({ 0: '3 wood' });

    await ada.page.reload();
    await ada.untilPlaying();
    await ada.page.keyboard.press('KeyI');
    await ada.seesInBag({ 0: '3 wood' });
    assert.equal(await ada.id(), id);
  });

  await chapter('it crosses a border, and the overlay shows the hand-off', async () => {
    await ada.page.keyboard.press('KeyO');
    await ada.sees('#stat-region', /^-1,0/);
    await ada.walk(EAST, isAtEastEdge);
    await ada.sees('#stat-region', /^0,0/);
    await ada.sees('#overlay li', 'Ada: -1,0 → 0,0');
  });

  await chapter('it plays on when its zone node is killed, and sees the other take over', async () => {
    const doomed = await nodeHere(ada);
    await cluster.end(await cluster.zoneNodeWith(doomed), 'KILL');
    const heir = await until('another node runs the region', async () => {
      const node = await nodeHere(ada);
      return node !== doomed && node;
    });
    await ada.sees('#overlay li', `${heir} took over 0,0`);

    await harvest(ada);
    await ada.seesInBag({ 0: '6 wood' });
    await watchWalk(ada, bob, EAST, isAtEastEdge);
  });

  for (const [signal, key, hasArrived] of [
    ['TERM', WEST, isAtWestEdge],
    ['KILL', EAST, isAtEastEdge],
  ]) {
    await chapter(`both play on through a gateway that is restarted after a SIG${signal}`, async () => {
      const players = [ada, bob];
      const games = await Promise.all(players.map(({ page }) => page.evaluateHandle('marchland')));
      await cluster.end('gateway-1', signal);
      for (const player of players) await player.sees('#status', 'Reconnecting');
      await cluster.start('gateway-1');
      for (const player of players) {
        await player.untilPlaying();
        const errors = await player.takeErrors();
        assert.deepEqual(errors.filter((line) => !isAboutAbsent(cluster, line)), []);
      }

      // A handle does not outlive a reload.
      for (const game of games) assert.equal(await game.evaluate(({ client }) => client.status), 'ready');
      await ada.walk(key, hasArrived);
      await watchWalk(ada, bob, key, hasArrived);
      await bob.say(`back after ${signal}`);
      await ada.sees('#chat-log li', `back after ${signal}`);
      await ada.seesInBag({ 0: '6 wood' });
    });
  }

  await chapter('a name and a chat line made of HTML show as text', async () => {
    const name = '<img src=x onerror=alert()>';
    const line = '<img src=x onerror="alert()"><script>alert()</script> &amp; <b>bold</b>';
    await bob.open(cluster, { name });
    await bob.untilPlaying();
    await bob.sees('#own-name', name);
    await ada.page.keyboard.press('KeyI');
    await ada.walk(WEST, isAtWestEdge);
    await bob.walk(NORTH, isAtNorthEdge);
    await ada.sees('.plate .name', name);
    await ada.page.keyboard.press('Tab');
    await ada.sees('#target-name', name);

    await Promise.all([ada.sees('.plate .speech', line), bob.say(line)]);
    for (const player of [ada, bob]) {
      await player.sees('#chat-log .speaker', name);
      await player.sees('#chat-log .text', line);
      assert.equal(await player.page.locator('img[src=x], body script').count(), 0);
    }
  });
});
