import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';

import { until } from '../../testing/wait.js';
import { diallerFor } from '../src/net/dialler.js';
import { GeometryLoader } from '../src/net/geometry.js';
import { Mesh } from '../src/space/mesh.js';
import { sweepLine } from '../src/space/surroundings.js';
import { assertNear, flatChunk, geometryOf, newSession } from './support/messages.js';

/** A square of two triangles for each metre, rising eastwards by 1 in 4. */
function slope(side) {
  const corner = (x, z) => [x, x / 4, z];
  const squares = Array.from({ length: side * side }, (_, at) => [at % side, Math.floor(at / side)]);
  return squares.flatMap(([x, z]) => [
    [corner(x, z), corner(x, z + 1), corner(x + 1, z + 1)],
    [corner(x, z), corner(x + 1, z + 1), corner(x + 1, z)],
  ]);
}

/** A session with a model in view. */
function viewing(model, solid) {
  const { session, tell } = newSession();
  const structures = [{ solid: { model, scale: 1, extent: 50, ...solid } }];
  tell({ view: { statics: [flatChunk(1, 0, { structures })] } });
  return { land: session.scene.land, tell };
}

/** Stands in for a gateway behind a path prefix, and answers with each of these in turn. */
async function gateway(t, ...answers) {
  const paths = [];
  const server = createServer(({ url }, response) => answers[paths.push(url) - 1](response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  const dialler = diallerFor(`http://127.0.0.1:${server.address().port}/world/`, { WebSocket: class {} });
  function load(land) {
    let loader;
    const arrival = new Promise((resolve) => (loader = new GeometryLoader(land, dialler, resolve)));
    t.after(() => loader.stop());
    loader.refresh();
    return { loader, arrival };
  }
  return { paths, load };
}

const serve = (response) => response.end(Buffer.from(geometryOf(slope(1))));

test('a line meets a model where it is scaled, turned and put, from either side', () => {
  const { land } = viewing('1', { base: { x: 10, y: 1, z: 40 }, yaw: Math.PI / 2, scale: 2 });
  land.meshes.set('0000000000000001', new Mesh(geometryOf(slope(15))));
  const upright = (x, z, from, to) => sweepLine(land, { x, y: from, z }, { x, y: to, z });
  for (const [x, z] of [[10.5, 39.5], [22, 28], [39.5, 10.5]]) {
    const height = 1 + (40 - z) / 4;
    assertNear(20 - 20 * upright(x, z, 20, 0).share, height, 0.01);
    assertNear(20 * upright(x, z, 0, 20).share, height, 0.01);
  }
  assert.ok(upright(22, 28, 20, 0).normal.y > 0.9);
  assert.equal(upright(9, 28, 20, 0), undefined);
});

test('geometry that is cut short, or names a vertex that it lacks, is refused', () => {
  const bytes = geometryOf(slope(1));
  assert.throws(() => new Mesh(bytes.slice(0, -4)), RangeError);
  assert.throws(() => new Mesh(new Uint32Array(bytes).fill(6, -2, -1).buffer), /lacks/);
});

test('clients share one fetch, and what has left the view comes back from the cache', async (t) => {
  const { paths, load } = await gateway(t, serve);
  const model = '18446744073709551614';
  const [first, second] = [viewing(model), viewing(model)];
  const loads = [load(first.land), load(second.land)];
  assert.deepEqual(await Promise.all(loads.map(({ arrival }) => arrival)), Array(2).fill('fffffffffffffffe'));

  first.tell({ view: { dropped: [1] } });
  loads[0].loader.refresh();
  assert.deepEqual([first.land.meshes.size, second.land.meshes.size], [0, 1]);
  await load(viewing(model).land).arrival;
  assert.deepEqual(paths, ['/world/geometry/fffffffffffffffe']);
});

test('a fetch that fails or brings no geometry is tried again', async (t) => {
  const { paths, load } = await gateway(t, (it) => it.writeHead(404).end(), (it) => it.end('<html>'), serve);
  const { land } = viewing('2');
  const model = await load(land).arrival;
  assert.deepEqual([paths.length, land.meshes.get(model).colliding], [3, 2]);
});

test('a fetch is given up when nobody wants it any more', async (t) => {
  let held;
  const { load } = await gateway(t, (response) => (held = response));
  const { loader } = load(viewing('3').land);
  await until('it is asked for', () => held);
  loader.stop();
  await once(held, 'close');
});
