// Runs a deployment's containers as local processes. Each has a loopback address of its own, so their fixed
// ports do not clash; that needs Linux, where all of 127.0.0.0/8 is loopback.
//
//   const network = Network.during(t);
//   network.addHost('physics', { replicas: 2 });
//   const physics = network.start('physics', { command: ['marchland', 'physics'], env: { ... } });
//   await physics.until('is ready', async () => (await physics.get(7811, '/readyz')).status === 200);

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { Container } from './container.js';
import { mapPaths } from './mapping.js';

/** By the process's id, so that test files that run side by side share no address. */
const SUBNET = `127.${1 + ((process.pid >> 8) % 254)}.${process.pid % 256}`;
let addressesTaken = 0;

function newAddress() {
  if (addressesTaken === 254) throw new Error('This file has used up its addresses: split it');
  return `${SUBNET}.${++addressesTaken}`;
}

export class Network {
  /** In the order of their start. */
  containers = [];
  #hosts = new Map();
  #scratch = mkdtempSync(path.join(tmpdir(), 'marchland-deploy-'));

  /** A network that ends with the test `t`, and prints its logs if that or a subtest failed. */
  static during(t) {
    const network = new Network();
    let failed = false;
    t.afterEach((subtest) => (failed ||= !subtest.passed));
    t.after(async () => {
      if (failed || !t.passed) console.error(network.logs());
      await network.close();
    });
    return network;
  }

  /** Gives a name its addresses. A name that was not added is an error wherever a setting uses it. */
  addHost(name, { replicas = 1, aliases = [] } = {}) {
    const addresses = Array.from({ length: replicas }, newAddress);
    for (const alias of [name, ...aliases]) this.#hosts.set(alias, addresses);
    return addresses;
  }

  /** Gives one replica a name of its own. */
  addName(name, address) {
    this.#hosts.set(name, [address]);
  }

  resolve(name) {
    if (!this.#hosts.has(name)) throw new Error(`No container is called ${name}`);
    return this.#hosts.get(name);
  }

  /** A new empty folder, to stand in for a volume. */
  folder() {
    return mkdtempSync(path.join(this.#scratch, 'volume-'));
  }

  /**
   * Starts a replica of `host` on its first free address. `command` includes the program, `env` is all the
   * environment but PATH, `mounts` maps paths in the container to paths here, and `workdir` is in a mount.
   * With `hostNetwork`, no address is mapped: the caller picks free ports, and the container is reached at [::1].
   */
  start(host, { command, env = {}, mounts = {}, workdir, hostNetwork = false }) {
    const inUse = this.running().map((container) => container.address);
    const address = this.resolve(host).find((candidate) => !inUse.includes(candidate));
    if (!address) throw new Error(`Every replica of ${host} is running`);
    const mounted = workdir && mapPaths(workdir, mounts);
    const cwd = mounted === workdir ? this.folder() : mounted;
    const container = new Container({
      host,
      address: hostNetwork ? '[::1]' : address,
      hostNetwork,
      command,
      env,
      mounts,
      cwd,
      resolve: (name) => this.resolve(name),
    });
    this.containers.push(container);
    return container;
  }

  /** The containers of `host`, or of every host, that have not ended. */
  running(host) {
    return this.containers.filter((it) => it.status === undefined && (host === undefined || it.host === host));
  }

  logs() {
    const tail = (log) => log.split('\n').slice(-40).join('\n');
    return this.containers
      .map((it) => `--- ${it.host} at ${it.address} (${it.status ?? 'running'})\n${tail(it.log)}`)
      .join('\n');
  }

  async close() {
    await Promise.all(this.running().map((container) => container.stop({ signal: 'SIGKILL' })));
    rmSync(this.#scratch, { recursive: true, force: true });
  }
}
