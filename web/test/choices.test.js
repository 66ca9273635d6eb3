import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Gathering } from '../page/play/gathering.js';
import { Targeting } from '../page/play/targeting.js';

const HERE = { x: 0, y: 0, z: 0 };
const RANGE = 10;

const thing = (id, x, more) => ({ id, name: id, position: { ...HERE, x }, ...more });
const npc = (id, faction, x) => thing(id, x, { kind: 'npc', faction, health: { current: 1, max: 1 } });

/** As much of a client as choosing needs. */
function clientAmong(...entities) {
  const listeners = {};
  return {
    character: 'me',
    own: { position: HERE },
    ownPose: () => ({ position: HERE }),
    catalogue: { reach: 6, items: [] },
    replica: { entities: new Map(entities.map((entity) => [entity.id, entity])) },
    query: (matches) => ({ entities: entities.filter(matches) }),
    on: (name, listener) => (listeners[name] = listener),
    takeBlow: ({ id }) => listeners.event({ kind: 'damaged', subject: 'me', other: id }),
  };
}

test('the use key takes the nearer of an item and an NPC', () => {
  const labels = [1, 3].map((x) => {
    const item = thing('item', x, { kind: 'ground_item', asset: 'wood' });
    const interaction = { nearestOffer: () => thing('elder', 2, { label: 'Talk' }) };
    const gathering = new Gathering(clientAmong(item), undefined, undefined, interaction);
    gathering.refresh();
    return gathering.offer.label;
  });
  assert.deepEqual(labels, ['Pick up Wood', 'Talk']);
});

test('Tab passes over townsfolk and their dog', () => {
  const deer = npc('deer', 'wildlife', 20);
  const targeting = new Targeting(clientAmong(npc('villager', 'town', 1), npc('dog', 'player', 2), deer));
  for (let presses = 0; presses < 2; presses++) {
    targeting.cycle();
    assert.equal(targeting.target, deer);
  }
});

test('a target that is friendly or far off gives way to an attacker, and no other does', () => {
  const boar = npc('boar', 'wildlife', 2);
  const friend = { ...npc('friend', 'player', 200), kind: 'player' };
  const chosen = [friend, npc('villager', 'town', 1), npc('deer', 'wildlife', 3)];
  const struck = chosen.map((target) => {
    const client = clientAmong(boar, target);
    const targeting = Object.assign(new Targeting(client), { target });
    assert.equal(targeting.acquire(RANGE), target);
    client.takeBlow(boar);
    return targeting.acquire(RANGE).id;
  });
  assert.deepEqual(struck, ['boar', 'boar', 'deer']);
});
