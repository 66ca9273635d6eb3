import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { launchBrowser } from '../../clients/web/testing/browser.js';
import { startProxy } from '../../clients/web/testing/proxy.js';
import { startServer } from '../../clients/web/testing/server.js';
import { Player } from './support/player.js';

const FIELD = `
view.distance = 1
zones.overworld.bounds.size = [50, 50]
`;

describe('a page says so when its server', { timeout: 300_000 }, () => {
  let browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser?.close());

  async function serve(t, ...args) {
    const server = await startServer({ game: FIELD, args });
    t.after(() => server.stop());
    return server;
  }

  test('is down, and gets in once it is back', async (t) => {
    const proxy = await startProxy((await serve(t)).port);
    t.after(() => proxy.stop());
    const ada = await Player.visit(t, browser, proxy);
    await ada.page.getByLabel('Name').fill('Ada');
    proxy.refuse(true);
    proxy.cut();
    await ada.page.keyboard.press('Enter');
    await ada.sees('#trouble', 'The server is down');

    proxy.refuse(false);
    await ada.untilPlaying();
    assert.ok(await ada.page.locator('#trouble').isHidden());
  });

  test('dies during play', async (t) => {
    const server = await serve(t);
    const ada = await Player.join(t, browser, server, 'Ada');
    await server.stop();
    await ada.sees('#status', 'The server seems to be down');
  });

  test('is full, and gets in once there is room', async (t) => {
    const server = await serve(t, '--max-connections', '1');
    const ada = await Player.join(t, browser, server, 'Ada');
    const bob = await Player.visit(t, browser, server, { name: 'Bob' });
    await bob.sees('#trouble', 'The server is full');

    await ada.page.close();
    await bob.untilPlaying();
    assert.deepEqual(await bob.takeErrors(), []);
  });

  test('is of another protocol version', async (t) => {
    const server = await serve(t);
    const ada = await Player.arrive(t, browser);
    // The gateway is the real one, so it is the page that is made to be of another version.
    await ada.page.route('**/sdk/src/wire/json.js', async (route) => {
      const response = await route.fetch();
      const body = (await response.text()).replaceAll('marchland.v1', 'marchland.v0');
      await route.fulfill({ response, body });
    });
    await ada.open(server, { name: 'Ada' });
    await ada.sees('#trouble', 'The server is of another version');
    await ada.sees('#trouble-detail', /marchland\.v0\.json.*marchland\.v1\.json/);
  });

  test('takes no page of its origin', async (t) => {
    const server = await serve(t);
    const { page } = await Player.arrive(t, browser);
    // The same server under another name, which `dev` does not allow.
    await page.goto(`http://elsewhere.localhost:${server.port}/info`);
    const failure = await page.evaluate(async (url) => {
      const { connect } = await import('/sdk/src/index.js');
      return connect(url).catch(({ code, retryable, message }) => ({ code, retryable, message }));
    }, server.url);
    assert.deepEqual([failure.code, failure.retryable], ['ORIGIN_REFUSED', false]);
    assert.match(failure.message, /elsewhere\.localhost.*--allowed-origins/);
  });

  test('has given its character to another tab', async (t) => {
    const server = await serve(t);
    const ada = await Player.join(t, browser, server, 'Ada');
    await ada.page.evaluate(() => void open(location.href));
    await ada.sees('#trouble', 'Your character has left this tab');
  });
});
