import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { BERRIES, HELMET, POTION, startArmoury } from '../../testing/armoury.js';
import { codec } from '../binary/index.js';
import { Vector } from '../src/index.js';
import { assertNear } from './support/messages.js';
import { amounts, held, join, nameOf, record } from './support/play.js';

const byId = (types, wanted) => types.find(({ id }) => id === wanted);
const conditionOf = (watcher, { character }) => watcher.replica.entities.get(character)?.condition;

/** Has the script make something, and gives its entity. */
async function summon(client, what, x, z) {
  const { id } = await client.emit(what, new Vector(x, 0, z));
  return client.until(() => client.replica.entities.get(id));
}

for (const [encoding, options] of Object.entries({ JSON: {}, protobuf: { codec } })) {
  describe(`a character in ${encoding}`, { concurrency: true, timeout: 120_000 }, () => {
    let server;
    before(async () => (server = await startArmoury()));
    after(() => server.stop());

    const player = (t) => join(t, server.url, options);
    const pair = (t) => Promise.all([player(t), player(t)]);

    test('the catalogue has what the game defines', async (t) => {
      const { catalogue } = await player(t);
      assert.deepEqual(catalogue.equipmentSlots, ['hand', 'head']);
      assert.deepEqual(catalogue.stats, [{ id: 'strength', name: 'Strength' }]);
      assert.deepEqual(catalogue.resources.map(({ id }) => id).sort(), ['energy', 'mana', 'stamina']);
      const [axe, helmet, berries] = ['iron_axe', 'helmet', 'berries'].map((id) => byId(catalogue.items, id));
      assert.deepEqual([axe.slots, axe.data.tier, helmet.add.strength, berries.slots], [['hand'], 2, 2, []]);
      const { maxStacks, tags } = byId(catalogue.effects, 'haste');
      assert.deepEqual([maxStacks, tags], [3, ['magic']]);
      const { aim, radius, castTime } = byId(catalogue.abilities, 'blast');
      assert.deepEqual([aim, radius, castTime], ['point', 1, 0.5]);
    });

    test('equipment changes the sheet, and others see it on the same entity', async (t) => {
      const [ada, bob] = await pair(t);
      const seen = await bob.until(() => bob.replica.entities.get(ada.character));
      const [changes, leaves] = [record(ada, 'equipment'), record(bob, 'leave')];
      const helmet = ada.inventory.get(HELMET);
      await assert.rejects(ada.equip(HELMET, 'hand'), { code: 'NOT_EQUIPPABLE' });
      assert.deepEqual((await ada.equip(HELMET)).items, helmet);
      assert.deepEqual([ada.equipment.head, held(ada, 'helmet'), ada.sheet.stats.strength], [helmet, 0, 12]);
      await bob.until(() => seen.condition?.equipment.head === 'helmet');

      await ada.dropItems(BERRIES, 1);
      await ada.unequip('head');
      assert.deepEqual(changes.map(Object.keys), [['head'], []]);
      assert.deepEqual([held(ada, 'helmet'), ada.sheet.stats.strength], [1, 10]);
      await bob.until(() => !seen.condition);
      assert.ok(!leaves.includes(seen));
    });

    test('a command is refused if its slot no longer holds what the player saw', async (t) => {
      const ada = await player(t);
      await ada.openContainer((await summon(ada, 'chest', 1, 0)).id);
      const swap = ada.moveItems(BERRIES, POTION);
      await assert.rejects(ada.putInContainer(BERRIES, 1), { code: 'INVALID_SLOT' });
      await swap;
      assert.equal(held(ada, 'potion'), 3);
    });

    test('two players share a container, and only one gets what both take', async (t) => {
      const [ada, bob] = await pair(t);
      await assert.rejects(ada.putInContainer(BERRIES), { code: 'NOT_OPEN' });
      const chest = await summon(ada, 'chest', 1, 0);
      assert.equal(chest.condition.containerSlots, 2);
      await Promise.all([ada.openContainer(chest.id), bob.openContainer(chest.id)]);
      await Promise.all([ada, bob].map((client) => client.until(() => client.container)));
      assert.deepEqual(bob.container.slots.get(0).metadata, { maker: '<b>Wayland</b>' });

      await ada.putInContainer(BERRIES, 4);
      await bob.until(() => bob.container.slots.size === 2);
      assert.deepEqual(amounts([...bob.container.slots.values()]), ['1 iron_axe', '4 berries']);
      await assert.rejects(bob.putInContainer(POTION), { code: 'CONTAINER_FULL' });
      await assert.rejects(bob.takeFromContainer(1, 0), { code: 'INVALID_QUANTITY' });

      const takes = await Promise.allSettled([ada.takeFromContainer(0), bob.takeFromContainer(0)]);
      assert.deepEqual(takes.map(({ reason }) => reason?.code).sort(), ['INVALID_SLOT', undefined]);
      assert.equal(held(ada, 'iron_axe') + held(bob, 'iron_axe'), 1);
      const changes = record(ada, 'container');
      await ada.closeContainer();
      assert.deepEqual([ada.container, changes.slice(-1)], [undefined, [undefined]]);
    });

    test('effects stack, change stats, and say when they end', async (t) => {
      const ada = await player(t);
      const { speed } = ada.sheet.stats;
      await Promise.all([ada.useItem(POTION), ada.useItem(POTION)]);
      const haste = await ada.until(() => conditionOf(ada, ada)?.effects.find(({ stacks }) => stacks === 2));
      assert.equal(haste.id, 'haste');
      assertNear(haste.endsAt - ada.serverTime(), 100, 10);
      assert.ok(ada.sheet.stats.speed > speed);
    });

    test('an ability is learnt, is paid for, and cools down', async (t) => {
      const ada = await player(t);
      const [dummy, changes] = [await summon(ada, 'dummy', 0, 10), record(ada, 'resources')];
      assert.deepEqual({ ...ada.resources }, { stamina: 100, mana: ada.own.mana, energy: ada.own.energy });
      assert.equal(ada.cooldown('bolt'), 0);
      await ada.cast('bolt', { target: dummy.id });
      await ada.until(() => dummy.health.current < 100);
      assert.deepEqual(changes.map(({ stamina }) => stamina), [70]);
      assertNear(ada.cooldown('bolt'), 100, 10);
      await assert.rejects(ada.cast('bolt', { target: dummy.id }), { code: 'COOLING_DOWN' });

      await assert.rejects(ada.cast('feat'), { code: 'UNKNOWN_ABILITY' });
      await ada.emit('learn', 'feat');
      assert.ok(ada.sheet.abilities.includes('feat'));
      await assert.rejects(ada.cast('feat'), { code: 'NOT_ENOUGH_RESOURCE', retryable: true });
    });

    test('an ability reaches a point, or goes in a direction', async (t) => {
      const ada = await player(t);
      await ada.emit('go', new Vector(10, 0, 10));
      const [east, south] = [await summon(ada, 'dummy', 8, 0), await summon(ada, 'dummy', 0, 8)];
      await ada.cast('blast', { point: east.position });
      await ada.until(() => east.health.current < 100);
      assert.equal(south.health.current, 100);
      await ada.cast('beam', { direction: { x: 0, y: 0, z: 1 } });
      await ada.until(() => south.health.current < 100);
    });

    test('a long cast is seen by others, holds up no other command, and can be cancelled', async (t) => {
      const [ada, bob] = await pair(t);
      const refused = assert.rejects(ada.cast('prayer'), { code: 'INTERRUPTED' });
      const { ability, endsAt } = await bob.until(() => conditionOf(bob, ada)?.cast);
      assert.equal(ability, 'prayer');
      assertNear(endsAt - bob.serverTime(), 60, 10);
      await ada.moveItems(BERRIES, 5);
      await ada.cancelCast();
      await refused;
      await assert.rejects(ada.cancelCast(), { code: 'NOT_CASTING' });
    });

    test('a group’s lines reach only its members', async (t) => {
      const [[ada, bob], cy] = await Promise.all([pair(t), player(t)]);
      await assert.rejects(ada.sayInGroup('party', 'anyone?'), { code: 'NOT_IN_GROUP' });
      await Promise.all([ada.emit('party', 'red'), bob.emit('party', 'red'), cy.emit('party', 'blue')]);
      assert.deepEqual({ ...ada.sheet.groups }, { party: 'red' });
      const [bobs, cys] = [record(bob, 'chat'), record(cy, 'chat')];
      await ada.sayInGroup('party', 'to arms');
      const line = await bob.until(() => bobs[0]);
      const speaker = { speaker: ada.character, name: nameOf(ada) };
      assert.deepEqual(line, { channel: 'group', group: 'party', text: 'to arms', ...speaker });
      await cy.sayInGroup('party', 'all quiet');
      assert.equal((await cy.until(() => cys[0])).text, 'all quiet');
    });

    test('a player is found by name', async (t) => {
      const [ada, bob] = await Promise.all([player(t), join(t, server.url, { name: 'Bob Smith' })]);
      const found = await ada.findPlayer('bob smith');
      assert.deepEqual(found, { id: bob.character, name: 'Bob Smith', online: true });
      await assert.rejects(ada.findPlayer('Nobody'), { code: 'NO_SUCH_TARGET' });
    });

    test('a bad argument sends nothing', async (t) => {
      const ada = await player(t);
      for (const aim of [ada.character, { x: 1, y: 2, z: 3 }, { point: 7 }, { target: 'Bob' }, null]) {
        await assert.rejects(ada.cast('bolt', aim), TypeError);
      }
      await assert.rejects(ada.equip('helmet'), { name: 'TypeError', message: /^slot must/ });
      await assert.rejects(ada.findPlayer('x'.repeat(40_000)), { code: 'INVALID_TEXT' });
      await ada.moveItems(BERRIES, 5);
    });
  });
}
