// The console's roles, its views of the backend and the log, and the changes that cannot be undone.

import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { after, before, test } from 'node:test';

import { join } from '../../clients/web/sdk/test/support/play.js';
import { launchBrowser } from '../../clients/web/testing/browser.js';
import { HUMP } from '../../clients/web/testing/gltf.js';
import { Operator } from '../../clients/web/testing/operator.js';
import { folderOf, startScripted } from '../../clients/web/testing/scripted.js';
import { startServer } from '../../clients/web/testing/server.js';
import { until } from '../../clients/web/testing/wait.js';

const GAME = `
view.distance = 1
players.starting_items = { wood = 3 }
items.wood.name = "Wood"

[zones.overworld]
bounds = { centre = [0, 0], size = [64, 64] }
terrain.amplitude = 0
spawn = { centre = [10, 10], size = [1, 1] }
`;

const SCRIPT = `
Record.declare("guild")
Events.onClient("post", function(_, topic)
  Backend.post(topic, {})
end)
Events.onClient("found", function(player, key)
  Record.of("guild", key):set("founder", player.character.name)
end)
Events.onClient("chest", function(player)
  return Entity.spawn({ prop = "chest", position = player.character.position })
end)
Behaviour.on("found", nil, function(guild)
  guild:set("founder", "nobody")
end)
Behaviour.on("echo", nil, function(_, data)
  if not data then
    Scope.refuse("<b>Say something.</b>")
  end
  return { heard = data.text }
end)
`;

const MARKUP = '<img src=x onerror=alert(1)><b>Hail</b>';

/** The studio's backend. It takes the posts whose topics it `knows`. */
const backend = { knows: [], taken: [] };
const listener = createServer(async (request, response) => {
  let body = '';
  for await (const text of request) body += text;
  const topic = backend.knows.find((it) => body.includes(it));
  if (topic) backend.taken.push(topic);
  response.writeHead(topic ? 204 : 503).end();
});

let browser, server, admin;

before(async () => {
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${listener.address().port}`;
  const args = ['--backend-url', url, '--backend-secret', `whsec_${randomBytes(24).toString('base64')}`];
  browser = await launchBrowser();
  server = await startScripted(GAME, SCRIPT, {}, args);
  admin = server.admin;
});

after(async () => {
  await Promise.all([browser?.close(), server?.stop()]);
  listener.close().closeAllConnections();
});

const meet = (t, name) => Promise.all([join(t, server.url, { name }), Operator.open(t, browser, admin)]);
const buttonsIn = ({ page }, part) => page.locator(`${part} .buttons button:visible`).allTextContents();
const hasNoMarkup = async ({ page }) =>
  assert.equal(await page.locator(':is(#inspector, dialog) :is(img, b)').count(), 0);

async function openAs(t, role) {
  const { token } = await admin.call('POST', 'tokens', { name: `a-${role}`, role });
  return Operator.open(t, browser, { ...admin, token });
}

test('an operator adds a token, whose secret shows once, and revokes it', async (t) => {
  const operator = await Operator.open(t, browser, admin);
  await operator.sees('#caller', 'root operator');
  await operator.clicks('#tabs a', 'Tokens');
  await operator.begins('Add a token', { Name: 'no spaces', Role: 'support' });
  await operator.submits();
  await operator.sees('[data-field=name] #refusal', 'ASCII letters');
  await operator.fills({ Name: 'maud' });
  await operator.proceedsTo('The token of maud');
  const token = await operator.page.locator('dialog code').textContent();
  await operator.confirms();
  await operator.sees('#inspector tr', 'maudsupport');
  assert.ok(!(await operator.page.content()).includes(token));

  const maud = await Operator.open(t, browser, { ...admin, token });
  await maud.sees('#caller', 'maud support');
  await operator.does('Revoke');
  await maud.sees('#wrong-token', 'does not take that token');
});

test('each role is offered only what it may do', async (t) => {
  const client = await join(t, server.url, { name: 'Seen' });
  const chest = await client.emit('chest');
  const offers = { viewer: [[], []], support: [['Announce'], ['Teleport', 'Kick', 'Mute', 'Ban']] };
  for (const [role, [onTop, onPlayer]] of Object.entries(offers)) {
    const user = await openAs(t, role);
    const forbidden = [];
    user.page.on('response', (response) => response.status() === 403 && forbidden.push(response.url()));
    await user.finds('Seen');
    assert.deepEqual(await buttonsIn(user, '#top'), [...onTop, 'Sign out']);
    assert.deepEqual(await buttonsIn(user, '#inspector'), onPlayer);
    assert.ok(await user.page.locator('#tokens-tab').isHidden());
    const [{ id: region, node }] = (await admin.call('GET', 'regions')).regions;
    const views = {
      [`entity=${chest.id}`]: 'chest',
      [`region=${region}`]: 'Longest',
      [`node=${node}`]: 'Capacity',
      game: 'Tick rate',
      backend: 'Of its room',
      tokens: 'Only an operator',
    };
    for (const [view, text] of Object.entries(views)) {
      await user.page.goto(`${admin.url}console/#${view}`);
      await user.sees('#inspector', text);
      assert.deepEqual(await buttonsIn(user, '#inspector'), [], view);
    }
    assert.deepEqual(forbidden, []);
  }

  const shop = await openAs(t, 'shop');
  await shop.sees('#shop', 'cannot use the console');
  await shop.clicks('button', 'Use another token');
  await shop.sees('#sign-in');
});

