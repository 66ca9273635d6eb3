// Who the rendered gateways let in, run as processes.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { AUDIENCE, HMAC_SECRET, ISSUER, JWKS_URL, logIn, PUBLIC_KEY, startIssuer, token } from './support/door.js';
import { readText } from './support/files.js';
import { createAuthority } from './support/kube-certificates.js';
import { podsOf, render, template } from './support/kube-chart.js';
import { Release } from './support/kube-release.js';
import { scrape, total } from './support/metrics.js';
import { Network } from './support/network.js';
import { run } from './support/programs.js';

const ONE_OF_EACH = { gateway: { replicas: 1 }, zone: { replicas: 1 }, physics: { replicas: 1 } };
const jwt = (keys) => ({ mode: 'jwt', jwt: { issuer: ISSUER, audiences: ['shop', AUDIENCE], ...keys } });

/** Resolves to a kubernetes.io/tls Secret for play.example.com, and the options of a client that trusts only it. */
async function certify(network) {
  const authority = await createAuthority(network.folder());
  const { cert, key } = await authority.issue('play.example.com');
  return {
    secret: { 'tls.crt': readFileSync(cert), 'tls.key': readFileSync(key) },
    client: { ca: authority.text, servername: 'play.example.com' },
  };
}

const schema = JSON.parse(readText('helm/marchland/values.schema.json'));
const LIMITS = Object.entries(schema.properties.gateway.properties.limits.properties);
const variableOf = (name) => `MARCHLAND_${name.replace(/[A-Z]/g, '_$&').toUpperCase()}`;
const eachLimit = (pick) => Object.fromEntries(LIMITS.map(([name, range]) => [name, pick(range)]));

