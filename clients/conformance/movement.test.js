import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

import { fromJson, toBinary } from '@bufbuild/protobuf';

import { OwnStateSchema } from '../web/sdk/binary/generated/marchland/v1/server_pb.js';
import { geometryOf, WELCOME } from '../web/sdk/test/support/messages.js';
import { encode, startImpostor } from './support/impostor.js';
import { assertNear, SDKS, startPuppet } from './support/puppets.js';

const vectors = JSON.parse(readFileSync(new URL('../vectors/movement.json', import.meta.url), 'utf8'));

/** The vectors number their models, and a client takes only geometry that has the hash which it asked for. */
const files = {};
let chunks = JSON.stringify(vectors.chunks);
for (const [number, triangles] of Object.entries(vectors.models)) {
  const bytes = Buffer.from(geometryOf(triangles));
  const hash = createHash('sha256').update(bytes).digest();
  files[`/0/geometry/${hash.toString('hex', 0, 8)}`] = bytes;
  chunks = chunks.replaceAll(`"model":"${number}"`, `"model":"${hash.readBigUInt64BE()}"`);
}

const xyz = ({ x = 0, y = 0, z = 0 } = {}) => [x, y, z];
const wordOf = ({ moveX, moveY, moveZ, aimYaw, aimPitch, sprint, jump } = {}) =>
  [moveX, moveY, moveZ, aimYaw, aimPitch, sprint, jump].map((it) => Number(it ?? 0)).join();

for (const sdk of SDKS) {
  test(`${sdk} fetches the models in view, and steps as the movement vectors say`, async (it) => {
    const url = (await startImpostor(it, files)).urlFor([
      encode({ welcome: { ...WELCOME, zone: vectors.zone, catalogue: { objects: vectors.objects } } }),
      encode({ update: { tick: '1', ready: true }, view: { statics: JSON.parse(chunks) } }),
    ]);
    const puppet = startPuppet(it, sdk);
    await puppet.ask('connect', url, 'Ada');
    await puppet.wait('models', String(Object.keys(files).length));
    assert.ok(vectors.cases.length > 0);
    for (const { name, rules: movement = vectors.rules, start, steps } of vectors.cases) {
      const state = Buffer.from(toBinary(OwnStateSchema, fromJson(OwnStateSchema, { ...start, movement })));
      const taken = await puppet.ask('step', state.toString('base64'), ...steps.map(({ input }) => wordOf(input)));
      steps.forEach(({ after: { position, yaw = 0, energy = 0, motion } }, index) => {
        const expected = [...xyz(position), yaw, energy, ...xyz(motion?.velocity)];
        assertNear(taken[index].split(',').map(Number), expected, vectors.tolerance, `${name}, step ${index}`);
      });
    }
  });
}
