import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';

import { launchBrowser } from '../../clients/web/testing/browser.js';
import { startScripted } from '../../clients/web/testing/scripted.js';
import { until } from '../../clients/web/testing/wait.js';
import { NORTH, Player, slot } from './support/player.js';

const HAMLET = `
name = "Hamlet"
view.distance = 1
players = { starting_items = { berries = 1 }, linger = 120 }
npcs.elder = { name = "Elder", faction = "town", behaviour = "idle" }
npcs.horse = { name = "Horse", faction = "town", behaviour = "scripted" }

[items]
berries = { name = "Brambles", restores.energy = 1 }

[zones.overworld]
bounds = { centre = [25, 25], size = [40, 40] }
terrain.amplitude = 0
spawn = { centre = [25, 25], size = [1, 1] }
spawners.elder = { npc = "elder", at = [26, 23] }
`;

/** A new wall changes the chunks, so the server sends the zone again. */
const WITH_A_WALL = `${HAMLET}
solids.wall = { at = [12, 25], shape = { width = 1, depth = 6, height = 3 } }

[items.oats]
`;

const MARKUP = '<img src=x onerror=alert(1)><b>Hail</b>';

const SCRIPT = `
Entity.declare("interact", "public")
Entity.declare("status", "public")
Entity.declare("quest", "private")

System.watch("elder", { class = "elder" }, { enter = function(elder)
  elder:set("interact", "Talk")
  elder:set("status", "<i>Waiting</i>")
end })

Events.onClient("interact", function(player, data)
  if player.character:get("shops") then
    return { speaker = data.target, text = "You have " .. player.character:count("berries"), live = true }
  elseif data.target.class == "horse" then
    player:possess(data.target, vector.create(0, 1.1, 0))
    player.character:set("quest", { title = "Saddle up", progress = 1, goal = 1 })
    player:message("banner", { text = "Well ridden" })
    return nil
  end
  return { speaker = data.target, text = "${MARKUP}", choices = {
    { id = "beg", text = "Spare a coin?" },
    { id = "accept", text = "Give me work." },
    { id = "rest", text = "I am done.", disabled = true },
    { id = "news", text = "What news?" },
    { id = "sell", text = "Sell", item = "berries", quantity = 3 },
    { id = "ask", text = "Ask about", item = "berries" },
  } }
end)

Events.onClient("choose", function(player, data)
  if data.id == "news" then
    player:message("dialogue", { speaker = data.target, text = "Rain.\\nWolves.", choices = {
      { id = "beg", text = "Spare a coin?" },
      { id = "accept", text = "Give me work." },
    } })
    return nil
  end
  if data.id ~= "accept" then Scope.refuse("Earn it.") end
  data.target:set("interact", nil)
  player.character:set("quest", { title = "Saddle up", progress = 0, goal = 1, due = Timer.now() + 900 })
  player:message("toast", { text = "A horse is brought." })
  Entity.spawn({ npc = "horse", position = player.character.position, values = { interact = "Ride" } })
  return nil
end)

Events.onClient("forage", function(player) player.character:give("berries", 2, { picked = "today" }) end)
Events.onClient("errand", function(player)
  Entity.spawn({ prop = "stall", position = player.character.position, values = { interact = "Shop" } })
  player.character:set("quest", { title = "Berries", item = "berries", progress = 1, goal = 1 })
  player.character:set("shops", true)
  player:message("toast", { text = "+1 Brambles", item = "berries" })
end)
Events.onClient("dismount", function(player) player:possess(nil) end)
Behaviour.on("use", nil, function(character) character.player:kick("No eating here.") end)
`;

let server, browser;
before(async () => ([server, browser] = await Promise.all([startScripted(HAMLET, SCRIPT), launchBrowser()])));
after(() => Promise.all([browser?.close(), server?.stop()]));

