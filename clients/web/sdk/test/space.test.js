import assert from 'node:assert/strict';
import { after, before, describe, mock, test } from 'node:test';

import { HUMP } from '../../testing/gltf.js';
import { startProxy } from '../../testing/proxy.js';
import { startScripted } from '../../testing/scripted.js';
import { until } from '../../testing/wait.js';
import { codec } from '../binary/index.js';
import { Vector } from '../src/index.js';
import { assertNear } from './support/messages.js';
import { join, record } from './support/play.js';

/** Each test has a lane of its own, which leads east over the region border at x = 0. */
const LANES = `
name = "Lanes"
view.distance = 1

[zones.overworld]
bounds.size = [256, 256]
chunk_size = 32
region_chunks = 2
terrain = { amplitude = 0, holes = [{ centre = [0, 80], size = [16, 16] }] }
spawn = { centre = [-20, 10], size = [1, 1] }
models.hump = { file = "models/hump.gltf", at = [-6, 40], yaw = 10 }
solids.bed = { at = [0, 80], elevation = -7, shape = { width = 40, depth = 40, height = 1 } }
solids.bridge = { at = [0, -40], elevation = 4, shape = { width = 6, depth = 20, height = 0.5 } }
solids.kicker = { at = [-4, -80], yaw = 90, shape = { width = 12, depth = 8, height = 2, ramp = true } }
water.volumes.pool = { at = [0, 80], elevation = -6, shape = { width = 40, depth = 40, height = 5.9 } }
`;

const SCRIPT = `
Events.onClient("spawn", function(_, spec) return Entity.spawn(spec) end)
Events.onClient("go", function(player, to) player.character:teleport(to) end)
Events.onClient("assign", function(player, data) (data.on or player.character)[data.name] = data.value end)
`;

function box(x, y, z, width, height, depth) {
  return { position: new Vector(x, y, z), solid: { width, depth, height } };
}

/** It is entered from the west. Stairs go up eastwards, to a floor that ends at the east wall. */
const DOOR = box(-4, 0, 10, 0.3, 2.2, 2);
const HOUSE = [
  box(-4, 2.2, 10, 0.3, 3.8, 2),
  ...[8, 12].map((z) => box(-4, 0, z, 0.3, 6, 2)),
  ...[7, 13].map((z) => box(1, 0, z, 10, 6, 0.3)),
  ...Array.from({ length: 10 }, (_, step) => box(-1.8 + 0.4 * step, 0, 10, 0.4, 0.3 * (step + 1), 3)),
  box(4, 2.8, 10, 4, 0.2, 6),
  box(6, 0, 10, 0.3, 6, 6),
  box(1, 5.4, 10, 10, 0.2, 6),
];

