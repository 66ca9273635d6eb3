import assert from 'node:assert/strict';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { after, afterEach, before, describe, test } from 'node:test';

import { launchBrowser } from '../../clients/web/testing/browser.js';
import { startScripted } from '../../clients/web/testing/scripted.js';
import { until } from '../../clients/web/testing/wait.js';
import { BLUE, CORNERS, GREEN, Model, RED, panel, png } from './support/models.js';
import { NORTH, Player } from './support/player.js';

const GAME = `
view.distance = 2
players.starting_items = { gem = 2, flint = 1 }
items = { gem = {}, flint = {} }
bodies.blue = { shape = { width = 0.4, depth = 0.4, height = 0.4 } }
npcs.wolf = { asset = "beasts/wolf.glb", behaviour = "idle" }
npcs.giant = { faction = "boss", enemies = [], behaviour = "idle", movement = { radius = 1.2, height = 5 } }

[objects.blue]
per_chunk = [0, 0]
resource = "flint"
yields = [1, 1]
harvest_time = 0.1
respawn_time = 600

[zones.overworld]
bounds.size = [512, 512]
chunk_size = 32
terrain.amplitude = 0
# The camera follows the player, and from half a metre aside the outermost things are out of the picture.
spawn = { centre = [0, 0], size = [0.01, 0.01] }
placed.ore = { object = "blue", at = [-3, -2] }
solids.shed = { asset = "house", at = [-7, -2], shape = { width = 1, depth = 1, height = 1 } }
solids.post = { asset = "blue", at = [-11, -4], shape = { radius = 0.2, height = 1 } }
models.keep = { file = "assets/keep.glb", at = [11, -4] }
spawners.wolf = { npc = "wolf", at = [3, -2] }
spawners.body = { body = "blue", at = [7, -2] }
spawners.giant = { npc = "giant", at = [0, 103] }
`;

const SCRIPT = `
local function at(place) return vector.create(place[1], place[2], place[3]) end
Events.onClient("go", function(player, to) player.character:teleport(at(to)) end)
Events.onClient("prop", function(_, it)
  return Entity.spawn({ prop = it.asset, position = at(it.at), solid = it.solid })
end)
Entity.declare("open", "public")
Events.onClient("open", function(_, prop) prop:set("open", true) end)
Events.onClient("fire", function(player)
  local from, north = vector.create(0, 4, -2), vector.create(0, 0, -1)
  player.character:fire({ asset = "blue", speed = 1, range = 30, from = from, direction = north })
end)
`;

const CLEAR = [0, 0, 0, 0];
const [HERE, AWAY] = [[0, 0, 0], [0, -9, 0]];

/** Two nodes carry a one-sided panel 3 m up, and mirror it. */
function nested() {
  const model = new Model();
  const child = model.add('nodes', { mesh: model.mesh(RED), scale: [-1, 1, 1], translation: [0, 1, 0] });
  return model.root({ children: [child], matrix: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 2, 0, 1] }).glb();
}

/** A strip below a fan, neither with indices. */
function unindexed() {
  const model = new Model();
  const POSITION = model.accessor(Float32Array, [0, 1, 3, 2].map((at) => CORNERS[at]));
  model.root({ mesh: model.mesh(RED, { attributes: { POSITION }, indices: undefined, mode: 5 }) });
  const fan = model.mesh(BLUE, { indices: undefined, mode: 6 });
  return model.root({ mesh: fan, translation: [0, 3, 0] }).text();
}

/** Below, positions interleaved with red as normalised bytes. Above, positions that are all sparse. */
function packed() {
  const model = new Model();
  const vertices = CORNERS.flatMap((it) => [...new Uint8Array(Float32Array.from(it).buffer), 255, 9, 9, 255]);
  const shared = { bufferView: model.view(Uint8Array.from(vertices), { byteStride: 16 }), count: 4 };
  const points = { componentType: 5126, type: 'VEC3', count: 4 };
  const colours = { componentType: 5121, type: 'VEC4', normalized: true };
  const attributes = {
    POSITION: model.add('accessors', { ...shared, ...points }),
    COLOR_0: model.add('accessors', { ...shared, ...colours, byteOffset: 12 }),
  };
  const sparse = {
    count: 4,
    indices: { bufferView: model.view(Uint8Array.of(0, 1, 2, 3)), componentType: 5121 },
    values: { bufferView: model.view(Float32Array.from(CORNERS.flat())) },
  };
  const POSITION = model.add('accessors', { ...points, sparse });
  model.root({ mesh: model.mesh(undefined, { attributes }) });
  return model.root({ mesh: model.mesh(BLUE, { attributes: { POSITION } }), translation: [0, 3, 0] }).glb();
}

