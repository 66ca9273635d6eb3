// The console in a support desk's hands, on a world with JWT accounts and instances: searching, panels that
// keep up, and dialogs that tell the truth.

import assert from 'node:assert/strict';
import { request } from 'node:http';
import { after, before, test } from 'node:test';

import WebSocket from 'ws';

import { createCharacter } from '../../clients/web/sdk/src/index.js';
import { held, join } from '../../clients/web/sdk/test/support/play.js';
import { launchBrowser } from '../../clients/web/testing/browser.js';
import { JWT_ARGS, mint } from '../../clients/web/testing/jwt.js';
import { Operator } from '../../clients/web/testing/operator.js';
import { startScripted } from '../../clients/web/testing/scripted.js';
import { until } from '../../clients/web/testing/wait.js';

const GAME = `
view.distance = 1
players = { start_zone = "overworld", starting_items = { sword = 1 } }
items = { sword = { name = "Sword", max_stack = 1 }, wood.name = "Wood" }

[zones.overworld]
bounds.size = [2048, 2048]
chunk_size = 32
region_chunks = 2
terrain.amplitude = 0
spawn = { centre = [32, 32], size = [1, 1] }

[zones.catacombs]
bounds.size = [64, 64]
terrain.amplitude = 0
spawn = { centre = [5, 5], size = [1, 1] }
instances.close_after = 1
`;
const HOME = 'overworld.0.0';

const SCRIPT = `
Record.declare("guild")
Events.onClient("deposit", function(player, key)
  player.character:transfer(Record.of("guild", key), "sword")
end)
Events.onClient("delve", function(player)
  player.character:teleport(nil, Zone.createInstance("catacombs", player.name))
end)
Events.onClient("post", function()
  Backend.post("order.paid", {})
end)
Behaviour.on("found", nil, function(it)
  it:set("founded", true)
end)
`;

let browser, server, admin;

before(async () => {
  [browser, server] = await Promise.all([launchBrowser(), startScripted(GAME, SCRIPT, {}, JWT_ARGS)]);
  admin = server.admin;
});

after(() => Promise.all([browser?.close(), server?.stop()]));

const play = (t, name, subject = `user-of-${name}`) => join(t, server.url, { name, token: mint(subject) });
const grant = (name, key, item, quantity) =>
  admin.call('POST', `players/${name}/grants`, { key, items: [{ item, quantity }] });

/** A player in the world, and an operator who has its panel open. */
async function meet(t, name, subject) {
  const [client, operator] = await Promise.all([play(t, name, subject), Operator.open(t, browser, admin)]);
  await operator.finds(name);
  return { client, operator };
}

/** A character that has never entered the world. */
const create = (name, subject) => createCharacter(server.url, { WebSocket, name, token: mint(subject) });

async function searches({ page }, text) {
  await page.getByLabel('Search').fill(text);
  await page.keyboard.press('Enter');
}

/** The dialog says why, promises nothing, and cannot be confirmed. */
async function isStopped(operator, action, reason) {
  await operator.begins(action);
  await operator.sees('dialog:has(.primary:disabled) h2 + .notice', reason);
  await operator.clicks('dialog button', 'Cancel');
}

test('a JWT’s account is found by its subject, follows its characters, and is exported and erased', async (t) => {
  const subject = 'auth0|https://example.test/a b+c?d#e%20';
  const { operator } = await meet(t, 'Member', subject);
  await operator.clicks('#inspector .facts a', `jwt:${subject}`);
  await operator.sees('#inspector tr', /Member.*online/);
  await create('Second', subject);
  await operator.sees('#inspector tr', /Second.*never played/);
  for (const text of [subject, `jwt:${subject}`]) {
    await operator.finds('Member');
    await operator.finds(text, `jwt:${subject}`);
  }

  await operator.clicks('#inspector td a', 'Member');
  await operator.does('Ban');
  await operator.finds('Second');
  await operator.sees('#inspector .badge', 'banned');
  await Promise.all([operator.page.waitForEvent('download'), operator.does('Export')]);
  await operator.begins('Erase', { Type: 'Second' });
  await operator.proceedsTo('erased');
  await until('the account is empty', async () => {
    const { players } = await admin.call('GET', `players?account=${encodeURIComponent(`jwt:${subject}`)}`);
    return players.length === 0;
  });
});

