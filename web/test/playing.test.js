import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { launchBrowser } from '../../clients/web/testing/browser.js';
import { startServer } from '../../clients/web/testing/server.js';
import { NORTH, Player, slot } from './support/player.js';

/** North of the start is a portal, to an ogre who waits until he is struck, and then kills at a blow. */
const GLADE = `
name = "Glade"
view.distance = 1
combat.respawn_time = 8
classes.Knight.attack = { name = "Pike", damage = 10, range = 12 }
players.starting_items = { berries = 10 }
items.berries.restores.energy = 1

[npcs.ogre]
name = "Ogre"
faction = "hostile"
behaviour = "idle"
health = { max = 1000, regen = 0 }
attack = { damage = 1000, range = 12 }

[zones.overworld]
bounds = { centre = [25, 25], size = [40, 40] }
terrain.amplitude = 0
spawn = { centre = [25, 25], size = [1, 1] }
portals.mouth = { at = [25, 18], radius = 3, to = "den" }

[zones.den]
bounds = { centre = [10, 10], size = [8, 8] }
terrain.amplitude = 0
spawn = { centre = [10, 10], size = [1, 1] }
spawners.ogre = { npc = "ogre", at = [11, 7] }
`;

describe('a player', { timeout: 300_000 }, () => {
  let server, browser;
  before(async () => {
    server = await startServer({ game: GLADE });
    browser = await launchBrowser();
  });
  after(() => Promise.all([browser?.close(), server?.stop()]));

  test('picks a name and a class, on a page that loads nothing from elsewhere', async (t) => {
    const ada = await Player.arrive(t, browser);
    const { page } = ada;
    const origins = new Set();
    page.on('request', (request) => origins.add(new URL(request.url()).origin));
    await ada.open(server);
    await ada.sees('h1', 'Glade');
    await page.locator('.class', { hasText: 'Mage' }).click();
    await page.getByLabel('Name').fill('A'.repeat(200));
    await page.getByRole('button', { name: 'Play' }).click();
    await ada.sees('#start-error', /name/);

    await page.getByLabel('Name').fill('Ada');
    await page.keyboard.press('Enter');
    await ada.untilPlaying();
    await ada.sees('#own-name', 'Ada');
    await ada.sees('#ability-name', 'Fireball');
    assert.deepEqual([...origins], [new URL(server.httpUrl).origin]);
    assert.deepEqual(await ada.takeErrors(), []);
  });

  test('moves, splits, merges and drops items by dragging, uses one, and picks them up', async (t) => {
    const ada = await Player.join(t, browser, server, 'Bea');
    await ada.page.keyboard.press('KeyI');
    await ada.seesInBag({ 0: '10 berries' });
    await ada.drag(slot(0), slot(3));
    await ada.seesInBag({ 3: '10 berries' });
    await ada.drag(slot(3), slot(5), 'Shift');
    await ada.seesInBag({ 3: '5 berries', 5: '5 berries' });
    await ada.page.locator(slot(5)).click({ button: 'right' });
    await ada.seesInBag({ 3: '5 berries', 5: '4 berries' });
    await ada.drag(slot(5), slot(3));
    await ada.seesInBag({ 3: '9 berries' });
    await ada.drag(slot(3), '#world');
    await ada.seesInBag({});

    await ada.sees('#prompt', 'Pick up 9');
    await ada.page.keyboard.press('KeyE');
    await ada.seesInBag({ 0: '9 berries' });
    assert.deepEqual(await ada.takeErrors(), []);
  });

  test('takes a portal, fights, dies and rises again', async (t) => {
    const ada = await Player.join(t, browser, server, 'Cat');
    await ada.holding([NORTH], () => ada.sees('#place', 'Den'));
    await ada.untilPlaying();
    // The den's region has only just woken, and Tab finds nobody until it has spawned him.
    await ada.page.waitForFunction(() =>
      [...globalThis.marchland.client.replica.entities.values()].some(({ name }) => name === 'Ogre'),
    );
    await ada.page.keyboard.press('Tab');
    await ada.sees('#target', 'Ogre');
    await ada.sees('#target-state', /^Hostile/);

    await ada.page.keyboard.press('Digit1');
    await ada.sees('#death', 'Slain by Ogre');
    await ada.sees('#target-health', '990 / 1000');
    await ada.sees('#health', /^0 \/ 100/);
    await ada.page.locator('#death').waitFor({ state: 'hidden' });
    await ada.sees('#health', '100 / 100');
    assert.deepEqual(await ada.takeErrors(), []);
  });
});
