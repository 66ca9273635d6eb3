import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

import { BINARY, startServer } from '../web/testing/server.js';

const run = promisify(execFile);
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

test('the C example plays, and the leak checker finds nothing', async (it) => {
  const [folder, server] = [await mkdtemp(join(tmpdir(), 'marchland-c-')), await startServer({ args: ['--game', here('game')] })];
  it.after(() => Promise.all([server.stop(), rm(folder, { recursive: true })]));
  const [program, libraries] = [join(folder, 'walk'), join(dirname(BINARY), 'deps')];
  await run('cc', [
    ...['-std=gnu11', '-Wall', '-Wextra', '-Wconversion', '-Werror', '-fsanitize=address,undefined', '-fno-sanitize-recover'],
    ...[here('../c/examples/walk.c'), '-I', here('../c/include'), '-o', program],
    ...['-L', libraries, `-Wl,-rpath,${libraries}`, '-lmarchland_c'],
  ]);

  const { stdout, stderr } = await run(program, [server.url], { timeout: 60_000 });
  assert.match(stdout, /^In view: 1 entities\nWalked to -\d+\.\d, 1\d\.\d\nHeard: Here I am\n$/);
  assert.equal(stderr, '');

  await server.stop();
  await assert.rejects(run(program, [server.url]), { code: 1, stderr: /^\{[^\n]*FAILURE_KIND_UNREACHABLE[^\n]*\}\n$/ });
});