/** The variables whose values a gateway refuses. It has no `--auth`, so it stops once it has read them. */
async function refusedByGateway(env) {
  const { code, stderr } = await run(['marchland', 'gateway'], { env });
  assert.equal(code, 2, stderr);
  const refused = [...stderr.matchAll(/(MARCHLAND_\w+) is "/g)].map(([, name]) => name);
  if (refused.length === 0) assert.match(stderr, /required.*\n +--auth/);
  return refused;
}

async function refusedByChart(gateway) {
  const { code, stderr } = await run(template(), { input: JSON.stringify({ gateway }) });
  assert.equal(code, 1, `${JSON.stringify(gateway)} was taken`);
  return stderr;
}

test('the chart has each limit of the gateway', async () => {
  const { stdout } = await run(['marchland', 'gateway', '--help']);
  const [section] = stdout.split(/^Limits:$/m)[1].split(/^\S/m);
  assert.deepEqual(
    LIMITS.map(([name]) => variableOf(name)),
    section.match(/MARCHLAND_\w+/g),
  );
});

test('the gateway takes the most unusual values that the chart does', async () => {
  const allowedOrigins = ['*', 'null', 'file://', 'HTTPS://Example.com:443/', 'http://localhost:*', 'app://[::1]'];
  const trustedProxies = ['0.0.0.0/0', '255.255.255.255/32', '::1', '2001:DB8::/128'];
  for (const limits of [eachLimit((it) => it.minimum ?? '1s'), eachLimit((it) => it.maximum ?? '365d')]) {
    const pods = podsOf(await render({ gateway: { limits, allowedOrigins, trustedProxies } }));
    const { env } = pods.find((pod) => pod.container.name === 'gateway').container;
    const rendered = Object.fromEntries(env.map(({ name, value }) => [name, value]));
    for (const [name, value] of Object.entries(limits)) assert.equal(rendered[variableOf(name)], `${value}`);
    const names = [...Object.keys(limits), 'allowedOrigins', 'trustedProxies'].map(variableOf);
    assert.deepEqual(await refusedByGateway(Object.fromEntries(names.map((it) => [it, rendered[it]]))), []);
  }
});

test('both refuse a limit that is just out of its range', async () => {
  const past = (bound, step, time) => eachLimit((range) => (bound in range ? range[bound] + step : time));
  for (const limits of [past('minimum', -1, '0s'), past('maximum', 1, '366d')]) {
    const env = Object.fromEntries(Object.entries(limits).map(([name, value]) => [variableOf(name), `${value}`]));
    assert.deepEqual(await refusedByGateway(env), Object.keys(env));
    for (const [name, value] of Object.entries(limits)) {
      assert.match(await refusedByChart({ limits: { [name]: value } }), new RegExp(`limits.${name}`));
    }
  }
});

test('both refuse origins and proxies that could never match', async () => {
  for (const [name, values] of Object.entries({
    allowedOrigins: ['a.com', 'https://a.com/play', 'https://*a.com', 'https://*.a:*', 'https://bü.de'],
    trustedProxies: ['proxy.example.com', '10.0.0.256', '10.0.0.0/33', '10.0.0', '192.0.2.7:80', 'fc00::/129'],
  })) {
    const faults = await refusedByChart({ [name]: values });
    for (const value of values) assert.ok(faults.includes(`gateway.${name} has "${value}"`), value);
    assert.equal((await refusedByGateway({ [variableOf(name)]: values.join() })).length, values.length);
  }
});

test('behind an Ingress, with a JWKS URL and a secret', async (t) => {
  const network = Network.during(t);
  const issuer = await startIssuer(t, network);
  issuer.isAway = true;
  const objects = await render({
    ...ONE_OF_EACH,
    auth: jwt({ jwksUrl: JWKS_URL, hmacSecret: { name: 'login', key: 'hmac' } }),
    ingress: { enabled: true, host: 'play.example.com' },
    gateway: {
      replicas: 1,
      allowedOrigins: ['https://example.org', 'https://*.example.net'],
      trustedProxies: ['127.0.0.0/8', 'fc00::/7'],
      limits: { maxConnectionsPerAddress: 2 },
      extraEnv: [{ name: 'SSL_CERT_FILE', value: '/trust/ca.crt' }],
      extraVolumes: [{ name: 'trust', configMap: { name: 'trust', items: [{ key: 'ca', path: 'ca.crt' }] } }],
      extraVolumeMounts: [{ name: 'trust', mountPath: '/trust' }],
    },
  });
  const existing = { secrets: { login: { hmac: HMAC_SECRET } }, configMaps: { trust: { ca: issuer.authority } } };
  const release = new Release(network, objects, existing);
  await release.install();
  const [gateway] = release.running('gateway');
  const url = `ws://${gateway.address}:7800/ws`;
  let players = 0;
  const enter = (during, headers) =>
    logIn(during, url, { hello: { token: token('HS256', { sub: `player-${++players}` }) }, headers });

  await t.test('helm test passes', async () => {
    assert.deepEqual(await release.test(), { health: 0 });
  });

  await t.test('an issuer that is away shows as the runbook says, and its return needs no restart', async (it) => {
    const answer = () => logIn(it, url, { hello: { token: token('ES256', { sub: 'early' }) } });
    assert.equal(await answer(), 'UNAVAILABLE');
    assert.ok(total(await scrape(gateway, 7801), 'marchland_key_refreshes_total', { outcome: 'failed' }) > 0);
    await gateway.until('logs why', () => /the issuer's keys cannot be read.*503/.test(gateway.log));
    issuer.isAway = false;
    await gateway.until('has the keys', async () => (await answer()) === 'welcome');
  });

  await t.test('tokens of both kinds log in, and neither a guest nor a token for another audience does', async (it) => {
    const tokens = [token('ES256'), token('HS256'), '', token('ES256', { aud: 'another' })];
    const answers = await Promise.all(tokens.map((text) => logIn(it, url, { hello: { token: text } })));
    assert.deepEqual(answers, ['welcome', 'welcome', 'INVALID_TOKEN', 'INVALID_TOKEN']);
  });

  await t.test("pages of the Ingress's host and of the allowed origins connect, and no others", async (it) => {
    const origins = ['play.example.com', 'example.org', 'www.example.net', 'example.com'];
    const answers = origins.map((host, at) =>
      enter(it, { Host: 'play.example.com', Origin: `https://${host}`, 'X-Forwarded-For': `198.51.100.${at + 1}` }),
    );
    assert.deepEqual(await Promise.all(answers), ['welcome', 'welcome', 'welcome', 403]);
  });

  await t.test('players count by the address that the proxy names', async (it) => {
    const answers = [];
    for (const last of [1, 1, 1, 2]) answers.push(await enter(it, { 'X-Forwarded-For': `192.0.2.${last}` }));
    assert.deepEqual(answers, ['welcome', 'welcome', 'LIMIT_EXCEEDED', 'welcome']);
  });
});

test('with TLS at the gateway, and a file of keys', async (t) => {
  const network = Network.during(t);
  const [first, renewed] = [await certify(network), await certify(network)];
  const objects = await render({
    ...ONE_OF_EACH,
    auth: jwt({ keysSecret: { name: 'login', key: 'keys.pem' } }),
    gateway: { replicas: 1, tlsSecretName: 'play' },
  });
  const release = new Release(network, objects, { secrets: { play: first.secret, login: { 'keys.pem': PUBLIC_KEY } } });
  await release.install();
  const [gateway] = release.running('gateway');
  const enter = (during, { client }) =>
    logIn(during, `wss://${gateway.address}:7800/ws`, { hello: { token: token('ES256') }, ...client });

  await t.test('helm test passes', async () => {
    assert.deepEqual(await release.test(), { health: 0 });
  });

  await t.test('a player logs in', async (it) => {
    assert.equal(await enter(it, first), 'welcome');
  });

  await t.test('a renewed certificate is served with no restart', async (it) => {
    await assert.rejects(enter(it, renewed), /certificate/);
    release.changeSecret('play', renewed.secret);
    await gateway.until('serves it', async () => (await enter(it, renewed)) === 'welcome');
  });
});
