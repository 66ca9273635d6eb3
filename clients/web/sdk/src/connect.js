import { Client } from './client.js';
import { Driver } from './driver.js';
import { addressOf } from './net/address.js';
import { Dialler } from './net/dialler.js';
import { badArgument, callable, text } from './wire/arguments.js';
import { json } from './wire/json.js';

/** @import { ConnectOptions } from './types.js' */

/**
 * Logs in at the first of these gateways that takes the login, and later resumes on any of them. Resolves at
 * the welcome, before any event.
 * @param {string | URL | (string | URL)[]} url A gateway's http(s) base, or the ws(s) URL of its `/ws`.
 * @param {ConnectOptions} [options]
 * @returns {Promise<Client>}
 */
export async function connect(url, options = {}) {
  const { codec = json, WebSocket = globalThis.WebSocket, resumeFor = 120, signal } = options;
  const urls = [url].flat().map((each) => addressOf(each).socket);
  if (urls.length === 0) throw new TypeError('url must name at least one gateway');
  if (!WebSocket) {
    throw new TypeError(
      'there is no global WebSocket: use Node 22 or later, run Node 20 with --experimental-websocket, ' +
        'or pass the class of the package "ws" as connect(url, {WebSocket})',
    );
  }
  callable('WebSocket', WebSocket);
  callable('codec.decode', codec?.decode);
  if (typeof resumeFor !== 'number' || !(resumeFor >= 0)) {
    throw badArgument('resumeFor', 'a number of seconds from 0 up', resumeFor);
  }
  const hello = {
    token: text('token', options.token ?? ''),
    name: text('name', options.name ?? ''),
    class: text('class', options.class ?? ''),
  };
  const dialler = new Dialler(urls, { WebSocket, codec, bytes: { received: 0, sent: 0 } }, resumeFor);
  // @ts-expect-error The constructor is private, which keeps the driver out of the declarations.
  return new Client(new Driver(dialler, await dialler.logIn(hello, signal)));
}
