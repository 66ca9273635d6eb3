import assert from 'node:assert/strict';
import { test } from 'node:test';

import { join, market, record } from '../../clients/web/sdk/test/support/play.js';
import { launchBrowser } from '../../clients/web/testing/browser.js';
import { startServer } from '../../clients/web/testing/server.js';
import { Player } from './support/player.js';

test('a whisper goes to the player who is named, or else to the target', { timeout: 300_000 }, async (t) => {
  const server = await startServer({ game: market });
  t.after(() => server.stop());
  const browser = await launchBrowser();
  t.after(() => browser.close());
  await (await join(t, server.url, { name: 'Ed' })).leave();
  const bob = await join(t, server.url, { name: 'Bob' });
  const ada = await Player.join(t, browser, server, 'Ada');
  await ada.page.keyboard.press('Tab');
  await ada.sees('#target-name', 'Bob');
  const cy = await join(t, server.url, { name: 'Cy' });
  await cy.say('I am here', 'zone');
  await ada.sees('#chat-log li', 'I am here');

  const whisperTo = (client) => {
    const lines = record(client, 'chat');
    return client.until(() => lines.find(({ channel }) => channel === 'whisper')?.text);
  };
  const [bobs, cys] = [bob, cy].map(whisperTo);
  await ada.say('/whisper Cy a secret');
  await ada.sees('#chat-log .whisper', 'To Cy');
  await ada.page.getByLabel('Channel').selectOption('whisper');
  await ada.page.keyboard.insertText('hello');
  await ada.page.keyboard.press('Enter');
  assert.deepEqual(await Promise.all([bobs, cys]), ['hello', 'a secret']);

  const di = await join(t, server.url, { name: 'Di Vine' });
  const dis = whisperTo(di);
  await ada.say('/w "di vine" found you');
  assert.equal(await dis, 'found you');
  await ada.say('/who di vine');
  await ada.sees('#chat-log li', 'Di Vine is online.');
  await ada.say('/w ed are you there?');
  await ada.sees('#chat-log .refusal', 'Ed is offline');
  await ada.say('/dance');
  await ada.sees('#chat-log .refusal', 'The commands are');
});
