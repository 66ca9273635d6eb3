// The rendered pods, run as processes and played on.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { playBots } from './support/bots.js';
import { logIn } from './support/door.js';
import { portOf, render } from './support/kube-chart.js';
import { PASSWORDS, startCollector, startServers } from './support/kube-external.js';
import { Release } from './support/kube-release.js';
import { EXTERNAL } from './support/kube-values.js';
import { scrape, total } from './support/metrics.js';
import { Network } from './support/network.js';
import { output, run } from './support/programs.js';
import { until } from './support/wait.js';

const urlOf = (release) => release.running('gateway').map(({ address }) => `ws://${address}:7800/ws`).join(',');

/** The sum of a metric over the pods of a service. */
async function metric(release, service, name, labels) {
  const port = portOf(release.pod(service), 'admin');
  const samples = await Promise.all(release.running(service).map((container) => scrape(container, port)));
  return total(samples.flat(), `marchland_${name}`, labels);
}

/** The pods that need NATS and Redis, each with the name of its service. */
const worldPods = (release) => ['gateway', 'zone'].flatMap((name) => release.running(name).map((pod) => [name, pod]));

async function untilReadinessIs(release, wanted) {
  for (const [name, pod] of worldPods(release)) {
    const hasIt = async () => Boolean(await release.probe(name, pod, 'readinessProbe')) === wanted;
    await pod.until(wanted ? 'is ready' : 'is not ready', hasIt);
  }
}

/** The values of the manual, for a ConfigMap called `game`. */
const PACKED = { volume: { configMap: { name: 'game' } }, path: 'game.tgz' };

async function pack(network, folder) {
  const file = path.join(network.folder(), 'game.tgz');
  await output(['marchland', 'pack', folder, file]);
  return readFileSync(file);
}

/** What NATS answers to a ping from a client with these options. */
async function pingNats({ address }, options) {
  const socket = connect(4222, address);
  socket.write(`CONNECT ${JSON.stringify({ verbose: false, ...options })}\r\nPING\r\n`);
  for await (const line of createInterface(socket)) {
    if (line.startsWith('INFO')) continue;
    socket.destroy();
    return line;
  }
}

test('the default values', async (t) => {
  const release = new Release(Network.during(t), await render());
  await release.install();

  await t.test('pass helm test', async () => {
    assert.deepEqual(await release.test(), { health: 0, play: 0 });
    assert.ok((await metric(release, 'zone', 'physics_requests_total', { outcome: 'answered' })) > 0);
  });

  await t.test('give Redis the settings that the promises need', async () => {
    const [redis] = release.running('redis');
    const promised = { appendonly: 'yes', appendfsync: 'always', 'maxmemory-policy': 'noeviction' };
    for (const [setting, value] of Object.entries(promised)) {
      assert.equal((await redis.exec(['redis-cli', 'config', 'get', setting])).stdout, `${setting}\n${value}\n`);
    }
  });

  await t.test('keep a pod with no password out of Redis', async () => {
    const { stdout } = await run(['redis-cli', '-h', release.running('redis')[0].address, 'set', 'key', 'value']);
    assert.match(stdout, /^NOAUTH/);
  });

  await t.test('keep a pod with no password out of NATS', async () => {
    for (const options of [{}, { user: 'marchland', pass: '' }]) {
      assert.match(await pingNats(release.running('nats')[0], options), /Authorization Violation/);
    }
  });

  await t.test('keep the world when Redis is killed', async () => {
    const characters = () => release.running('redis')[0].exec(['redis-cli', 'hlen', '{marchland}:directory']);
    assert.equal((await characters()).stdout, '2\n');
    await release.running('redis')[0].stop({ signal: 'SIGKILL' });
    // A pod that has yet to notice would pass for ready, and then refuse the next test's players.
    await untilReadinessIs(release, false);
    await release.add('redis');
    assert.equal((await characters()).stdout, '2\n');
    await untilReadinessIs(release, true);
  });

  await t.test('let zone nodes be replaced under play', async () => {
    const playing = playBots(urlOf(release), { count: 6, duration: '10s' });
    const replacing = (async () => {
      await until('all play', async () => (await metric(release, 'gateway', 'sessions', { state: 'ready' })) >= 6);
      for (const old of release.running('zone')) {
        await release.add('zone');
        assert.equal(await release.terminate('zone', old), 0);
      }
    })();
    const [report] = await Promise.all([playing, replacing]);
    assert.deepEqual([report.disconnects, report.rewinds], [0, 0]);
  });

  await t.test('restart nothing while NATS is away, and fail helm test', async () => {
    await release.terminate('nats', release.running('nats')[0]);
    await untilReadinessIs(release, false);
    for (const [name, container] of worldPods(release)) {
      assert.ok(await release.probe(name, container, 'livenessProbe'));
      assert.ok(await release.probe(name, container, 'startupProbe'));
    }
    assert.deepEqual(await release.test(), { health: 1, play: 1 });
    await release.add('nats');
    await untilReadinessIs(release, true);
  });

  await t.test('stop within their grace periods', async () => {
    for (const name of ['gateway', 'zone', 'physics']) {
      const statuses = release.running(name).map((container) => release.terminate(name, container));
      assert.deepEqual(await Promise.all(statuses), [0, 0], name);
    }
  });
});

