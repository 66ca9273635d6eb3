import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

import { BINARY } from '../../web/testing/server.js';
import { until } from '../../web/testing/wait.js';

const here = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

const COMMANDS = {
  javascript: [process.execPath, here('puppet.js')],
  rust: [join(dirname(BINARY), 'examples/puppet')],
  csharp: [here('csharp/run')],
  mono: [here('csharp/run'), '--mono'],
};

export const SDKS = process.env.SDKS?.split(',') ?? Object.keys(COMMANDS);

/** Ends the wait for a puppet that hangs. */
const PATIENCE_MS = 60_000;

/** It ends with the test. `ask` resolves with the words of the answer, or rejects with an error that has its `code`. */
export function startPuppet(test, sdk) {
  const [program, ...args] = COMMANDS[sdk];
  const child = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  const [waiting, gone] = [new Map(), new AbortController()];
  let count = 0;
  test.after(() => child.kill('SIGKILL'));
  for (const event of ['error', 'exit']) child.on(event, (cause) => gone.abort(cause ?? 'a signal'));
  child.stdin.on('error', () => {});
  createInterface(child.stdout).on('line', (line) => {
    const [number, ...words] = line.trim().split(' ');
    waiting.get(number)?.(words);
  });

  async function ask(...request) {
    const [number, what] = [String(++count), `${sdk}, asked to ${request.join(' ').slice(0, 80)}`];
    const signal = AbortSignal.any([gone.signal, AbortSignal.timeout(PATIENCE_MS)]);
    child.stdin.write(`${number} ${request.join(' ')}\n`);
    const [outcome, ...words] = await new Promise((resolve, reject) => {
      const fail = () => reject(new Error(`${what}, has ended or hangs: ${signal.reason}`));
      waiting.set(number, resolve);
      if (signal.aborted) fail();
      signal.addEventListener('abort', fail);
    });
    if (outcome !== 'ok') throw Object.assign(new Error(`${what}: ${words.join(' ')}`), { code: words[0] });
    return words;
  }

  /** Asks until `holds` is true of the answer, or the answer is those words. */
  async function wait(request, holds) {
    let words;
    const check = typeof holds === 'string' ? (it) => it.join(' ') === holds : holds;
    await until(`${sdk} has ${request}: ${holds}`, async () => check((words = await ask(request)))).catch((cause) =>
      assert.fail(`${cause.message}; it has: ${words}`),
    );
    return words;
  }

  return { sdk, ask, wait, numbers: async (...request) => (await ask(...request)).map(Number) };
}

/** Runs the scenario with a puppet of each SDK, all at once. */
export const withEach = (puppets, scenario) => Promise.all(puppets.map(scenario));

export function assertNear(actual, expected, tolerance, what) {
  const isNear = actual.length === expected.length && actual.every((it, index) => Math.abs(it - expected[index]) <= tolerance);
  assert.ok(isNear, `${what}: ${actual}, not ${expected}`);
}
