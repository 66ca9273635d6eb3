import { KEY_PREFIX, tryStorage } from './gateway.js';

/** @import { RosterEntry } from '../../sdk/src/index.js' */

/** Version 0.1 of the page kept each character with its token, by name, and did not say of which world. */
const WORLDLESS_PREFIX = `${KEY_PREFIX}guest:`;

/** The tokens of this browser's guests. Each is part of its own key, so none can overwrite another. */
export class Keyring {
  /** The id of the world whose tokens are meant. */
  world = '';
  /** By key, what the storage had no room for. @type {Map<string, object>} */
  #unstored = new Map();

  /**
   * Those that may be of this world, each with its character if that is known.
   * @returns {Map<string, RosterEntry | undefined>}
   */
  get tokens() {
    const tokens = new Map(this.#worldless.map(([, { token }]) => [token, undefined]));
    for (const [key, kept] of this.#entries(this.#prefix)) {
      const isWhole = ['id', 'name', 'class'].every((field) => typeof kept?.[field] === 'string');
      tokens.set(key.slice(this.#prefix.length), isWhole ? kept : undefined);
    }
    return tokens;
  }

  /** @param {string} token @param {Partial<RosterEntry>} [character] */
  keep(token, character = {}) {
    const key = this.#prefix + token;
    this.#unstored.set(key, character);
    tryStorage(() => {
      localStorage.setItem(key, JSON.stringify(character));
      this.#unstored.delete(key);
    });
  }

  /** Takes a token of version 0.1 for this world's, with the character that was kept. @param {string} token */
  adopt(token) {
    this.keep(token, this.#worldless.find(([, kept]) => kept.token === token)?.[1]);
  }

  /** @param {string} token */
  drop(token) {
    const worldless = this.#worldless.filter(([, kept]) => kept.token === token).map(([key]) => key);
    for (const key of [this.#prefix + token, ...worldless]) {
      this.#unstored.delete(key);
      tryStorage(() => localStorage.removeItem(key));
    }
  }

  get #prefix() {
    return `${KEY_PREFIX}world:${this.world}:`;
  }

  get #worldless() {
    return this.#entries(WORLDLESS_PREFIX).filter(([, kept]) => typeof kept?.token === 'string');
  }

  /** Read anew each time, since other tabs write too. @param {string} prefix @returns {[string, any][]} */
  #entries(prefix) {
    return [...(tryStorage(() => Object.keys(localStorage)) ?? []), ...this.#unstored.keys()]
      .filter((key) => key.startsWith(prefix))
      .map((key) => [key, this.#unstored.get(key) ?? tryStorage(() => JSON.parse(localStorage[key]))]);
  }
}
