// Finds programs, and runs them to their end.

import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import path from 'node:path';

export const ROOT = path.resolve(import.meta.dirname, '../../..');

/** Debian keeps nats-server in /usr/sbin, and scripts/install-deploy-tools fills target/tools/bin. */
export const PATH = [process.env.PATH, '/usr/sbin', path.join(ROOT, 'target/tools/bin')].join(path.delimiter);

/** Where a program is on this machine. Only the last part of `name` counts, as images keep theirs elsewhere. */
export function locate(name) {
  const program = path.basename(name);
  const candidates =
    program === 'marchland'
      ? [path.resolve(ROOT, process.env.MARCHLAND_BIN || 'target/debug/marchland')]
      : PATH.split(path.delimiter).map((folder) => path.join(folder, program));
  const found = candidates.find((candidate) => existsSync(candidate));
  if (!found) throw new Error(`${program} was not found: scripts/check-deploy builds or installs it`);
  return found;
}

/** Resolves to `{ code, stdout, stderr, bytes }`, where `bytes` is standard output undecoded. */
export function run([program, ...args], { env = {}, cwd = ROOT, input = '', timeout = 120_000 } = {}) {
  return new Promise((resolve, reject) => {
    const child = spawn(locate(program), args, { env: { PATH, ...env }, cwd, timeout, killSignal: 'SIGKILL' });
    const [out, err] = [[], []];
    child.stdout.on('data', (chunk) => out.push(chunk));
    child.stderr.on('data', (chunk) => err.push(chunk));
    // A program may end without reading its input; its exit code tells how it went.
    child.stdin.on('error', () => {}).end(input);
    child.on('error', reject).on('close', (code, signal) => {
      const bytes = Buffer.concat(out);
      resolve({ code: code ?? signal, stdout: bytes.toString(), stderr: Buffer.concat(err).toString(), bytes });
    });
  });
}

/** Resolves to the standard output of a command that must succeed. */
export async function output(command, options) {
  const { code, stdout, stderr } = await run(command, options);
  if (code !== 0) throw new Error(`${command.join(' ')} ended with ${code}:\n${stdout}${stderr}`);
  return stdout;
}