test('an instance is named whole in the feed, is on the map, and takes a teleport', async (t) => {
  const { client, operator } = await meet(t, 'Delver');
  const { page } = operator;
  await client.emit('delve');
  const region = await (await operator.sees('#inspector .facts a', 'catacombs~')).textContent();
  const instance = region.split('.')[0];
  // The map follows only once the instance has saved the character.
  await until('the map shows it', async () => (await page.getByLabel('Zone').inputValue()) === instance);
  await operator.sees('#handoffs li', `${HOME} → ${region}`);
  const cut = await page
    .locator('#feeds li, #feeds li > *, #sidebar .name')
    .evaluateAll((all) => all.filter((it) => it.scrollWidth > it.clientWidth).map((it) => it.textContent));
  assert.deepEqual(cut, []);

  await operator.finds('Catacombs', 'catacombs');
  await operator.clicks('#inspector td a', region);
  await operator.sees('#inspector .names', 'Delver');
  await operator.sees('#inspector section:has-text("Time by system") td', ' ms');
  assert.equal(await page.getByLabel('Zone').inputValue(), instance);

  await play(t, 'Rescuer');
  await operator.finds('Rescuer');
  await operator.does('Teleport', { Zone: instance });
  await operator.finds(instance);
  await operator.sees('#inspector .kind', 'Instance');
  await operator.sees('#inspector .figures', 'Players2');
});

test('the search finds parts of offline names, sleeping regions, zones, nodes and grants', async (t) => {
  const { operator } = await meet(t, 'Wolfgang');
  await create('Beowulf Wolfsbane', 'sleeper');
  await searches(operator, 'wolf');
  await operator.sees('#inspector tr', /Beowulf Wolfsbane.*never played/);
  await operator.sees('#inspector tr', /Wolfgang.*online/);
  await create('Wolfram', 'latecomer');
  await searches(operator, 'wolf');
  await operator.sees('#inspector tr', 'Wolfram');

  await operator.finds('overworld.9.-9');
  await operator.sees('#inspector .notice', 'It is asleep');
  await operator.sees('#inspector .facts', '576, -576 to 640, -512');
  await searches(operator, 'overworld.900.0');
  await operator.sees('#inspector .notice', 'Nothing has that name');
  await searches(operator, 'catac');
  await operator.sees('#inspector tr', 'catacombszone');
  const [node] = (await admin.call('GET', 'nodes')).nodes;
  for (const text of [node.id, node.address]) {
    await operator.finds('Wolfgang');
    await operator.finds(text, node.address);
  }

  await grant('Wolfgang', 'order/1041', 'wood', 5);
  await searches(operator, 'order/1041');
  await operator.sees('#inspector section', /Grant.*ToWolfgang.*5 × Wood/);

  // A player may take the name of a zone.
  await create('Overworld', 'joker');
  await searches(operator, 'overworld');
  await operator.sees('#inspector tr', /Overworld.*never played/);
  await operator.sees('#inspector tr', 'overworldzone');
});

test('a short id is found, also after a reload, and its button copies all of it', async (t) => {
  const { client, operator } = await meet(t, 'Bearer');
  const { page } = operator;
  const { instance } = client.inventory.get(0);
  await operator.clicks('.bag .copy');
  await page.getByLabel('Search').fill('');
  await page.keyboard.press('ControlOrMeta+V');
  assert.equal(await page.getByLabel('Search').inputValue(), instance);

  await operator.clicks('#tabs a', 'Audit');
  await page.reload();
  await operator.finds(instance.slice(0, 8), 'Sword');
  await operator.finds(client.character.slice(0, 8), 'Bearer');
});

test('a history that has been paged shows a grant, and keeps its oldest line', async (t) => {
  const { operator } = await meet(t, 'Collector');
  for (const key of ['one', 'two']) {
    await grant('Collector', key, 'sword', 16);
    await operator.sees('.history .note', key);
  }
  await operator.clicks('button', 'Show older');
  await operator.sees('.history .badge', 'start');
  await operator.does('Grant', { Item: 'Sword', Quantity: '40', Note: 'amends' });
  await operator.sees('.history li:first-child', 'amends');
  assert.equal((await operator.reasons()).at(-1), 'start');

  const row = operator.page.locator('.history li').first();
  await row.hover();
  const { y } = await row.boundingBox();
  await grant('Collector', 'unseen', 'wood', 1);
  await operator.sees('#inspector ul li', '1 × Wood');
  const shift = (await row.boundingBox()).y - y;
  assert.ok(Math.abs(shift) < 1, `the belongings above have pushed the history by ${shift} px`);
  await operator.sees('.history.held');
  await operator.page.mouse.move(0, 0);
  await operator.sees('.history:not(.held) li:first-child', 'unseen');
});

