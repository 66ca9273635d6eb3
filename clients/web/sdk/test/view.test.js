import assert from 'node:assert/strict';
import { test } from 'node:test';

import {
  eastwards, flatChunk, namesOf, newSession, occupant, readWelcome, sentId, uuid, ZONE,
} from './support/messages.js';

const TREES = { objects: [{ x: 640, z: 640, scale: 128 }, { x: 64, z: 64, scale: 64 }] };

/** Chunk 1 has two trees and entity 7, and chunk 2, east of it, is empty. */
function twoChunks() {
  const world = newSession();
  const statics = [flatChunk(1, 0, TREES), flatChunk(2, 1)];
  world.tell({ ready: true, view: { statics, snapshots: [{ key: 1, occupants: [occupant(0, 7, 49)] }] } });
  return world;
}

test('an entity has every field, with defaults for what is absent or unknown', () => {
  const { tell, entity } = twoChunks();
  const description = { kind: 'ENTITY_KIND_DRAGON' };
  const sent = { id: sentId(8), description, pose: { animation: 99 }, novel: 1 };
  tell({ view: { events: [{ key: 2, arrivals: [{ entity: sent }] }] } });
  assert.deepEqual(entity(8), {
    id: uuid(8), kind: 'unspecified', name: '', asset: '', quantity: 0, faction: 'unspecified', source: '',
    owner: '', authority: '', parent: '', values: Object.create(null),
    position: { x: 0, y: 0, z: 0 }, yaw: 0, pitch: 0, roll: 0, animation: 'idle', blend: 0,
    health: undefined, demeanour: undefined, condition: undefined,
    solid: undefined, radius: undefined, height: undefined,
  });
});

test('a change of chunk is only a move, in whichever order the chunks come', () => {
  const blocks = [{ key: 1, leaves: [0] }, { key: 2, arrivals: [occupant(3, 7, 51)] }];
  for (const events of [blocks, blocks.toReversed()]) {
    const { tell, entity } = twoChunks();
    const before = entity(7);
    assert.deepEqual(tell({ view: { events } }), [['update', before]]);
    assert.equal(entity(7), before);
    assert.equal(before.position.x, 51);
  }
});

test('motion reaches later groups, and skips what it does not know', () => {
  const { tell, entity } = twoChunks();
  tell({ view: { events: [{ key: 2, arrivals: [occupant(28, 8)] }] } });
  tell({ view: { motion: [2, 1, 4, 2 | 4 | 8 | 16 | 32 | 64, 64, 1, 0, 4, 2, 255, 128, 32, 777] } });
  const { position, yaw, animation, blend, pitch, roll } = entity(8);
  assert.deepEqual(position, { x: -1 / 64, y: 0, z: 2 / 64 });
  assert.deepEqual([yaw, animation, blend, pitch, roll], [Math.PI / 2, 'run', 1, Math.PI, Math.PI / 4]);
});

test('several changes to an entity are one update', () => {
  const { tell, entity } = twoChunks();
  const healths = [{ health: { current: 3, max: 9 } }];
  const demeanours = [{ demeanour: { emotion: 'EMOTION_ANGRY' } }];
  const reports = tell({ view: { events: [{ key: 1, healths, demeanours }], motion: eastwards(1, 0.5) } });
  assert.deepEqual(namesOf(reports), ['update']);
  assert.deepEqual([entity(7).health.current, entity(7).demeanour.emotion], [3, 'angry']);
});

test('a dropped chunk takes its entities and its ground with it', () => {
  const { session, tell } = twoChunks();
  assert.equal(session.scene.land.ground({ x: 1, z: 1 }).height, 0);
  assert.deepEqual(namesOf(tell({ view: { dropped: [1] } })), ['leave', 'chunkLeave']);
  assert.equal(session.scene.entities.size, 0);
  assert.equal(session.scene.land.ground({ x: 1, z: 1 }), undefined);
});

test('objects are found nearest first, and reported when harvested and regrown', () => {
  const { session, tell } = twoChunks();
  const { land } = session.scene;
  const [near, far] = land.objectsNear({ x: 0, z: 0 }, Infinity);
  assert.deepEqual([near.id.index, far.id.index], [1, 0]);
  assert.deepEqual(land.solidsNear({ x: 10, z: 12 }, 1.1).map(({ radius }) => radius), [1]);

  assert.deepEqual(tell({ view: { events: [{ key: 1, depleted: [1] }] } }), [['object', near]]);
  assert.equal(near.depleted, true);
  const snapshots = [{ key: 1, occupants: [occupant(0, 7, 49)], depleted: [0] }];
  assert.deepEqual(namesOf(tell({ view: { snapshots } })), ['object', 'object', 'update']);
  assert.deepEqual([near.depleted, far.depleted], [false, true]);
});

test('an object that is not there is left out, and the others keep their indices', () => {
  const { session, tell } = newSession();
  const [[, chunk]] = tell({ view: { statics: [flatChunk(1, 0, { objects: [{}, ...TREES.objects] })] } });
  assert.deepEqual([chunk.objects.map(({ id }) => id.index), chunk.solids.length], [[1, 2], 2]);
  const [near] = session.scene.land.objectsNear({ x: 0, z: 0 }, 2);
  assert.deepEqual(tell({ view: { events: [{ key: 1, depleted: [0, 2] }] } }), [['object', near]]);
});

