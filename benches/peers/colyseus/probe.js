// usage: node probe.js PORT
//
// One client on the real SDK. Every 3 s it compares its decoded state with the server's truth, and prints
// how many checks have passed and how many have failed.

import { Client } from '@colyseus/sdk';

import { CHECK, HEALTH, INPUT, LIFETIME_MS, ROOM, TICK_MS, TRUTH } from './protocol.js';

const TICKS_PER_TURN = 20;
const TICKS_PER_CHECK = 30;
/** About the golden angle, in 65,536ths of a turn, so that the path does not repeat. */
const TURN = 25_033;
/** A 16-bit coordinate on the largest world has steps of 2.4 cm. */
const TOLERANCE_METRES = 0.03;

setTimeout(() => process.exit(), LIFETIME_MS);
const room = await new Client(`ws://127.0.0.1:${process.argv[2]}`).joinOrCreate(ROOM);

let ticks = 0;
let heading = 0;
const checks = { passed: 0, failed: 0 };
/** @type {Map<number, string>} By id, at the last check. */
let lastPlaces = new Map();

function play() {
  ticks++;
  if (ticks % TICKS_PER_TURN === 0) heading = (heading + TURN) & 0xffff;
  room.sendBytes(INPUT, Uint8Array.of(heading & 0xff, heading >> 8));
  if (ticks % TICKS_PER_CHECK === 0) room.send(CHECK);
}

/**
 * Passes if the client holds exactly these entities, at these positions, and all of them have moved.
 * @param {import('./protocol.js').Sighting[]} truth
 */
function check(truth) {
  const { entities } = room.state;
  const places = new Map();
  const allRight = truth.every(([id, x, z]) => {
    const entity = entities.get(String(id));
    if (entity?.health !== HEALTH) return false;
    places.set(id, `${entity.x} ${entity.z}`);
    const hasMoved = places.get(id) !== lastPlaces.get(id);
    return hasMoved && Math.hypot(entity.x - x, entity.z - z) < TOLERANCE_METRES;
  });
  lastPlaces = places;

  if (allRight && truth.length === entities.size) checks.passed++;
  else checks.failed++;
  console.log(`${checks.passed} ${checks.failed}`);
}

room.onMessage(TRUTH, check);
setInterval(play, TICK_MS);
