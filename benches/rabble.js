// usage: node benches/rabble.js PORT COUNT SECONDS
//
// Clients that misbehave towards the gateway on this loopback port, a fifth in each way. One that is closed comes
// back a second later. It prints how often each kind was closed.

import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as pause } from 'node:timers/promises';

/** @typedef {import('node:net').Socket} Socket */

const [port, count, seconds] = process.argv.slice(2).map(Number);
const UPGRADE =
  'GET /ws HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n' +
  `Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: ${randomBytes(16).toString('base64')}\r\n\r\n`;

/**
 * A binary frame of under 126 bytes, with a mask of zeros.
 * @param {Iterable<number>} payload
 */
function frame([...payload]) {
  return Buffer.from([0x82, 0x80 | payload.length, 0, 0, 0, 0, ...payload]);
}

const HELLO = frame([0x0a, 0]);
const PINGS = Buffer.concat(Array(2000).fill(frame([0x32, 2, 8, 1])));

/** @param {Socket} socket */
async function upgrade(socket) {
  socket.write(UPGRADE);
  await once(socket, 'data');
}

/** @param {Socket} socket */
async function logIn(socket) {
  await upgrade(socket);
  socket.write(HELLO);
  await once(socket, 'data');
}

/**
 * @param {Socket} socket
 * @param {number} millis
 * @param {() => Uint8Array | string} next
 */
async function keepSending(socket, millis, next) {
  while (socket.writable) {
    if (!socket.writableNeedDrain) socket.write(next());
    await pause(millis);
  }
}

/** @type {Record<string, (socket: Socket, index: number) => Promise<void>>} */
const WAYS = {
  async 'stop reading'(socket) {
    await logIn(socket);
    socket.pause();
    await keepSending(socket, 500, () => frame([]));
  },
  async flood(socket) {
    await logIn(socket);
    await keepSending(socket, 10, () => PINGS);
  },
  async 'send garbage'(socket, index) {
    await [logIn, upgrade, () => {}][index % 3](socket);
    await keepSending(socket, 100, () => (index % 2 ? frame(randomBytes(100)) : randomBytes(4000)));
  },
  async 'trickle bytes'(socket, index) {
    if (index % 2) await logIn(socket);
    // The head of a long request, or of a frame of 32,000 bytes.
    socket.write(index % 2 ? Buffer.from([0x82, 0xfe, 0x7d, 0]) : 'GET /ws HTTP/1.1\r\nCookie: ');
    await keepSending(socket, 100, () => 'x');
  },
  async 'never log in'(socket, index) {
    if (index % 2) await upgrade(socket);
  },
};

const names = Object.keys(WAYS);
const closes = Object.fromEntries(names.map((name) => [name, 0]));

/** @param {number} index */
async function pester(index) {
  const name = names[index % names.length];
  await pause((1000 * index) / count);
  for (;;) {
    const socket = connect({ host: '127.0.0.1', port, noDelay: true }).resume();
    socket.on('error', () => {});
    WAYS[name](socket, index).catch(() => {});
    await new Promise((resolve) => socket.on('close', resolve));
    closes[name] += 1;
    await pause(1000);
  }
}

for (let index = 0; index < count; index += 1) pester(index);
await pause(1000 * seconds);
console.log(names.map((name) => `${name} ${closes[name]}`).join(', '));
process.exit();
