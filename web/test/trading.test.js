import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';

import { operatorOf } from '../../clients/web/sdk/test/support/operator.js';
import { amounts, held, join, market } from '../../clients/web/sdk/test/support/play.js';
import { launchBrowser } from '../../clients/web/testing/browser.js';
import { startServer } from '../../clients/web/testing/server.js';
import { NORTH, Player } from './support/player.js';

const MARKUP = '<img src=x onerror=alert(1)><b>Hear ye</b>';

let server, browser;
before(async () => ([server, browser] = await Promise.all([startServer({ game: market }), launchBrowser()])));
after(() => Promise.all([browser?.close(), server?.stop()]));

test('a player trades, and sees a grant and an announcement', { timeout: 300_000 }, async (t) => {
  const bob = await join(t, server.url, { name: 'Bob' });
  const ada = await Player.join(t, browser, server, 'Ada');
  const [{ page }, id, operator] = [ada, await ada.id(), operatorOf(server)];
  const button = (name) => page.getByRole('button', { name, exact: true });

  await page.keyboard.press('Tab');
  await ada.sees('#trade-prompt', /Trade with\s+Bob/);
  await page.keyboard.press('KeyT');
  await ada.sees('#trade-title', 'Trade with Bob');
  await bob.until(() => bob.trade);
  await ada.isTold('The trade with Bob was cancelled.', () => page.keyboard.press('Escape'));

  // An invitation opens nothing, and leaves the keys alone.
  await bob.until(() => !bob.trade);
  await bob.openTrade(id);
  await ada.sees('#trade-prompt', /Bob\s+wants to trade/);
  const { z: start } = (await ada.own()).position;
  await ada.walk(NORTH, ({ z }) => z < start);
  assert.ok(await page.locator('#trade').isHidden());
  await page.keyboard.press('KeyT');

  await page.locator('.slot[data-item=coin]').click({ button: 'right' });
  await ada.sees('#purse', /^0$/);
  await button('Take back 50 Coin').click();
  await ada.sees('#purse', '50');
  await page.locator('.slot[data-item=berries]').click();
  await page.getByLabel('Quantity').fill('4');
  await page.keyboard.press('Enter');
  await ada.sees('#own-offer', '4 Berries');
  await bob.addToTrade(1, 20);
  await ada.sees('#their-offer .new', '20 Coin');
  await button('Confirm').click();
  await ada.sees('#trade-own', '✓ Confirmed');

  // The pause is short, so the page itself notes whether the button was off when the change came.
  await page.evaluate(() =>
    globalThis.marchland.client.on('trade', (trade) => {
      if (trade?.theirs[0]?.quantity !== 2) return;
      globalThis.wasGuarded ??= document.getElementById('trade-confirm').disabled;
    }),
  );
  await Promise.all([bob.takeFromTrade(0), bob.addToTrade(1, 2)]);
  await ada.sees('#their-offer .new', '2 Coin');
  await ada.sees('#their-offer .gone', '20 Coin');
  await ada.sees('#trade-own', 'Not confirmed');
  assert.equal(await page.evaluate(() => globalThis.wasGuarded), true);

  assert.deepEqual(amounts(bob.trade.theirs), ['4 berries']);
  await bob.confirmTrade(bob.trade.revision);
  await ada.sees('#trade-theirs', '✓ Confirmed');
  await ada.isTold('You traded with Bob: 4 Berries for 2 Coin.', () => button('Confirm').click());
  await ada.sees('#purse', '52');
  await bob.until(() => held(bob, 'berries') === 14);

  await ada.isTold('You have been sent 2 Sword. What does not fit waits', () => operator.grant(id, { sword: 2 }));
  await page.keyboard.press('KeyI');
  await ada.sees('#waiting', '1 Sword');

  await operator.announce(MARKUP);
  await ada.sees('#chat-log .announcement', MARKUP);
  assert.deepEqual(await ada.takeErrors(), []);
});
