import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Timeline } from '../src/view/timeline.js';
import {
  assertNear, eastwards, flatChunk, newSession, occupant, readWelcome, sentId,
} from './support/messages.js';

/** At tick 1, entity 7 stands `x` metres from the viewer. */
function watching(x) {
  const { session, tell, entity } = newSession();
  tell({ view: { statics: [flatChunk(1)], snapshots: [{ key: 1, occupants: [occupant(0, 7, x)] }] } });
  return { session, tell, entity, poseAt: (now) => session.interpolator.poseOf(entity(7), now) };
}

test('a near entity is shown a tick back, and is not carried on past its last pose', () => {
  const { tell, poseAt } = watching(0);
  tell({ view: { motion: eastwards(1, 1) } });
  for (const [now, x] of [[0.1, 0], [0.2, 0], [0.25, 0.5], [0.3, 1], [5, 1]]) {
    assertNear(poseAt(now).position.x, x);
  }
  assert.equal(poseAt(0.2), poseAt(0.3));
});

test('a far entity, told every eighth tick, moves at an even speed', () => {
  const { tell, poseAt } = watching(250);
  for (let tick = 2; tick < 100; tick++) {
    tell({ view: { motion: tick % 8 === 1 ? eastwards(1, 4) : [] } });
    if (tick >= 9) assertNear(poseAt(tick / 10 + 0.05).position.x, 250 + (tick + 0.5 - 9) / 2);
  }
});

test('a slowdown lengthens the period from nothing nearby to all of it at 10 m, until a resume', () => {
  for (const [metres, slowdown, ticks] of [[0, 8, 1], [5, 4, 2.5], [10, 4, 4], [50, 2, 4], [50, 8, 8]]) {
    const { session, tell, entity } = watching(metres);
    const ticksBack = () => session.tick - 10 * session.interpolator.shownTime(entity(7), session.tick / 10);
    const settle = () => Array.from({ length: 8 }, () => tell({}));
    const usual = ticksBack();
    tell({ slowdown });
    settle();
    assertNear(ticksBack(), ticks);
    session.resume(readWelcome());
    tell({});
    settle();
    assertNear(ticksBack(), usual);
  }
});

test('a change of slowdown neither takes an entity back nor makes it leap', () => {
  const { session, tell, entity } = watching(10);
  let last = session.interpolator.shownTime(entity(7), 0.175);
  for (let tick = 2; tick < 40; tick++) {
    tell({ slowdown: { 8: 8, 24: 1 }[tick] });
    for (const quarter of [0, 1, 2, 3]) {
      const shown = session.interpolator.shownTime(entity(7), (tick + quarter / 4) / 10);
      assert.ok(shown > last && shown < last + 0.05, `at tick ${tick}`);
      last = shown;
    }
  }
});

test('two entries for one slot are one move, told once', () => {
  const { tell, entity, poseAt } = watching(0);
  const backBy3 = [1, 2, 1, 2 * 64 * 3 - 1, 0];
  assert.deepEqual(tell({ view: { motion: [...backBy3, ...eastwards(1, 4)] } }), [['update', entity(7)]]);
  for (const [now, x] of [[0.2, 0], [0.25, 0.5], [0.3, 1]]) assertNear(poseAt(now).position.x, x);
});

test('a move after a rest begins one period before it was told', () => {
  const { tell, poseAt } = watching(0);
  tell({ tick: 50, view: { motion: eastwards(1, 1) } });
  assertNear(poseAt(5).position.x, 0);
  assertNear(poseAt(5.05).position.x, 0.5);
});

test('a turn goes the shorter way round', () => {
  const { tell, poseAt } = watching(0);
  tell({ view: { motion: [1, 2, 2, 192] } });
  assertNear(Math.sin(poseAt(0.25).yaw), Math.sin(-Math.PI / 4));
});

test('nothing is shown between the two ends of a teleport', () => {
  const { tell, poseAt } = watching(0);
  const happened = [{ kind: 'EVENT_KIND_TELEPORTED', subject: sentId(7) }];
  tell({ view: { events: [{ key: 1, happened }], motion: eastwards(1, 20) } });
  assert.equal(poseAt(0.2).position.x, 20);
});

test('shown time gives way to a late update by at most a tenth, and comes back after 2 s', () => {
  const timeline = new Timeline(10);
  const lagAt = (now) => now - timeline.timeAt(now);
  timeline.observe(10.05, 10);
  assertNear(lagAt(10.05), 0.05);
  timeline.observe(10.2, 10.1);
  [[10.2, 0.05], [10.4, 0.07], [11, 0.1]].forEach(([now, lag]) => assertNear(lagAt(now), lag));
  for (let tick = 102; tick <= 120; tick++) timeline.observe(tick / 10 + 0.05, tick / 10);
  assertNear(lagAt(12.05), 0.1);
  for (let tick = 121; tick <= 130; tick++) timeline.observe(tick / 10 + 0.05, tick / 10);
  assertNear(lagAt(13.05), 0.05);
});

test('shown time snaps when it is more than half a second off', () => {
  const timeline = new Timeline(10);
  timeline.observe(10, 10);
  timeline.observe(11, 10.1);
  assertNear(timeline.timeAt(11), 10.1);
});