describe('in three dimensions, with 150 ms of added round trip', { timeout: 180_000 }, () => {
  let server, proxy, fetches;
  before(async () => {
    server = await startScripted(LANES, SCRIPT, HUMP);
    proxy = await startProxy(server.port, { roundTripMs: 150 });
    fetches = mock.method(globalThis, 'fetch');
  });
  after(() => Promise.all([proxy?.stop(), server?.stop()]));

  /** A player who stands there, with these properties. */
  async function at(t, x, z, properties = {}, options = {}) {
    const client = await join(t, proxy.url, options);
    await client.emit('go', new Vector(x, 0, z));
    await client.until(() => client.own.position.z === z && client.replica.groundAt(x + 24, z) === 0);
    for (const [name, value] of Object.entries(properties)) await client.emit('assign', { name, value });
    await client.until(() => client.own.movement?.locomotion === properties.locomotion);
    return client;
  }

  /** Steers each leg until the server says that it is done, and checks the prediction throughout. */
  async function travel(t, client, ...legs) {
    const corrections = record(client, 'correction');
    for (const [steering, isDone] of legs) {
      client.steer(steering);
      await client.until(() => isDone(client.own.position, client.own.motion));
    }
    const greatest = Math.max(...corrections);
    t.diagnostic(`the greatest of ${corrections.length} corrections was ${greatest} m`);
    assert.ok(corrections.length > 0 && greatest < 0.01, `a correction of ${greatest} m`);
  }

  async function build(client, piece) {
    const { id } = await client.emit('spawn', { prop: 'planks', ...piece });
    return client.until(() => client.replica.entities.get(id));
  }

  test('a built door stops a player, who walks upstairs once it opens', async (t) => {
    const ada = await at(t, -8, 10);
    const [door] = await Promise.all([DOOR, ...HOUSE].map((piece) => build(ada, piece)));
    assertNear(door.solid.halfDepth, 1);
    await travel(t, ada, [{ x: 1 }, ({ x }, { velocity }) => x > -5 && velocity.x === 0], [{}, () => true]);
    assertNear(ada.own.position.x, -4.55, 0.01);

    await ada.emit('assign', { on: door, name: 'solid' });
    await ada.until(() => !door.solid);
    await travel(
      t, ada,
      [{ x: 1 }, ({ x }) => x > 5.4],
      [{ x: 1, z: 0.3, jump: true }, (_, { grounded }) => !grounded],
      [{}, (_, { grounded }) => grounded],
    );
    assertNear(ada.own.position.y, 3, 0.01);
    assert.ok(ada.own.handoffs > 0);
  });

  test('a model is fetched once for clients of both encodings, and is walked over', async (t) => {
    const clients = await Promise.all([at(t, -8, 40), at(t, -8, 41, {}, { codec })]);
    for (const client of clients) {
      const [{ model }] = client.replica.solidsNear({ x: -6, z: 40 }, 1);
      const { triangles, colliding } = await client.until(() => client.replica.geometries.get(model));
      assert.deepEqual([colliding, triangles[3] & 0x1ffffff], [6, 0x0000ff]);
      await travel(t, client, [{ x: 1, z: -0.15 }, ({ y }) => y > 1.99], [{ x: 1 }, ({ x }) => x > 7]);
    }
    assert.equal(fetches.mock.callCount(), 1);
  });

  test('a swimmer falls in, dives, drifts up and leaps out', async (t) => {
    const ada = await at(t, -10, 80);
    assert.deepEqual([-10, -7].map((x) => ada.replica.isHoleAt(x, 80)), [false, true]);
    assertNear(ada.replica.waterAt({ x: 0, y: -3, z: 80 }), -0.1);
    await travel(
      t, ada,
      [{ x: 1 }, ({ x }, { afloat }) => x > -6 && afloat],
      [{ x: 1, y: -1 }, ({ y }) => y < -3],
      [{}, ({ y }, { velocity }) => y > -1.2 && velocity.y === 0],
      [{ jump: true }, (_, { afloat }) => !afloat],
    );
  });

  test('a flier meets a bridge from below, lands on it, and falls when it can fly no more', async (t) => {
    const ada = await at(t, -1, -40, { locomotion: 'fly' });
    await travel(
      t, ada,
      [{ y: 1 }, ({ y }, { velocity }) => y > 2 && velocity.y === 0],
      [{ x: -1, y: 1 }, ({ y }) => y > 5],
      [{ x: 1 }, ({ x }) => x > -3],
      [{}, (_, { velocity }) => velocity.x === 0 && velocity.y === 0],
    );
    await ada.emit('assign', { name: 'locomotion', value: 'walk' });
    await ada.until(() => ada.own.motion.grounded);
    assertNear(ada.own.position.y, 4.5, 0.01);
  });

  test('a vehicle turns by degrees, leaps off a ramp, and coasts to rest', async (t) => {
    const ada = await at(t, -16, -82, { locomotion: 'vehicle' });
    await travel(
      t, ada,
      [{ x: 1 }, ({ y }, { grounded }) => y > 1 && !grounded],
      [{ z: 1 }, (_, { momentumZ }) => momentumZ > 4],
      [{}, (_, { momentumX, momentumZ }) => momentumX === 0 && momentumZ === 0],
    );
  });

  test('a knock-back wakes a resting client, and others see a change of size', async (t) => {
    const [ada, bob] = await Promise.all([at(t, -30, -10), at(t, -30, -14)]);
    await ada.emit('assign', { name: 'velocity', value: new Vector(6, 5, 0) });
    await ada.until(() => ada.own.position.x > -27 && ada.own.motion.momentumX === 0 && ada.own.inputAck > 0);
    await until('it is shown there', () => Math.abs(ada.ownPose().position.x - ada.own.position.x) < 0.01);

    await ada.emit('assign', { name: 'height', value: 3 });
    await bob.until(() => bob.replica.entities.get(ada.character)?.height === 3);
    await ada.until(() => ada.own.movement?.height === 3);
  });
});
