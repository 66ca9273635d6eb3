import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { startProxy } from '../../testing/proxy.js';
import { startServer } from '../../testing/server.js';
import { until } from '../../testing/wait.js';
import { held, join, record, yard } from './support/play.js';

describe('on a bad network', { concurrency: true, timeout: 120_000 }, () => {
  let server;
  before(async () => (server = await startServer({ game: yard(10) })));
  after(() => server.stop());

  async function proxied(t, options) {
    const proxy = await startProxy(server.port, options);
    t.after(() => proxy.stop());
    return proxy;
  }

  test('with 150 ms of added round trip, own movement answers at once, and walking over open ground, ' +
    'along a solid and across a region border needs no correction over 10 cm', async (t) => {
    const ada = await join(t, (await proxied(t, { roundTripMs: 150 })).url);
    const corrections = record(ada, 'correction');
    const start = ada.ownPose().position;
    ada.steer({ x: 1, z: 1 });
    assert.ok(ada.ownPose(performance.now() + 16).position.x > start.x + 0.05);
    assert.equal(ada.own.inputAck, 0);

    const isSliding = () => ada.own.motion.velocity.x > 1 && ada.own.motion.velocity.z < 0;
    await ada.until(isSliding);
    await ada.until(() => ada.own.handoffs > 0);
    const stopAt = ada.own.inputAck + 10;
    ada.steer({ x: 1, z: -0.3, sprint: true });
    await ada.until(() => ada.own.inputAck >= stopAt);
    ada.steer({});
    await ada.until(() => ada.own.motion.velocity.x === 0);

    const greatest = Math.max(...corrections);
    t.diagnostic(`the greatest of ${corrections.length} corrections was ${greatest} m`);
    assert.ok(ada.roundTrip >= 0.145 && corrections.length > 10);
    assert.ok(greatest <= 0.1, `a correction of ${greatest} m`);
  });

  test('every command takes effect once, whether it or its result is lost', async (t) => {
    const proxy = await proxied(t);
    const [ada, bob] = await Promise.all([join(t, proxy.url), join(t, server.url)]);
    const [statuses, left] = [record(ada, 'status'), record(ada, 'leave')];
    const entity = await ada.until(() => ada.replica.entities.get(bob.character));
    const give = (count) => Array.from({ length: count }, () => ada.giveItems(0, 1, bob.character));

    proxy.lose('down');
    const unanswered = give(5);
    await bob.until(() => held(bob, 'berries') === 95);
    proxy.lose('up');
    const unheard = give(5);
    proxy.cut();
    await ada.until(() => ada.status === 'resuming');
    await Promise.all([...unanswered, ...unheard, ...give(5), ada.ready()]);

    await bob.until(() => held(bob, 'berries') >= 105);
    assert.deepEqual([held(ada, 'berries'), held(bob, 'berries')], [75, 105]);
    assert.deepEqual(statuses, ['resuming', 'ready']);
    assert.equal(ada.replica.entities.get(bob.character), entity);
    assert.ok(!left.includes(entity));
  });

  test('a silent gateway is given up for another', async (t) => {
    const proxy = await proxied(t);
    const ada = await join(t, [proxy.url, server.url]);
    const reasons = [];
    ada.on('status', (_, error) => reasons.push(error?.message));
    proxy.lose('down');
    await ada.useItem(0);
    assert.deepEqual([reasons[0], held(ada, 'berries')], ['the server has fallen silent', 89]);
  });

  test('when resuming has failed for long enough, all that waits is told why', async (t) => {
    const proxy = await proxied(t);
    const ada = await join(t, proxy.url, { resumeFor: 0.5 });
    proxy.refuse(true);
    proxy.cut();
    const waits = [ada.useItem(0), ada.until(() => false)];
    await Promise.all(waits.map((wait) => assert.rejects(wait, { code: 'UNREACHABLE' })));
    assert.equal(ada.status, 'closed');
  });

  test('a client can leave while it is resuming', async (t) => {
    const proxy = await proxied(t);
    const ada = await join(t, proxy.url);
    const statuses = record(ada, 'status');
    proxy.refuse(true);
    proxy.cut();
    await ada.until(() => ada.status === 'resuming');
    await ada.leave();
    assert.deepEqual(statuses, ['resuming', 'closed']);
  });

  test('a second login ends the first, which does not take the character back', async (t) => {
    const first = await join(t, server.url);
    const second = await join(t, server.url, { token: first.token });
    await until('the first is closed', () => first.status === 'closed');
    await assert.rejects(first.ready(), { code: 'REPLACED' });
    await second.useItem(0);
  });
});
