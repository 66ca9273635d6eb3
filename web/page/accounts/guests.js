import { connect, createCharacter, deleteCharacter, MarchlandError } from '../../sdk/src/index.js';
import { folded } from './account.js';
import { GATEWAY, KEY_PREFIX, tryStorage } from './gateway.js';

/** @import { RosterEntry } from '../../sdk/src/index.js' */
/** @import { Account, Choice } from './account.js' */

/** @typedef {RosterEntry & {token: string}} Guest */

const PREFIX = `${KEY_PREFIX}guest:`;

/** @param {{name: string}} character */
const keyOf = ({ name }) => PREFIX + folded(name);

/** As after the world has been wiped. @param {unknown} error */
export const isForgotten = (error) =>
  error instanceof MarchlandError &&
  !error.retryable &&
  ['INVALID_TOKEN', 'TOKEN_EXPIRED', 'NO_SUCH_CHARACTER'].includes(error.code);

/**
 * This browser's characters. Each is a guest account of its own, since an account has only one session, and
 * so two tabs can play two of them.
 * @implements {Account}
 */
export class Guests {
  maxCharacters = Infinity;
  /** @type {Map<string, Guest>} By key: those for which the storage had no room. */
  #unstored = new Map();

  get characters() {
    const keys = tryStorage(() => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX))) ?? [];
    return [...new Set([...keys, ...this.#unstored.keys()])].sort().flatMap((key) => this.#read(key) ?? []);
  }

  /** The list is read from the storage each time. */
  async refresh() {}

  /** @param {Choice} choice */
  async create({ name, class: type }) {
    const { token, characters } = await createCharacter(GATEWAY, { name, class: type });
    const guest = { ...characters[0], token };
    this.#unstored.set(keyOf(guest), guest);
    tryStorage(() => {
      localStorage.setItem(keyOf(guest), JSON.stringify(guest));
      this.#unstored.delete(keyOf(guest));
    });
    return guest;
  }

  /** @param {RosterEntry} character */
  delete(character) {
    return this.giveUp(character, (token) =>
      deleteCharacter(GATEWAY, { token, character: character.id }).catch((error) => {
        if (!isForgotten(error)) throw error;
      }),
    );
  }

  /**
   * Forgets the guest once `dispose` has succeeded.
   * @param {RosterEntry} character
   * @param {(token: string) => Promise<unknown>} dispose
   */
  async giveUp(character, dispose) {
    const guest = this.#read(keyOf(character));
    // Another tab may have deleted it, and given its name to a new one.
    if (guest?.id !== character.id) return;
    await dispose(guest.token);
    this.#unstored.delete(keyOf(guest));
    tryStorage(() => localStorage.removeItem(keyOf(guest)));
  }

  /** One that the server no longer knows is made anew. @param {RosterEntry} character */
  async play(character) {
    const logIn = (/** @type {Guest} */ { token, id }) => connect(GATEWAY, { token, character: id });
    const guest = this.#read(keyOf(character));
    if (!guest) throw new MarchlandError('NO_SUCH_CHARACTER', 'that character has been deleted');
    return logIn(guest).catch(async (error) => {
      if (!isForgotten(error)) throw error;
      return logIn(await this.create(guest));
    });
  }

  /** @param {string} key @returns {Guest | undefined} */
  #read(key) {
    const guest = this.#unstored.get(key) ?? tryStorage(() => JSON.parse(localStorage.getItem(key) ?? ''));
    const isWhole = ['id', 'name', 'class', 'token'].every((field) => typeof guest?.[field] === 'string');
    return isWhole ? guest : undefined;
  }
}
