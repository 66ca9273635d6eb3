import assert from 'node:assert/strict';
import { test } from 'node:test';

import { startProxy } from '../../testing/proxy.js';
import { startScripted } from '../../testing/scripted.js';
import { join, yard } from './support/play.js';

const MODEL = '{"asset":{"version":"2.0"}}';

test("a game's art has URLs on the gateway in use", { timeout: 120_000 }, async (t) => {
  const server = await startScripted(yard(10), '', { 'assets/npcs/wolf.gltf': MODEL });
  const proxy = await startProxy(server.port);
  t.after(() => Promise.all([proxy.stop(), server.stop()]));
  const ada = await join(t, [proxy.url, server.url]);
  assert.deepEqual(Object.keys(ada.catalogue.assets), ['npcs/wolf.gltf']);
  assert.deepEqual(['npcs/fox.gltf', 'constructor'].map((path) => ada.assetUrl(path)), [undefined, undefined]);
  assert.ok(ada.assetUrl('npcs/wolf.gltf').startsWith(`${proxy.httpUrl}assets/`));

  proxy.refuse(true);
  proxy.cut();
  await ada.until(() => ada.assetUrl('npcs/wolf.gltf').startsWith(server.httpUrl));
  assert.equal(await (await fetch(ada.assetUrl('npcs/wolf.gltf'))).text(), MODEL);
});