test('scripts talk, set a quest, lend a horse, reload and kick', { timeout: 300_000 }, async (t) => {
  const ada = await Player.join(t, browser, server, 'Ada');
  const { page } = ada;
  const untilHidden = (selector) => page.locator(selector).waitFor({ state: 'hidden' });
  // These fade, so each is looked for from before its cause.
  const causes = (action, ...sight) => Promise.all([ada.sees(...sight), action()]);

  await ada.sees('.plate .status', '<i>Waiting</i>');
  await ada.sees('#prompt', 'Talk · Elder');
  await page.keyboard.press('KeyE');
  await ada.sees('#dialogue-text', MARKUP);
  assert.equal(await page.locator('#dialogue img, #dialogue b').count(), 0);
  assert.ok(await page.locator('.choice', { hasText: 'I am done.' }).isDisabled());
  for (const label of ['Sell 3 Brambles', 'Ask about Brambles']) await ada.sees('.choice', label);
  const small = page.viewportSize();
  await page.setViewportSize({ width: 1000, height: 520 });
  async function assertInARow(...panels) {
    const boxes = await Promise.all(panels.map((it) => page.locator(it).boundingBox()));
    assert.ok(boxes.slice(1).every(({ x }, at) => boxes[at].x + boxes[at].width <= x), `${panels} overlap`);
  }
  await assertInARow('#chat', '#dialogue');
  await page.setViewportSize({ width: 1100, height: 520 });
  await page.keyboard.press('KeyI');
  await ada.sees('#bag');
  await assertInARow('#chat', '#dialogue', '#bag');
  await page.keyboard.press('KeyI');
  await untilHidden('#bag');
  await page.setViewportSize(small);
  await page.keyboard.press('Escape');
  await untilHidden('#dialogue');

  await page.keyboard.press('KeyE');
  // This one is sent by itself, and outlasts the nil that is replied.
  await page.locator('.choice', { hasText: 'news' }).click();
  assert.equal(await (await ada.sees('#dialogue-text', 'Rain.')).innerText(), 'Rain.\nWolves.');
  await causes(() => page.locator('.choice', { hasText: 'coin' }).click(), '#toasts .refusal', 'Earn it.');
  await causes(() => page.keyboard.press('Digit2'), '#toasts', 'A horse is brought.');
  await untilHidden('#dialogue');
  await ada.sees('#quest', /Saddle up1\d:\d\d\s*0 \/ 1/);

  await ada.sees('#prompt', 'Ride · Horse');
  await causes(() => page.keyboard.press('KeyE'), '#banner', 'Well ridden');
  await ada.sees('#quest', '1 / 1');
  await ada.sees('#dismount');
  await ada.walk(NORTH, ({ z }) => z < 20);
  const horse = await page.evaluate(() => globalThis.marchland.client.possessed);
  await until('the rider is drawn on the horse', async () => {
    const [rider, mount] = [await ada.drawn(await ada.id()), await ada.drawn(horse)];
    return mount.z < 20 && Math.hypot(rider.x - mount.x, rider.z - mount.z) < 0.05;
  });
  await page.reload();
  await ada.sees('#dismount');
  await page.keyboard.press('KeyX');
  await untilHidden('#dismount');
  await until('the rider is on the ground', async () => (await ada.own()).position.y === 0);

  await server.rewrite(WITH_A_WALL);
  await page.waitForFunction(() => globalThis.marchland.client.replica.solidsNear({ x: 12, z: 25 }, 1)[0]);
  await ada.untilPlaying();
  await page.keyboard.press('KeyO');
  await ada.sees('#values', 'quest = {goal = 1, progress = 1, title = "Saddle up"}');

  await page.keyboard.press('KeyI');
  await page.locator('.slot[data-item=berries]').click({ button: 'right' });
  await ada.sees('#trouble[data-code=KICKED]', 'No eating here.');
  assert.deepEqual(await ada.takeErrors(), []);
});

test('stacks of one item that differ in metadata swap places', { timeout: 300_000 }, async (t) => {
  const bea = await Player.join(t, browser, server, 'Bea');
  await bea.page.evaluate(() => globalThis.marchland.client.emit('forage'));
  await bea.page.keyboard.press('KeyI');
  await bea.seesInBag({ 0: '1 berries', 1: '2 berries' });
  await bea.drag(slot(0), slot(1));
  await bea.seesInBag({ 0: '2 berries', 1: '1 berries' });
});

test('a tracker and a live dialogue follow the bag', { timeout: 300_000 }, async (t) => {
  const cy = await Player.join(t, browser, server, 'Cy');
  const { page } = cy;
  await cy.sees('#place', 'Overworld');
  assert.equal(await page.locator('#banner').textContent(), '');
  await cy.isTold('+1 Brambles', () => page.evaluate(() => globalThis.marchland.client.emit('errand')));
  await cy.sees('#quest', '1 / 1');
  await cy.sees('#prompt', 'Shop');
  await page.keyboard.press('KeyE');
  await cy.sees('#dialogue-text', 'You have 1');
  await page.evaluate(() => globalThis.marchland.client.dropItems(0, 1));
  await cy.sees('#quest', '0 / 1');
  await cy.sees('#dialogue-text', 'You have 0');
});
