import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { after, before, test } from 'node:test';
import { promisify } from 'node:util';

import { Vector } from '../../clients/web/sdk/src/index.js';
import { join } from '../../clients/web/sdk/test/support/play.js';
import { HELMET, POTION, startArmoury } from '../../clients/web/testing/armoury.js';
import { launchBrowser } from '../../clients/web/testing/browser.js';
import { startCluster } from '../../clients/web/testing/cluster.js';
import { HUMP } from '../../clients/web/testing/gltf.js';
import { Operator } from '../../clients/web/testing/operator.js';
import { startProxy } from '../../clients/web/testing/proxy.js';
import { folderOf } from '../../clients/web/testing/scripted.js';
import { adminAt, startServer } from '../../clients/web/testing/server.js';
import { until } from '../../clients/web/testing/wait.js';

/** Two regions, with their border at x = 0. Everyone starts within reach of everyone. */
const YARD = `
name = "Yard"
view.distance = 1
players.starting_items = { sword = 1 }

[items]
sword = { name = "Sword", max_stack = 1 }
wood = { name = "Wood" }

[zones.overworld]
bounds = { centre = [0, 32], size = [128, 64] }
chunk_size = 32
region_chunks = 2
terrain.amplitude = 0
spawn = { centre = [-20, 20], size = [1, 1] }
waypoints.well.at = [20, 40]
`;
const [WEST, EAST] = ['overworld.-1.0', 'overworld.0.0'];

const SCRIPT = `
Record.declare("guild")
Events.onClient("boast", function(player, text)
  player.character:set("motto", text)
  Record.of("guild", text):set("motto", text)
end)
System.add("count", nil, function() end)
`;

const MARKUP = '<img src=x onerror=alert(1)><b>Hail</b>';

let browser, cluster, admin, elsewhere;

before(async () => {
  // Another origin, with an empty page. It also takes the cluster's traces, without which none is kept.
  const server = createServer((_, response) => response.setHeader('Content-Type', 'text/html').end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  elsewhere = { url: `http://127.0.0.1:${server.address().port}`, server };
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: elsewhere.url,
    OTEL_TRACES_SAMPLER_ARG: '1',
    MARCHLAND_TRACE_URL: `${elsewhere.url}/trace/{trace_id}`,
  };
  browser = await launchBrowser();
  cluster = await startCluster({ game: YARD, env });
  admin = cluster.admin;
});

after(async () => {
  await Promise.all([browser?.close(), cluster?.stop()]);
  elsewhere.server.close().closeAllConnections();
});

const playerOf = (client) => admin.call('GET', `players/${client.character}`);
const woodOf = (client) => [...client.inventory.values()].find(({ item }) => item === 'wood')?.quantity;

/** A player in the world, and an operator who has its panel open. */
async function meet(t, name, port = admin) {
  const [client, operator] = await Promise.all([
    join(t, cluster.url, { name }),
    Operator.open(t, browser, port),
  ]);
  await operator.finds(name);
  return { client, operator };
}

test('an operator finds a player, and follows a sword that has vanished', async (t) => {
  const [ada, bram] = [
    await join(t, cluster.url, { name: 'Ada' }),
    await join(t, cluster.url, { name: 'Bram' }),
  ];
  const { instance } = ada.inventory.get(0);
  const { groundItem } = await ada.dropItems(0, 1);
  await bram.pickUp(groundItem);
  await admin.call('POST', 'players/Ada/grants', { key: 'firewood', items: [{ item: 'wood', quantity: 3 }] });

  const operator = await Operator.open(t, browser, admin);
  await operator.finds('ada', 'Ada');
  await operator.sees('.bag', '3 × Wood');
  await operator.sees('.history', 'grant');
  await operator.page.getByLabel('Only this item').selectOption('Sword');
  await until('only the sword is listed', async () => `${await operator.reasons()}` === 'drop,start');

  await operator.clicks('.history .instance');
  await operator.sees('#inspector .notice', 'Now: Bram bag');
  assert.deepEqual(await operator.reasons(), ['pick up', 'drop', 'start']);
  assert.equal(new URL(operator.page.url()).hash, `#item=${instance}`);
  const trace = await (await operator.sees('.history a.trace')).getAttribute('href');
  assert.match(trace.replace(elsewhere.url, ''), /^\/trace\/[\da-f]{32}$/);

  await operator.page.goBack();
  await operator.sees('#inspector h2', 'Ada');
  await until('the filter is as it was', async () => `${await operator.reasons()}` === 'drop,start');
  await operator.finds(instance, 'Sword');
  await operator.finds((await playerOf(bram)).account);
  await operator.clicks('#inspector td a', 'Bram');
  await operator.sees('.bag', instance.slice(0, 8));
});

