// usage: node benches/page.js [SECONDS]
//
// Opens the page in Chromium with 1,000 moving NPCs in the picture, and prints script time and frame rate.
// MARCHLAND_BIN is the server (target/release/marchland), and CHROMIUM the browser (chromium on the PATH).
// It draws in software unless GPU=1, which opens a window.

import { execFileSync } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { setTimeout as pause } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

import { chromium } from 'playwright-core';

const WARM_UP_MS = 8000;
const QUIET = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
];
const SOFTWARE = ['--use-angle=swiftshader', '--enable-unsafe-swiftshader'];

const seconds = Number(process.argv[2] ?? 20);
if (!(seconds > 0)) {
  console.error('usage: node benches/page.js [SECONDS]');
  process.exit(2);
}
process.env.MARCHLAND_BIN ??= fileURLToPath(new URL('../target/release/marchland', import.meta.url));
const { startServer } = await import('../clients/web/testing/server.js');

/**
 * Runs in the page before its own scripts, and times each callback that draws a frame or takes a message.
 * Without `drawing`, WebGL's draw calls do nothing, so that frames come as often as a GPU would let them.
 */
function instrument(drawing) {
  const samples = (globalThis.samples = { frames: [], messages: [] });
  const progress = () => [globalThis.marchland?.stats.frames, globalThis.marchland?.client.bytesReceived];
  const timed = (list, index, callback) =>
    function (...values) {
      const [before, began] = [progress()[index], performance.now()];
      callback.apply(this, values);
      if (progress()[index] !== before) list.push(performance.now() - began);
    };
  const request = requestAnimationFrame;
  globalThis.requestAnimationFrame = (callback) => request(timed(samples.frames, 0, callback));
  const { set } = Object.getOwnPropertyDescriptor(WebSocket.prototype, 'onmessage');
  Object.defineProperty(WebSocket.prototype, 'onmessage', {
    set(listener) {
      set.call(this, listener && timed(samples.messages, 1, listener));
    },
  });
  if (drawing) return;
  for (const name of ['clear', 'drawArrays', 'drawArraysInstanced'])
    WebGL2RenderingContext.prototype[name] = () => {};
}

function spread(samples) {
  if (samples.length === 0) throw new Error('nothing was timed: give it more SECONDS');
  const sorted = samples.toSorted((a, b) => a - b);
  const at = (share) => sorted[Math.ceil(share * sorted.length) - 1].toFixed(1);
  return `${at(0.5)} / ${at(0.99)}`;
}

async function measure(browser, address, quality, drawing) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  await page.addInitScript(instrument, drawing);
  await page.goto(`${address}?name=Bench-${quality}-${drawing}&quality=${quality}`);
  await page.waitForFunction(() => globalThis.marchland?.client.status === 'ready', null, {
    timeout: 120_000,
  });
  await pause(WARM_UP_MS);
  const began = await page.evaluate(() => {
    for (const list of Object.values(globalThis.samples)) list.length = 0;
    return performance.now();
  });
  await pause(1000 * seconds);
  const { frames, messages, ended, inView, drawn } = await page.evaluate(() => {
    const { client, scene } = globalThis.marchland;
    const counts = { inView: client.replica.entities.size, drawn: scene.actors.shown.length };
    return { ...globalThis.samples, ...counts, ended: performance.now() };
  });
  await page.close();
  return {
    'in view': inView,
    drawn,
    'frames a second': Number(((1000 * frames.length) / (ended - began)).toFixed(1)),
    'ms a frame': spread(frames),
    'ms a message': spread(messages),
  };
}

const hasGpu = process.env.GPU === '1';
const server = await startServer({
  game: await readFile(new URL('games/parade/game.toml', import.meta.url), 'utf8'),
});
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
  headless: !hasGpu,
  args: [...QUIET, '--no-first-run', ...(hasGpu ? [] : SOFTWARE)],
});
try {
  console.log(`1280 x 720, ${hasGpu ? 'GPU' : 'software renderer'}. Times are of script: median / p99.`);
  console.table({
    'high, draw calls skipped': await measure(browser, server.httpUrl, 'high', false),
    high: await measure(browser, server.httpUrl, 'high', true),
    low: await measure(browser, server.httpUrl, 'low', true),
  });
} finally {
  await browser.close();
  await server.stop();
}