/** A blue panel, and in front of it one whose image is cut out by its alpha. */
function masked(image) {
  const model = new Model();
  const sampler = model.add('samplers', { magFilter: 9728 });
  const index = model.add('textures', { source: model.add('images', image(model)), sampler });
  const material = { pbrMetallicRoughness: { baseColorTexture: { index } }, alphaMode: 'MASK' };
  const TEXCOORD_0 = model.accessor(Float32Array, [[0, 1], [1, 1], [1, 0], [0, 0]]);
  model.root({ mesh: model.mesh(undefined, { attributes: { TEXCOORD_0 }, material }), scale: [1.5, 1, 1] });
  return model.root({ mesh: model.mesh(BLUE), translation: [0, 0, -0.1], scale: [1.5, 1, 1] });
}
const BANNER = masked(() => ({ uri: '../shared%20art/cloth.png' }));

function hiding() {
  const model = panel(BLUE);
  const child = model.add('nodes', { mesh: model.mesh(RED), translation: [0, 0, 0.1] });
  return model.root({ name: 'Hull-ColOnly.001', children: [child] }).glb();
}

/** A skin whose red panel shows while it idles, and whose blue one while it walks. */
function skinned() {
  const model = new Model().root({ translation: AWAY }).root({ translation: AWAY });
  const bind = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -5, 0, 1];
  const inverseBindMatrices = model.accessor(Float32Array, [bind, bind]);
  const skin = model.add('skins', { joints: [0, 1], inverseBindMatrices });
  for (const [joint, colour] of [RED, BLUE].entries()) {
    const attributes = {
      JOINTS_0: model.accessor(Uint8Array, Array(4).fill([0, joint, 0, 0])),
      WEIGHTS_0: model.accessor(Uint8Array, Array(4).fill([0, 255, 0, 0]), { normalized: true }),
    };
    const mesh = model.mesh(colour, { attributes, material: { doubleSided: true } });
    // A skinned node's own transform does not count.
    model.root({ mesh, skin, translation: AWAY });
  }
  const bound = [[0, 5, 0], [0, 5, 0]];
  model.clip('Walk_Backwards_Slowly', {});
  return model.clip('Armature|IDLE', { 0: bound }).clip('Rig|Walking', { 1: bound }).glb();
}

function broken(change) {
  const model = panel(RED);
  change(model.gltf);
  return model.glb();
}

/** Each file, and what the warning about it says. */
const DAMAGED = {
  'cut.glb': [panel(RED).glb().subarray(0, -20), /cut short/],
  'junk.gltf': ['<html>', /damaged/],
  'lonely.gltf': [panel(RED).text('gone.bin'), /"gone.bin", which is not in assets/],
  'draco.glb': [broken((it) => (it.extensionsRequired = ['KHR_draco_mesh_compression'])), /KHR_draco/],
  'cycle.glb': [broken((it) => (it.nodes[0].children = [0])), /not a tree/],
  'huge.glb': [broken((it) => (it.accessors[0].count = 2e9)), /over 1,000,000 vertices/],
  'stray.glb': [broken((it) => (it.accessors[0].count = 2)), /a vertex that is not there/],
  'nan.glb': [broken((it) => (it.nodes[0].rotation = [0, 0, 0, 0])), /not a number/],
};

