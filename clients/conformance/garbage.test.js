import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { test } from 'node:test';

import { flatChunk, occupant, sentId, standing, uuid, WELCOME } from '../web/sdk/test/support/messages.js';
import { encode, startImpostor } from './support/impostor.js';
import { SDKS, startPuppet } from './support/puppets.js';

const MUTATIONS = 150;

const welcome = encode({ welcome: WELCOME });
const FIRST = {
  update: { tick: '1', ready: true, own: standing(25), inventory: { slots: [{ stack: { item: 'coin', quantity: 3 } }] } },
  view: {
    statics: [flatChunk(1, 0, { objects: [{ x: 1700, z: 1600, scale: 64 }] })],
    snapshots: [{ key: 1, occupants: [occupant(0, 1, 25), occupant(1, 2, 5)] }],
    motion: [1, 4, 1, 128, 0],
  },
};
const first = encode(FIRST);
const tick = (view, update) => encode({ update: { tick: '2', ...update }, view });

const BREACHES = {
  'bytes that are no message': Buffer.from([0xff, 0xff, 0xff]),
  'a message that is cut short': first.subarray(0, -3),
  'a chunk that is not in view': tick({ dropped: [9] }),
  'a slot that is empty': tick({ events: [{ key: 1, leaves: [7] }] }),
  'an entity in two places': tick({ events: [{ key: 1, arrivals: [occupant(5, 2)] }] }),
  'motion that is cut short': tick({ motion: [1, 2, 1] }),
  'heights that make no square': tick({ statics: [{ key: 2, x: 1, heights: [0, 0, 0] }] }),
  'an object of no type': tick({ statics: [flatChunk(2, 1, { objects: [{ type: 9, scale: 64 }] })] }),
  'an id that is too short': tick({ events: [{ key: 1, arrivals: [{ slot: 5, entity: { id: 'AAAA' } }] }] }),
};

const ABSURD = ['NaN', 'Infinity', -1, 0, 1e30, 1e-30];

/** Seeded. */
function mutated(bytes, seed) {
  const [dice, copy] = [createHash('sha256').update(String(seed)).digest(), Buffer.from(bytes)];
  for (let change = 0; change <= dice[0] % 3; change++) {
    copy[dice.readUInt16BE(1 + 3 * change) % copy.length] = dice[3 + 3 * change];
  }
  return copy;
}

for (const sdk of SDKS) {
  test(`${sdk} and a server that sends garbage`, async (suite) => {
    const [{ urlFor }, puppet] = [await startImpostor(suite), startPuppet(suite, sdk)];
    const connect = (...messages) => puppet.ask('connect', urlFor(messages), 'Ada');

    /** It may refuse them, but must go on answering. It walks for so many ticks. */
    async function outlast(ticks, ...messages) {
      try {
        await puppet.ask('connect', urlFor(messages, ticks), 'Ada');
      } catch (error) {
        return assert.ok(error.code, error.message);
      }
      await puppet.ask('steer', 1, 1);
      await puppet.wait('status', ([status]) => status === 'closed' || status === 'resuming');
      await Promise.all(['own', `entity ${uuid(2)}`, 'sweep 0 1 0 50 1 50 1'].map((it) => puppet.ask(it)));
    }

    await suite.test('refuses a first message that is no welcome', async () => {
      for (const message of [BREACHES['bytes that are no message'], first, encode({ welcome: {} })]) {
        await assert.rejects(connect(message), { code: 'BAD_MESSAGE' });
      }
    });

    for (const [breach, message] of Object.entries(BREACHES)) {
      await suite.test(`closes on ${breach}`, async () => {
        await connect(welcome, first, message);
        await puppet.wait('status', 'closed BAD_MESSAGE');
      });
    }

    await suite.test('passes over what a later server may add', async () => {
      const entity = { id: sentId(3), description: { kind: 99 }, demeanour: { emotion: 99 }, pose: { x: 64, animation: 99 } };
      const later = tick({ events: [{ key: 1, arrivals: [{ slot: 2, entity }], happened: [{ kind: 99 }] }] }, { notices: [{ number: '1' }] });
      // Field 1000, with three bytes.
      await connect(welcome, first, Buffer.concat([later, Buffer.from([0xc2, 0x3e, 3, 1, 2, 3])]));
      await puppet.wait(`entity ${uuid(3)}`, ([x]) => Number(x) === 1);
      assert.deepEqual([await puppet.ask('status'), await puppet.ask('bag')], [['ready'], ['0:coin:3']]);
    });

    await suite.test('outlasts absurd numbers', async () => {
      for (const number of ABSURD) {
        const rules = Object.fromEntries(Object.keys(WELCOME.movement).map((key) => [key, number]));
        const own = { ...standing(25), moveSpeed: number, motion: { velocity: { x: number, y: number } } };
        const walking = (more) => encode({ ...FIRST, update: { ...FIRST.update, own: { ...own, ...more } } });
        await outlast(4, encode({ welcome: { ...WELCOME, tickRate: 0, movement: rules } }), first);
        await outlast(4, encode({ welcome: { ...WELCOME, zone: { ...WELCOME.zone, chunkSize: number } } }), first);
        await outlast(4, welcome, walking());
        await outlast(4, welcome, walking({ position: { x: number, y: number, z: number } }));
      }
      await outlast(4, encode({ welcome: { ...WELCOME, tickRate: 2 ** 32 - 1, timeMicros: String(2n ** 64n - 1n), limits: {} } }), first);
    });

    await suite.test('outlasts messages with bytes changed', async () => {
      for (let seed = 0; seed < MUTATIONS; seed++) {
        await (seed % 3 ? outlast(0, welcome, mutated(first, seed)) : outlast(0, mutated(welcome, seed), first));
      }
    });
  });
}
