import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';

import { Vector } from '../../clients/web/sdk/src/index.js';
import { held, join, record } from '../../clients/web/sdk/test/support/play.js';
import { BERRIES, HELMET, POTION, startArmoury } from '../../clients/web/testing/armoury.js';
import { launchBrowser } from '../../clients/web/testing/browser.js';
import { until } from '../../clients/web/testing/wait.js';
import { Player, slot } from './support/player.js';

const TIMEOUT = { timeout: 300_000 };
const worn = (name) => `#equipment [data-slot="${name}"]`;
const stored = (index) => `#container [data-slot="${index}"]`;

let browser;
before(async () => (browser = await launchBrowser()));
after(() => browser.close());

/** Ada at the page, and Bob, who is a program, beside her. */
async function meet(t) {
  const server = await startArmoury();
  const [ada, bob] = await Promise.all([
    Player.join(t, browser, server, 'Ada'),
    join(t, server.url, { name: 'Bob' }),
  ]);
  t.after(() => server.stop());
  return { ada, bob };
}

test('a player equips a helmet, drinks potions, and shares a chest', TIMEOUT, async (t) => {
  const { ada, bob } = await meet(t);
  const { keyboard } = ada.page;
  await keyboard.press('KeyP');
  await ada.sees('#sheet', 'Strength10');
  await ada.sees('#mana', '/ 50');
  await keyboard.press('KeyI');
  const tooltipOf = (selector) => ada.page.locator(selector).getAttribute('title');
  assert.equal(await tooltipOf(slot(HELMET)), 'Helmet\nHead\n+50 Max mana\n+2 Strength');
  await ada.drag(slot(HELMET), worn('head'));
  await ada.sees('#sheet', 'Strength12');
  await ada.sees('#mana', '/ 100');
  await ada.page.locator(worn('head')).click({ button: 'right' });
  await ada.seesInBag({ [BERRIES]: '10 berries', [HELMET]: '1 helmet', [POTION]: '3 potion' });

  await ada.page.locator(slot(POTION)).click({ button: 'right' });
  await ada.sees('#own .effect', /^Haste \d+ s$/);
  // The effect shows before the save, until which the slot takes no click.
  await ada.seesInBag({ [BERRIES]: '10 berries', [HELMET]: '1 helmet', [POTION]: '2 potion' });
  await ada.page.locator(slot(POTION)).click({ button: 'right' });
  await ada.sees('#own .effect', /^Haste ×2 \d+ s$/);
  await keyboard.press('KeyI');
  await keyboard.press('KeyP');

  await bob.equip(HELMET);
  await keyboard.press('Tab');
  await ada.sees('#target .worn[title="Head: Helmet"]');

  const chest = await bob.emit('chest', new Vector(-2, 0, -1));
  await ada.clickOn(chest.id);
  await ada.sees('#container h2', 'Chest');
  assert.equal(await tooltipOf(stored(0)), 'Iron axe\nHand\nTier: 2\nMaker: <b>Wayland</b>');
  await ada.drag(slot(BERRIES), stored(1), 'Shift');
  await ada.sees(stored(1), '5');
  await bob.openContainer(chest.id);
  await bob.until(() => bob.container);
  await bob.takeFromContainer(1, 2);
  await ada.sees(stored(1), '3');
  await ada.page.locator(stored(0)).click({ button: 'right' });
  await ada.sees('#slots [data-item="iron_axe"]');
  assert.equal(held(bob, 'berries'), 12);
  await keyboard.press('Escape');
  await ada.page.locator('#container').waitFor({ state: 'hidden' });
  assert.ok(await ada.page.locator('#bag').isHidden());
  assert.deepEqual(await ada.takeErrors(), []);
});

test('a player aims abilities in each way, and talks to a party', TIMEOUT, async (t) => {
  const { ada, bob } = await meet(t);
  const { keyboard } = ada.page;
  const use = async (name) => {
    const button = await ada.sees('#abilities button', name);
    await keyboard.press(await button.locator('kbd').textContent());
  };
  await use('Bolt');
  await ada.sees('#toasts', 'Bolt needs a target.');
  const { id } = await bob.emit('dummy', new Vector(-2, 0, -4));
  await bob.emit('go', new Vector(40, 0, 40));
  await until('the dummy is drawn', () => ada.drawn(id));
  await ada.sees('#abilities button', 'Bolt30 Stamina');
  await use('Bolt');
  await ada.sees('#target-health', '93 / 100');
  await ada.sees('[aria-label=Stamina]', '70 / 100');
  await ada.sees('#abilities button', /Bolt\d+\.\d s/);

  await use('Blast');
  await ada.sees('#aim-hint', 'Blast');
  await ada.clickOn(id, { x: -0.9 });
  await ada.sees('#target-health', '88 / 100');
  await use('Beam');
  await ada.clickOn(id);
  await ada.sees('#target-health', '85 / 100');

  await use('Prayer');
  await ada.sees('#cast', 'Prayer');
  await keyboard.press('Escape');
  await ada.page.locator('#cast').waitFor({ state: 'hidden' });

  const lines = record(bob, 'chat');
  await bob.emit('party', 'red');
  await ada.say('/join red');
  await ada.page.getByRole('option', { name: 'Party' }).waitFor({ state: 'attached' });
  await ada.say('/party <b>to arms</b>');
  await ada.sees('#chat-log [data-group=Party]', '<b>to arms</b>');
  await ada.page.getByLabel('Channel').selectOption('Party');
  await keyboard.insertText('follow me');
  await keyboard.press('Enter');
  await bob.until(() => lines.some(({ group, text }) => group === 'party' && text === 'follow me'));
  await ada.say('/help');
  await ada.sees('#dialogue', '/join PARTY');
  assert.deepEqual(await ada.takeErrors(), []);
});