const ASSETS = {
  ...Object.fromEntries(Object.entries(DAMAGED).map(([path, [content]]) => [path, content])),
  'Knight.glb': skinned(),
  'beasts/wolf.glb': panel(BLUE).glb(),
  'blue.glb': panel(BLUE).glb(),
  'blue-depleted.glb': panel(RED).glb(),
  'house.glb': panel(RED).glb(),
  'gem.gltf': panel(BLUE).root({ mesh: 0, rotation: [0, 1, 0, 1] }).text(),
  'keep.glb': masked((model) => ({ bufferView: model.view(png(RED)), mimeType: 'image/png' })).glb(),
  'nested.glb': nested(),
  'unindexed.gltf': unindexed(),
  'packed.glb': packed(),
  'hiding.glb': hiding(),
  'flags/banner.gltf': BANNER.text('./banner%20data.bin'),
  'flags/banner data.bin': BANNER.buffer,
  'shared art/cloth.png': png(RED, CLEAR),
  'hatch.glb': panel(RED).clip('Open', { 0: [HERE, [0, 3, 0]] }).glb(),
  'icons/gem.png': png(BLUE),
  'icons/flint.png': 'not an image',
};

/** Runs in the page: the pure colours among the pixels around a place, or around a spot on an entity. */
function huesAt([[x, y, z], kind, side]) {
  const { camera, frame, renderer, scene } = globalThis.marchland;
  const origin = kind ? scene.actors.shown.find(({ entity }) => entity.kind === kind) : { x: 0, y: 0, z: 0 };
  if (!origin || !camera.project(origin.x + x, origin.y + y, origin.z + z)) return [];
  // A canvas can be read only in the task that drew it.
  renderer.draw(frame, scene.atmosphere);
  const canvas = document.getElementById('world');
  const scale = canvas.width / camera.width;
  const [left, top] = [camera.projected.x * scale, camera.projected.y * scale];
  const pen = new OffscreenCanvas(side, side).getContext('2d');
  pen.drawImage(canvas, -Math.round(left - side / 2), -Math.round(top - side / 2));
  const { data } = pen.getImageData(0, 0, side, side);
  return Array.from({ length: side * side }, (_, at) => {
    const [least, middle, most] = [0, 1, 2].sort((a, b) => data[4 * at + a] - data[4 * at + b]);
    const isPure = data[4 * at + most] > 2.5 * data[4 * at + middle] && data[4 * at + least] < 70;
    return isPure ? ['red', 'green', 'blue'][most] : 'other';
  });
}

