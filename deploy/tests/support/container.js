// A local process that stands in for a container.

import { spawn } from 'node:child_process';
import { IDENTIFIERS, mapDefaultAddress, mapHosts, mapPaths } from './mapping.js';
import { locate, PATH, run } from './programs.js';
import { Hopeless, until } from './wait.js';

export class Container {
  /** Standard output and error so far. */
  log = '';
  /** The exit code or signal, once it has ended. */
  status;
  #child;
  #ended;
  #spec;

  /** Use `Network.start`. */
  constructor(spec) {
    this.#spec = spec;
    this.host = spec.host;
    this.address = spec.address;
    const [program, ...args] = this.#command(spec.command, ['0.0.0.0']);
    this.#child = spawn(locate(program), args, {
      env: { PATH, ...this.#env() },
      cwd: spec.cwd,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    for (const stream of [this.#child.stdout, this.#child.stderr]) stream.on('data', (chunk) => (this.log += chunk));
    this.#child.on('error', (error) => (this.log += `${error}\n`));
    this.#ended = new Promise((resolve) => {
      this.#child.on('close', (code, signal) => resolve((this.status = code ?? signal)));
    });
  }

  /** Like `docker exec`: runs with the container's variables, and loopback means the container. See `run`. */
  exec(command, options) {
    const mapped = this.#command(command, ['0.0.0.0', '127.0.0.1', 'localhost']);
    return run(mapped, { ...options, env: this.#env(), cwd: this.#spec.cwd });
  }

  /** Resolves to `{ status, text }`. */
  async get(port, path) {
    const response = await fetch(`http://${this.address}:${port}${path}`, { signal: AbortSignal.timeout(10_000) });
    return { status: response.status, text: await response.text() };
  }

  /** Like `until`, but gives up at once if the process ends. */
  until(what, condition, options) {
    const whileRunning = () => {
      if (this.status !== undefined) throw new Hopeless(`${this.host} ended with ${this.status}:\n${this.log}`);
      return condition();
    };
    return until(`${this.host} ${what}`, whileRunning, options);
  }

  /** Resolves to the exit code or signal. After `grace` milliseconds the process is killed. */
  async stop({ signal = 'SIGTERM', grace = 30_000 } = {}) {
    this.#child.kill(signal);
    const timer = setTimeout(() => this.#child.kill('SIGKILL'), grace);
    const status = await this.#ended;
    clearTimeout(timer);
    return status;
  }

  #map(text, ownNames) {
    if (this.#spec.hostNetwork) return mapPaths(text, this.#spec.mounts);
    const resolve = (host) => (ownNames.includes(host) ? [this.address] : this.#spec.resolve(host));
    return mapPaths(mapHosts(String(text), resolve), this.#spec.mounts);
  }

  #command([program, ...args], ownNames) {
    const mapped = [program, ...args.map((arg) => this.#map(arg, ownNames))];
    return this.#spec.hostNetwork ? mapped : mapDefaultAddress(mapped, this.address);
  }

  #env() {
    const variables = Object.entries(this.#spec.env);
    const mapped = (name, value) => (IDENTIFIERS.includes(name) ? value : this.#map(value, ['0.0.0.0']));
    return Object.fromEntries(variables.map(([name, value]) => [name, mapped(name, value)]));
  }
}
