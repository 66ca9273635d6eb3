import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { launchBrowser } from '../../clients/web/testing/browser.js';
import { BOTH_ARGS, JWT_ARGS, mint } from '../../clients/web/testing/jwt.js';
import { startServer } from '../../clients/web/testing/server.js';
import { until } from '../../clients/web/testing/wait.js';
import { Player } from './support/player.js';

const FIELD = `
view.distance = 1
players.max_characters = 2
zones.overworld.bounds.size = [50, 50]
zones.overworld.spawn = { centre = [0, 0], size = [2, 2] }
`;

const press = ({ page }, name) => page.getByRole('button', { name, exact: true }).click();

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
  await press(player, 'Leave');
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
    await press(player, 'Play Ada');
    await player.untilPlaying();
    assert.equal(await player.id(), id);

    const tab = await player.newTab();
    await tab.open(server);
    await press(tab, `Play ${markup}`);
    await Promise.all([player.sees('.plate', markup), tab.sees('.plate', 'Ada')]);
    await press(tab, 'Leave');
    await press(tab, `Delete ${markup}`);
    await tab.sees('#deletion', `Delete ${markup}?`);
    await press(tab, 'Keep');
    await press(tab, 'Delete Ada');
    await press(tab, 'Delete for good');
    await seesRoster(tab, [markup]);

    await player.sees('#trouble', 'has deleted the character');
    await press(player, 'Choose a character');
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
    await press(other, 'Play ليلى');
    await other.sees('#own-name', 'ليلى');
  });

  test('gets a new character if the world has forgotten the old, whatever else is stored', async (t) => {
    const player = await Player.visit(t, browser, server);
    await player.page.evaluate(() => {
      const guest = { id: crypto.randomUUID(), name: 'Cy', class: 'Mage', token: 'of another world' };
      localStorage.setItem('marchland:/:guest:cy', JSON.stringify(guest));
      localStorage.setItem('marchland:/:guest:damaged', '{');
    });
    await player.page.reload();
    await seesRoster(player, ['Cy']);
    await press(player, 'Play Cy');
    await player.sees('#ability-name', 'Fireball');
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
    await press(player, 'Delete Ada');
    await press(player, 'Delete for good');
    await seesRoster(player, ['Bea']);
    await player.sees('#start-form');

    await press(player, 'Sign out');
    await player.sees('#token');
    assert.equal(await page.evaluate(() => localStorage.length + sessionStorage.length), 0);
    assert.deepEqual(urls.filter((url) => url.includes(token.split('.')[2])), []);
    assert.deepEqual(await player.takeErrors(), []);
  });

  test('who comes with a name is asked only for the token, and in each tab', async (t) => {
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
  });
});

describe('in a world that takes both', { timeout: 300_000 }, () => {
  let server;
  before(async () => (server = await startServer({ game: FIELD, args: BOTH_ARGS })));
  after(() => server?.stop());

  async function signIn(player, token) {
    await press(player, 'Sign in');
    await submit(player, 'Token', token);
  }

  test('a guest signs in, and attaches characters until the account is full', async (t) => {
    const player = await Player.visit(t, browser, server);
    const id = await makeAndLeave(player, 'Ada');
    for (const name of ['Bea', 'Cy']) await makeAndLeave(player, name);
    await signIn(player, mint('ada', { seconds: -3600 }));
    await player.sees('#start-error', /expired/);
    await press(player, 'Play as a guest');
    await seesRoster(player, ['Ada', 'Bea', 'Cy']);

    await signIn(player, mint('ada'));
    for (const name of ['Ada', 'Bea', 'Cy']) await press(player, `Attach ${name}`);
    await player.sees('#start-error', 'at most 2 characters');
    await press(player, 'Play Ada');
    await player.untilPlaying();
    await player.page.reload();
    await player.untilPlaying();
    assert.equal(await player.id(), id);

    await press(player, 'Leave');
    await seesRoster(player, ['Ada', 'Bea']);
    await press(player, 'Sign out');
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
    await press(player, 'Attach Di');
    await player.sees('#start-error', /expired/);
    await press(player, 'Play as a guest');
    await press(player, 'Play Di');
    await player.sees('#own-name', 'Di');
  });
});
