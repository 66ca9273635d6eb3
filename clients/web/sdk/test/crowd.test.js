import assert from 'node:assert/strict';
import { test } from 'node:test';

import { startScripted } from '../../testing/scripted.js';
import { assertNear } from './support/messages.js';
import { join } from './support/play.js';

const GREEN = `
tick_rate = 20
view = { distance = 1, byte_budget = 8000 }

[zones.overworld]
bounds.size = [256, 256]
chunk_size = 32
terrain.amplitude = 0
spawn = { centre = [16, 16], size = [1, 1] }
`;

/** Each dancer goes round its home, 2 m from it. */
const DANCE = `
Entity.declare("home", "public")

local function place(home)
  local angle = 2 * Timer.now()
  return home + vector.create(2 * math.sin(angle), 0, 2 * math.cos(angle))
end

Events.onClient("row", function(_, z)
  for x = 1, 20 do
    local home = vector.create(x + 5, 0, z + 5)
    Entity.spawn({ prop = "dancer", position = place(home), values = { home = home } })
  end
end)
Events.onClient("begin", function(player) Timer.interval(player.character, "step", Timer.tickLength()) end)
Events.onClient("end", function(player) Timer.clear(player.character, "step") end)
Timer.on("step", function()
  for _, dancer in Entity.ofClass("dancer") do dancer.position = place(dancer:get("home")) end
end)
`;

test('in a crowd over its budget, a client has the nearest at full rate, and all where they are', {
  timeout: 120_000,
}, async (t) => {
  const server = await startScripted(GREEN, DANCE);
  t.after(() => server.stop());
  const ada = await join(t, server.url);
  const dancers = ada.query(({ values }) => values.home !== undefined).entities;
  await Promise.all(Array.from({ length: 20 }, (_, z) => ada.emit('row', z + 1)));
  await ada.until(() => dancers.size === 400);
  await ada.emit('begin');
  await ada.until(() => ada.slowdown > 1);

  const moves = new Map();
  let worst = 0;
  ada.on('update', (entity) => {
    if (!dancers.has(entity)) return;
    const { position, values: { home } } = entity;
    moves.set(entity, (moves.get(entity) ?? 0) + 1);
    worst = Math.max(worst, Math.abs(Math.hypot(position.x - home.x, position.z - home.z) - 2));
  });
  await ada.until(() => moves.size === dancers.size && Math.min(...moves.values()) >= 10);
  assert.ok(Math.max(...moves.values()) >= 15, 'some were told more often than the rest');

  await ada.emit('end');
  await ada.until(() => ada.slowdown === 1);
  assertNear(worst, 0, 0.02, 'the farthest that one strayed from its circle');
});
