import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';

import { operatorOf } from '../../clients/web/sdk/test/support/operator.js';
import { join } from '../../clients/web/sdk/test/support/play.js';
import { launchBrowser } from '../../clients/web/testing/browser.js';
import { startServer } from '../../clients/web/testing/server.js';
import { NORTH, Player, SOUTH } from './support/player.js';

/** The bag starts full. Two trees are near the start, and a wall runs across the zone to the north of them. */
const GROVE = `
view.distance = 1
harvest.heartbeat_timeout = 30
players = { inventory_slots = 1, starting_items = { sword = 1 } }
items = { wood.name = "Wood", sword = { name = "Sword", max_stack = 1 } }

[objects]
tree = { per_chunk = [0, 0], resource = "wood", yields = [3, 3], harvest_time = 0.2, respawn_time = 600 }

[zones.overworld]
bounds = { centre = [25, 20], size = [10, 12] }
terrain.amplitude = 0
spawn = { centre = [25, 25], size = [1, 1] }
placed.west = { object = "tree", at = [23, 25] }
placed.east = { object = "tree", at = [27, 25] }
placed.hidden = { object = "tree", at = [25, 16] }
solids.wall = { at = [25, 17.5], shape = { width = 10, depth = 1, height = 5 } }
`;

let server, browser;
before(async () => ([server, browser] = await Promise.all([startServer({ game: GROVE }), launchBrowser()])));
after(() => Promise.all([browser?.close(), server?.stop()]));

test('a player is told of a full bag, and of a wall in the way', { timeout: 300_000 }, async (t) => {
  const ada = await Player.join(t, browser, server, 'Ada');
  const { page } = ada;
  async function gather() {
    await ada.sees('#prompt', 'Gather');
    await page.keyboard.press('KeyE');
  }

  await ada.walk(NORTH, ({ z }) => z < 18.6);
  await ada.isTold('Something is in the way', gather);
  await ada.walk(SOUTH, ({ z }) => z > 25);
  await ada.isTold('Your bag is full: 3 Wood will wait until it has room.', gather);

  const id = await ada.id();
  for (const sword of [16, 15]) await operatorOf(server).grant(id, { sword });
  await ada.sees('#bag-badge', '32');
  assert.equal(await page.locator('#toasts li', { hasText: 'Sword will wait' }).count(), 0);
  await ada.isTold('Your bag is full. Make room before you gather more.', gather);
  assert.deepEqual(await ada.takeErrors(), []);
});

test('a player is told of notices that were missed', { timeout: 300_000 }, async (t) => {
  const bea = await Player.arrive(t, browser);
  // The gateway is the real one, but a whisper is made to stand for notices that it has forgotten.
  await bea.page.routeWebSocket(server.url, (socket) => {
    socket.connectToServer().onMessage((text) => {
      const message = JSON.parse(text);
      const notices = message.update?.notices ?? [];
      notices.forEach(({ number, whisper }, index) => {
        if (whisper) notices[index] = { number, missed: { count: 1200 } };
      });
      socket.send(JSON.stringify(message));
    });
  });
  await bea.open(server, { name: 'Bea' });
  await bea.untilPlaying();
  const [cy, id] = [await join(t, server.url), await bea.id()];
  await bea.isTold('You missed 1,200 messages', () => cy.whisper(id, 'psst'));
  assert.deepEqual(await bea.takeErrors(), []);
});
