import { badArgument } from '../wire/arguments.js';

/** @typedef {{socket: string, info: string}} Address The URLs of a gateway's `/ws` and `/info`. */

/**
 * @param {string | URL} given A gateway's http(s) base, or the ws(s) URL of its `/ws`.
 * @returns {Address}
 */
export function addressOf(given) {
  const socket = URL.canParse(given) ? new URL(given) : undefined;
  if (!socket || !/^(http|ws)s?:$/.test(socket.protocol)) {
    throw badArgument('url', 'an http(s) or ws(s) address, such as ws://127.0.0.1:7800/ws', given);
  }
  const isBase = socket.protocol.startsWith('http') || socket.pathname === '/';
  if (isBase && !socket.pathname.endsWith('/ws')) {
    socket.pathname = socket.pathname.replace(/\/?$/, '/ws');
    socket.search = '';
  }
  socket.hash = '';
  const info = new URL('info', socket);
  return { socket: socket.href.replace(/^http/, 'ws'), info: info.href.replace(/^ws/, 'http') };
}
