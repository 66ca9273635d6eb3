import { after, before, test } from 'node:test';

import { operatorOf } from '../../clients/web/sdk/test/support/operator.js';
import { join, market } from '../../clients/web/sdk/test/support/play.js';
import { launchBrowser } from '../../clients/web/testing/browser.js';
import { startProxy } from '../../clients/web/testing/proxy.js';
import { startServer } from '../../clients/web/testing/server.js';
import { Player, slot } from './support/player.js';

const AT_FIRST = { 0: '10 berries', 1: '50 coin' };

let server, browser;
before(async () => ([server, browser] = await Promise.all([startServer({ game: market }), launchBrowser()])));
after(() => Promise.all([browser?.close(), server?.stop()]));

/** A spot of the window where nothing covers the world. */
const bareSpot = ({ page }) =>
  page.evaluate(() => {
    const spots = Array.from({ length: 600 }, (_, at) => [5 + 21 * (at % 30), 5 + 20 * Math.floor(at / 30)]);
    return spots.find((spot) => document.elementFromPoint(...spot)?.id === 'world');
  });

async function lift(player, index) {
  await player.page.locator(slot(index)).hover();
  await player.page.mouse.down();
  await player.page.mouse.move(...(await bareSpot(player)), { steps: 2 });
}

/** Commands are carried out in order, so all that the player has sent is done when this returns. */
async function settle(player) {
  await player.say('/who nobody');
  await player.page.waitForFunction(() => document.getElementById('chat-input').value);
}

test('what is meant for a trade', { timeout: 300_000 }, async (t) => {
  const bob = await join(t, server.url, { name: 'Bob' });
  const ada = await Player.join(t, browser, server, 'Ada');
  const { page } = ada;
  await page.keyboard.press('KeyI');
  await bob.openTrade(await ada.id());
  await ada.sees('#trade-prompt', 'wants to trade');
  await page.keyboard.press('KeyT');
  await ada.sees('#trade');

  await t.test('is not dropped if it misses the window', async () => {
    await lift(ada, 1);
    await ada.isTold('It stays in your bag.', () => page.mouse.up());
  });

  await t.test('is neither dropped nor eaten if the partner cancels', async () => {
    const { x, y } = await page.locator(slot(0)).boundingBox();
    await lift(ada, 1);
    await ada.isTold('was cancelled', () => bob.cancelTrade());
    await page.mouse.up();
    await page.mouse.click(x + 5, y + 5, { button: 'right' });
    await settle(ada);
    await page.keyboard.press('KeyI');
    await ada.seesInBag(AT_FIRST);
  });
});

test('a reload in a trade says how it ended', { timeout: 300_000 }, async (t) => {
  const di = await join(t, server.url, { name: 'Di' });
  const cy = await Player.join(t, browser, server, 'Cy');
  await di.openTrade(await cy.id());
  await cy.sees('#trade-prompt', 'wants to trade');
  await cy.page.keyboard.press('KeyT');
  await cy.sees('#trade');
  await cy.page.reload();
  await cy.sees('#toasts li', /The trade with .* Nothing changed hands/);
});

test('the bag', { timeout: 300_000 }, async (t) => {
  const proxy = await startProxy(server.port);
  t.after(() => proxy.stop());
  const eve = await Player.join(t, browser, proxy, 'Eve');
  const { page } = eve;
  await page.keyboard.press('KeyI');

  await t.test('refuses to act while the connection is down', async () => {
    proxy.refuse(true);
    proxy.cut();
    await eve.sees('#status', 'Reconnecting');
    await eve.isTold('Wait until the connection', () => page.locator(slot(0)).click({ button: 'right' }));
    proxy.refuse(false);
    await eve.untilPlaying();
    await settle(eve);
    await eve.seesInBag(AT_FIRST);
  });

  await t.test('merges half of a stack with Shift', async () => {
    await operatorOf(server).grant(await eve.id(), { berries: 2 });
    await eve.seesInBag({ 0: '12 berries', 1: '50 coin' });
    await page.locator(slot(1)).click();
    await eve.isTold('You dropped 50 Coin', () => eve.press('Drop'));
    await eve.drag(slot(0), slot(1), 'Shift');
    await eve.seesInBag({ 0: '6 berries', 1: '6 berries' });
    await eve.drag(slot(0), slot(1), 'Shift');
    await eve.seesInBag({ 0: '3 berries', 1: '9 berries' });
  });

  await t.test('does not drop a stack that has taken the place of the selected one', async () => {
    await operatorOf(server).grant(await eve.id(), { sword: 2 });
    await eve.sees('#waiting', '1 Sword');
    await page.locator(slot(0)).click();
    await eve.press('Drop');
    await eve.seesInBag({ 0: '1 sword', 1: '9 berries', 2: '1 sword' });
    await eve.sees('#drop:disabled');
  });
});
