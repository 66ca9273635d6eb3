import { connect, createCharacter, deleteCharacter, listCharacters } from '../../sdk/src/index.js';
import { GATEWAY, KEY_PREFIX, tryStorage } from './gateway.js';

/** @import { Roster, RosterEntry } from '../../sdk/src/index.js' */
/** @import { Account, Choice } from './account.js' */

const KEY = `${KEY_PREFIX}jwt`;

/** The JWT is kept for this tab alone, so that a reload need not ask for it. */
export const keptToken = () => tryStorage(() => sessionStorage.getItem(KEY)) ?? '';
export const forgetToken = () => tryStorage(() => sessionStorage.removeItem(KEY));

/**
 * The account of a JWT, whose roster the server keeps.
 * @implements {Account}
 */
export class Member {
  #roster;

  /** @param {string} token */
  static async signIn(token) {
    const member = new Member(await listCharacters(GATEWAY, { token }));
    tryStorage(() => sessionStorage.setItem(KEY, token));
    return member;
  }

  /** @param {Roster} roster */
  constructor(roster) {
    this.#roster = roster;
  }

  get characters() { return this.#roster.characters; }
  get maxCharacters() { return this.#roster.maxCharacters; }

  async refresh() {
    this.#roster = await listCharacters(GATEWAY, { token: this.#roster.token });
  }

  /** @param {Choice} choice */
  async create(choice) {
    this.#roster = await createCharacter(GATEWAY, { ...choice, token: this.#roster.token });
    return this.characters[this.characters.length - 1];
  }

  /** @param {RosterEntry} character */
  async delete({ id }) {
    this.#roster = await deleteCharacter(GATEWAY, { token: this.#roster.token, character: id });
  }

  /** @param {RosterEntry} character */
  play({ id }) {
    return connect(GATEWAY, { token: this.#roster.token, character: id });
  }
}
