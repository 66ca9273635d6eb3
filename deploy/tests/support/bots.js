import assert from 'node:assert/strict';
import { output } from './programs.js';

/** Plays bots through `url`, asserts that all of them got in and were served, and resolves to their report. */
export async function playBots(url, { count = 5, duration = '4s', scenario = 'economy' } = {}) {
  const flags = ['--url', url, '--count', `${count}`, '--duration', duration, '--scenario', scenario, '--json'];
  const report = JSON.parse(await output(['marchland', 'bots', ...flags]));
  assert.equal(report.connected, count);
  assert.ok(report.ticks_per_s > 0, 'the bots received no updates');
  return report;
}
