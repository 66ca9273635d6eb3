import { once } from 'node:events';
import { connect, createServer } from 'node:net';

import { addressesAt } from './server.js';

/** A bad network in front of a local port. It adds `roundTripMs` of delay, half in each direction. */
export async function startProxy(targetPort, { roundTripMs = 0 } = {}) {
  const sockets = new Set();
  const losing = { up: false, down: false };
  let isRefusing = false;

  function relay(from, to, direction) {
    // Timers of one length fire in the order in which they were set.
    const later = (action) => setTimeout(action, roundTripMs / 2);
    sockets.add(from);
    from.on('data', (data) => losing[direction] || later(() => to.write(data)));
    from.on('error', () => from.destroy());
    from.on('close', () => {
      sockets.delete(from);
      later(() => to.end());
    });
  }

  const server = createServer({ noDelay: true }, (client) => {
    if (isRefusing) return client.destroy();
    const target = connect({ host: '127.0.0.1', port: targetPort, noDelay: true });
    relay(client, target, 'up');
    relay(target, client, 'down');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  /** Breaks every connection. New ones work, and lose nothing. */
  function cut() {
    sockets.forEach((socket) => socket.destroy());
    losing.up = losing.down = false;
  }

  return {
    ...addressesAt(server.address().port),
    cut,
    /** Until the next cut, loses all that goes 'up' to the server, or 'down' from it. */
    lose: (direction) => void (losing[direction] = true),
    /** Has another server take the first one's place at this address. */
    pointAt(port) {
      targetPort = port;
      cut();
    },
    /** Whether to turn new connections away. */
    refuse: (on) => void (isRefusing = on),
    async stop() {
      cut();
      await once(server.close(), 'close');
    },
  };
}
