// The bundled servers as three pods each, run as processes, killed and started again.

import assert from 'node:assert/strict';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import path from 'node:path';
import { test } from 'node:test';
import { logIn } from './support/door.js';
import { find, ofKind, podsOf, render } from './support/kube-chart.js';
import { Network } from './support/network.js';
import { run } from './support/programs.js';
import { Hopeless, until } from './support/wait.js';

const PASSWORDS = { nats: '1e3 "two" #3 \\ $HOME, @/{}', redis: `it's "two" #3 \\ $HOME\n` };
const ORDINALS = [0, 1, 2];
const bundled = (key, replicas) => ({ bundled: { replicas, passwordSecret: { name: 'own', key } } });
const chart = (replicas) => render({ nats: bundled('nats', replicas), redis: bundled('redis', replicas) });
const [SINGLE, REPLICATED] = await Promise.all([chart(1), chart(3)]);

/** The servers' pods. Each has a volume that outlives it, and an address in place of its Service's name. */
class Servers {
  #network;
  #volumes = {};

  constructor(t) {
    this.#network = Network.during(t);
    for (const { metadata } of ofKind(REPLICATED, 'Service')) this.#network.addHost(metadata.name);
  }

  address = (kind, at) => this.#network.resolve(`marchland-${kind}-${at}`)[0];
  pod = (kind, at) => this.#network.running(`marchland-${kind}-${at}`)[0];
  volume = (kind, at) => (this.#volumes[`${kind}-${at}`] ??= this.#network.folder());
  kill = (kind, ...ordinals) => Promise.all(ordinals.map((at) => this.pod(kind, at).stop({ signal: 'SIGKILL' })));

  start(kind, at, objects = REPLICATED) {
    const { container } = podsOf(objects).find((pod) => pod.container.name === kind);
    const name = `marchland-${kind}-${at}`;
    const variable = ({ value = name, valueFrom }) =>
      PASSWORDS[valueFrom?.secretKeyRef?.key] ??
      value
        .replace(/marchland-\w+-\d/g, (host) => this.#network.resolve(host)[0])
        .replace('0.0.0.0', this.address(kind, at))
        .replace('$(PASSWORD)', () => PASSWORDS.nats);
    const volume = this.volume(kind, at);
    if (kind === 'nats') writeFileSync(`${volume}/nats.conf`, find(objects, 'ConfigMap', 'marchland-nats').data['nats.conf']);
    const pod = this.#network.start(name, {
      command: container.command,
      env: Object.fromEntries(container.env.map((it) => [it.name, variable(it)])),
      mounts: { [container.volumeMounts[0].mountPath]: volume },
      workdir: container.workingDir,
    });
    pod.isReady = async () => (await pod.exec(container.readinessProbe.exec.command)).code === 0;
    return pod;
  }

  /** A gateway or a zone node. */
  startService(name) {
    const { args, env } = podsOf(REPLICATED).find((pod) => pod.container.name === name).container;
    const variables = env.map((it) => [it.name, it.value ?? PASSWORDS[it.valueFrom.secretKeyRef?.key] ?? name]);
    return this.#network.start(`marchland-${name}-admin`, { command: ['marchland', ...args], env: Object.fromEntries(variables) });
  }

  /** They look around more often than they would by themselves, which is every 10 s. */
  async startSentinels() {
    const hurry = ['sentinel', 'debug', 'info-period', '300', 'publish-period', '300', 'ask-period', '300'];
    for (const pod of ORDINALS.map((at) => this.start('sentinel', at))) {
      await pod.until('is ready', pod.isReady);
      assert.equal((await pod.exec(['redis-cli', '-p', '26379', ...hurry])).stdout, 'OK\n');
    }
  }

  /** One after another, each once the last is ready. */
  async startRedis(...ordinals) {
    for (const at of ordinals) {
      const pod = this.start('redis', at);
      await pod.until('is ready', pod.isReady);
    }
  }

  async redis(at, ...command) {
    return (await this.pod('redis', at).exec(['redis-cli', ...command])).stdout.trim();
  }

  async sentinel(at, ...command) {
    const { stdout } = await this.pod('sentinel', at).exec(['redis-cli', '-p', '26379', '--json', 'sentinel', ...command, 'world']);
    return JSON.parse(stdout);
  }

  async primaries() {
    const running = ORDINALS.filter((at) => this.pod('redis', at));
    const roles = await Promise.all(running.map((at) => this.redis(at, 'role')));
    return running.filter((_, index) => roles[index].startsWith('master'));
  }

  /** Resolves to the primary, once every Sentinel names it and every other pod that runs could take its place. */
  settle() {
    return until('Redis has settled', async () => {
      const running = ORDINALS.filter((at) => this.pod('redis', at));
      await Promise.all(running.map((at) => this.pod('redis', at).isReady()));
      const [primary, second] = await this.primaries();
      if (second !== undefined) throw new Hopeless(`Pods ${primary} and ${second} are both primaries`);
      if (primary === undefined) return false;
      const canLead = (it) => it.flags === 'slave' && it['slave-priority'] === '100' && it['master-link-status'] === 'ok';
      for (const at of ORDINALS) {
        const named = await this.sentinel(at, 'master');
        if (named.ip !== this.address('redis', primary) || named.flags !== 'master') return false;
        if (named['num-other-sentinels'] !== '2') return false;
        if ((await this.sentinel(at, 'replicas')).filter(canLead).length !== running.length - 1) return false;
      }
      return { primary };
    }).then(({ primary }) => primary);
  }

  async assertAllHold(value) {
    for (const at of ORDINALS) await until(`pod ${at} holds ${value}`, async () => (await this.redis(at, 'get', 'key')) === value);
  }

