import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import WebSocket from 'ws';

import { createCharacter } from '../../clients/web/sdk/src/index.js';
import { operatorOf } from '../../clients/web/sdk/test/support/operator.js';
import { launchBrowser } from '../../clients/web/testing/browser.js';
import { BOTH_ARGS, JWT_ARGS, mint } from '../../clients/web/testing/jwt.js';
import { startProxy } from '../../clients/web/testing/proxy.js';
import { startServer } from '../../clients/web/testing/server.js';
import { until } from '../../clients/web/testing/wait.js';
import { Player } from './support/player.js';

const FIELD = `
view.distance = 1
players.max_characters = 2
zones.overworld.bounds.size = [50, 50]
zones.overworld.spawn = { centre = [0, 0], size = [2, 2] }
`;

async function submit({ page }, label, text) {
  await page.getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press('Enter');
}

async function seesRoster(player, names) {
  await player.sees('#choosing');
  const shown = () => player.page.locator('.character bdi').allTextContents();
  await until(`the list is ${names}`, async () => String(await shown()) === String(names));
}

async function makeAndLeave(player, name) {
  await submit(player, 'Name', name);
  await player.untilPlaying();
  const id = await player.id();
  await player.press('Leave');
  await player.sees('.character', name);
  return id;
}

let browser;
before(async () => (browser = await launchBrowser()));
after(() => browser?.close());

describe('a guest', { timeout: 300_000 }, () => {
  let server;
  before(async () => (server = await startServer({ game: FIELD })));
  after(() => server?.stop());

  test('makes characters, plays two in two tabs, and deletes one', async (t) => {
    const markup = '<img src=x>';
    const player = await Player.visit(t, browser, server);
    const id = await makeAndLeave(player, 'Ada');
    await makeAndLeave(player, markup);
    await player.press('Play Ada');
    await player.untilPlaying();
    assert.equal(await player.id(), id);

    const tab = await player.newTab();
    await tab.open(server);
    await tab.press(`Play ${markup}`);
    await Promise.all([player.sees('.plate', markup), tab.sees('.plate', 'Ada')]);
    await tab.press('Leave');
    await tab.press(`Delete ${markup}`);
    await tab.sees('#deletion', `Delete ${markup}?`);
    await tab.press('Keep');
    await tab.press('Delete Ada');
    await tab.press('Delete for good');
    await seesRoster(tab, [markup]);

    await player.sees('#trouble', 'has deleted the character');
    // As after Back, the address still names the character.
    await player.page.reload();
    await player.sees('#start-error', 'no character “Ada”');
    await seesRoster(player, [markup]);
    assert.notEqual(await makeAndLeave(player, 'Ada'), id);
    assert.deepEqual([...(await player.takeErrors()), ...(await tab.takeErrors())], []);
  });

  test("gets its own character by name in any form, and is told when the name is another's", async (t) => {
    const owner = await Player.join(t, browser, server, 'Zo\u00eb  Stra\u00dfe');
    const id = await owner.id();
    await owner.open(server, { name: 'ZOE\u0308 STRASSE' });
    await owner.untilPlaying();
    assert.equal(await owner.id(), id);
    await owner.page.close();

    const other = await Player.visit(t, browser, server, { name: 'zoë strasse' });
    await other.sees('#start-error', 'The name “zoë strasse” is taken');
    for (const name of ['ليلى', '李小龍', 'अनु']) await makeAndLeave(other, name);
    await other.press('Play ليلى');
    await other.sees('#own-name', 'ليلى');
  });

  test('has a character in each of two worlds at one address, and keeps those of version 0.1', async (t) => {
    const other = await startServer({ game: FIELD });
    const proxy = await startProxy(server.port);
    t.after(() => Promise.all([proxy.stop(), other.stop()]));
    const { token, characters } = await createCharacter(server.url, { WebSocket, name: 'Cy' });
    const player = await Player.visit(t, browser, proxy);
    await player.page.evaluate((guest) => {
      localStorage.setItem('marchland:/:guest:cy', JSON.stringify(guest));
      localStorage.setItem('marchland:/:guest:damaged', '{');
    }, { ...characters[0], token });

    async function playIn({ port }) {
      proxy.pointAt(port);
      await player.open(proxy, { name: 'Cy' });
      await player.untilPlaying();
      const id = await player.id();
      await player.press('Leave');
      await seesRoster(player, ['Cy']);
      return id;
    }
    const elsewhere = await playIn(other);
    assert.equal(await playIn(server), characters[0].id);

    // The list is still that of the first world.
    proxy.pointAt(other.port);
    await player.press('Play Cy');
    await player.sees('#start-error', 'no character “Cy” in this world');
    assert.deepEqual([await playIn(other), await playIn(server)], [elsewhere, characters[0].id]);
  });

  test('keeps a character whose making was never answered', async (t) => {
    const player = await Player.arrive(t, browser);
    let hasCut = false;
    await player.page.routeWebSocket(/ws$/, (socket) => {
      socket.connectToServer().onMessage((message) => {
        if (hasCut || !message.includes('"Eve"')) return socket.send(message);
        hasCut = true;
        return socket.close();
      });
    });
    await player.open(server, { name: 'Eve' });
    await player.press('Play Eve');
    await player.sees('#own-name', 'Eve');
  });

  test('leaves during an outage, and is at the start screen when that is over', async (t) => {
    const proxy = await startProxy(server.port);
    t.after(() => proxy.stop());
    const player = await Player.join(t, browser, proxy, 'Fay');
    proxy.refuse(true);
    proxy.cut();
    await player.press('Leave');
    await player.sees('#trouble', 'The server is down');
    proxy.refuse(false);
    await seesRoster(player, ['Fay']);
  });

  test('plays in a browser that forbids storage', async (t) => {
    const player = await Player.arrive(t, browser);
    await player.page.addInitScript(() => {
      Object.defineProperty(globalThis, 'localStorage', { get: () => JSON.parse('') });
    });
    await player.open(server, { name: 'Di' });
    await player.sees('#own-name', 'Di');
  });
});

