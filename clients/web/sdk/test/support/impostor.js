import { once } from 'node:events';
import { createServer } from 'node:http';

import { WebSocketServer } from 'ws';

import { addressesAt } from '../../../testing/server.js';

/**
 * A gateway that behaves as no real one can be made to. It answers `/info` with `info`. With `greet`, it
 * takes WebSockets, and calls that with each hello, a function that sends, and the socket.
 */
export async function startImpostor(test, { info, greet, decode = JSON.parse }) {
  const server = createServer((request, response) => {
    response.statusCode = request.url === '/info' && info ? 200 : 400;
    response.end(JSON.stringify(info));
  });
  const sockets = greet && new WebSocketServer({ server });
  sockets?.on('connection', (socket) => {
    const send = (message) => socket.send(message.constructor === Object ? JSON.stringify(message) : message);
    socket.once('message', (data) => greet(decode(data).hello, send, socket));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  test.after(() => {
    sockets?.clients.forEach((socket) => socket.terminate());
    server.close().closeAllConnections();
  });
  return addressesAt(server.address().port);
}