test('stuck posts are shown, discarded and retried', async (t) => {
  const [client, operator] = await meet(t, 'Buyer');
  await operator.clicks('#tabs a', 'Backend');
  for (const topic of ['order.paid', 'order.junk']) await client.emit('post', topic);
  await operator.sees('#inspector .notice', 'A process is delivering');
  await operator.sees('#inspector .figures', 'Waiting2');
  await operator.sees('#inspector li', /\d failure.*503/);
  await operator.clicks('#inspector li:has-text("order.junk") button', 'Discard');
  await operator.confirms();
  await operator.sees('#inspector .figures', 'Waiting1');

  // Its own next try must not empty the queue while the button is yet to be pressed.
  await operator.begins('Retry all');
  backend.knows = ['order.paid', 'order.junk'];
  await operator.confirms();
  await operator.sees('#inspector .figures', 'Waiting0');
  assert.deepEqual([...new Set(backend.taken)], ['order.paid']);
  assert.equal((await admin.call('GET', 'log')).entries[0].path, '/posts/retry');
});

test('the log comes in pages, and leads to the player', async (t) => {
  const [, operator] = await meet(t, 'Logged');
  await admin.call('PUT', 'players/Logged/mute', { reason: MARKUP });
  for (let count = 0; count < 50; count++) await admin.call('POST', 'posts/retry');
  await operator.clicks('#tabs a', 'Log');
  await operator.sees('#inspector li', /root202.*POST \/posts\/retry/);
  assert.equal(await operator.page.locator('#inspector li').count(), 50);
  await operator.clicks('button', 'Show older');
  await operator.sees('#inspector li:has-text("PUT /players/Logged/mute")', MARKUP);
  await hasNoMarkup(operator);
  await operator.clicks('#inspector li a', 'Logged');
  await operator.sees('#inspector h2', 'Logged');
});

test('an action is sent to a player, once for its key', async (t) => {
  const [, operator] = await meet(t, 'Hearer');
  await operator.finds('Hearer');
  const action = { Name: 'echo', Data: JSON.stringify({ text: MARKUP }), Key: 'once' };
  await operator.begins('Send an action', { ...action, Data: '{ text' });
  await operator.submits();
  await operator.sees('[data-field=data] #refusal', 'It is not JSON');
  await operator.fills(action);
  await operator.proceedsTo('Sent echo');
  await operator.sees('dialog .badge', 'done');
  await operator.sees('dialog .value', `"heard": "${MARKUP}"`);
  await hasNoMarkup(operator);
  await operator.confirms();

  await operator.begins('Send an action', action);
  await operator.proceedsTo('Sent echo');
  await operator.sees('dialog', 'has not run again');
});

test('records are listed in pages, and one is sent an action and removed', async (t) => {
  const [client, operator] = await meet(t, 'Founder');
  const found = (key) => admin.call('POST', `records/guild/${key}/actions`, { key, name: 'found' });
  await Promise.all(Array.from({ length: 100 }, (_, index) => found(`${index} & co`)));
  await client.emit('found', MARKUP);
  await until('all are saved', async () => (await admin.call('GET', 'records/guild')).after);
  await operator.clicks('#tabs a', 'Records');
  await operator.page.getByLabel('Kind').fill('guild');
  await operator.page.keyboard.press('Enter');
  await operator.clicks('button', 'Show more');
  await operator.sees('#inspector li a', MARKUP);
  assert.equal(await operator.page.locator('#inspector li').count(), 101);
  await operator.clicks('#inspector li a', MARKUP);

  await operator.begins('Send an action', { Name: 'echo' });
  await operator.proceedsTo(`Sent echo to guild/${MARKUP}`);
  await operator.sees('dialog .facts', 'refusedReason<b>Say something.</b>');
  await hasNoMarkup(operator);
  await operator.confirms();
  await operator.does('Remove');
  await operator.sees('#inspector .notice', 'it is gone');
});

test('an entity is removed', async (t) => {
  const [client, operator] = await meet(t, 'Builder');
  const { id } = await client.emit('chest');
  await client.until(() => client.replica.entities.has(id));
  await operator.finds(id, 'chest');
  await operator.does('Remove');
  await client.until(() => !client.replica.entities.has(id));
});