describe('the holder of a JWT', { timeout: 300_000 }, () => {
  let server;
  before(async () => (server = await startServer({ game: FIELD, args: JWT_ARGS })));
  after(() => server?.stop());

  test('signs in, fills the roster, deletes from it and signs out', async (t) => {
    const token = mint('ada');
    const player = await Player.arrive(t, browser);
    const { page } = player;
    const urls = [];
    page.on('request', (request) => urls.push(request.url()));
    page.on('websocket', (socket) => urls.push(socket.url()));
    page.on('framenavigated', (frame) => urls.push(frame.url()));
    await player.open(server);
    await player.sees('#token[type=password]');
    await submit(player, 'Token', mint('ada', { seconds: -3600 }));
    await player.sees('#start-error', /expired/);
    await submit(player, 'Token', token);
    await seesRoster(player, []);

    await makeAndLeave(player, 'Ada');
    await makeAndLeave(player, 'Bea');
    await player.sees('#roster-count', '2 of 2');
    await player.sees('#roster-full');
    await player.press('Delete Ada');
    await player.press('Delete for good');
    await seesRoster(player, ['Bea']);
    await player.sees('#start-form');

    await player.press('Sign out');
    await player.sees('#token');
    assert.equal(await page.evaluate(() => localStorage.length + sessionStorage.length), 0);
    assert.deepEqual(urls.filter((url) => url.includes(token.split('.')[2])), []);
    assert.deepEqual(await player.takeErrors(), []);
  });

  test('who comes with a name is asked only for the token, and in each tab, and again after a ban', async (t) => {
    const player = await Player.visit(t, browser, server, { name: 'Cy' });
    await submit(player, 'Token', mint('cy'));
    await player.sees('#own-name', 'Cy');
    await player.page.reload();
    await player.sees('#own-name', 'Cy');

    const tab = await player.newTab();
    await tab.open(server);
    await submit(tab, 'Token', mint('cy'));
    await seesRoster(tab, ['Cy']);
    await submit(tab, 'Name', 'Dot');
    await player.sees('#trouble', 'has logged in to your account');

    await operatorOf(server).ban('Cy', 'Cheating');
    await player.press('Choose a character');
    await player.sees('#start-error', /banned.*Cheating/);
    await player.sees('#token');
  });
});

describe('in a world that takes both', { timeout: 300_000 }, () => {
  let server;
  before(async () => (server = await startServer({ game: FIELD, args: BOTH_ARGS })));
  after(() => server?.stop());

  async function signIn(player, token) {
    await player.press('Sign in');
    await submit(player, 'Token', token);
  }

  test('a guest signs in, and attaches characters until the account is full', async (t) => {
    const player = await Player.visit(t, browser, server);
    const id = await makeAndLeave(player, 'Ada');
    for (const name of ['Bea', 'Cy']) await makeAndLeave(player, name);
    await signIn(player, mint('ada', { seconds: -3600 }));
    await player.sees('#start-error', /expired/);
    await player.press('Play as a guest');
    await seesRoster(player, ['Ada', 'Bea', 'Cy']);

    await signIn(player, mint('ada'));
    for (const name of ['Ada', 'Bea', 'Cy']) await player.press(`Attach ${name}`);
    await player.sees('#start-error', 'at most 2 characters');
    await player.press('Play Ada');
    await player.untilPlaying();
    await player.page.reload();
    await player.untilPlaying();
    assert.equal(await player.id(), id);

    await player.press('Leave');
    await seesRoster(player, ['Ada', 'Bea']);
    await player.press('Sign out');
    await seesRoster(player, ['Cy']);
    assert.deepEqual(await player.takeErrors(), []);
  });

  test('a guest is kept if it is the JWT that the server refuses', async (t) => {
    const player = await Player.arrive(t, browser);
    let spoil = (message) => message;
    await player.page.routeWebSocket(/ws$/, (socket) => {
      const gateway = socket.connectToServer();
      socket.onMessage((message) => gateway.send(spoil(message)));
    });
    await player.open(server);
    await makeAndLeave(player, 'Di');
    const token = mint('di');
    await signIn(player, token);
    await player.sees('#attachable', 'Di');
    spoil = (message) => message.replace(token, mint('di', { seconds: -3600 }));
    await player.press('Attach Di');
    await player.sees('#start-error', /expired/);
    await player.press('Play as a guest');
    await player.press('Play Di');
    await player.sees('#own-name', 'Di');
  });
});