test('a long history comes in pages', async (t) => {
  const { operator } = await meet(t, 'Hoarder');
  for (const key of ['first', 'second']) {
    await admin.call('POST', 'players/Hoarder/grants', { key, items: [{ item: 'sword', quantity: 16 }] });
    await operator.sees('.history .note', key);
  }
  assert.ok(!(await operator.reasons()).includes('start'));
  while (!(await operator.reasons()).includes('start')) {
    const shown = (await operator.reasons()).length;
    await operator.clicks('button', 'Show older');
    await until('more is shown', async () => (await operator.reasons()).length > shown);
  }
  await operator.sees('.foot', 'nothing older');
});

test('a hand-off shows, and a click on the map gives a player, or a region with its time', async (t) => {
  const { client, operator } = await meet(t, 'Wanderer');
  await operator.begins('Teleport', { To: 'A position', x: '9000', z: '0' });
  await operator.submits();
  await operator.sees('[data-field=position] #refusal', 'The zone reaches from');
  await operator.fills({ To: 'well' });
  await operator.confirms();
  await client.until(() => client.own.position.x === 20);
  await operator.sees('#handoffs li', 'Wanderer');
  await operator.sees('#regions a', WEST);

  // The zone is wider than the map is, and so fills it from side to side but for a margin.
  const map = operator.page.locator('#map');
  const { width, height } = await map.boundingBox();
  const scale = (width - 56) / 128;
  const pixelOf = (x, z) => ({ position: { x: width / 2 + x * scale, y: height / 2 + (z - 32) * scale } });
  await map.click(pixelOf(50, 10));
  await operator.sees('#inspector h2', EAST);
  await operator.sees('#inspector section:has-text("Time by system") td', ' ms');
  await map.hover(pixelOf(20, 40));
  await operator.sees('#tooltip', 'Wanderer');
  await map.click(pixelOf(20, 40));
  await operator.sees('#inspector h2', 'Wanderer');
});

test('an operator moves a region, drains its node, and undrains it', async (t) => {
  const { client, operator } = await meet(t, 'Settler');
  const nodeOfWest = async () =>
    (await admin.call('GET', 'regions')).regions.find(({ id }) => id === WEST).node;
  // Balancing leaves a region that has been moved alone, so only the drain can take it off that node.
  await operator.finds(WEST);
  await operator.begins('Move');
  const node = await operator.page.locator('dialog select').inputValue();
  await operator.confirms();
  assert.equal(await nodeOfWest(), node);
  const { address } = (await admin.call('GET', 'nodes')).nodes.find(({ id }) => id === node);
  await operator.sees('#moves li', `${WEST}→ ${address}`);
  await operator.sees('#legend li', address);

  await operator.clicks('#nodes a', address);
  await operator.does('Drain');
  await operator.sees('#nodes a', new RegExp(`${address} drained.*0 regions`));
  assert.notEqual(await nodeOfWest(), node);

  await operator.clicks('#nodes a:not(:has(.badge))');
  await operator.begins('Drain');
  await operator.sees('dialog:has(.primary:disabled) .notice', 'No other zone node takes regions');
  await operator.clicks('dialog button', 'Cancel');

  await operator.clicks('#nodes a', address);
  await operator.does('Undrain');
  await operator.page.locator('#nodes .badge.warn').waitFor({ state: 'detached' });
  await client.say('Still here');
});

