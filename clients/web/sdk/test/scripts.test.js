import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { startProxy } from '../../testing/proxy.js';
import { startScripted } from '../../testing/scripted.js';
import { codec } from '../binary/index.js';
import { EntityRef, Vector } from '../src/index.js';
import { assertNear } from './support/messages.js';
import { join, record } from './support/play.js';

const PADDOCK = `
name = "Paddock"
view.distance = 1
npcs.horse = { name = "Horse", faction = "town", behaviour = "scripted" }

[zones.overworld]
bounds.size = [256, 256]
chunk_size = 32
terrain.amplitude = 0
spawn = { centre = [10, 10], size = [1, 1] }
`;

const FIG_TREE = `
placed.fig = { object = "fig", at = [14, 14] }

[items.fig]

[objects]
fig = { per_chunk = [0, 0], resource = "fig", yields = [1, 1], harvest_time = 1, respawn_time = 9 }
`;

const SCRIPT = `
Entity.declare("colour", "public")
Entity.declare("secret", "private")

local function on(name, handler)
  Events.onClient(name, function(player, data) return handler(data, player.character, player) end)
end

on("echo", function(data) return data end)
on("types", function(data) return { type(data.at), data.who.name } end)
on("refuse", function() Scope.refuse("not today") end)
on("fail", function() error("oops") end)
on("spawn", function(spec) return Entity.spawn(spec) end)
on("set", function(data) data.on:set(data.name, data.value) end)
on("assign", function(data) data.on[data.name] = data.value end)
on("attach", function(to, character)
  if to then character:attach(to, vector.create(0, 2, 0)) else character:detach() end
end)
on("ride", function(horse, _, player) player:possess(horse, horse and vector.create(0, 1, -0.5)) end)
on("kick", function(_, _, player) player:kick("no spitting") end)
on("announce", function(data, _, player)
  player:message("aside", data)
  Events.sendZone("news", data)
end)
`;

const table = (fields) => Object.setPrototypeOf(fields, null);
const self = (client) => client.replica.entities.get(client.character);

async function spawn(client, spec) {
  const { id } = await client.emit('spawn', { position: new Vector(12, 0, 10), ...spec });
  return client.until(() => client.replica.entities.get(id));
}

function recordValues(client, wanted) {
  const changes = [];
  client.on('value', (entity, ...change) => entity.id === wanted.id && changes.push(change));
  return changes;
}

