import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Observers } from '../src/observers.js';

function crowd() {
  const entities = new Map([1, 5].map((x) => [x, { x }]));
  return { entities, observers: new Observers(entities) };
}

test('a query follows its predicate, though no entity changes, until it is stopped', () => {
  const { entities, observers } = crowd();
  const log = [];
  let reach = 2;
  const listeners = { enter: ({ x }) => log.push(`+${x}`), leave: ({ x }) => log.push(`-${x}`) };
  const query = observers.query(({ x }) => x < reach, listeners);
  reach = 9;
  observers.refreshQueries();
  entities.delete(1);
  observers.refreshQueries();
  assert.deepEqual([...query.entities], [{ x: 5 }]);
  query.stop();
  reach = 0;
  observers.refreshQueries();
  assert.deepEqual(log, ['+1', '+5', '-1']);
});

test('a callback that throws is logged, and stops no other', (t) => {
  const logged = t.mock.method(console, 'error', () => {});
  const { observers } = crowd();
  const ticks = [];
  observers.on('tick', () => assert.fail('a listener'));
  observers.on('tick', (tick) => ticks.push(tick));
  observers.emit(['tick', 1]);
  const query = observers.query(({ x }) => x === 5 || assert.fail('a predicate'), {});
  assert.deepEqual([ticks, query.entities.size], [[1], 1]);
  assert.deepEqual(logged.mock.calls.map((call) => call.arguments[0].message), ['a listener', 'a predicate']);
});

test('a listener that is taken off during an event does not hear it', () => {
  const { observers } = crowd();
  const heard = [];
  observers.on('tick', () => off());
  const off = observers.on('tick', () => heard.push('second'));
  observers.on('tick', () => heard.push('third'));
  observers.emit(['tick', 1]);
  assert.deepEqual(heard, ['third']);
});

test('a wait ends with its value, its own exception or the closing', async () => {
  const { observers } = crowd();
  let value = false;
  const [met, vain] = [observers.until(() => value), observers.until(() => false)];
  value = 'here';
  observers.checkWaits();
  assert.equal(await met, 'here');
  await assert.rejects(observers.until(() => assert.fail('broken')), /broken/);
  observers.close(new Error('closed'));
  await assert.rejects(vain, /closed/);
  await assert.rejects(observers.until(() => false), /closed/);
});
