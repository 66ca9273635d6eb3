import { once } from 'node:events';
import { createServer } from 'node:http';

import { fromJson, toBinary } from '@bufbuild/protobuf';
import { WebSocketServer } from 'ws';

import { ServerMessageSchema } from '../../web/sdk/binary/generated/marchland/v1/server_pb.js';
import { addressesAt } from '../../web/testing/server.js';

/** From the JSON form of a `ServerMessage`. */
export const encode = (message) => Buffer.from(toBinary(ServerMessageSchema, fromJson(ServerMessageSchema, message)));

/** A gateway that answers a hello with these messages, and then ticks, and after `ticks` of those says goodbye. `files` are by path. */
export async function startImpostor(test, files = {}) {
  const server = createServer(({ url }, response) => response.writeHead(url in files ? 200 : 404).end(files[url]));
  const [sockets, scripts] = [new WebSocketServer({ server }), []];
  sockets.on('connection', (socket, { url }) => {
    socket.on('error', () => {});
    socket.once('message', () => {
      const { messages, ticks } = scripts[url.split('/')[1]];
      let count = 0;
      const next = () =>
        socket.send(encode(count++ < ticks ? { update: { tick: String(1000 + count) } } : { goodbye: { code: 'ERROR_CODE_KICKED' } }));
      messages.forEach((message) => socket.send(message));
      next();
      const timer = setInterval(next, 50);
      socket.on('close', () => clearInterval(timer));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  test.after(() => {
    sockets.clients.forEach((socket) => socket.terminate());
    server.close().closeAllConnections();
  });
  const { url } = addressesAt(server.address().port);
  return { urlFor: (messages, ticks = Infinity) => url.replace(/\/ws$/, `/${scripts.push({ messages, ticks }) - 1}/ws`) };
}
