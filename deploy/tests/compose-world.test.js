// The services of docker-compose.yml, run as processes with its commands, variables and health checks.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';
import { playBots } from './support/bots.js';
import { Compose, OURS } from './support/compose.js';
import { AUDIENCE, awaitRedirect, ISSUER, logIn, PUBLIC_KEY, token } from './support/door.js';
import { createAuthority } from './support/kube-certificates.js';
import { scrape, total } from './support/metrics.js';
import { Network } from './support/network.js';
import { output } from './support/programs.js';
import { until } from './support/wait.js';

/** A metric's value on each container of a service. */
function measure(compose, service, metric, labels) {
  const read = async (container) =>
    total(await scrape(container, compose.adminPort(service)), `marchland_${metric}`, labels);
  return Promise.all(compose.network.running(service).map(read));
}

async function redis(compose, ...command) {
  const { code, stdout, stderr } = await compose.network.running('redis')[0].exec(['redis-cli', '-e', ...command]);
  assert.equal(code, 0, stderr);
  return stdout.trim().split('\n');
}

/** The id of each character in the world. */
async function characters(compose) {
  return (await redis(compose, 'hkeys', '{marchland}:directory')).sort();
}

/** Runs `marchland admin` in the gateway's container. The URL is its default, spelt out so that it is mapped. */
function admin(compose, args, input) {
  const url = `http://127.0.0.1:${compose.adminPort('gateway')}`;
  return compose.network.running('gateway')[0].exec(['marchland', 'admin', '--url', url, ...args], { input });
}

test('with no variables', async (t) => {
  const compose = await Compose.during(t);
  await compose.up();

  await t.test('bots play, on the zone nodes and physics', async () => {
    const report = await playBots(compose.url);
    assert.ok(report.commands > 0 && report.items_acknowledged > 0);
    const answered = await measure(compose, 'zone', 'physics_requests_total', { outcome: 'answered' });
    assert.ok(answered.some((count) => count > 0));
  });

  await t.test('Redis has the settings that durability needs', async () => {
    const needed = { appendonly: 'yes', appendfsync: 'always', 'maxmemory-policy': 'noeviction' };
    for (const setting of Object.entries(needed))
      assert.deepEqual(await redis(compose, 'config', 'get', setting[0]), setting);
  });

  await t.test('the admin API is off', async () => {
    const { code, stdout } = await admin(compose, ['--admin-token', 'any-token-of-sixteen', 'export', '-']);
    assert.deepEqual({ code, stdout }, { code: 1, stdout: '' });
  });

  await t.test('the world outlasts down and up', async () => {
    const before = await characters(compose);
    assert.equal(before.length, 5);
    await compose.down();
    await compose.up();
    assert.deepEqual(await characters(compose), before);
    await playBots(compose.url, { duration: '2s' });
  });

  await t.test('health checks fail while Redis is away', async () => {
    await compose.stop('redis');
    for (const name of ['gateway', 'zone']) {
      const [container] = compose.network.running(name);
      const check = compose.services[name].healthcheck.test.slice(1);
      await container.until('is unhealthy', async () => (await container.exec(check)).code === 1);
    }
  });
});

test('scaled, and with a game folder', async (t) => {
  const compose = await Compose.during(t, { env: { MARCHLAND_GAME: 'benches/games/field' }, scale: { zone: 3 } });
  await compose.up();
  const entities = async (kind) =>
    (await measure(compose, 'zone', 'entities', { kind })).reduce((sum, count) => sum + count);

  const [, bodies] = await Promise.all([
    playBots(compose.url, { scenario: 'field' }),
    until('the bots are in', async () => (await entities('player')) === 5).then(() => entities('body')),
  ]);

  assert.equal(bodies, 0, 'only the default game has crates');
  const ticks = await measure(compose, 'zone', 'tick_seconds_count');
  assert.deepEqual(
    ticks.map((count) => count > 0),
    [true, true, true],
  );
});

test('with a packed game', async (t) => {
  const file = path.join(Network.during(t).folder(), 'game.tgz');
  await output(['marchland', 'pack', 'benches/games/field', file]);
  const compose = await Compose.during(t, { env: { MARCHLAND_GAME: file }, scale: { zone: 1 } });
  await compose.up();
  const report = await playBots(compose.url, { count: 20, scenario: 'field', duration: '2s' });
  assert.ok(report.updates_per_tick > 100, `${report.updates_per_tick} entities move in view`);
});