test('a confirmation that is cancelled sends nothing', async (t) => {
  const { client, operator } = await meet(t, 'Spared');
  const changes = [];
  operator.page.on('request', (request) => request.method() === 'GET' || changes.push(request.url()));
  for (const action of ['Grant', 'Teleport', 'Kick', 'Mute', 'Ban', 'Announce']) {
    await operator.begins(action);
    await operator.clicks('dialog button', 'Cancel');
  }
  await operator.clicks('#nodes a');
  await operator.begins('Drain');
  await operator.page.keyboard.press('Escape');
  await operator.page.locator('dialog').waitFor({ state: 'detached' });

  const { online, ban, mute } = await playerOf(client);
  assert.deepEqual({ changes, online, ban, mute }, { changes: [], online: true, ban: null, mute: null });
  assert.ok((await admin.call('GET', 'nodes')).nodes.every(({ draining }) => !draining));
});

test('a grant whose answer is lost is tried again, and arrives once', async (t) => {
  const proxy = await startProxy(admin.port);
  t.after(proxy.stop);
  const { client, operator } = await meet(t, 'Patron', adminAt(proxy.port, admin.token));
  await operator.begins('Grant', { Item: 'Wood', Quantity: '0' });
  await operator.submits();
  await operator.sees('[data-field="items[0].quantity"] #refusal', 'from 1 to');

  await operator.fills({ Quantity: '7' });
  await operator.page.route('**/grants', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await operator.submits();
  await operator.sees('#refusal', 'It is safe to try again');
  await client.until(() => woodOf(client) === 7);

  proxy.refuse(true);
  proxy.cut();
  await operator.sees('#trouble', 'The server has not answered');
  proxy.refuse(false);
  await operator.sees('#status', /^Live/);
  await operator.confirms();
  await operator.sees('#toasts', 'already');

  await operator.does('Grant', { Item: 'Wood', Quantity: '1' });
  await client.until(() => woodOf(client) !== 7);
  assert.equal(woodOf(client), 8);
});

test('an operator announces, mutes, kicks and bans', async (t) => {
  const { client, operator } = await meet(t, 'Rowdy');
  const heard = new Promise((resolve) => client.on('chat', resolve));
  await operator.does('Announce', { Text: 'Behave' });
  assert.equal((await heard).text, 'Behave');

  await operator.does('Mute', { 'How long': '1 hour' });
  const { since, until: end } = (await playerOf(client)).mute;
  assert.equal(Math.round((Date.parse(end) - Date.parse(since)) / 60_000), 60);
  await operator.does('Unmute');
  await operator.does('Kick');
  await operator.sees('#inspector .badge', 'offline');
  await operator.does('Ban', { 'How long': 'For good' });
  await operator.sees('#inspector .notice', /Banned since .*, for good/);
  await operator.does('Unban');
  const { ban, mute } = await playerOf(client);
  assert.deepEqual([ban, mute], [null, null]);
});

test('an operator sees equipment, effects, a container and a record’s collections', async (t) => {
  const server = await startArmoury();
  const [ada, operator] = await Promise.all([
    join(t, server.url, { name: 'Ada' }),
    Operator.open(t, browser, server.admin),
  ]);
  t.after(() => server.stop());
  const chest = await ada.emit('chest', new Vector(1, 0, 0));
  await Promise.all([ada.equip(HELMET), ada.useItem(POTION), ada.openContainer(chest.id)]);
  await Promise.all([ada.emit('train', 14), ada.emit('learn', 'feat'), ada.emit('party', 'red')]);
  await ada.emit('score', 7);

  await operator.finds('Ada');
  await operator.sees('#inspector .facts', '100 stamina');
  for (const text of ['headHelmet', 'haste1', 'strength14', 'featlearnt', 'partyred']) {
    await operator.sees('#inspector section', text);
  }
  await operator.sees('.history li', 'Ada bag → Ada equipment');
  await operator.clicks('#inspector .facts a', chest.id.slice(0, 8));
  await operator.sees('#inspector h3', 'Holds · 1 of 2');
  await operator.sees('#inspector .facts', 'Opened byAda');
  await operator.sees('.bag', 'maker: <b>Wayland</b>');
  await ada.emit('engrave', chest);
  await operator.sees('.history li', /maker: Ada.*metadata/);
  await operator.finds('ladder/arena');
  await operator.sees('#inspector tr', 'best1');
});

test('a game is published from a folder, its players’ markup shows as text, and it is rolled back', async (t) => {
  const { client, operator } = await meet(t, 'Herald');
  await operator.clicks('#tabs a', 'Game');
  const broken = await folderOf(t, { 'game.toml': YARD, 'scripts/main.luau': 'end' });
  await operator.begins('Publish', { 'The folder': broken });
  await operator.submits();
  await operator.sees('#refusal', 'scripts/main.luau');
  const files = {
    ...HUMP,
    'game.toml': `include = ["zones/*.toml"]\ncsv = { "tables/*.csv" = "items" }\n${YARD}`,
    'zones/hump.toml': '[zones.overworld.models.hump]\nfile = "models/hump.gltf"\nat = [40, 50]',
    'tables/food.csv': 'id;name\nbread;Bread\n',
    'scripts/main.luau': SCRIPT,
    'scripts/.old.luau': 'end',
    'notes.txt': '',
  };
  await operator.fills({ 'The folder': await folderOf(t, files) });
  await operator.sees('dialog', '6 files');
  await operator.proceedsTo('Publish this version');
  await operator.confirms();
  await operator.sees('#inspector td', 'current');
  await until('every region has the script', async () => {
    const { current, regions } = await admin.call('GET', 'game');
    return regions.every(({ game }) => game === current);
  });

  await client.emit('boast', MARKUP);
  await operator.finds('Herald');
  await operator.does('Mute', { Reason: MARKUP });
  await operator.does('Grant', { Item: 'Wood', Note: MARKUP });
  for (const place of ['.notice', '.note', '.value']) await operator.sees(`#inspector ${place}`, MARKUP);
  assert.equal(await operator.page.locator('#inspector :is(img, b)').count(), 0);
  await operator.finds(`guild/${MARKUP}`);
  await operator.sees('#inspector .value', MARKUP);
  assert.equal(await operator.page.locator('#inspector :is(img, b)').count(), 0);
  await operator.finds(WEST);
  await operator.sees('#inspector section:has-text("Time by script") td', 'count');

  await operator.clicks('#tabs a', 'Game');
  await operator.begins('Roll back');
  await operator.proceedsTo('Roll back to');
  await operator.confirms();
  assert.equal((await admin.call('GET', 'game')).history.length, 1);
});

test('an operator audits the world, and saves a backup and a recording', async (t) => {
  const { operator } = await meet(t, 'Witness');
  await operator.clicks('#tabs a', 'Audit');
  await operator.does('Run an audit');
  await operator.sees('#inspector .notice', /^Clean/);
  await operator.sees('#inspector tr', /Sword.*bag \d/);
  await operator.clicks('#tabs a', 'Letters');
  await operator.sees('#inspector .notice', 'No letter is set aside');

  await operator.finds(WEST);
  for (const [action, name] of [
    ['Back up', /^world-\w+\.backup$/],
    ['Save a recording', /^overworld\.-1\.0\.replay$/],
  ]) {
    const [download] = await Promise.all([operator.page.waitForEvent('download'), operator.does(action)]);
    assert.match(download.suggestedFilename(), name);
    assert.ok((await readFile(await download.path())).length > 100);
  }
});

test('an audit that finds faults is bad news, and what cannot be retried is not offered as if it could', async (t) => {
  const damaged = await startCluster({ game: YARD, env: { MARCHLAND_WORLD: 'yard' } });
  const [, operator] = await Promise.all([join(t, damaged.url), Operator.open(t, browser, damaged.admin)]);
  t.after(damaged.stop);
  // Redis listens 41 ports above the gateway, as in scripts/lib/cluster.sh.
  const damage = ['HSET', '{yard}:set-aside', `${WEST}:1`, 'not a letter'];
  await promisify(execFile)('redis-cli', ['-p', String(damaged.port + 41), ...damage]);
  await operator.clicks('#tabs a', 'Audit');
  await operator.does('Run an audit');
  await operator.sees('#inspector .notice', /^Not clean/);
  await operator.sees('#toasts .bad', 'The audit has found faults');

  await operator.clicks('#tabs a', 'Letters');
  await operator.begins('Retry');
  await operator.sees('dialog:has(.primary:disabled) .notice', 'cannot read this');
});

test('a wrong token is asked for again, and the one that dev prints stays out of the address', async (t) => {
  const dev = await startServer({ game: YARD });
  t.after(dev.stop);
  const operator = await Operator.open(t, browser, { ...dev.admin, token: 'not-the-token-of-this-world' });
  const { page } = operator;
  await operator.sees('#wrong-token', 'does not take that token');
  assert.equal(page.url(), `${dev.admin.url}console/`);
  assert.ok(await page.locator('#console').isHidden());

  await page.getByLabel('Admin token').fill(dev.admin.token);
  await page.keyboard.press('Enter');
  await operator.sees('#status', /^Live/);
  await page.reload();
  await operator.sees('#status', /^Live/);
  assert.equal(page.url(), `${dev.admin.url}console/`);
  assert.deepEqual(await page.context().storageState(), { cookies: [], origins: [] });

  await operator.clicks('button', 'Sign out');
  await operator.sees('#sign-in');
  assert.equal(await page.evaluate(() => sessionStorage.length), 0);
});

test('a page of another origin can neither read nor change anything, nor frame the console', async (t) => {
  const { client, operator } = await meet(t, 'Target');
  const other = await operator.page.context().newPage();
  await other.goto(elsewhere.url);

  const outcomes = await other.evaluate(async (api) => {
    const grant = JSON.stringify({ key: 'forged', items: [{ item: 'wood', quantity: 1 }] });
    const attempts = [
      ['players/Target', {}],
      ['players/Target/ban', { method: 'PUT', body: '{}' }],
      // These need no preflight, and so reach the server.
      ['players/Target/kick', { method: 'POST', body: '{}', mode: 'no-cors' }],
      ['players/Target/grants', { method: 'POST', body: grant, mode: 'no-cors' }],
    ].map(([path, request]) => fetch(api + path, { credentials: 'include', ...request }));
    return (await Promise.allSettled(attempts)).map(({ status, value }) => value?.type ?? status);
  }, `${admin.url}admin/v1/`);
  assert.deepEqual(outcomes, ['rejected', 'rejected', 'opaque', 'opaque']);

  // The key is still free, and the session still open.
  const grant = { key: 'forged', items: [{ item: 'wood', quantity: 2 }] };
  assert.equal((await admin.call('POST', 'players/Target/grants', grant)).repeated, false);
  await client.until(() => woodOf(client) === 2);
  const { online, ban } = await playerOf(client);
  assert.deepEqual({ online, ban }, { online: true, ban: null });

  await other.evaluate((src) => {
    const frame = document.body.appendChild(Object.assign(document.createElement('iframe'), { src }));
    return new Promise((resolve) => (frame.onload = resolve));
  }, `${admin.url}console/`);
  assert.equal(other.frames()[1].url(), 'chrome-error://chromewebdata/');
});

test('a server with no token says how to turn the API on', async (t) => {
  const closed = await startCluster({ game: YARD, env: { MARCHLAND_ADMIN_TOKEN: undefined } });
  t.after(closed.stop);
  const operator = await Operator.open(t, browser, { url: closed.admin.url });
  await operator.sees('#off', '--admin-token');
});
