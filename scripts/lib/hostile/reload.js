// usage: node reload.js PORT REGIONS_FILE
//
// Run as soon as restarted zone nodes are ready. Wakes the regions in that file, and exits with 1 unless all tick in time.

import { readFileSync } from 'node:fs';
import { awakeRegions, keepPlaying } from './cluster.js';

const LIMIT_MS = 5000;
/** Long past the limit, to tell a slow region from one that never loads. */
const PATIENCE_MS = 30_000;
const POLL_MS = 200;

/** @type {import('./cluster.js').Region[]} */
const regions = JSON.parse(readFileSync(process.argv[3], 'utf8'));
const waiting = new Map(regions.map((region) => [region.id, region]));

/** From there, a visitor wakes few regions that were asleep. @param {any} area @param {'x' | 'z'} axis */
const nearOrigin = (area, axis) => Math.min(Math.max(0, area.min[axis] + 10), area.max[axis] - 10);

for (const { zone, area } of regions.filter((region) => region.area)) {
  keepPlaying('visitor', { zone, x: nearOrigin(area, 'x'), z: nearOrigin(area, 'z') }, () => {});
}
keepPlaying('visitor', { zone: 'overworld', x: 0, z: 0 }, (guest) => guest.emit('wake-records'));

// Polls overlap, since each waits a second for a region that does not answer.
setInterval(async () => {
  const awake = await awakeRegions().catch(() => []);
  const elapsed = Math.round(performance.now());
  for (const { id, zone, load } of awake) {
    if (!(load?.tick_ms > 0 && waiting.delete(id))) continue;
    if (zone === 'badlands' || waiting.size === 0) {
      const entities = Object.values(load.entities).reduce((sum, count) => sum + count, 0);
      console.log(`  ${id} by ${elapsed} ms, with ${entities} entities`);
    }
  }
  if (waiting.size === 0) {
    console.log(`reload      all ${regions.length} regions tick ${elapsed} ms after the nodes are ready`);
    process.exit(elapsed > LIMIT_MS ? 1 : 0);
  } else if (elapsed > PATIENCE_MS) {
    console.log(`reload      no tick after ${elapsed} ms in ${[...waiting.keys()].join(', ')}`);
    process.exit(1);
  }
}, POLL_MS);
