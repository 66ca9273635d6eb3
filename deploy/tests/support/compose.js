// Runs docker-compose.yml, as Compose itself reads it, on a `Network`.

import assert from 'node:assert/strict';
import { image } from './image.js';
import { Network } from './network.js';
import { output } from './programs.js';

/** The services that we build. */
export const OURS = ['gateway', 'zone', 'physics'];

/** The file under these variables, and not under a developer's .env or override file. */
export async function composeConfig({ env, profiles = [] } = {}) {
  const flags = ['--file', 'docker-compose.yml', '--env-file', '/dev/null', ...profiles.map((it) => `--profile=${it}`)];
  return JSON.parse(await output(['docker-compose', ...flags, 'config', '--format', 'json'], { env }));
}

export class Compose {
  #volumes = {};

  /** A project that ends with the test `t`. `scale` is like `--scale`: `{ zone: 3 }`. */
  static async during(t, { scale = {}, ...options } = {}) {
    return new Compose(Network.during(t), await composeConfig(options), scale);
  }

  constructor(network, config, scale) {
    this.network = network;
    this.services = config.services;
    for (const name of Object.keys(config.volumes)) this.#volumes[name] = network.folder();
    for (const [name, service] of Object.entries(this.services)) {
      network.addHost(name, { replicas: scale[name] ?? service.deploy?.replicas });
    }
  }

  /**
   * Starts what is not running of a service and its dependencies, and resolves to its containers once their
   * health checks pass. `mounts` replaces some of its mounts.
   */
  async up(name = 'gateway', mounts = {}) {
    for (const dependency of this.#dependencies(name)) await this.up(dependency);
    const [kind, ...check] = this.services[name].healthcheck.test;
    assert.equal(kind, 'CMD');
    while (this.network.running(name).length < this.network.resolve(name).length) this.#start(name, mounts);
    const containers = this.network.running(name);
    for (const container of containers) {
      await container.until('is healthy', async () => {
        const { code, stdout, stderr } = await container.exec(check);
        assert.equal(code, 0, stdout + stderr);
        return true;
      });
    }
    return containers;
  }

  /** Stops a service, within its grace period, and resolves to how each of its containers ended. */
  stop(name) {
    const grace = 1000 * seconds(this.services[name].stop_grace_period ?? '10s');
    return Promise.all(this.network.running(name).map((container) => container.stop({ grace })));
  }

  /** Stops all, in the order that Compose would, and asserts that each ended well. Volumes stay. */
  async down() {
    for (let running; (running = this.network.running().map((it) => it.host)).length > 0;) {
      const needed = running.flatMap((name) => this.#dependencies(name));
      const free = new Set(running.filter((name) => !needed.includes(name)));
      for (const name of free) {
        const statuses = await this.stop(name);
        if (OURS.includes(name)) assert.deepEqual(new Set(statuses), new Set([0]), `how ${name} ended`);
      }
    }
  }

  /** What the first port that a service publishes leads to, as `ADDRESS:PORT`. */
  published(name) {
    return `${this.network.resolve(name)[0]}:${this.services[name].ports[0].target}`;
  }

  /** Where clients connect. */
  get url() {
    return `ws://${this.published('gateway')}/ws`;
  }

  /** The port of a service's /metrics. */
  adminPort(name) {
    return Number(this.services[name].environment.MARCHLAND_ADMIN_LISTEN.split(':').at(-1));
  }

  /** Paths here, by the paths in the container. */
  mounts(name) {
    const source = (volume) => (volume.type === 'bind' ? volume.source : this.#volumes[volume.source]);
    return Object.fromEntries((this.services[name].volumes ?? []).map((volume) => [volume.target, source(volume)]));
  }

  // No package has a Jaeger that takes OTLP, so its address is silent unless a test listens there.
  #dependencies(name) {
    return Object.keys(this.services[name].depends_on ?? {}).filter((dependency) => dependency !== 'jaeger');
  }

  #start(name, mounts) {
    const { build, entrypoint, command, environment } = this.services[name];
    // The commands for NATS and Redis name their program, and Prometheus's image has it as the entry point.
    const base = build ? image() : { entrypoint: name === 'prometheus' ? [name] : [] };
    const variables = Object.entries({ ...base.env, ...environment }).filter(([, value]) => value !== null);
    this.network.start(name, {
      command: [...(entrypoint ?? base.entrypoint), ...(command ?? base.cmd)],
      env: Object.fromEntries(variables),
      mounts: { ...this.mounts(name), ...mounts },
    });
  }
}

/** Of a duration as Compose prints it, such as `1m30s`. */
export function seconds(duration) {
  const [, minutes = 0, rest] = duration.match(/^(?:(\d+)m)?(\d+)s$/);
  return 60 * minutes + Number(rest);
}
