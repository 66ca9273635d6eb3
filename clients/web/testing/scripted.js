import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

import { startServer } from './server.js';

async function writeFolder(files) {
  const folder = await mkdtemp(join(tmpdir(), 'marchland-game-'));
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content);
  }
  return folder;
}

/** A folder with these files, by path, which is removed after the test. */
export async function folderOf(test, files) {
  const folder = await writeFolder(files);
  test.after(() => rm(folder, { recursive: true }));
  return folder;
}

/**
 * Runs a game that has one script, and perhaps other files, by path. `rewrite` saves another game.toml, which
 * the server then reloads. `args` are further flags.
 */
export async function startScripted(game, script, files = {}, args = []) {
  const folder = await writeFolder({ 'game.toml': game, 'scripts/main.luau': script, ...files });
  const rewrite = (text) => writeFile(join(folder, 'game.toml'), text);
  const remove = () => rm(folder, { recursive: true, force: true });
  try {
    const server = await startServer({ args: ['--game', folder, ...args] });
    return { ...server, folder, rewrite, stop: () => server.stop().then(remove) };
  } catch (error) {
    await remove();
    throw error;
  }
}
