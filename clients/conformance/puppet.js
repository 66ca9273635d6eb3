// The puppet of the JavaScript SDK.

import { createInterface } from 'node:readline';

import { fromBinary, toJson } from '@bufbuild/protobuf';
import WebSocket from 'ws';

import { OwnStateSchema } from '../web/sdk/binary/generated/marchland/v1/server_pb.js';
import { codec } from '../web/sdk/binary/index.js';
import { connect, MarchlandError } from '../web/sdk/src/index.js';
import { Land } from '../web/sdk/src/space/land.js';
import { step } from '../web/sdk/src/space/movement.js';
import { ownState } from '../web/sdk/src/wire/server.js';

let client;
let failure;

const xyz = ({ x, y, z }) => [x, y, z];
const done = (promise) => promise.then(() => []);

const VERBS = {
  async connect(urls, name, token) {
    void client?.leave();
    const own = (client = await connect(urls.split(','), { name, token, codec, WebSocket }));
    failure = undefined;
    client.on('status', (_, error) => client === own && (failure = error));
    return [client.character];
  },
  status: () => (client.status === 'closed' ? ['closed', failure?.code ?? 'CLOSED'] : [client.status]),
  own: () => [...xyz(client.own.position), ...xyz(client.ownPose().position), client.own.handoffs],
  entity(id) {
    const entity = client.replica.entities.get(id);
    return entity ? [...xyz(client.poseOf(entity).position), entity.solid ? 'solid' : 'open'] : [];
  },
  value: (id, name) => [client.replica.entities.get(id)?.values[name]],
  bag: () => [...client.inventory].map(([slot, { item, quantity }]) => `${slot}:${item}:${quantity}`),
  trade: () => (client.trade ? [client.trade.revision, ...client.trade.theirs.map((it) => `${it.item}:${it.quantity}`)] : []),
  models: () => [client.replica.geometries.size],
  sweep(...words) {
    const [from, to] = [0, 3].map((at) => ({ x: +words[at], y: +words[at + 1], z: +words[at + 2] }));
    return [client.replica.sweep(from, to, { radius: +words[6] })?.share];
  },
  step(state, ...inputs) {
    // The step is no part of this SDK's API.
    const land = Object.assign(new Land(client.zone), { chunks: client.replica.chunks, meshes: client.replica.geometries });
    const start = ownState(toJson(OwnStateSchema, fromBinary(OwnStateSchema, Buffer.from(state, 'base64'))));
    let mover = start;
    return inputs.map((input) => {
      const [x, y, z, aimYaw, aimPitch, sprint, jump] = input.split(',').map(Number);
      mover = step(mover, { x, y, z, aimYaw, aimPitch, sprint: sprint > 0, jump: jump > 0 }, start.movement, land);
      return [...xyz(mover.position), mover.yaw, mover.energy, ...xyz(mover.motion.velocity)].join();
    });
  },
  steer: (x, z) => [client.steer({ x: +x, z: +z })],
  emit: async (name, text) => [await client.emit(name, text)],
  move: (from, to) => done(client.moveItems(+from, +to)),
  drop: (slot, quantity) => done(client.dropItems(+slot, +quantity)),
  'open-trade': (id) => done(client.openTrade(id)),
  'add-to-trade': (slot, quantity) => done(client.addToTrade(+slot, +quantity)),
  'confirm-trade': (revision) => done(client.confirmTrade(+revision)),
  leave: () => done(client.leave()),
};

async function answer(number, verb, ...words) {
  try {
    console.log([number, 'ok', ...(await VERBS[verb](...words))].join(' '));
  } catch (error) {
    if (!(error instanceof MarchlandError)) throw error;
    console.log(`${number} error ${error.code}`);
  }
}

for await (const line of createInterface(process.stdin)) {
  const answered = answer(...line.split(' '));
  if (line.includes(' connect ')) await answered;
}
process.exit();
