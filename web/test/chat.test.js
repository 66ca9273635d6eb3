import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';

import { join, market, record } from '../../clients/web/sdk/test/support/play.js';
import { launchBrowser } from '../../clients/web/testing/browser.js';
import { startProxy } from '../../clients/web/testing/proxy.js';
import { startServer } from '../../clients/web/testing/server.js';
import { until } from '../../clients/web/testing/wait.js';
import { Player } from './support/player.js';

const game = `chat.burst = 100\n${market}`;

let server, browser;
before(async () => ([server, browser] = await Promise.all([startServer({ game }), launchBrowser()])));
after(() => Promise.all([browser?.close(), server?.stop()]));

/** With `hears`, which waits for the next whisper. */
async function listener(t, name) {
  const client = await join(t, server.url, { name });
  const lines = record(client, 'chat');
  async function hears() {
    const line = await client.until(() => lines.shift());
    return line.channel === 'whisper' ? line.text : hears();
  }
  return Object.assign(client, { hears });
}

test('a whisper goes only to the player who is shown beside it', { timeout: 300_000 }, async (t) => {
  await (await join(t, server.url, { name: 'Bob Smith' })).leave();
  const bob = await listener(t, 'Bob');
  const ada = await Player.join(t, browser, server, 'Ada');
  const [{ keyboard }, id] = [ada.page, await ada.id()];
  await keyboard.press('Tab');
  await ada.sees('#target-name', 'Bob');
  const mimic = await listener(t, 'To Bob');

  await t.test('by name, which must be in quotes if it could be either of two', async () => {
    await ada.say('/w Bob Smith a secret');
    await ada.sees('#chat-log .refusal', 'Put the name in quotes: "Bob" or "Bob Smith"');
    await ada.whisper('/w "bob smith" a secret', 'Bob Smith');
    await ada.sees('#chat-log .refusal', 'Bob Smith is offline');
    await ada.whisper('/whisper to bob found you', 'To Bob');
    await ada.whisper('/w bob how are you today?', 'Bob');
    assert.deepEqual([await mimic.hears(), await bob.hears()], ['found you', 'how are you today?']);
  });

  await t.test('in reply, whoever else whispers meanwhile', async () => {
    await bob.whisper(id, 'where is it?');
    await ada.sees('#chat-log .whisper', 'where is it?');
    await ada.write('/r under');
    await mimic.whisper(id, 'psst');
    await ada.sees('#chat-log .whisper', 'psst');
    await keyboard.insertText(' the oak');
    await keyboard.press('Enter');
    assert.equal(await bob.hears(), 'under the oak');
    await ada.sees('#chat-log .whispered:not(.whisper)', 'under the oak');
  });

  await t.test('to the target', async () => {
    await ada.page.getByLabel('Channel').selectOption('whisper');
    await keyboard.insertText('hello');
    await ada.sees('#chat-to', 'Whisper to Bob');
    await keyboard.press('Enter');
    assert.equal(await bob.hears(), 'hello');
  });

  await ada.say('/who bob smith');
  await ada.sees('#chat-log li', 'Bob Smith is offline.');
  await ada.say('/dance');
  await ada.sees('#chat-log .refusal', 'The commands are');
  assert.deepEqual(await ada.takeErrors(), []);
});

test('the chat', { timeout: 300_000 }, async (t) => {
  const proxy = await startProxy(server.port);
  t.after(() => proxy.stop());
  const cy = await Player.join(t, browser, proxy, 'Cy');
  const { page } = cy;

  await t.test('shows its newest line when it closes, and lets that be selected', async () => {
    const di = await join(t, server.url);
    await page.keyboard.press('Enter');
    for (let line = 1; line <= 12; line++) await di.say(`line ${line}`, 'zone');
    const newest = await cy.sees('#chat-log .text', 'line 12');
    await page.keyboard.press('Escape');
    const hiddenBelow = (log) => log.scrollHeight - log.scrollTop - log.clientHeight;
    await until('the log is at its end', async () => (await page.locator('#chat-log').evaluate(hiddenBelow)) < 2);
    // Its first box, since it may be wrapped after a wide name.
    const { x, y } = await newest.evaluate((text) => text.getClientRects()[0].toJSON());
    await page.mouse.dblclick(x + 5, y + 5);
    assert.equal(await page.evaluate(() => String(getSelection()).trim()), 'line');
  });

  await t.test('keeps a line that is written while the connection is down', async () => {
    proxy.refuse(true);
    proxy.cut();
    await cy.sees('#status', 'Reconnecting');
    await cy.say('are you there?');
    await cy.sees('#chat-log .refusal', 'Not sent');
    proxy.refuse(false);
    await cy.untilPlaying();
    for (let presses = 0; presses < 2; presses++) await page.keyboard.press('Enter');
    await cy.sees('#chat-log .near', 'are you there?');
  });
});
