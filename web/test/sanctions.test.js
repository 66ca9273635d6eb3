import assert from 'node:assert/strict';
import { test } from 'node:test';

import { operatorOf } from '../../clients/web/sdk/test/support/operator.js';
import { market } from '../../clients/web/sdk/test/support/play.js';
import { launchBrowser } from '../../clients/web/testing/browser.js';
import { startServer } from '../../clients/web/testing/server.js';
import { until } from '../../clients/web/testing/wait.js';
import { Player } from './support/player.js';

const REASON = '<img src=x onerror=alert(1)><b>Rude</b>';

test('of two players, one is muted, kicked and banned', { timeout: 300_000 }, async (t) => {
  const [server, browser] = await Promise.all([startServer({ game: market }), launchBrowser()]);
  t.after(() => Promise.all([browser.close(), server.stop()]));
  const [ada, bob] = await Promise.all(['Ada', 'Bob'].map((name) => Player.join(t, browser, server, name)));
  const [id, operator] = [await ada.id(), operatorOf(server)];
  const untilGone = () => until('Bob no longer sees her', async () => !(await bob.drawn(id)));
  await ada.say('hello');
  await bob.sees('#chat-log .near', 'hello');

  await t.test('a mute gives its reason, and the line back', async () => {
    await operator.mute(id, REASON);
    await ada.say('you fool');
    await ada.sees('#chat-log .refusal', /Nobody heard that.*<b>Rude<\/b>/);
    assert.equal(await ada.page.getByLabel('Say').inputValue(), 'you fool');
    await bob.say('peace');
    await Promise.all([ada, bob].map((player) => player.sees('#chat-log .near', 'peace')));
    assert.doesNotMatch(await bob.page.locator('#chat-log').textContent(), /fool/);
  });

  await t.test('a kick gives its reason, and a way back', async () => {
    await operator.kick(id, REASON);
    await ada.sees('#trouble[data-code=KICKED]', REASON);
    await untilGone();
    await ada.press('Log in again');
    await ada.untilPlaying();
    await bob.sees('.plate', 'Ada');
  });

  await t.test('a ban gives its reason, also at the next login, and a way to the list', async () => {
    await operator.ban(id, REASON);
    await ada.sees('#trouble[data-code=BANNED]', REASON);
    await untilGone();
    await ada.page.reload();
    await ada.sees('#trouble[data-code=BANNED]', REASON);
    await ada.press('Choose a character');
    await ada.sees('.character', 'Ada');
  });
  assert.deepEqual([...(await ada.takeErrors()), ...(await bob.takeErrors())], []);
});
