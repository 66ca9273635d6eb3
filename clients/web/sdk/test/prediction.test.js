import assert from 'node:assert/strict';
import { test } from 'node:test';

import { intentOf } from '../src/space/intent.js';
import { assertNear, flatChunk, newSession, readWelcome, standing, WELCOME } from './support/messages.js';

/** The character stands at x = 10 on flat ground, and walks at 5 m/s. */
function walker() {
  const { session, tell } = newSession();
  const { predictor } = session;
  tell({ own: standing(10), view: { statics: [flatChunk(1)] } });
  return {
    session,
    predictor,
    steer: (now, steering) => predictor.steer(now, intentOf(steering)),
    shownX: (now) => predictor.poseAt(now).position.x,
    correction: (now, own) => tell({ now, own }).find(([name]) => name === 'correction')?.[1],
  };
}

test('steering shows before its input is made, and goes on smoothly past it', () => {
  const { predictor, steer, shownX } = walker();
  steer(1, { x: 1 });
  assertNear(shownX(1.016), 10.08);
  assert.deepEqual(predictor.pollInputs(1.09), []);
  assert.equal(predictor.pollInputs(1.11).length, 1);
  assertNear(shownX(1.11), 10.55);
});

test('an input is the mean of its slice, with a jump latched', () => {
  const { predictor, steer } = walker();
  steer(1, { x: 1, y: -4, jump: true });
  steer(1.025, { z: 1, aimYaw: 2 });
  const [first, second] = predictor.pollInputs(1.21);
  assertNear(first.moveX, 0.25);
  assertNear(first.moveY, -0.25);
  assertNear(first.moveZ, 0.75);
  assert.deepEqual([first.sequence, first.jump, first.aimYaw, second.jump], ['1', true, 2, false]);
});

test('a jump late in a slice rises from where the character is shown', () => {
  const { predictor, steer } = walker();
  steer(1, { x: 1 });
  steer(1.09, { x: 1, jump: true });
  assertNear(predictor.poseAt(1.09).position.y, 0);
  assert.ok(predictor.poseAt(1.106).position.y > 0.05);
});

test('inputs stop after one that is idle and grounded, until the steering changes', () => {
  const { predictor, steer } = walker();
  steer(1, { jump: true });
  const inputs = Array.from({ length: 30 }, (_, tick) => predictor.pollInputs(1.01 + tick / 10)).flat();
  assert.equal(inputs.length, 8);
  steer(5, {});
  assert.equal(predictor.nextInputAt, undefined);
  steer(6, { aimYaw: 1 });
  assert.deepEqual(predictor.pollInputs(7).map(({ aimYaw }) => aimYaw), [1]);
});

test('momentum from the server starts the inputs again, until it is spent by the mover’s own rules', () => {
  const { predictor, shownX, correction } = walker();
  const movement = { ...WELCOME.movement, acceleration: 10 };
  correction(1, standing(10, { movement, motion: { grounded: true, momentumX: 4.5 } }));
  const inputs = Array.from({ length: 30 }, (_, tick) => predictor.pollInputs(1.01 + tick / 10)).flat();
  assert.equal(inputs.length, 5);
  assertNear(shownX(9), 11.025);
});

test('nothing is predicted near a model whose geometry has not come', () => {
  const { session, tell } = newSession();
  const structures = [{ solid: { base: { x: 12, z: 25 }, model: '7', scale: 1, extent: 5 } }];
  tell({ own: standing(10), view: { statics: [flatChunk(1, 0, { structures })] } });
  session.predictor.steer(1, intentOf({ x: 1 }));
  assert.equal(session.predictor.poseAt(1.05).position.x, 10);
});

test('a stall is made up for by at most a quarter of a second', () => {
  const { predictor, steer } = walker();
  steer(1, { x: 1 });
  assert.equal(predictor.pollInputs(60).length, 3);
});

test('unacknowledged inputs are replayed, and a difference is smoothed away', () => {
  const { predictor, steer, shownX, correction } = walker();
  steer(1, { x: 1 });
  steer(1.3, {});
  predictor.pollInputs(1.5);
  assertNear(correction(1.5, standing(10.5, { inputAck: '1' })), 0);
  assertNear(correction(1.6, standing(10.5, { inputAck: '2' })), 0.5);
  [[1.6, 11.5], [1.7, 11 + 0.5 / Math.E], [3, 11]].forEach(([now, x]) => assertNear(shownX(now), x));
});

test('a teleport and a large correction snap', () => {
  const { shownX, correction } = walker();
  assert.equal(correction(1, standing(11, { teleports: 1 })), undefined);
  assertNear(shownX(1), 11);
  assertNear(correction(2, standing(16, { teleports: 1 })), 5);
  assertNear(shownX(2), 16);
});

test('the dead and the stunned stand still', () => {
  for (const state of [{ respawnIn: 0 }, { stunnedFor: 1 }]) {
    const { steer, shownX, correction } = walker();
    correction(1, standing(10, state));
    steer(1, { x: 1 });
    assert.equal(shownX(1.05), 10);
  }
});

test('a second of inputs may wait, is sent again after a resume, and is forgotten in the end', () => {
  const { session, predictor, steer, shownX, correction } = walker();
  steer(1, { x: 1 });
  const inputs = Array.from({ length: 30 }, (_, tick) => predictor.pollInputs(1.01 + tick / 10)).flat();
  assert.equal(inputs.length, 10);
  assertNear(shownX(3.95), 15);
  session.resume(readWelcome());
  assert.deepEqual(predictor.pollInputs(3.95), inputs);
  const corrections = Array.from({ length: 20 }, () => correction(3.95));
  assert.deepEqual(corrections, [...Array(19).fill(undefined), 5]);
});
