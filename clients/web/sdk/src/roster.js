// An account's characters. Each request has a short connection of its own.

import { diallerFor } from './net/dialler.js';
import { characterId, text } from './wire/arguments.js';

/** @import { DialOptions, Gateways, Roster } from './types.js' */

/**
 * @param {Gateways} url
 * @param {DialOptions & {token: string}} options
 * @returns {Promise<Roster>}
 */
export async function listCharacters(url, options) {
  return ask(url, options, { token: text('token', options?.token) });
}

/**
 * A new guest, with no character. Keep its token before taking a name, and a cut connection loses neither.
 * @param {Gateways} url
 * @param {DialOptions} [options]
 * @returns {Promise<Roster>}
 */
export async function createGuest(url, options = {}) {
  return ask(url, options, { token: '', createGuest: {} });
}

/**
 * The new character is the last of the roster. Without a token, it is that of a new guest.
 * @param {Gateways} url
 * @param {DialOptions & {token?: string, name?: string, class?: string}} [options]
 * @returns {Promise<Roster>}
 */
export async function createCharacter(url, options = {}) {
  const create = { name: text('name', options.name ?? ''), class: text('class', options.class ?? '') };
  return ask(url, options, { token: text('token', options.token ?? ''), create });
}

/**
 * The character is gone for good, with all that it carries.
 * @param {Gateways} url
 * @param {DialOptions & {token: string, character: string}} options
 * @returns {Promise<Roster>}
 */
export async function deleteCharacter(url, options) {
  return ask(url, options, { token: text('token', options?.token), delete: characterId(options.character) });
}

/**
 * Moves a guest's characters to the account of a JWT, which is then the roster's token. The guest's is void.
 * @param {Gateways} url
 * @param {DialOptions & {token: string, jwt: string}} options
 * @returns {Promise<Roster>}
 */
export async function attachIdentity(url, options) {
  return ask(url, options, { token: text('token', options?.token), attach: text('jwt', options.jwt) });
}

/**
 * @param {Gateways} url
 * @param {DialOptions} options
 * @param {{token: string, createGuest?: object, create?: object, delete?: string, attach?: string}} rosterRequest
 */
async function ask(url, options, rosterRequest) {
  const dialler = diallerFor(url, options);
  const { connection, answer } = await dialler.call({ rosterRequest }, 'roster', options.signal);
  await connection.leave();
  return { ...answer, token: answer.token || rosterRequest.attach || rosterRequest.token };
}