test('an item’s place keeps up, and a deposit names the guild', async (t) => {
  const { client, operator } = await meet(t, 'Donor');
  await operator.clicks('.bag .instance');
  await operator.sees('#inspector .notice', 'Now: Donor bag');
  await operator.page.locator('.history li').hover();
  await client.emit('deposit', 'Wardens');
  await operator.sees('#inspector .notice', 'Now: guild/Wardens');
  await operator.page.mouse.move(0, 0);
  await operator.sees('.history li', 'Donor bag → letter to guild/Wardens');
});

test('the log and the list of records keep up', async (t) => {
  const operator = await Operator.open(t, browser, admin);
  const found = (key) => admin.call('POST', `records/guild/${key}/actions`, { key, name: 'found' });
  await found('Elders');
  await operator.clicks('#tabs a', 'Log');
  await operator.sees('#inspector li', 'Elders');
  await found('Masons');
  await operator.sees('#inspector li', 'Masons');
  await operator.page.goto(`${admin.url}console/#records=guild`);
  await operator.sees('#inspector .names', 'Masons');
  await found('Weavers');
  await operator.sees('#inspector .names', 'Weavers');
});

test('a key with spaces around it is the same key, and a repeat is no good news', async (t) => {
  const { client, operator } = await meet(t, 'Twice');
  await grant('Twice', 'order-7', 'wood', 1);
  await operator.does('Grant', { Item: 'Wood', Key: ' order-7 ' });
  await operator.sees('#toasts .warn', 'nothing more was granted');
  await operator.does('Grant', { Item: 'Wood', Quantity: '10' });
  await client.until(() => held(client, 'wood') > 10);
  assert.equal(held(client, 'wood'), 11);

  await admin.call('POST', 'players/Twice/actions', { key: 'action-7', name: 'found' });
  await operator.begins('Send an action', { Name: 'found', Key: 'action-7 ' });
  await operator.proceedsTo('Sent found');
  await operator.sees('dialog', 'has not run again');
});

test('a number that is of no use is refused in plain words', async (t) => {
  const { operator } = await meet(t, 'Counted');
  for (const Quantity of ['-3', '1.5', '101', '1e30']) {
    await operator.begins('Grant', { Item: 'Sword', Quantity });
    await operator.submits();
    await operator.sees(
      '[data-field="items[0].quantity"] #refusal',
      /^It must be a whole number from 1 to 100$/,
    );
    await operator.clicks('dialog button', 'Cancel');
  }
  await operator.begins('Teleport', { To: 'A position', x: '1e300', z: '-0.5' });
  await operator.submits();
  await operator.sees('[data-field=position] #refusal', 'The zone reaches from');
});

test('a dialog does not promise what would be refused', async (t) => {
  const { client, operator } = await meet(t, 'Stayer');
  await client.emit('post');
  await operator.clicks('#tabs a', 'Backend');
  await isStopped(operator, 'Retry all', 'No process delivers');
  await operator.finds(HOME);
  await isStopped(operator, 'Move', 'No other zone node');
  await operator.clicks('#nodes a');
  await isStopped(operator, 'Drain', 'No other zone node');

  await create('Unborn', 'unborn');
  await operator.finds('Unborn');
  for (const action of ['Teleport', 'Grant', 'Send an action'])
    await isStopped(operator, action, 'yet to enter');

  for (const key of ['a', 'b', 'c']) await grant('Stayer', `flood-${key}`, 'sword', 100);
  await until(
    'all have arrived',
    async () => (await admin.call('GET', 'players/Stayer')).state.waiting.length >= 256,
  );
  await operator.finds('Stayer');
  await isStopped(operator, 'Grant', 'Too much waits');
});

test('an audit shows the progress of an import that is in its way, and goes ahead after it', async (t) => {
  const { operator } = await meet(t, 'Auditor');
  await operator.clicks('#tabs a', 'Audit');
  // The server refuses this world an import, but only once the upload has ended.
  const headers = { Authorization: `Bearer ${admin.token}` };
  const upload = request(`${admin.url}admin/v1/backup`, { method: 'PUT', headers }, (answer) =>
    answer.resume(),
  );
  t.after(() => upload.end());
  await operator.begins('Run an audit');
  const stopped = operator.page.locator('dialog:has(.primary:disabled)', {
    hasText: 'An import is under way: 0 records',
  });
  await until('the dialog shows the import', () => {
    upload.write('.');
    return stopped.isVisible();
  });
  upload.end();
  await operator.confirms();
  await operator.sees('#toasts .good', 'The audit is clean');
});
