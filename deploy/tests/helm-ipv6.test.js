// The rendered pods on the addresses that they really listen on, reached only by IPv6. Their ports are free ones.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { test } from 'node:test';
import { playBots } from './support/bots.js';
import { render } from './support/kube-chart.js';
import { Release } from './support/kube-release.js';
import { scrape, total } from './support/metrics.js';
import { Network } from './support/network.js';

/** A free port for each of these. */
async function freePorts(fixed) {
  const servers = fixed.map(() => createServer().listen(0));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = Object.fromEntries(fixed.map((port, at) => [port, `${servers[at].address().port}`]));
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

test('a world works on a cluster that has only IPv6', async (t) => {
  const network = Network.during(t);
  const release = new Release(network, await render());
  const ports = await freePorts([4222, 6379, 7800, 7801, 7810, 7811, 7821, 8222]);
  const move = (text) =>
    text.replace(/marchland-\w+(?=:\d)/, '[::1]').replace(/(?<=^|:)\d+$/, (port) => ports[port] ?? port);

  function start(name, ...flags) {
    const { command, env, mounts } = release.process(name);
    network.addHost(name);
    return network.start(name, {
      command: [...command, ...flags].map(move),
      env: Object.fromEntries(Object.entries(env).map(([variable, value]) => [variable, move(value)])),
      mounts,
      hostNetwork: true,
    });
  }
  const probe = (pod, port, route) =>
    pod.until(`answers at [::1]${route}`, async () => (await pod.get(ports[port], route)).status === 200);

  const redis = start('redis', '--port', '6379');
  const nats = start('nats', '--port', '4222');
  const [physics, zone, gateway] = ['physics', 'zone', 'gateway'].map((name) => start(name));
  await probe(nats, 8222, '/healthz');
  await probe(physics, 7811, '/readyz');
  await probe(zone, 7821, '/readyz');
  await probe(gateway, 7801, '/readyz');

  await playBots(`ws://[::1]:${ports[7800]}/ws`, { duration: '2s' });
  assert.ok(total(await scrape(zone, ports[7821]), 'marchland_physics_requests_total', { outcome: 'answered' }) > 0);
  assert.equal((await gateway.exec(['marchland', 'health'])).code, 0);
  const { command } = release.pod('redis').container.readinessProbe.exec;
  assert.equal((await redis.exec(command.toSpliced(1, 0, '-p', ports[6379]))).code, 0);
});
