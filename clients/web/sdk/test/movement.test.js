import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

import { intentOf } from '../src/space/intent.js';
import { Mesh } from '../src/space/mesh.js';
import { step } from '../src/space/movement.js';
import { Scene } from '../src/view/scene.js';
import { hash } from '../src/wire/readers.js';
import { catalogue, ownState } from '../src/wire/server.js';
import { movementRules, view, zone } from '../src/wire/world.js';
import { assertNear, geometryOf } from './support/messages.js';

const vectors = JSON.parse(readFileSync(new URL('../../../vectors/movement.json', import.meta.url), 'utf8'));
const scene = new Scene(zone(vectors.zone), catalogue({ objects: vectors.objects }));
scene.apply(view({ statics: vectors.chunks }));
for (const [model, triangles] of Object.entries(vectors.models)) {
  scene.land.meshes.set(hash(model), new Mesh(geometryOf(triangles)));
}
assert.ok(vectors.cases.length > 0);

function assertAlike(actual, expected, path) {
  if (typeof expected === 'number') assertNear(actual, expected, vectors.tolerance, path);
  else if (typeof expected === 'boolean') assert.equal(actual, expected, path);
  else Object.keys(expected).forEach((key) => assertAlike(actual[key], expected[key], `${path}.${key}`));
}

for (const { name, rules = vectors.rules, start, steps } of vectors.cases) {
  test(`vector: ${name}`, () => {
    let mover = ownState(start);
    for (const [index, { input = {}, after }] of steps.entries()) {
      const { moveX: x = 0, moveY: y = 0, moveZ: z = 0 } = input;
      const intent = { ...intentOf(input), x, y, z };
      mover = step(mover, intent, movementRules(rules), scene.land);
      const { position, yaw, energy, motion } = ownState(after);
      assertAlike(mover, { position, yaw, energy, motion }, `step ${index}`);
    }
  });
}
