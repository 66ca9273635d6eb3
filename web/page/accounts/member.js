import { attachIdentity, connect, createCharacter } from '../../sdk/src/index.js';
import { deleteCharacter, listCharacters } from '../../sdk/src/index.js';
import { GATEWAY, KEY_PREFIX, tryStorage } from './gateway.js';
import { isForgotten } from './guests.js';

/** @import { Roster, RosterEntry } from '../../sdk/src/index.js' */
/** @import { Account, Choice } from './account.js' */
/** @import { Guests } from './guests.js' */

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
  #guests;

  /** @param {string} token @param {Guests} [guests] If the gateway takes those too. */
  static async signIn(token, guests) {
    const member = new Member(await listCharacters(GATEWAY, { token }), guests);
    tryStorage(() => sessionStorage.setItem(KEY, token));
    return member;
  }

  /** @param {Roster} roster @param {Guests} [guests] */
  constructor(roster, guests) {
    this.#roster = roster;
    this.#guests = guests;
  }

  get characters() { return this.#roster.characters; }
  get maxCharacters() { return this.#roster.maxCharacters; }
  get attachable() { return this.#guests?.characters ?? []; }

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

  /** @param {RosterEntry} guest */
  async attach(guest) {
    await this.#guests?.giveUp(guest, async (token) => {
      try {
        this.#roster = await attachIdentity(GATEWAY, { token, jwt: this.#roster.token });
      } catch (error) {
        if (!isForgotten(error)) throw error;
        // Either token may be the bad one, and the guest's is void if an earlier try has worked.
        await this.refresh();
        if (!this.characters.some(({ id }) => id === guest.id)) throw error;
      }
    });
  }

  /** @param {RosterEntry} character */
  play({ id }) {
    return connect(GATEWAY, { token: this.#roster.token, character: id });
  }
}
