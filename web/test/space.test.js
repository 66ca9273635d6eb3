import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { launchBrowser } from '../../clients/web/testing/browser.js';
import { HUMP } from '../../clients/web/testing/gltf.js';
import { startScripted } from '../../clients/web/testing/scripted.js';
import { until } from '../../clients/web/testing/wait.js';
import { Player } from './support/player.js';

const SITE = `
view.distance = 2
npcs.dog = { name = "Dog", faction = "town", behaviour = "scripted" }

[zones.overworld]
bounds.size = [256, 256]
chunk_size = 32
terrain = { amplitude = 0, holes = [{ centre = [-40, 0], size = [16, 16] }] }
spawn = { centre = [10, 10], size = [1, 1] }
models.hump = { file = "models/hump.gltf", at = [34, 0] }
solids.deck = { at = [10, 0], elevation = 3, asset = "planks", shape = { width = 6, depth = 6, height = 0.5 } }
solids.bed = { at = [-40, 0], elevation = -7, shape = { width = 30, depth = 30, height = 1 } }
water.volumes.pool = { at = [-40, 0], elevation = -6, shape = { width = 30, depth = 30, height = 5.9 } }
`;

const SCRIPT = `
Events.onClient("go", function(player, to) player.character:teleport(vector.create(to.x, to.y, to.z)) end)
Events.onClient("wall", function(player)
  local position = player.character.position + vector.create(0, 0, 3)
  local solid = { width = 8, depth = 0.4, height = 6 }
  return Entity.spawn({ prop = "stonework", position = position, solid = solid })
end)
Events.onClient("open", function(_, wall) wall.solid = nil end)
`;

/** Runs in the page: the colour that the latest frame has at a place in the world, if that is in front. */
function colourAt([x, y, z]) {
  const { camera, frame, renderer, scene } = globalThis.marchland;
  if (!camera.project(x, y, z)) return undefined;
  // A canvas can be read only in the task that drew it.
  renderer.draw(frame, scene.atmosphere);
  const pen = new OffscreenCanvas(camera.width, camera.height).getContext('2d');
  pen.drawImage(document.getElementById('world'), 0, 0, camera.width, camera.height);
  const [red, green, blue] = pen.getImageData(camera.projected.x, camera.projected.y, 1, 1).data;
  return { red, green, blue };
}

const isRed = ({ red, green }) => red > 3 * green;
const isWood = ({ red, green, blue }) => red > green && green > blue;
const isGrass = ({ red, green, blue }) => green > red && red > blue;
const isBlue = ({ red, blue }) => blue > red + 20;

describe('the page in three dimensions', { timeout: 300_000 }, () => {
  let server, browser;
  before(async () => {
    server = await startScripted(SITE, SCRIPT, HUMP);
    browser = await launchBrowser();
  });
  after(() => Promise.all([browser?.close(), server?.stop()]));

  async function playerAt(t, name, to) {
    const player = await Player.join(t, browser, server, name);
    await emit(player, 'go', to);
    await until('it is there', async () => (await player.own()).teleports > 0);
    return player;
  }

  const emit = ({ page }, ...event) => page.evaluate((it) => globalThis.marchland.client.emit(...it), event);

  /** Resolves with the colour. */
  const shows = ({ page }, place, isRight) =>
    until(`the colour at ${place} passes ${isRight}`, async () => {
      const colour = await page.evaluate(colourAt, place);
      return colour && isRight(colour) && colour;
    });

  test('a solid in the air, a model and the overlay’s navmesh are drawn where they are', async (t) => {
    const ada = await playerAt(t, 'Ada', { x: 10, y: 0, z: 8 });
    await shows(ada, [12, 3.25, 3], isWood);
    await shows(ada, [12, 0.8, 3], isGrass);
    await emit(ada, 'go', { x: 40, y: 0, z: 8 });
    await shows(ada, [41.5, 2, 0], isRed);

    const grass = await shows(ada, [43, 0, 8], isGrass);
    const isMoreOrange = ({ red }) => red > grass.red + 8;
    await ada.page.keyboard.press('KeyO');
    await shows(ada, [43, 0, 8], isMoreOrange);
    await ada.page.keyboard.press('KeyO');
    await shows(ada, [43, 0, 8], ({ red }) => red === grass.red);
    assert.deepEqual(await ada.takeErrors(), []);
  });

  test('the camera stays in front of a built wall, until that loses its solid', async (t) => {
    const ada = await playerAt(t, 'Bea', { x: 10, y: 0, z: 40 });
    const eye = () => ada.page.evaluate(() => globalThis.marchland.camera.eye[2]);
    const { id } = await emit(ada, 'wall');
    await until('the camera is within', async () => (await eye()) < 42.8);
    await ada.page.evaluate((wall) => {
      const { client } = globalThis.marchland;
      return client.emit('open', client.replica.entities.get(wall));
    }, id);
    await until('the camera is back', async () => (await eye()) > 49);
    assert.deepEqual(await ada.takeErrors(), []);
  });

  test('water shows through a hole in the ground, and keys dive and rise in it', async (t) => {
    const ada = await playerAt(t, 'Cy', { x: -40, y: 0, z: 10 });
    await shows(ada, [-37, 0, 4], isBlue);
    await shows(ada, [-37, 0, 10], isGrass);
    await ada.walk('KeyW', ({ z }) => z < 4);
    await ada.holding(['KeyC'], () => until('it is deep', async () => (await ada.own()).position.y < -5));
    const outswimsBuoyancy = async () => (await ada.own()).motion.velocity.y > 2;
    await ada.holding(['Space'], () => until('it swims up', outswimsBuoyancy));
    assert.deepEqual(await ada.takeErrors(), []);
  });
});
