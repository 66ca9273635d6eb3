import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { startServer } from '../../../testing/server.js';

/** Runs a game that has one script. `rewrite` saves another game.toml, which the server then reloads. */
export async function startScripted(game, script) {
  const folder = await mkdtemp(join(tmpdir(), 'marchland-game-'));
  const rewrite = (text) => writeFile(join(folder, 'game.toml'), text);
  const remove = () => rm(folder, { recursive: true, force: true });
  await mkdir(join(folder, 'scripts'));
  await Promise.all([rewrite(game), writeFile(join(folder, 'scripts/main.luau'), script)]);
  try {
    const server = await startServer({ args: ['--game', folder] });
    return { ...server, rewrite, stop: () => server.stop().then(remove) };
  } catch (error) {
    await remove();
    throw error;
  }
}
