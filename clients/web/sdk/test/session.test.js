import assert from 'node:assert/strict';
import { test } from 'node:test';

import { assertNear, namesOf, newSession, readWelcome, sentId, standing } from './support/messages.js';

function command(session) {
  const action = { cancelHarvest: {} };
  return new Promise((resolve, reject) => session.commands.push({ action, resolve, reject }));
}

const sent = (session, field, now = 0) => session.pollMessages(now).flatMap((it) => it[field] ?? []);
const result = (number, answered, refusal) => ({ number, result: { command: answered, refusal } });
const numbersSent = (session) => sent(session, 'commands').map(({ number }) => number);

test('commands go on from the mark, within the window, and may be answered in any order', async () => {
  const { session, tell } = newSession({ commandMark: '40' });
  const [, second] = [command(session), command(session), command(session)];
  assert.deepEqual(numbersSent(session), ['41', '42']);
  const refusal = { code: 'ERROR_CODE_COOLING_DOWN', message: 'wait', retryable: true, retryAfter: 2 };
  tell({ notices: [result('1', '40'), result('2', '42', refusal)] });
  await assert.rejects(second, { name: 'MarchlandError', ...refusal, code: 'COOLING_DOWN' });
  assert.deepEqual(numbersSent(session), ['43']);
});

test('a runaway program is refused before its commands fill the memory', async () => {
  const { session } = newSession();
  const commands = Array.from({ length: 1025 }, () => command(session));
  await assert.rejects(commands.at(-1), { code: 'LIMIT_EXCEEDED' });
  assert.equal(session.commands.size, 1024);
});

test('a resume sends again what was not saved, and passes over notices that were seen', () => {
  const { session, tell } = newSession();
  const gift = { number: '1', received: { from: sentId(2), items: { item: 'wood', quantity: 1 } } };
  command(session);
  command(session);
  session.inspects = true;
  assert.deepEqual(namesOf(tell({ notices: [gift] })), ['notice']);
  session.pollMessages(0);

  session.resume(readWelcome({ commandMark: '1', token: '' }));
  assert.deepEqual(session.pollMessages(0), [
    { commands: [{ number: '2', cancelHarvest: {} }], noticeAck: '1', inspect: true },
  ]);
  assert.deepEqual(tell({ notices: [gift] }), []);
  assert.equal(session.welcome.token, 'login');
});

test('a harvest beats until its own end, not that of the one it replaces', async () => {
  const { session, tell } = newSession();
  const object = { chunkX: 0, chunkZ: 0, index: 3 };
  const harvests = [session.harvests.start(object), session.harvests.start(object)];
  const ended = (number, how) => ({ number, harvestEnded: { object, outcome: `HARVEST_OUTCOME_${how}` } });
  tell({ notices: [ended(1, 'HURT'), result(2, 1), ended(3, 'CANCELLED'), result(4, 2)] });
  assert.deepEqual([1, 1.1, 1.6].map((now) => sent(session, 'harvestHeartbeat', now).length), [1, 0, 1]);

  tell({ notices: [ended(5, 'COMPLETED')] });
  assert.deepEqual((await Promise.all(harvests)).map(({ outcome }) => outcome), ['cancelled', 'completed']);
  assert.deepEqual(sent(session, 'harvestHeartbeat', 9), []);
});

test('a harvest whose end was missed is over, and one that is still going on is not', async () => {
  const { session, tell } = newSession();
  const object = { chunkX: 0, chunkZ: 0, index: 3 };
  const [first, second] = [session.harvests.start(object), session.harvests.start(object)];
  const missed = (number) => ({ number, missed: { count: 2 } });
  tell({ notices: [result(1, 1), missed(3), result(4, 2)], own: standing(0, { harvestProgress: 0.5 }) });
  assert.equal((await first).outcome, 'unspecified');
  assert.equal(sent(session, 'harvestHeartbeat', 1).length, 1);

  const ended = { number: 7, harvestEnded: { object, outcome: 'HARVEST_OUTCOME_COMPLETED' } };
  tell({ notices: [missed(6), ended], own: standing(0) });
  assert.equal((await second).outcome, 'completed');

  const third = session.harvests.start(object);
  tell({ notices: [result(8, 3), missed(10)] });
  assert.equal((await third).outcome, 'unspecified');
  assert.deepEqual(sent(session, 'harvestHeartbeat', 9), []);
});

test('an idle session pings once a second, and says nothing else', () => {
  const { session } = newSession();
  const messages = [0, 0.5, 1, 1.9].flatMap((now) => session.pollMessages(now));
  assert.deepEqual(messages, [{ ping: { echo: '0' } }, { ping: { echo: '1000000' } }]);
});

test('the clock goes by the fastest of the last eight pings', () => {
  const { clock } = newSession({ timeMicros: '999000000' }).session;
  assertNear(clock.serverTime(1), 1000);
  // The server is 1000 s ahead.
  const ping = (now, up, down) => {
    const echo = Number(clock.pollPing(now).echo);
    clock.handlePong(now + up + down, { echo, timeMicros: (1000 + now + up) * 1e6 });
  };
  ping(1, 0.01, 0.01);
  for (let now = 2; now <= 8; now++) ping(now, 0.05, 0.25);
  assertNear(clock.serverTime(10), 1010);
  assertNear(clock.roundTrip, 0.3);
  ping(9, 0.05, 0.25);
  assertNear(clock.serverTime(10), 1009.9);
});