test('an account is exported, and erased once its name is typed', async (t) => {
  const [client, operator] = await meet(t, 'Forgotten');
  await admin.call('POST', 'announcements', { text: 'Farewell, Forgotten' });
  await operator.finds('Forgotten');
  const [download] = await Promise.all([operator.page.waitForEvent('download'), operator.does('Export')]);
  const { characters } = JSON.parse(await readFile(await download.path(), 'utf8'));
  assert.deepEqual([characters[0].id, characters[0].player.name], [client.character, 'Forgotten']);

  await operator.begins('Erase', { Type: 'Someone else' });
  await operator.submits();
  await operator.sees('#refusal', 'not the character’s name');
  assert.ok((await admin.call('GET', 'players/Forgotten')).online);
  await operator.fills({ Type: 'Forgotten' });
  await operator.proceedsTo('The account is erased');
  await operator.sees('dialog li', /log/);
  await operator.confirms();
  await operator.sees('#inspector .notice', 'no such character');
  await operator.page.locator('#inspector', { hasNotText: 'Forgotten' }).waitFor();
});

test('a published game keeps its art, and only the art that differs is sent', async (t) => {
  const art = { 'assets/same.txt': 'same', 'assets/icons/edited.txt': 'before', 'assets/gone.txt': 'gone' };
  const world = await startScripted(GAME, '', art);
  const operator = await Operator.open(t, browser, world.admin);
  t.after(world.stop);
  const model = '[zones.overworld.models.hump]\nfile = "models/hump.gltf"\nat = [-20, -20]';
  const folder = await folderOf(t, {
    ...HUMP,
    // In UTF-16, as PowerShell saves it.
    'game.toml': Buffer.from(`\ufeff${GAME}\n${model}`, 'utf16le'),
    'assets/same.txt': 'same',
    'assets/icons/edited.txt': 'after',
    'assets/constructor': 'new',
  });
  let upload;
  operator.page.on('request', (it) => it.method() === 'PUT' && (upload = it.postDataJSON()));

  await operator.clicks('#tabs a', 'Game');
  await operator.begins('Publish', { 'The folder': folder });
  await operator.proceedsTo('Publish this version');
  await operator.confirms();
  assert.deepEqual(upload.unchanged, ['assets/same.txt']);
  const client = await join(t, world.url, { name: 'Viewer' });
  await client.until(() => client.assetUrl('constructor'));
  const served = async (path) => client.assetUrl(path) && (await fetch(client.assetUrl(path))).text();
  const paths = ['same.txt', 'icons/edited.txt', 'constructor', 'gone.txt'];
  assert.deepEqual(await Promise.all(paths.map(served)), ['same', 'after', 'new', undefined]);
});

test('a reshape shows its impact and needs a tick, and the map follows it and its rollback', async (t) => {
  const world = await startServer({ game: GAME });
  const [client, operator] = await Promise.all([
    join(t, world.url, { name: 'Settler' }),
    Operator.open(t, browser, world.admin),
  ]);
  t.after(world.stop);
  const moved = GAME.replace('[0, 0]', '[500, 0]').replace('[10, 10]', '[500, 0]').replaceAll('wood', 'clay');
  const isle = '[zones.isle]\nbounds.size = [40, 40]\nspawn = { centre = [0, 0], size = [1, 1] }';
  const folder = await folderOf(t, { 'game.toml': `players.start_zone = "overworld"\n${moved}\n${isle}` });
  const queries = [];
  operator.page.on('request', (it) => it.method() === 'GET' || queries.push(new URL(it.url()).search));

  await operator.clicks('#tabs a', 'Game');
  await operator.begins('Publish', { 'The folder': folder });
  await operator.proceedsTo('Publish this version');
  await operator.sees('dialog li', 'overworld');
  await operator.sees('dialog tr', 'overworldplayermoved inside1');
  await operator.sees('dialog tr', 'itemwood3');
  await operator.submits();
  await operator.fills({ Reshape: true });
  await operator.confirms();
  assert.deepEqual(queries, ['?dry_run=true', '?reshape=true']);
  await client.until(() => client.own.position.x > 400);

  // The view has left the old ground if a click in its middle meets the new.
  await operator.clicks('#tabs a', 'World');
  await operator.sees('#inspector .facts', '468, -32 to 532, 32');
  const map = operator.page.locator('#map');
  await until('the map shows the new ground', async () => {
    const { width, height } = await map.boundingBox();
    await map.click({ position: { x: width / 2 - 20, y: height / 2 + 20 } });
    return /^#(region|player)/.test(new URL(operator.page.url()).hash);
  });

  await operator.page.getByLabel('Zone').selectOption('isle');
  await operator.clicks('#tabs a', 'Game');
  await operator.begins('Roll back');
  await operator.proceedsTo('Roll back to');
  await operator.sees('dialog li', 'isle');
  await operator.fills({ Reshape: true });
  await operator.confirms();
  await operator.page.locator('#zone [value=isle]').waitFor({ state: 'detached' });
  assert.equal(await operator.page.getByLabel('Zone').inputValue(), 'overworld');
});
