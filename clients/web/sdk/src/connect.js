import { Client } from './client.js';
import { Driver } from './driver.js';
import { diallerFor } from './net/dialler.js';
import { characterId, text } from './wire/arguments.js';

/** @import { ConnectOptions, Gateways } from './types.js' */

/**
 * Logs in at the first of these gateways that takes the login, and later resumes on any of them. Resolves at
 * the welcome, before any event.
 * @param {Gateways} url
 * @param {ConnectOptions} [options]
 * @returns {Promise<Client>}
 */
export async function connect(url, options = {}) {
  const dialler = diallerFor(url, options);
  const hello = {
    token: text('token', options.token ?? ''),
    name: text('name', options.name ?? ''),
    class: text('class', options.class ?? ''),
    ...(options.character !== undefined && { character: characterId(options.character) }),
  };
  const { connection, answer } = await dialler.logIn(hello, options.signal);
  const welcome = { ...answer, token: answer.token || hello.token };
  // @ts-expect-error The constructor is private, which keeps the driver out of the declarations.
  return new Client(new Driver(dialler, connection, welcome));
}
