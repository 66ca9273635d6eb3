import assert from 'node:assert/strict';
import { test } from 'node:test';

import { startServer } from '../../testing/server.js';
import { intentOf } from '../src/space/intent.js';
import { newSession, readWelcome, sentId, standing, uuid } from './support/messages.js';
import { join, record, yard } from './support/play.js';

const emit = (text = '') => ({ emit: { name: 'note', data: { text } } });
const push = (session, action, reject = () => {}) => session.commands.push({ action, resolve() {}, reject });
const all = (messages, field) => messages.flatMap((message) => message[field] ?? []);

test('a game that steers, reports and emits in each of 240 frames a second keeps within the rates', () => {
  const { session, tell } = newSession({ commandWindow: 32 });
  const messages = [];
  let answered = 0;
  for (let frame = 0; frame < 10 * 240; frame++) {
    const now = frame / 240;
    if (frame % 24 === 0) {
      const unanswered = all(messages, 'commands').slice(answered);
      answered += unanswered.length;
      const notices = unanswered.map(({ number }) => ({ number, result: { command: number } }));
      tell({ now, notices, own: standing(0, { inputAck: all(messages, 'inputs').length }) });
    }
    session.predictor.steer(now, intentOf({ x: frame % 2, aimYaw: now }));
    session.placements.set(uuid(2), { entity: sentId(2), yaw: frame });
    push(session, emit());
    messages.push(...session.pollMessages(now));
  }
  assert.ok(messages.length <= 11 * 45, `${messages.length} messages`);
  assert.deepEqual(['inputs', 'reports'].map((field) => all(messages, field).length), [99, 99]);
  const numbers = all(messages, 'commands').map(({ number }) => Number(number));
  assert.ok(numbers.length > 2390 && numbers.every((number, index) => number === index + 1));
});

test('a gateway that reads fewer bytes is sent fewer', () => {
  const { session } = newSession({ commandWindow: 32, limits: { messagesPerSecond: 90, bytesPerSecond: 8192 } });
  for (let count = 0; count < 32; count++) push(session, emit('x'.repeat(1000)));
  assert.ok(JSON.stringify(session.pollMessages(0)).length < 8192);
});

test('what is held back has a time to go, which a lost connection cancels', () => {
  const { session } = newSession({ commandWindow: 100 });
  do push(session, emit());
  while (session.pollMessages(0).length > 0);
  assert.ok(session.nextPollAt > 0 && session.nextPollAt < 0.05);
  assert.equal(all(session.pollMessages(session.nextPollAt), 'commands').length, 1);
  session.interrupt();
  assert.equal(session.nextPollAt, undefined);
});

test("no message is longer than the welcome's limit, and nothing is lost", () => {
  const { session, tell } = newSession({ commandWindow: 32, maxMessageBytes: 8192 });
  const position = { x: Math.PI, y: Math.PI, z: Math.PI };
  for (let id = 0; id < 128; id++) session.placements.set(uuid(id), { entity: sentId(id), position });
  for (const length of [3900, 10, 1500, 1500, 1500, 3900]) push(session, emit('é'.repeat(length)));
  tell({});
  const messages = session.pollMessages(0);
  assert.ok(messages.every((message) => Buffer.byteLength(JSON.stringify(message)) <= 8192));
  assert.deepEqual(all(messages, 'commands').map(({ number }) => number), [...'123456']);
  assert.equal(all(messages, 'reports').length, 128);
});

test('reports and large commands keep within the bytes that a gateway reads, and all get a turn', () => {
  const { session, tell } = newSession({ commandWindow: 32 });
  const position = { x: Math.PI, y: Math.PI, z: Math.PI };
  for (let count = 0; count < 20; count++) push(session, emit('x'.repeat(16_000)));
  const messages = [];
  for (let tick = 1; tick <= 100; tick++) {
    for (let id = 0; id < 128; id++) session.placements.set(uuid(id), { entity: sentId(id), position });
    tell({});
    messages.push(...session.pollMessages(tick / 10));
    assert.ok(JSON.stringify(messages).length < (tick / 10 + 1) * 65_536, `at tick ${tick}`);
  }
  assert.equal(all(messages, 'commands').length, 20);
  assert.equal(new Set(all(messages, 'reports').map(({ entity }) => entity)).size, 128);
});

test('a command that is too long for the gateway of a resume is refused, and holds up no other', () => {
  const { session, tell } = newSession();
  const codes = [];
  push(session, emit('x'.repeat(10_000)), ({ code }) => codes.push(code));
  push(session, emit());
  session.resume(readWelcome({ maxMessageBytes: 8192 }));
  assert.deepEqual(all(session.pollMessages(0), 'commands'), [{ number: '1' }, { number: '2', ...emit() }]);
  tell({ notices: [{ number: 1, result: { command: 1, refusal: { code: 'ERROR_CODE_UNSUPPORTED' } } }] });
  assert.deepEqual(codes, ['INVALID_VALUE']);
});

test('a real gateway keeps a client that calls without pause', { timeout: 120_000 }, async (t) => {
  const args = ['--max-message-bytes', '8192', '--max-messages-per-second', '12'];
  const server = await startServer({ game: yard(10), args });
  t.after(() => server.stop());
  const ada = await join(t, server.url);
  assert.equal(ada.limits.messagesPerSecond, 12);
  const statuses = record(ada, 'status');
  await assert.rejects(ada.emit('note', 'x'.repeat(9000)), { code: 'INVALID_VALUE' });
  await assert.rejects(ada.say('\0'.repeat(4000)), { code: 'INVALID_TEXT' });

  const codes = new Set();
  const note = () => ada.emit('note').catch(({ code }) => codes.add(code));
  // More than can await their results.
  Array.from({ length: 1100 }, note);
  let frame = 0;
  const frames = setInterval(() => {
    ada.steer({ x: frame % 2 ? 1 : -1 });
    ada.inspect(frame++ % 2);
    note();
  }, 4);
  // Far more messages than the gateway's burst, if each call made one.
  await ada.until(() => frame > 1000 && codes.size > 1).finally(() => clearInterval(frames));
  assert.deepEqual([[...codes].sort(), statuses], [['LIMIT_EXCEEDED', 'UNSUPPORTED'], []]);
});

test('a real gateway keeps a client that emits faster than it reads', { timeout: 120_000 }, async (t) => {
  const server = await startServer({ game: yard(10) });
  t.after(() => server.stop());
  const ada = await join(t, server.url);
  const statuses = record(ada, 'status');
  const emits = Array.from({ length: 24 }, () => ada.emit('note', 'x'.repeat(30_000)));
  await Promise.all(emits.map((emitted) => assert.rejects(emitted, { code: 'INVALID_VALUE' })));
  assert.deepEqual(statuses, []);
});
