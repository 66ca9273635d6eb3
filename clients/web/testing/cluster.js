import { spawn } from 'node:child_process';
import { randomInt, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

import { addressesAt, adminAt, BINARY } from './server.js';

const SHELL = fileURLToPath(new URL('cluster.sh', import.meta.url));
const ZONE_NODES = ['zone-1', 'zone-2'];
const SERVICES = ['physics', ...ZONE_NODES, 'gateway-1'];
/** How many ports in a row scripts/lib/cluster.sh uses. */
const PORT_COUNT = 42;
/** Ends the wait for a process that runs, but is never ready. */
const PATIENCE_MS = 120_000;

/** Resolves with a function that lets the port go, or with nothing if it is in use. */
async function hold(port) {
  const server = createServer().listen(port, '127.0.0.1').unref();
  try {
    await once(server, 'listening');
    return () => once(server.close(), 'close');
  } catch {
    return undefined;
  }
}

async function isFree(port) {
  const release = await hold(port);
  await release?.();
  return release !== undefined;
}

/**
 * They lie below the range that the kernel hands out, so they stay free while a process restarts. The port
 * after them is held until `release`, which keeps the clusters of other test files out of the block.
 */
async function reservePorts() {
  for (let tries = 0; tries < 100; tries++) {
    const port = 10_000 + (PORT_COUNT + 1) * randomInt(200);
    const release = await hold(port + PORT_COUNT);
    const ports = Array.from({ length: PORT_COUNT }, (_, index) => port + index);
    if (release && (await Promise.all(ports.map(isFree))).every(Boolean)) return { port, release };
    await release?.();
  }
  throw new Error(`Found no ${PORT_COUNT} free ports in a row`);
}

/**
 * Runs the processes of scripts/cluster on free ports and a new world, and resolves once all are ready.
 * `game` is the text of a game.toml. `env` has further settings for every process.
 */
export async function startCluster({ game, env = {} }) {
  const [{ port, release }, token] = [await reservePorts(), randomUUID()];
  const folder = await mkdtemp(join(tmpdir(), 'marchland-cluster-'));
  await writeFile(join(folder, 'game.toml'), game);
  const shell = spawn(SHELL, [folder, String(port)], {
    env: {
      ...process.env,
      CLUSTER_BIN: BINARY,
      CLUSTER_AREAS: '0',
      MARCHLAND_GAME: folder,
      MARCHLAND_ADMIN_TOKEN: token,
      ...env,
    },
  });
  const exited = once(shell, 'close');
  const answers = createInterface(shell.stdout)[Symbol.asyncIterator]();
  let complaints = '';
  shell.stderr.on('data', (text) => (complaints += text));
  // A shell that has gone is reported by the command that gets no answer.
  shell.stdin.on('error', () => {});

  async function run(...words) {
    shell.stdin.write(`${words.join(' ')}\n`);
    const deadline = setTimeout(() => shell.kill(), PATIENCE_MS);
    const { done: hasGone } = await answers.next();
    clearTimeout(deadline);
    if (!hasGone) return;
    await exited;
    throw new Error(`The cluster failed to ${words.join(' ')}:\n${complaints}`);
  }

  const logOf = (name) => readFile(join(folder, `${name}.log`), 'utf8');

  async function stop() {
    shell.stdin.end();
    // It reads no input while it waits for a process to be ready.
    shell.kill();
    await exited;
    await release();
    await rm(folder, { recursive: true, force: true });
  }

  await run('bring_up', 'nats', 'redis', ...SERVICES).catch(async (error) => {
    await stop();
    throw error;
  });
  return {
    ...addressesAt(port),
    admin: adminAt(port + 1, token),
    /** Resolves once the process is ready. */
    start: (name) => run('bring_up', name),
    /** Resolves once the process is gone. `signal` is as 'KILL'. */
    end: (name, signal) => run('end', name, signal),
    /** The process that has this node id. */
    async zoneNodeWith(id) {
      for (const name of ZONE_NODES) if ((await logOf(name)).includes(`is running node="${id}"`)) return name;
      throw new Error(`No zone node has the id ${id}`);
    },
    stop,
  };
}
