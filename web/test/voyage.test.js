import assert from 'node:assert/strict';
import { test } from 'node:test';

import { launchBrowser } from '../../clients/web/testing/browser.js';
import { startScripted } from '../../clients/web/testing/scripted.js';
import { Player, slot } from './support/player.js';

const GAME = `
view.distance = 1
stats.might = { name = "Might" }
items.charm = { name = "Charm", max_stack = 1 }
players = { classes = ["Settler"], mana = { max = 0, regen = 0 }, energy = { max = 0, regen = 0 } }
classes.Settler = { attack = { range = 2 }, abilities = ["rest"] }
abilities.rest = { name = "Rest", aim = "self", heal = 1 }
npcs.boat = { name = "Boat", behaviour = "scripted" }
zones.overworld = { bounds.size = [50, 50], terrain.amplitude = 0, spawn = { centre = [0, 0], size = [2, 2] } }
`;

const SCRIPT = `
Events.onClient("command", function(player)
  local character = player.character
  character:give("charm", 1, { _lock = "7", ["add.might"] = "2", ["multiply.speed"] = "1.5", maker = "Bo" })
  character:attach(Entity.spawn({ npc = "boat", position = character.position }), vector.create(0, 0.4, 0))
end)
Events.onClient("dismount", function(player)
  player.character:detach()
end)
`;

test('a passenger gets off with X, and the page shows only what applies', { timeout: 300_000 }, async (t) => {
  const [server, browser] = await Promise.all([startScripted(GAME, SCRIPT), launchBrowser()]);
  const ada = await Player.join(t, browser, server, 'Ada');
  t.after(() => Promise.all([browser.close(), server.stop()]));
  const { page } = ada;
  await ada.say('/board');
  await ada.sees('#dismount');
  await page.keyboard.press('KeyX');
  await page.locator('#dismount').waitFor({ state: 'hidden' });
  assert.equal((await ada.own()).carried, false);

  assert.equal(await page.locator('#mana:visible, #energy:visible').count(), 0);
  await page.keyboard.press('KeyH');
  await ada.sees('#cast-keys', '3');
  const actions = await page.locator('#controls dd:visible').allTextContents();
  assert.deepEqual(['Attack', 'Ability', 'Cast'].filter((it) => actions.includes(it)), ['Attack', 'Cast']);

  await page.keyboard.press('KeyI');
  const tooltip = await (await ada.sees(`${slot(0)}[data-item=charm]`)).getAttribute('title');
  assert.deepEqual(tooltip.split('\n').sort(), ['+2 Might', 'Charm', 'Maker: Bo', '×1.5 Speed']);
  assert.deepEqual(await ada.takeErrors(), []);
});