test('with JWTs, TLS and an origin', async (t) => {
  const keys = Network.during(t).folder();
  const authority = await createAuthority(keys);
  await authority.issue('play');
  writeFileSync(path.join(keys, 'issuer.pem'), PUBLIC_KEY);
  const env = {
    GATEWAY_KEYS: keys,
    MARCHLAND_AUTH: 'jwt',
    MARCHLAND_JWT_ISSUER: ISSUER,
    MARCHLAND_JWT_AUDIENCE: AUDIENCE,
    MARCHLAND_JWT_KEYS: '/keys/issuer.pem',
    MARCHLAND_TLS_CERT: '/keys/play.crt',
    MARCHLAND_TLS_KEY: '/keys/play.key',
    MARCHLAND_ALLOWED_ORIGINS: 'https://example.org',
    MARCHLAND_TRUSTED_PROXIES: '192.0.2.7,10.0.0.0/8',
  };
  const compose = await Compose.during(t, { env, scale: { zone: 1 } });
  await compose.up();
  const enter = (hello, origin) =>
    logIn(t, `wss://${compose.published('gateway')}/ws`, { hello, origin, ca: authority.text, servername: 'play' });

  assert.equal(await enter({ token: token('ES256') }, 'https://example.org'), 'welcome');
  assert.equal(await enter({ token: token('ES256') }, 'https://example.net'), 403);
  assert.equal(await enter({}), 'INVALID_TOKEN');
});

test('a gateway that is open to other hosts does not start without a choice of who may log in', async (t) => {
  const compose = await Compose.during(t, { env: { GATEWAY_HOST: '0.0.0.0' }, scale: { zone: 1 } });
  await assert.rejects(compose.up(), /gateway ended with 2:.*--auth/s);
});

test("with the profile areas, the first gateway's page is sent on to the second", async (t) => {
  const compose = await Compose.during(t, { env: { GATEWAY_NAME: 'play' }, profiles: ['areas'], scale: { zone: 1 } });
  // As Docker would publish them, each port of the name leads to one gateway.
  for (const name of ['gateway', 'gateway-2']) {
    const { environment, ports } = compose.services[name];
    environment.MARCHLAND_PUBLIC_URL = environment.MARCHLAND_PUBLIC_URL.replace(`play:${ports[0].published}`, `${name}:7800`);
    await compose.up(name);
  }
  const origin = 'http://play:7800';

  const { url, resumeToken } = await awaitRedirect(t, compose.url, { origin });

  assert.equal(url, `ws://${compose.published('gateway-2')}/ws`);
  assert.equal(await logIn(t, url, { hello: { resumeToken }, origin }), 'welcome');
});

test("every service sends its traces to Jaeger's address", async (t) => {
  const compose = await Compose.during(t, { env: { OTEL_TRACES_SAMPLER_ARG: '1' } });
  const heard = new Set();
  const receiver = createServer(async (request, response) => {
    const body = await buffer(request).catch(() => '');
    if (request.url === '/v1/traces')
      OURS.filter((name) => body.includes(`marchland-${name}`)).forEach((name) => heard.add(name));
    response.end();
  });
  t.after(() => receiver.close());
  await once(receiver.listen(4318, compose.network.resolve('jaeger')[0]), 'listening');
  await compose.up();

  await playBots(compose.url, { count: 2, duration: '2s' });
  await compose.down();

  assert.deepEqual(heard, new Set(OURS));
});

test('a backup goes through standard output and input into a new world', async (t) => {
  const env = { MARCHLAND_ADMIN_TOKEN: 'a-token-for-this-test' };
  const old = await Compose.during(t, { env });
  await old.up();
  await playBots(old.url, { duration: '2s' });
  const saved = await characters(old);
  const backup = await admin(old, ['export', '-']);
  assert.equal(backup.code, 0, backup.stderr);
  await old.down();

  const fresh = await Compose.during(t, { env });
  await fresh.up();
  const restore = await admin(fresh, ['import', '-'], backup.bytes);
  assert.equal(restore.code, 0, restore.stderr);

  assert.equal(saved.length, 5);
  assert.deepEqual(await characters(fresh), saved);
  await playBots(fresh.url, { duration: '2s' });
});