  async killAll() {
    await this.kill('sentinel', ...ORDINALS);
    await this.kill('redis', ...ORDINALS.filter((at) => this.pod('redis', at)));
  }

  wipe(kind, at) {
    const volume = this.volume(kind, at);
    for (const file of readdirSync(volume)) rmSync(path.join(volume, file), { recursive: true });
  }
}

test('one Redis that becomes three', async (t) => {
  const servers = new Servers(t);
  let primary;

  await t.test('keeps the world, with pod 0 as the first primary', async () => {
    const single = servers.start('redis', 0, SINGLE);
    await single.until('is ready', single.isReady);
    await servers.redis(0, 'set', 'key', 'first');
    // It would wait 5 s for more replicas before it sends the first a copy.
    await servers.redis(0, 'config', 'set', 'repl-diskless-sync-delay', '0');
    await servers.startSentinels();
    // A StatefulSet adds its new pods before it replaces the old one.
    await servers.startRedis(1, 2);
    assert.equal(await servers.settle(), 0);
    await servers.assertAllHold('first');
  });

  await t.test('asks for the password everywhere', async () => {
    for (const [kind, port] of Object.entries({ redis: '6379', sentinel: '26379' })) {
      assert.match((await run(['redis-cli', '-h', servers.address(kind, 1), '-p', port, 'ping'])).stdout, /^NOAUTH/);
    }
  });

  await t.test('brings a killed primary back as a replica, however soon it returns, and services follow', async (step) => {
    const pods = [...ORDINALS.map((at) => servers.start('nats', at)), ...['zone', 'gateway'].map((it) => servers.startService(it))];
    step.after(() => Promise.all(pods.map((pod) => pod.stop({ signal: 'SIGKILL' }))));
    const gateway = pods.at(-1);
    const logsIn = () => gateway.until('logs a guest in', async () => (await logIn(step, `ws://${gateway.address}:7800/ws`)) === 'welcome');
    await logsIn();
    await servers.kill('redis', 0);
    await servers.startRedis(0);
    assert.match(await servers.redis(0, 'role'), /^slave/);
    primary = await servers.settle();
    await servers.assertAllHold('first');
    await logsIn();
    const settings = { appendonly: 'yes', appendfsync: 'always', 'maxmemory-policy': 'noeviction', 'repl-timeout': '5' };
    for (const [name, value] of Object.entries(settings)) {
      assert.equal(await servers.redis(primary, 'config', 'get', name), `${name}\n${value}`);
    }
  });

  await t.test('promotes no stale pod when all restart, though a Sentinel has lost its volume', async () => {
    await servers.kill('redis', 0);
    await servers.redis(primary, 'set', 'key', 'second');
    await servers.killAll();
    servers.wipe('sentinel', 0);
    const stale = servers.start('redis', 0);
    await stale.until('waits', () => stale.log.includes('Waiting for two Sentinels'));
    await servers.startSentinels();
    await stale.until('is ready', stale.isReady);
    const refusals = () => ORDINALS.map((at) => servers.pod('sentinel', at).log.split('no-good-slave').length).join();
    const before = refusals();
    await until('the Sentinels pass it over', () => refusals() !== before);
    await servers.startRedis(1, 2);
    assert.equal(await servers.settle(), primary);
    await servers.assertAllHold('second');
  });

  await t.test('lets nobody copy a primary that has lost its volume, and recovers as the manual says', async () => {
    await servers.killAll();
    servers.wipe('redis', primary);
    await servers.startSentinels();
    await servers.startRedis(...ORDINALS);
    assert.match(servers.pod('redis', primary).log, /its volume is empty/);
    // By now it has files, which are no more the world's than before.
    await servers.kill('redis', primary);
    await servers.startRedis(primary);
    assert.deepEqual(await servers.primaries(), []);
    await servers.redis(0, 'config', 'set', 'replica-priority', '100');
    assert.equal(await servers.settle(), 0);
    await servers.assertAllHold('second');
  });
});

test('a new release starts with pod 0 as the primary', async (t) => {
  const servers = new Servers(t);
  await servers.startSentinels();
  await servers.startRedis(0, 1);
  assert.deepEqual(await servers.primaries(), [0]);
});

test('three NATS servers carry messages between them, and take a killed one back', async (t) => {
  const servers = new Servers(t);
  function client(at, port, options, commands = '') {
    const socket = connect(port, servers.address('nats', at));
    socket.heard = '';
    socket.on('data', (chunk) => (socket.heard += chunk)).on('error', () => {});
    socket.write(`CONNECT ${JSON.stringify({ verbose: false, ...options })}\r\n${commands}`);
    t.after(() => socket.destroy());
    return socket;
  }
  async function start(at) {
    const pod = servers.start('nats', at);
    await pod.until('is ready', async () => (await pod.get(8222, '/healthz')).status === 200);
  }
  function carries(from, to) {
    const login = { user: 'marchland', pass: PASSWORDS.nats };
    const [sender, receiver] = [client(from, 4222, login), client(to, 4222, login, 'SUB news 1\r\n')];
    return until(`${to} hears ${from}`, () => sender.write('PUB news 2\r\nhi\r\n') && receiver.heard.includes('MSG news'));
  }

  await Promise.all(ORDINALS.map(start));
  await Promise.all(ORDINALS.map((at) => carries(at, (at + 1) % 3)));
  await servers.kill('nats', 0);
  await carries(1, 2);
  await start(0);
  await Promise.all([carries(0, 1), carries(2, 0)]);
  for (const port of [4222, 6222]) {
    const stranger = client(0, port, {});
    await until(`port ${port} asks for a password`, () => stranger.heard.includes('Authorization Violation'));
  }
});
