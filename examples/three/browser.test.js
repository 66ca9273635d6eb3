// Follows the README in a copy of the example, outside the repository, and plays it in Chromium.

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { cp, mkdtemp, readFile, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { after, afterEach, before, describe, test } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';

import { launchBrowser } from '../../clients/web/testing/browser.js';
import { packSdk } from '../../clients/web/testing/package.js';
import { startProxy } from '../../clients/web/testing/proxy.js';
import { startServer } from '../../clients/web/testing/server.js';
import { until } from '../../clients/web/testing/wait.js';
import { DRAWN_BY_NAME, namedNodes } from '../../web/test/support/models.js';

const EXAMPLE = fileURLToPath(new URL('.', import.meta.url));

const run = (cwd, program, ...args) =>
  promisify(execFile)(program, args, { cwd }).catch(({ message, stdout }) => assert.fail(message + stdout));

/** Runs in the page. In software, frames, shadows and distant scenery are slow to draw. */
function drawSparingly() {
  const request = requestAnimationFrame;
  globalThis.requestAnimationFrame = (onFrame) =>
    setTimeout(() => {
      const { stage } = globalThis.game;
      stage.renderer.shadowMap.enabled = false;
      stage.camera.far = 20;
      stage.camera.updateProjectionMatrix();
      request(onFrame);
    }, 150);
}

/** Runs in the page: where a player is drawn, with which clip, and how its left leg is turned. */
function drawn(name) {
  const actors = [...(globalThis.game?.world.actors.shown.values() ?? [])];
  const { figure, position } = actors.find(({ entity }) => entity.name === name) ?? {};
  const clip = figure?.playing?.getClip().name;
  return clip && { z: position.z, clip, leg: figure.getObjectByName('legL').rotation.x };
}

describe('the three.js starter', { timeout: 600_000 }, () => {
  let folder, project, server, proxy, site, browser, context, ada, bob;
  const errors = [];

  async function visit(name) {
    const page = await context.newPage();
    page.on('pageerror', (error) => errors.push(error.stack));
    page.on('console', (line) => /^(assets\/|THREE)/.test(line.text()) && errors.push(line.text()));
    await page.goto(`${site.resolvedUrls.local[0]}?name=${name}`);
    return page;
  }

  const sees = (page, name, isRight = () => true) =>
    until(`${name} is drawn, and ${isRight}`, async () => {
      const figure = await page.evaluate(drawn, name);
      return figure && isRight(figure) && figure;
    });

  before(async () => {
    folder = await mkdtemp(join(tmpdir(), 'marchland-three-'));
    project = join(folder, 'my-game');
    const filter = (path) => !['node_modules', 'dist', '.world'].includes(basename(path));
    await cp(EXAMPLE, project, { recursive: true, filter });
    const quietly = ['--prefer-offline', '--no-audit', '--no-fund'];
    const installing = run(project, 'npm', 'ci', ...quietly);
    const [sdk] = await Promise.all([packSdk(join(folder, 'marchland')), installing]);
    await run(project, 'npm', 'install', sdk, ...quietly);

    await writeFile(join(project, 'game/assets/named.glb'), namedNodes().glb());
    server = await startServer({ args: ['--game', join(project, 'game')] });
    proxy = await startProxy(server.port);
    process.env.VITE_GATEWAY = proxy.httpUrl;
    await Promise.all(['check', 'build'].map((script) => run(project, 'npm', 'run', script)));
    const { preview } = await import(pathToFileURL(join(project, 'node_modules/vite/dist/node/index.js')));
    site = await preview({ root: project, preview: { host: '127.0.0.1', port: 0 } });

    browser = await launchBrowser();
    context = await browser.newContext({ viewport: { width: 640, height: 400 }, deviceScaleFactor: 0.25 });
    await context.addInitScript(drawSparingly);
    [ada, bob] = await Promise.all(['Ada', 'Bob'].map(visit));
  });
  afterEach(() => assert.deepEqual(errors.splice(0), []));
  after(async () => {
    await browser?.close();
    await Promise.all([site?.close(), proxy?.stop(), server?.stop()]);
    await rm(folder, { recursive: true, force: true });
  });

  test('two players see each other walk and run', async () => {
    const walks = [[ada, 'Ada', bob, 'walk', ['KeyS']], [bob, 'Bob', ada, 'run', ['KeyS', 'ShiftLeft']]];
    for (const [page, name, watcher, gait, keys] of walks) {
      await sees(page, name);
      const start = await sees(watcher, name, ({ clip }) => clip === 'idle');
      for (const key of keys) await page.keyboard.down(key);
      const strides = ({ z, clip, leg }) => z > start.z + 1 && clip === gait && Math.abs(leg) > 0.2;
      await Promise.all([page, watcher].map((viewer) => sees(viewer, name, strides)));
      for (const key of keys) await page.keyboard.up(key);
      await sees(watcher, name, ({ clip, leg }) => clip === 'idle' && Math.abs(leg) < 0.01);
    }
    await ada.locator('#labels').getByText('Ada').waitFor();
  });

  test('one who leaves is freed', async () => {
    // The renderer's count of textures would not do: it grows whenever a sheep first strays into the picture.
    const skeleton = await ada.evaluateHandle(() => {
      const actors = [...globalThis.game.world.actors.shown.values()];
      const { figure } = actors.find(({ entity }) => entity.name === 'Bob');
      return figure.getObjectByProperty('isSkinnedMesh', true).skeleton;
    });
    const hasTexture = () => skeleton.evaluate(({ boneTexture }) => boneTexture !== null);
    await until('Bob’s skeleton has a texture', hasTexture);
    await bob.evaluate(() => globalThis.game.client.leave());
    await bob.getByText('Disconnected').waitFor();
    await bob.close();
    await until('Bob has gone', async () => !(await ada.evaluate(drawn, 'Bob')));
    assert.deepEqual(await ada.locator('#labels div').allTextContents(), ['Ada']);
    assert.equal(await hasTexture(), false);
  });

  test('the camera stays on the character’s side of a wall', async () => {
    const id = await ada.evaluate(() => globalThis.game.client.character);
    // 2 m north of the windmill, which is then between the character and the camera.
    const position = { x: -3, z: -25.5 };
    await server.admin.call('POST', `players/${id}/teleport`, { zone: 'overworld', position });
    await sees(ada, 'Ada', ({ z }) => z < -25);
    const eye = await ada.evaluate(() => globalThis.game.stage.camera.position.z);
    assert.ok(eye > -25.5 && eye < -23.5, `the camera is at z = ${eye}`);
  });

  test('a node is drawn or not by its name, as the server reads it', async () => {
    const names = await ada.evaluate(async () => {
      const { art, stage } = globalThis.game;
      const seen = [];
      (await art.model('named')).scene.traverseVisible((node) => {
        if (node.isMesh && node.layers.test(stage.camera.layers)) seen.push(node.userData.name);
      });
      return seen;
    });
    assert.deepEqual(names.sort(), DRAWN_BY_NAME);
  });

  test('trouble is shown, and a reload brings the same character back', async () => {
    const character = () => until('it plays', () => ada.evaluate(() => globalThis.game?.client.character));
    const first = await character();
    proxy.refuse(true);
    proxy.cut();
    await ada.getByText('Reconnecting').waitFor();
    await ada.reload();
    await ada.getByText('Waiting for').waitFor();
    proxy.refuse(false);
    assert.equal(await character(), first);
  });

  test('the models are valid, and are those that the script makes', async () => {
    await rm(join(project, 'game/assets'), { recursive: true });
    await run(project, 'npm', 'run', 'art');
    for (const path of await readdir(join(EXAMPLE, 'game'), { recursive: true })) {
      if (!/\.(glb|svg)$/.test(path)) continue;
      const read = (root) => readFile(join(root, 'game', path));
      const [kept, made] = await Promise.all([EXAMPLE, project].map(read));
      assert.ok(kept.equals(made), `${path} is out of date: run \`npm run art\``);
    }
  });
});