describe('a game’s own art on the page', { timeout: 300_000 }, () => {
  let server, browser, ada;
  const warnings = [];

  const save = (path, content) => writeFile(join(server.folder, path), content);

  before(async () => {
    const art = Object.entries(ASSETS).map(([path, content]) => [`assets/${path}`, content]);
    server = await startScripted(GAME, SCRIPT, Object.fromEntries(art));
    browser = await launchBrowser();
    // One player does for all, and its window closes with the browser.
    ada = await Player.arrive({ after() {} }, browser);
    ada.page.on('console', (line) => line.text().startsWith('assets/') && warnings.push(line.text()));
    await ada.open(server, { name: 'Ada' });
    await ada.untilPlaying();
  });
  afterEach(async () => assert.deepEqual(await ada.takeErrors(), []));
  after(() => Promise.all([browser?.close(), server?.stop()]));

  const emit = (...event) => ada.page.evaluate((it) => globalThis.marchland.client.emit(...it), event);
  const prop = (asset, at, solid) => emit('prop', { asset, at, solid });

  const shows = (hue, place, kind, side = 1) =>
    until(`${kind ?? 'the world'} is ${hue} at ${place}`, async () =>
      (await ada.page.evaluate(huesAt, [place, kind, side])).includes(hue),
    );

  async function onlyWarningOf(path) {
    const about = () => warnings.filter((it) => it.startsWith(`assets/${path} `));
    await until(`there is a warning of ${path}`, () => about().length > 0);
    assert.equal(about().length, 1);
    return about()[0];
  }

  test('every kind of thing is drawn by its asset', async () => {
    await shows('red', [0, 1, 0], 'player');
    await shows('blue', [3, 1, -2]);
    await shows('blue', [0, 1, 0], 'body');
    await shows('blue', [-3, 1, -2]);
    await shows('red', [-7, 1.5, -2]);
    await shows('blue', [-11, 1.5, -4]);
    // Only the level's art has the texture.
    await shows('red', [11, 1, -4]);
    await prop('blue', [-5, 4, -2], { radius: 0.2, height: 1 });
    await shows('blue', [-5, 5.5, -2]);
    await emit('fire');
    await shows('blue', [0, 1, 0], 'projectile');
    await ada.page.evaluate(() => {
      const { client } = globalThis.marchland;
      return client.harvest(client.replica.objectsNear(client.own.position, 6)[0].id);
    });
    await shows('red', [-3, 1, -2]);
    await emit('go', [-30, 0, 0]);
    await ada.page.evaluate(() => {
      const { client } = globalThis.marchland;
      return client.dropItems([...client.inventory].find(([, { item }]) => item === 'gem')[0], 1);
    });
    await emit('go', [-34, 0, 0]);
    await shows('blue', [0, 1.2, 0], 'ground_item', 3);
  });

  test('nodes, primitives, accessors and textures are read in all their forms', async () => {
    await emit('go', [100, 0, 2]);
    const row = { nested: 91, unindexed: 94, packed: 97, 'flags/banner': 104, hiding: 108 };
    for (const [asset, x] of Object.entries(row)) await prop(asset, [x, 0, 0]);
    await shows('red', [91, 4, 0]);
    await shows('other', [91, 1, 0]);
    for (const x of [94, 97]) {
      for (const [across, up] of [[-0.6, 1.6], [0.6, 1.6], [-0.6, 0.4], [0.6, 0.4]]) {
        await shows('red', [x + across, up, 0]);
        await shows('blue', [x + across, up + 3, 0]);
      }
    }
    await shows('red', [103.2, 1, 0]);
    await shows('blue', [104.8, 1, 0]);
    await shows('blue', [108, 1, 0]);
  });

  test('clips follow what an entity does', async () => {
    await emit('go', [-100, 0, 0]);
    const { id } = await prop('hatch', [-96, 0, -2], { width: 1, depth: 1, height: 1 });
    await shows('red', [-96, 1, -2]);
    await ada.page.evaluate((hatch) => {
      const { client } = globalThis.marchland;
      return client.emit('open', client.replica.entities.get(hatch));
    }, id);
    await shows('red', [-96, 4.6, -2]);
    await shows('other', [-96, 1, -2]);

    await ada.holding([NORTH], () => shows('blue', [0, 1, 0], 'player'));
    await shows('red', [0, 1, 0], 'player');
  });

  test('a large NPC does not hide the character', async () => {
    await emit('go', [0, 0, 100]);
    await shows('other', [0, 4, 0], 'boss');
    await shows('red', [0, 1, 100], undefined, 4);
  });

  test('a file that cannot be used leaves the built-in model, and one warning', async () => {
    await emit('go', [0, 0, -100]);
    for (const path of [...Object.keys(DAMAGED), 'cut']) await prop(path, [4, 0, -102]);
    for (const [path, [, cause]] of Object.entries(DAMAGED)) assert.match(await onlyWarningOf(path), cause);
    const standIns = () =>
      ada.page.evaluate(() => {
        const { shown } = globalThis.marchland.scene.actors;
        return shown.filter(({ x, mesh }) => x === 4 && mesh.count > 0 && mesh.blend === 'solid').length;
      });
    await until('each has a stand-in', async () => (await standIns()) === Object.keys(DAMAGED).length + 1);
  });

  test('items have their icons, and a saved icon or texture shows at once', async () => {
    const iconIs = (colour) =>
      until(`the icon is ${colour}`, () =>
        ada.page.locator('#slots [data-item=gem] img').evaluate((image, wanted) => {
          const pen = new OffscreenCanvas(1, 1).getContext('2d');
          pen.drawImage(image, 0, 0);
          return pen.getImageData(0, 0, 1, 1).data.every((part, at) => part === 255 * wanted[at]);
        }, colour),
      );
    await emit('go', [100, 0, 202]);
    await prop('flags/banner', [104, 0, 200]);
    await shows('red', [103.2, 1, 200]);
    await ada.page.keyboard.press('KeyI');
    await iconIs(BLUE);
    await ada.sees('#slots [data-item=flint] canvas');
    assert.match(await onlyWarningOf('icons/flint.png'), /damaged/);
    await save('assets/shared art/cloth.png', png(GREEN, CLEAR));
    await save('assets/icons/gem.png', png(RED));
    await shows('green', [103.2, 1, 200]);
    await iconIs(RED);
  });
});
