// The rendered pods, run as processes and played on.

import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { playBots } from './support/bots.js';
import { portOf, render } from './support/kube-chart.js';
import { PASSWORDS, startCollector, startServers } from './support/kube-external.js';
import { Release } from './support/kube-release.js';
import { EXTERNAL } from './support/kube-values.js';
import { scrape, total } from './support/metrics.js';
import { Network } from './support/network.js';
import { ROOT } from './support/programs.js';
import { until } from './support/wait.js';

const read = (file) => readFileSync(path.join(ROOT, file));
const urlOf = (release) => release.running('gateway').map(({ address }) => `ws://${address}:7800/ws`).join(',');

/** The sum of a metric over the pods of a service. */
async function metric(release, service, name, labels) {
  const port = portOf(release.pod(service), 'admin');
  const samples = await Promise.all(release.running(service).map((container) => scrape(container, port)));
  return total(samples.flat(), `marchland_${name}`, labels);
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
    const pods = ['gateway', 'zone'].flatMap((name) => release.running(name).map((container) => [name, container]));
    for (const [name, container] of pods) {
      await container.until('is not ready', async () => !(await release.probe(name, container, 'readinessProbe')));
      assert.ok(await release.probe(name, container, 'livenessProbe'));
      assert.ok(await release.probe(name, container, 'startupProbe'));
    }
    assert.deepEqual(await release.test(), { health: 1, play: 1 });
    await release.add('nats');
    for (const [name, container] of pods) {
      await container.until('is ready', () => release.probe(name, container, 'readinessProbe'));
    }
  });

  await t.test('stop within their grace periods', async () => {
    for (const name of ['gateway', 'zone', 'physics']) {
      const statuses = release.running(name).map((container) => release.terminate(name, container));
      assert.deepEqual(await Promise.all(statuses), [0, 0], name);
    }
  });
});

test('external servers behind TLS and passwords, and a game folder', async (t) => {
  const network = Network.during(t);
  const secrets = await startServers(network);
  const items = [{ key: 'field', path: 'games/field/game.toml' }];
  const game = { volume: { configMap: { name: 'games', items } }, path: 'games/field' };
  const objects = await render({ ...EXTERNAL, tracing: {}, game });
  const configMaps = { games: { field: read('benches/games/field/game.toml') } };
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
  const files = readdirSync(path.join(ROOT, 'crates/game/default'), { recursive: true }).filter(path.extname);
  const items = files.map((file) => ({ key: file.replaceAll('/', '.'), path: file }));
  const game = Object.fromEntries(items.map((item) => [item.key, read(`crates/game/default/${item.path}`)]));
  const objects = await render({ tracing: EXTERNAL.tracing, game: { volume: { configMap: { name: 'game', items } } } });
  const release = new Release(network, objects, { configMaps: { game }, secrets: { passwords: PASSWORDS } });
  await release.install();

  await playBots(urlOf(release), { duration: '3s' });
  for (const service of ['gateway', 'zone', 'physics']) {
    const fromIt = () => exports.find(({ body }) => body.includes(`marchland-${service}-0`));
    const { url, headers } = await until(`${service} exports`, fromIt);
    assert.deepEqual([url, headers.tenant], ['/v1/traces', '7']);
  }
});
