// usage: node server.js PORT CLIENTS NPCS SIDE_METRES VIEW_CHUNKS

import { Server } from '@colyseus/core';
import { Encoder } from '@colyseus/schema';
import { WebSocketTransport } from '@colyseus/ws-transport';

import { LIFETIME_MS, ROOM } from './protocol.js';
import { World } from './room.js';

const [port, players, npcs, sideMetres, viewChunks] = process.argv.slice(2).map(Number);
setTimeout(() => process.exit(), LIFETIME_MS);

// All views of a tick are encoded into one buffer, which must never overflow.
Encoder.BUFFER_SIZE = 4 * 1024 * 1024;

const server = new Server({ transport: new WebSocketTransport(), greet: false, gracefullyShutdown: false });
server.define(ROOM, World, { players, npcs, sideMetres, viewChunks });
await server.listen(port, '127.0.0.1');
console.log('ready');