test('the land follows an entity’s solid as it changes, through a resume, and until it leaves', () => {
  const { session, tell, entity } = twoChunks();
  const wall = (x) => {
    const { slot, entity: sent } = occupant(1, 8, x);
    return { slot, entity: { ...sent, collider: { solid: { base: { x }, height: 3, halfWidth: 9 } } } };
  };
  const foundAt = (x) => session.scene.land.solidsNear({ x, z: 0 }, 0.1);
  tell({ view: { events: [{ key: 1, arrivals: [wall(20)] }] } });
  assert.deepEqual([foundAt(28), foundAt(38)], [[entity(8).solid], []]);
  const reports = tell({ view: { events: [{ key: 1, leaves: [1], arrivals: [wall(30)] }] } });
  assert.deepEqual([namesOf(reports), foundAt(18), foundAt(38)], [['update'], [], [entity(8).solid]]);

  session.resume(readWelcome());
  tell({ ready: true, view: { statics: [flatChunk(5)], snapshots: [{ key: 5, occupants: [wall(20)] }] } });
  assert.deepEqual([foundAt(28), foundAt(38)], [[entity(8).solid], []]);
  tell({ view: { dropped: [5] } });
  assert.deepEqual(foundAt(28), []);
});

test('a navmesh stands until the next, or until the zone changes', () => {
  const { session, tell } = newSession();
  session.inspects = true;
  const navmeshAfter = (update) => tell({ inspection: {}, ...update }).at(-1)[1].navmesh;
  const first = navmeshAfter({ inspection: { navmesh: { ground: [64, -32, 0] } } });
  assert.deepEqual([...first.ground], [1, -0.5, 0]);
  assert.equal(navmeshAfter({}), first);
  assert.equal(navmeshAfter({ zone: ZONE }), undefined);
});

test('another zone is loading until it is ready', () => {
  const { session, tell } = twoChunks();
  const reports = tell({ zone: { ...ZONE, name: 'cellar', chunkSize: 10 }, view: { dropped: [1, 2] } });
  assert.deepEqual(namesOf(reports), ['zone', 'leave', 'chunkLeave', 'chunkLeave']);
  assert.equal(session.status, 'loading');
  const [[, chunk]] = tell({ ready: true, view: { statics: [flatChunk(1)] } });
  assert.deepEqual([chunk.size, session.status], [10, 'ready']);
});

test('after a resume the old view stands until the new is ready, and keeps its objects', () => {
  const { session, tell, entity } = twoChunks();
  const [before, [tree]] = [entity(7), session.scene.land.objectsNear({ x: 0, z: 0 }, 2)];
  session.interrupt();
  session.resume(readWelcome());
  const snapshots = [{ key: 5, occupants: [occupant(0, 7, 40), occupant(1, 8)], depleted: [1] }];
  assert.deepEqual(tell({ view: { statics: [flatChunk(5, 0, TREES)], snapshots } }), []);
  assert.deepEqual([before.position.x, session.status], [49, 'resuming']);

  const reports = tell({ ready: true, view: { statics: [flatChunk(6, -1)] } });
  assert.deepEqual(namesOf(reports), ['chunkLeave', 'chunkEnter', 'object', 'enter', 'update']);
  tell({ view: { motion: eastwards(5, 1) } });
  assert.deepEqual([before.position.x, tree.depleted, session.status], [41, true, 'ready']);
});

const BAD_VIEWS = [
  [{ dropped: [9] }, /key 9 is not in view/],
  [{ events: [{ key: 1, leaves: [1] }] }, /slot 1 of chunk key 1 is empty/],
  [{ events: [{ key: 1, arrivals: [occupant(0, 8)] }] }, /slot 0 of chunk key 1 is not free/],
  [{ events: [{ key: 1, arrivals: [occupant(2 ** 31, 8)] }] }, /is not free/],
  [{ events: [{ key: 2, arrivals: [occupant(0, 7)] }] }, /in two places/],
  [{ events: [{ key: 2, arrivals: [{}] }] }, /has no id/],
  [{ events: [{ key: 2, arrivals: [{ entity: { id: 'AAAA' } }] }] }, /id has 3 bytes/],
  [{ events: [{ key: 1, depleted: [2] }] }, /has no object 2/],
  [{ motion: eastwards(1, 1).slice(0, -1) }, /cut short/],
  [{ motion: eastwards(2, 1) }, /is empty/],
  [{ motion: 'east' }, /view: motion: expected a list/],
  [{ statics: [flatChunk(3, 0)] }, /has two keys/],
  [{ statics: [flatChunk(3, 2, { heights: [0, 0, 0] })] }, /square grid/],
  [{ statics: [flatChunk(3, 2, { objects: [{ type: 1 }] })] }, /not in the catalogue/],
];

test('a view that breaks the protocol is refused, with the reason', () => {
  for (const [view, reason] of BAD_VIEWS) assert.throws(() => twoChunks().tell({ view }), reason);
});
