// usage: node abuse.js PORT SECONDS REGIONS_FILE
//
// Plays the hostile clients, and writes down the regions that are awake at the end. Exits with 1 if an abuse did not happen.
// To find which one does harm, DRILL_ABUSES=props,juggling plays only those.

import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { admin, awakeRegions, keepPlaying, outcomes } from './cluster.js';

/** @typedef {import('./cluster.js').Guest} Guest */

const [seconds, regionsFile] = process.argv.slice(3);

/** A gateway takes 50 commands a second, and 32 that are unanswered. */
const COMMAND_INTERVAL_MS = 20;
const COMMAND_WINDOW = 32;
/** A handler that keeps failing is switched off for its sender, so a new guest soon takes over. */
const GUEST_LIFETIME_MS = 10_000;
/** Longer than a gateway bears with a client that does not read. */
const DEAF_MS = 20_000;

/** The events of hostile.luau, for each region of the badlands but the last. */
const SCRIPTED = [
  ['spin', 'sort', 'rep', 'gsub', 'pcall', 'join'],
  ['hang'],
  ['props'],
  ['npcs', 'bodies'],
  ['spill'],
  ['values', 'diary', 'record', 'message', 'broadcast'],
];

/** The clients in the last region, which need no hostile script. @type {Record<string, (guest: Guest) => unknown>} */
const CLIENTS = {
  async unacknowledging(guest) {
    const target = (await guest.emit('find-vendor')).reply;
    guest.acknowledges = false;
    await flood(guest, () => guest.emit('interact', { table: { fields: { target } } }));
  },
  async juggling(guest) {
    const KEEPSAKE_SLOT = 1;
    for (;;) {
      const { groundItem } = await guest.command('drop', { dropItems: { slot: KEEPSAKE_SLOT, quantity: 1 } });
      if (!groundItem) return guest.socket.close();
      await guest.command('pick-up', { pickUp: { target: groundItem } });
    }
  },
  chatting: (guest) =>
    flood(guest, () => guest.command('say', { say: { channel: 'CHAT_CHANNEL_ZONE', text: 'x'.repeat(500) } })),
  flooding(guest) {
    for (let sent = 0; sent < 1000; sent++) guest.command('move', { moveItems: { from: 0, to: 5 } });
  },
  oversized: (guest) => guest.socket.send('x'.repeat(100_000)),
  malformed: (guest) => guest.socket.send('{"commands": [{'),
  async deaf(guest) {
    guest.socket.pause();
    await sleep(DEAF_MS);
    guest.socket.resume();
  },
};
const JUGGLERS = 10;

const EXPECTED = [
  ...['spin', 'sort', 'rep', 'gsub', 'pcall', 'join', 'hang'].map((name) => `${name} SCRIPT_FAILED`),
  ...['props', 'bodies', 'values'].flatMap((name) => [`${name} ok`, `${name} SCRIPT_FAILED`]),
  ...['npcs', 'spill', 'diary', 'record', 'message', 'broadcast'].map((name) => `${name} ok`),
  ...['every-tick', 'interact', 'pick-up'].map((name) => `${name} ok`),
  'say COOLING_DOWN',
  'unacknowledging closed LIMIT_EXCEEDED',
  'flooding closed LIMIT_EXCEEDED',
  'oversized closed MALFORMED',
  'malformed closed MALFORMED',
  'deaf closed TOO_SLOW',
];

/** Sends commands as fast as is allowed. @param {Guest} guest @param {() => unknown} send */
async function flood(guest, send) {
  while (guest.isOpen) {
    if (guest.unanswered.size < COMMAND_WINDOW) send();
    await sleep(COMMAND_INTERVAL_MS);
  }
}

/** @param {string} name @returns {(guest: Guest) => Promise<void>} */
const trigger = (name) => async (guest) => {
  await guest.emit(name);
  guest.emit('every-tick', { text: name });
  setTimeout(() => guest.socket.close(), GUEST_LIFETIME_MS);
  await flood(guest, () => guest.emit(name));
};

/** @param {string} name */
const isChosen = (name) => process.env.DRILL_ABUSES?.split(',').includes(name) ?? true;

/** @param {number} index */
const middleOf = (index) => ({ zone: 'badlands', x: 400 * index + 200, z: 200 });

/** Deals the badlands' regions out to all nodes, so that the honest bots share theirs. Balancing leaves them there. */
async function spreadOverNodes() {
  const { nodes } = await admin('/nodes');
  for (let index = 0; index <= SCRIPTED.length; index++) {
    // This guest keeps the region awake between the others.
    await new Promise((arrived) => keepPlaying('resident', middleOf(index), arrived));
    // By way of another node, since only a region that has really moved is left alone.
    for (const turn of [index + 1, index]) {
      await admin(`/regions/badlands.${index}.0/move`, { to: nodes[turn % nodes.length].id });
    }
  }
}

setTimeout(() => {
  console.log('the hostile clients have got stuck');
  process.exit(1);
}, (Number(seconds) + 60) * 1000);

await spreadOverNodes();
SCRIPTED.forEach((names, index) => names.filter(isChosen).forEach((name) => keepPlaying(name, middleOf(index), trigger(name))));
for (const role of [...Object.keys(CLIENTS), ...Array(JUGGLERS - 1).fill('juggling')].filter(isChosen)) {
  keepPlaying(role, middleOf(SCRIPTED.length), CLIENTS[role]);
}

await sleep(seconds * 1000);
writeFileSync(regionsFile, JSON.stringify(await awakeRegions()));

for (const [outcome, times] of [...outcomes].sort()) console.log(`  ${String(times).padStart(7)} x ${outcome}`);
const missing = EXPECTED.filter((outcome) => !outcomes.has(outcome));
if (missing.length > 0) console.log(`never seen: ${missing.join(', ')}`);
process.exit(missing.length > 0 ? 1 : 0);