test("the bundled servers take passwords from a user's Secret", async (t) => {
  const own = { nats: '1e3 "two" #3 \\ $HOME, {}', redis: `it's "two" #3 \\ $HOME\n` };
  const bundled = (key) => ({ bundled: { passwordSecret: { name: 'own', key } } });
  const one = { replicas: 1 };
  const objects = await render({ nats: bundled('nats'), redis: bundled('redis'), gateway: one, zone: one, physics: one });
  const release = new Release(Network.during(t), objects, { secrets: { own } });
  await release.install();

  assert.equal(await logIn(t, urlOf(release)), 'welcome');
  assert.equal(await pingNats(release.running('nats')[0], { user: 'marchland', pass: own.nats }), 'PONG');
  const ping = ['redis-cli', '-h', release.running('redis')[0].address, 'ping'];
  assert.equal((await run(ping, { env: { REDISCLI_AUTH: own.redis } })).stdout, 'PONG\n');
  assert.match((await run(ping)).stdout, /^NOAUTH/);
});

test('a packed game that is cut short starts no pod', async (t) => {
  const network = Network.during(t);
  const game = { 'game.tgz': (await pack(network, 'crates/game/default')).subarray(0, -100) };
  const release = new Release(network, await render({ game: PACKED }), { configMaps: { game } });
  for (const name of ['gateway', 'zone']) await assert.rejects(release.add(name), /ended with 1:.*no whole pack/s);
});

test('external servers behind TLS and passwords, and a packed game', async (t) => {
  const network = Network.during(t);
  const secrets = await startServers(network);
  const objects = await render({ ...EXTERNAL, tracing: {}, game: PACKED });
  const configMaps = { game: { 'game.tgz': await pack(network, 'benches/games/field') } };
  const release = new Release(network, objects, { secrets, configMaps });
  await release.install();

  await t.test('pass helm test', async () => {
    assert.deepEqual(await release.test(), { health: 0, play: 0 });
  });

  await t.test('run that game', async () => {
    const report = await playBots(urlOf(release), { count: 20, scenario: 'field', duration: '2s' });
    assert.ok(report.updates_per_tick > 100, `${report.updates_per_tick} entities move in view`);
  });

  await t.test("take a backup inside a gateway's pod, with the token that it has", async () => {
    const command = ['marchland', 'admin', '--url', 'http://127.0.0.1:7801', 'export', '-'];
    const { code, stderr, bytes } = await release.running('gateway')[0].exec(command);
    assert.equal(code, 0, stderr);
    assert.ok(bytes.length > 0);
  });
});

test("a game with sub-folders is played, and spans carry the Secret's header and the pod's name", async (t) => {
  const network = Network.during(t);
  const exports = await startCollector(t, network);
  const game = { 'game.tgz': await pack(network, 'crates/game/default') };
  const objects = await render({ tracing: EXTERNAL.tracing, game: PACKED });
  const release = new Release(network, objects, { configMaps: { game }, secrets: { passwords: PASSWORDS } });
  await release.install();

  await playBots(urlOf(release), { duration: '3s' });
  for (const service of ['gateway', 'zone', 'physics']) {
    const fromIt = () => exports.find(({ body }) => body.includes(`marchland-${service}-0`));
    const { url, headers } = await until(`${service} exports`, fromIt);
    assert.deepEqual([url, headers.tenant], ['/v1/traces', '7']);
  }
});
