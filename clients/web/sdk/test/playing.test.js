import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { startServer } from '../../testing/server.js';
import { codec } from '../binary/index.js';
import { serverInfo } from '../src/index.js';
import { assertNear, uuid } from './support/messages.js';
import { held, join, nameOf, nearest, record, yard } from './support/play.js';

for (const [encoding, options] of Object.entries({ JSON: {}, protobuf: { codec } })) {
  describe(`playing in ${encoding}`, { concurrency: true, timeout: 120_000 }, () => {
    let server;
    before(async () => (server = await startServer({ game: yard(20) })));
    after(() => server.stop());
    const play = (t, more) => join(t, server.url, { ...options, ...more });

    test('a login has the game, its character and the clock, and a token brings it back', async (t) => {
      const info = await serverInfo(server.url);
      const ada = await join(t, server.httpUrl, { ...options, name: 'Ada', class: 'Mage' });
      assert.deepEqual([info.game, info.classes.length], ['Yard', ada.catalogue.classes.length]);
      const { kind, name, asset, health } = ada.replica.entities.get(ada.character);
      assert.deepEqual([kind, name, asset, health.max], ['player', 'Ada', 'Mage', 100]);
      const { x, y, z } = ada.own.position;
      assertNear(ada.replica.groundAt(x, z), y);
      await ada.until(() => ada.roundTrip > 0);
      assertNear(ada.serverTime(), Date.now() / 1000, ada.roundTrip + 1);
      assert.ok(ada.bytesReceived > ada.bytesSent && ada.bytesSent > 0);

      // Leaving waits for it.
      const used = ada.useItem(0);
      await ada.leave();
      assert.equal((await used).items.item, 'berries');
      await assert.rejects(ada.useItem(0), { code: 'CLOSED' });
      const again = await play(t, { token: ada.token });
      assert.deepEqual([again.character, held(again, 'berries')], [ada.character, 89]);
    });

    test('items are split, moved, merged, dropped, picked up and given', async (t) => {
      const [ada, bob] = await Promise.all([play(t), play(t)]);
      const notices = record(bob, 'notice');
      await Promise.all([ada.splitItems(0, 1, 10), ada.moveItems(1, 5), ada.splitItems(5, 6, 4)]);
      await ada.mergeItems(6, 0);
      assert.deepEqual([...ada.inventory].map(([slot, { quantity }]) => [slot, quantity]), [[0, 84], [5, 6]]);

      const { groundItem } = await ada.dropItems(5, 2);
      const dropped = await bob.until(() => bob.replica.entities.get(groundItem));
      assert.deepEqual([dropped.kind, dropped.quantity, dropped.source], ['ground_item', 2, ada.character]);
      await bob.pickUp(groundItem);
      await ada.giveItems(5, 4, bob.character);
      await bob.until(() => held(bob, 'berries') === 96);
      assert.deepEqual(notices.map(({ type, from }) => [type, from]), [['received', ada.character]]);
    });

    test('a harvest outlasts the heartbeat timeout, and another is cancelled', async (t) => {
      const ada = await play(t);
      const [tree, objects] = [nearest(ada, 'tree'), record(ada, 'object')];
      const cancelled = ada.harvest(nearest(ada, 'oak').id);
      await ada.until(() => ada.own.harvestProgress !== undefined);
      await ada.cancelHarvest();
      assert.deepEqual(await cancelled, { outcome: 'cancelled', items: undefined });

      const { outcome, items } = await ada.harvest(tree.id);
      assert.deepEqual([outcome, items.quantity, held(ada, 'wood')], ['completed', 3, 3]);
      await ada.until(() => tree.depleted);
      assert.deepEqual(objects, [tree]);
      await assert.rejects(ada.harvest(tree.id), { code: 'DEPLETED' });
    });

    test('players fight and chat', async (t) => {
      const [ada, bob] = await Promise.all([play(t), play(t)]);
      const [events, lines] = [record(bob, 'event'), record(bob, 'chat')];
      const target = await ada.until(() => ada.replica.entities.get(bob.character));
      await ada.attack(target.id);
      const hit = await bob.until(() => events.find(({ kind }) => kind === 'damaged'));
      assert.deepEqual([hit.subject, hit.other, hit.amount > 0], [bob.character, ada.character, true]);
      // Together, so that the cooldown cannot run out while the first is being saved.
      const [first, second] = [ada.useAbility(target.id), ada.useAbility(target.id)];
      await Promise.all([first, assert.rejects(second, { code: 'COOLING_DOWN', retryable: true })]);

      await Promise.all([ada.say('<b>né</b>'), ada.say('all', 'zone')]);
      await ada.whisper(bob.character, 'cut \ud83d');
      await bob.until(() => lines.length === 3);
      const heard = lines.map(({ channel, name, text }) => `${channel} ${name}: ${text}`).sort();
      const who = nameOf(ada);
      assert.deepEqual(heard, [`near ${who}: <b>né</b>`, `whisper ${who}: cut \ufffd`, `zone ${who}: all`]);
    });

    test('refusals have codes, bad arguments are named, and neither costs the connection', async (t) => {
      const ada = await play(t);
      const statuses = record(ada, 'status');
      const far = ada.replica.objectsNear({ x: -30, z: 30 }, 1)[0];
      await assert.rejects(ada.harvest(far.id), { code: 'TOO_FAR', retryable: false });
      await assert.rejects(ada.useItem(30), { code: 'INVALID_SLOT' });
      await assert.rejects(ada.pickUp(uuid(9)), { code: 'NO_SUCH_TARGET' });
      await assert.rejects(ada.say('x'.repeat(50_000)), { code: 'INVALID_TEXT' });
      const longLines = Array.from({ length: 10 }, () => ada.say('\0'.repeat(4000)));
      await Promise.all(longLines.map((line) => assert.rejects(line, { code: 'INVALID_TEXT' })));

      assert.throws(() => ada.steer({ x: NaN }), /TypeError: x must be a finite number, not NaN/);
      assert.throws(() => ada.on('entre', () => {}), /TypeError: name must be one of enter,/);
      assert.throws(() => ada.poseOf({}), /TypeError: entity must be/);
      await assert.rejects(ada.attack('wolf'), /TypeError: id must be .* UUID string, not "wolf"/);
      await assert.rejects(ada.dropItems(0, -1), /TypeError: quantity must be a whole number/);
      await assert.rejects(ada.harvest(far), /TypeError: id must be an object's id/);
      await assert.rejects(ada.say('hello', 'world'), /TypeError: channel must be/);
      ada.steer({ x: 1e300, aimYaw: 1e300, aimPitch: -1e300 });
      await ada.until(() => ada.own.inputAck > 0);
      await ada.useItem(0);
      assert.deepEqual(statuses, []);
    });

    test('a query sees a player come, and leave through a portal', async (t) => {
      const ada = await play(t);
      const log = [];
      const listeners = { enter: () => log.push('enter'), leave: () => log.push('leave') };
      const query = ada.query(({ name }) => name === 'Cy', listeners);
      const cy = await play(t, { name: 'Cy' });
      const zones = record(cy, 'zone');
      const [seen] = await ada.until(() => query.entities.size > 0 && query.entities);
      const start = ada.poseOf(seen).position.z;

      cy.steer({ z: -1 });
      await cy.until(() => cy.zone.name === 'cellar');
      cy.steer({});
      await Promise.all([cy.ready(), ada.until(() => query.entities.size === 0)]);
      assert.deepEqual([log, zones], [['enter', 'leave'], [cy.zone]]);
      await ada.until(() => ada.poseOf(seen).position.z === seen.position.z);
      assert.ok(seen.position.z < start);
    });

    test('inspection names the regions in view', async (t) => {
      const ada = await play(t);
      const inspections = record(ada, 'inspection');
      ada.inspect(true);
      const isHome = ({ place, running }) => place.x === -1 && place.z === 0 && running;
      const home = await ada.until(() => inspections.at(-1)?.regions.find(isHome));
      assert.ok(home.node !== '' && home.epoch > 0);
    });
  });
}
