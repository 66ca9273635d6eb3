import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { access, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

import { until } from './wait.js';

export const BINARY =
  process.env.MARCHLAND_BIN ?? fileURLToPath(new URL('../../../target/debug/marchland', import.meta.url));

const KEPT_OUTPUT = 20_000;

/**
 * Runs `marchland dev` on free ports and a new world, and resolves once it takes logins.
 * `game` is the text of a game.toml; without it, the default game runs. `args` are further flags.
 */
export async function startServer({ game, args = [] } = {}) {
  await access(BINARY).catch(() => {
    throw new Error(`There is no server at ${BINARY}: run \`cargo build\`, or set MARCHLAND_BIN`);
  });
  const folder = await mkdtemp(join(tmpdir(), 'marchland-'));
  const flags = ['--listen', '127.0.0.1:0', '--admin-listen', '127.0.0.1:0', '--data', join(folder, 'data')];
  if (game !== undefined) {
    await writeFile(join(folder, 'game.toml'), game);
    flags.push('--game', folder);
  }
  const child = spawn(BINARY, ['dev', ...flags, ...args], { stdio: ['ignore', 'pipe', 'pipe'] });
  const exited = once(child, 'close');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (text) => (output = (output + text).slice(-KEPT_OUTPUT)));
  }
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);

  /** Kills it, which is also how a test makes it crash. */
  async function stop() {
    process.off('exit', kill);
    kill();
    await exited;
    await rm(folder, { recursive: true, force: true });
  }

  try {
    const port = await until('the server says where it listens', () => {
      if (child.exitCode !== null) throw new Error(`The server ended with status ${child.exitCode}`);
      return Number(output.match(/ws:\/\/127\.0\.0\.1:(\d+)\/ws/)?.[1]);
    });
    const addresses = addressesAt(port);
    const info = () => fetch(`${addresses.httpUrl}info`).then((response) => response.json());
    await until('the server is ready', async () => (await info()).ready);
    const [, adminPort, token] = await until('the server says where its console is', () =>
      output.match(/127\.0\.0\.1:(\d+)\/console\/(?:#token=(\S+))?\n/),
    );
    return { ...addresses, admin: adminAt(Number(adminPort), token), stop };
  } catch (cause) {
    await stop();
    throw new Error(`${cause.message}\n${output}`, { cause });
  }
}

/** An admin port, with its token. `call` resolves with the API's JSON, and rejects with a refusal. */
export function adminAt(port, token) {
  const url = `http://127.0.0.1:${port}/`;
  async function call(method, path, body) {
    const request = { method, headers: { Authorization: `Bearer ${token}` }, body: JSON.stringify(body) };
    const response = await fetch(`${url}admin/v1/${path}`, request);
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${text}`);
    return text ? JSON.parse(text) : undefined;
  }
  return { port, url, token, call };
}

/** A counter on an admin port, as those of its counts that are not 0, by the value of its one label, or by ''. */
export async function countsAt(port, name) {
  const text = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
  const lines = text.matchAll(new RegExp(`^${name}(?:\\{\\w+="(.*)"\\})? ([1-9]\\d*)$`, 'gm'));
  return Object.fromEntries([...lines].map(([, label = '', count]) => [label, Number(count)]));
}

export function addressesAt(port) {
  return { port, url: `ws://127.0.0.1:${port}/ws`, httpUrl: `http://127.0.0.1:${port}/` };
}