for (const [encoding, options] of Object.entries({ JSON: {}, protobuf: { codec } })) {
  describe(`scripts in ${encoding}`, { timeout: 180_000 }, () => {
    let server;
    before(async () => (server = await startScripted(PADDOCK, SCRIPT)));
    after(() => server.stop());
    const play = (t, more) => join(t, server.url, { ...options, ...more });

    test('every kind of value goes to a script, and comes back', async (t) => {
      const ada = await play(t);
      const nested = [table({ at: new Vector(1, -2.5, 0), who: new EntityRef(ada.character) }), [1, 'é']];
      const awkward = table(JSON.parse('{"__proto__": 1, "constructor": "c", "~": 2}'));
      for (const data of [undefined, false, 0, '', 0.1, ada.character, nested, awkward]) {
        assert.deepEqual(await ada.emit('echo', data), data);
      }
      assert.deepEqual(await ada.emit('echo', { x: 1, y: null }), table({ x: 1 }));
      const named = await ada.emit('types', { at: new Vector(0, 0, 0), who: self(ada) });
      assert.deepEqual(named, ['vector', self(ada).name]);
    });

    test('bad data is never sent, and refusals have codes', async (t) => {
      const ada = await play(t);
      const cycle = {};
      cycle.next = cycle;
      for (const data of [NaN, 1n, () => {}, new Map(), [1, undefined], cycle]) {
        await assert.rejects(ada.emit('echo', data), TypeError);
      }
      await assert.rejects(ada.emit('echo', { a: [Infinity] }), /data\.a\[0\] must be a finite number/);
      assert.throws(() => new Vector(1e39, 0, 0), TypeError);
      for (const length of [20_000, 40_000]) {
        await assert.rejects(ada.emit('echo', 'x'.repeat(length)), { code: 'INVALID_VALUE' });
      }
      await assert.rejects(ada.emit('refuse'), { code: 'REFUSED', message: 'not today' });
      await assert.rejects(ada.emit('fail'), { code: 'SCRIPT_FAILED' });
      await assert.rejects(ada.emit('unheard'), { code: 'UNSUPPORTED' });
    });

    test('public values reach all, private ones the owner, and a new name keeps the object', async (t) => {
      const [ada, bob] = await Promise.all([play(t), play(t)]);
      const values = { colour: 'red', secret: [1] };
      const box = await spawn(ada, { prop: 'box', owner: self(ada), values });
      const bobs = await bob.until(() => bob.replica.entities.get(box.id));
      await ada.until(() => box.values.secret);
      assert.deepEqual([box.kind, box.owner, { ...box.values }], ['prop', ada.character, values]);
      assert.deepEqual({ ...bobs.values }, { colour: 'red' });

      const changes = recordValues(ada, box);
      await ada.emit('assign', { on: box, name: 'name', value: 'Casket' });
      await ada.until(() => box.name === 'Casket');
      await ada.emit('set', { on: box, name: 'secret', value: [2] });
      await ada.emit('set', { on: box, name: 'colour' });
      await Promise.all([bob.until(() => !('colour' in bobs.values)), ada.until(() => changes.length > 1)]);
      assert.deepEqual(changes, [['secret', [2], [1]], ['colour', undefined, 'red']]);
    });

    test('private values wait for their entity, which the personal chunk brings from afar', async (t) => {
      const ada = await play(t);
      const spec = { prop: 'box', position: new Vector(12, 0, 10), owner: self(ada), replicated: false };
      const on = await ada.emit('spawn', { ...spec, values: { secret: 7 } });
      const chunks = ada.replica.chunks.size;
      await ada.emit('assign', { on, name: 'alwaysFor', value: [self(ada)] });
      await ada.emit('assign', { on, name: 'replicated', value: true });
      const box = await ada.until(() => ada.replica.entities.get(on.id));
      assert.equal(box.values.secret, 7);
      await ada.emit('assign', { on, name: 'position', value: new Vector(120, 0, 10) });
      await ada.until(() => ada.replica.entities.get(on.id)?.position.x === 120);
      assert.deepEqual([ada.replica.chunks.size, ada.replica.groundAt(120, 10)], [chunks, undefined]);
    });

    test('a resume tells of the values that changed meanwhile, and of no others', async (t) => {
      const proxy = await startProxy(server.port);
      t.after(() => proxy.stop());
      const [ada, bob] = await Promise.all([join(t, proxy.url, options), play(t)]);
      const spec = { prop: 'box', owner: self(ada), onlyFor: [self(ada)] };
      const box = await spawn(ada, { ...spec, values: { colour: 'red', secret: { pin: 1 } } });
      await ada.until(() => box.values.secret);
      const changes = recordValues(ada, box);
      proxy.refuse(true);
      proxy.cut();
      await bob.emit('set', { on: box, name: 'colour', value: 'blue' });
      proxy.refuse(false);
      await ada.until(() => box.values.colour === 'blue');
      assert.deepEqual(changes, [['colour', 'blue', 'red']]);
    });

    test('events come for one player and for all', async (t) => {
      const [ada, bob] = await Promise.all([play(t), play(t)]);
      const [adas, bobs] = [record(ada, 'scriptEvent'), record(bob, 'scriptEvent')];
      await ada.emit('announce', 5);
      await Promise.all([ada.until(() => adas.length === 2), bob.until(() => bobs.length)]);
      assert.deepEqual(adas.map(({ name }) => name).sort(), ['aside', 'news']);
      assert.deepEqual(bobs, [{ name: 'news', data: 5 }]);
    });

    test('an entity goes where its authority reports it', async (t) => {
      const ada = await play(t);
      const kite = await spawn(ada, { prop: 'kite', authority: self(ada) });
      assert.throws(() => ada.report(kite.id, { x: NaN, y: 0, z: 0 }, 0), TypeError);
      ada.on('tick', () => ada.report(kite.id, { x: 14, y: 3, z: 10 }, Math.PI));
      await ada.until(() => kite.position.x === 14 && kite.position.y === 3);
      assertNear(kite.yaw, Math.PI);
    });

    test('a mount is predicted with its rider, who falls to the ground afterwards', async (t) => {
      const ada = await play(t);
      const horse = await spawn(ada, { npc: 'horse', speed: 9 });
      await ada.emit('ride', horse);
      await ada.until(() => ada.possessed === horse.id);
      ada.steer({ x: 1 });
      await ada.until(() => horse.position.x > 20);
      const now = performance.now();
      const [mount, rider] = [ada.poseOf(horse, now).position, ada.poseOf(self(ada), now).position];
      assert.deepEqual(mount, ada.ownPose(now).position);
      assertNear(ada.ownPose(now).velocity.x, 9, 0.1);
      assertNear(Math.hypot(rider.x - mount.x + 0.5, rider.y - mount.y - 1, rider.z - mount.z), 0, 0.05);

      ada.steer({});
      await ada.emit('ride');
      await ada.until(() => ada.possessed === ada.character && ada.own.motion.grounded);
      assert.deepEqual([self(ada).parent, ada.own.position.y], ['', 0]);
    });

    test('one who is carried is not predicted, and walks on when let go', async (t) => {
      const ada = await play(t);
      await ada.emit('attach', await spawn(ada, { prop: 'perch' }));
      await ada.until(() => ada.own.carried && ada.ownPose().position.y === 2);
      ada.steer({ x: 1 });
      const { tick } = ada;
      await ada.until(() => ada.tick > tick + 5);
      assert.deepEqual(ada.ownPose().position, { x: 12, y: 2, z: 10 });
      await ada.emit('attach');
      await ada.until(() => ada.own.position.x > 14);
    });

    test('a kick closes the client, with no try to resume', async (t) => {
      const ada = await play(t);
      const statuses = record(ada, 'status');
      ada.emit('kick').catch(() => {});
      await assert.rejects(ada.until(() => false), { code: 'KICKED', message: 'no spitting' });
      assert.deepEqual(statuses, ['closed']);
    });

    test('a reload brings its catalogue before the chunks that need it', async (t) => {
      const ada = await play(t);
      const rules = record(ada, 'rules');
      await server.rewrite(PADDOCK + FIG_TREE);
      const tree = await ada.until(() => ada.replica.objectsNear(ada.own.position, 20)[0]);
      assert.equal(tree.type.id, 'fig');
      assert.equal(rules.at(-1).catalogue, ada.catalogue);
      await ada.ready();
      assert.equal(await ada.emit('echo', 1), 1);
    });
  });
}
