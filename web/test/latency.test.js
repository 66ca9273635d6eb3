import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { launchBrowser } from '../../clients/web/testing/browser.js';
import { startProxy } from '../../clients/web/testing/proxy.js';
import { startServer } from '../../clients/web/testing/server.js';
import { until } from '../../clients/web/testing/wait.js';
import { EAST, NORTH, Player, SOUTH } from './support/player.js';

const SPEED = 5;

/** Going north-east from the start, one meets the wall, slides to its end, and crosses a border at x = 0. */
const HILLS = `
view.distance = 2
movement.speed = ${SPEED}

[zones.overworld]
bounds.size = [512, 512]
chunk_size = 32
region_chunks = 4
terrain = { amplitude = 4, wavelength = 80 }
spawn = { centre = [-22, 70], size = [1, 1] }
solids.wall = { at = [-13, 63], shape = { width = 14, depth = 1, height = 5 } }
`;

/** Runs in the page. After the next key press, `answer` is how far south the next frame has the character. */
function watchNextFrame() {
  const { client, frame, scene } = globalThis.marchland;
  const places = () => ({ drawn: scene.actors.get(client.character).z, told: client.own.position.z });
  const answer = new Promise((resolve) => {
    const onKey = () => {
      const [pressedAt, from] = [performance.now(), places()];
      const onFrame = () => {
        if (frame.now <= pressedAt) return requestAnimationFrame(onFrame);
        const to = places();
        resolve({ drawn: to.drawn - from.drawn, told: to.told - from.told, ms: frame.now - pressedAt });
      };
      requestAnimationFrame(onFrame);
    };
    addEventListener('keydown', onKey, { once: true });
  });
  return { answer };
}

/** Runs in the page. The lists grow with all that the server says of the character. */
function recordWalk() {
  const { client } = globalThis.marchland;
  const record = { velocities: [], corrections: [] };
  client.on('own', ({ motion }) => record.velocities.push({ ...motion.velocity }));
  client.on('correction', (metres) => record.corrections.push(metres));
  return record;
}

describe('with 150 ms of added round trip', { timeout: 300_000 }, () => {
  let server, proxy, browser;
  before(async () => {
    server = await startServer({ game: HILLS });
    proxy = await startProxy(server.port, { roundTripMs: 150 });
    browser = await launchBrowser();
  });
  after(() => Promise.all([browser?.close(), proxy?.stop(), server?.stop()]));

  test('own movement answers in the next frame', async (t) => {
    const ada = await Player.join(t, browser, proxy, 'Ada');
    await ada.drawAtFullRate();
    const watch = await ada.page.evaluateHandle(watchNextFrame);
    const { drawn, told, ms } = await ada.holding([SOUTH], () => watch.evaluate(({ answer }) => answer));

    t.diagnostic(`${ms.toFixed(1)} ms after the key, it was drawn ${drawn.toFixed(3)} m further on`);
    // A frame may be very late on a busy machine, and a client does not make up for all of a long stall.
    const due = (SPEED * Math.min(ms, 100)) / 1000;
    assert.ok(drawn - told > 0.8 * due, `it is drawn ${drawn - told} m ahead of the server, not ${due} m`);
    assert.deepEqual(await ada.takeErrors(), []);
  });

  test('open ground, sliding along a solid and crossing a border need no correction over 10 cm', async (t) => {
    const ada = await Player.join(t, browser, proxy, 'Bea');
    const record = await ada.page.evaluateHandle(recordWalk);
    // East first: if the second key is late, there is more wall on that side.
    await ada.holding([EAST, NORTH], () =>
      until('it is well past the border', async () => {
        const { handoffs, position } = await ada.own();
        return handoffs > 0 && position.x > 10;
      }),
    );
    await ada.untilStanding();

    const { velocities, corrections } = await record.jsonValue();
    const greatest = Math.max(...corrections);
    t.diagnostic(`the greatest of ${corrections.length} corrections was ${greatest.toFixed(6)} m`);
    assert.ok(velocities.some(({ x, z }) => x > 3 && z < -3), 'it never walked freely');
    assert.ok(velocities.some(({ x, z }) => x > 3 && Math.abs(z) < 0.1), 'it never slid along the wall');
    assert.ok(corrections.length > 10 && greatest <= 0.1, `a correction of ${greatest} m`);

    await ada.page.keyboard.press('KeyO');
    const roundTrip = await (await ada.sees('#stat-round-trip', 'ms')).textContent();
    assert.ok(parseInt(roundTrip) >= 145, `the overlay shows a round trip of ${roundTrip}`);
    assert.deepEqual(await ada.takeErrors(), []);
  });
});
