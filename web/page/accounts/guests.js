import { connect, createCharacter, createGuest, deleteCharacter } from '../../sdk/src/index.js';
import { listCharacters, MarchlandError, serverInfo } from '../../sdk/src/index.js';
import { hasCode } from '../errors.js';
import { BAD_CHOICE, folded } from './account.js';
import { GATEWAY } from './gateway.js';
import { Keyring } from './keyring.js';

/** @import { RosterEntry } from '../../sdk/src/index.js' */
/** @import { Account, Choice } from './account.js' */

/** As after a guest has expired, or an older backup has been restored. @param {unknown} error */
export const isForgotten = (error) =>
  hasCode(error, 'INVALID_TOKEN', 'TOKEN_EXPIRED', 'NO_SUCH_CHARACTER') && !error.retryable;

/** @param {{name: string}} character */
export const noSuch = ({ name }) =>
  new MarchlandError('NO_SUCH_CHARACTER', `you have no character “${name}” in this world any more`);

/**
 * This browser's characters in the gateway's world. Each is a guest account of its own, since an account has
 * only one session, and so two tabs can play two of them.
 * @implements {Account}
 */
export class Guests {
  maxCharacters = Infinity;
  #keyring = new Keyring();
  /** The token of a guest that was refused its character, for the next try. @type {string | undefined} */
  #spare;

  get characters() {
    const all = [...this.#keyring.tokens.values()].filter((character) => character !== undefined);
    return all.sort((a, b) => folded(a.name).localeCompare(folded(b.name)));
  }

  /** Asks the world about each token whose character is not known. */
  async refresh() {
    await this.#findWorld();
    for (const [token, character] of this.#keyring.tokens) {
      if (character) continue;
      try {
        const { characters } = await listCharacters(GATEWAY, { token });
        if (characters.length > 0) this.#keyring.keep(token, characters[0]);
      } catch (error) {
        if (!(error instanceof MarchlandError) || error.retryable) throw error;
        // Only the token's own world says so, though it lists nothing.
        if (error.code === 'BANNED') this.#keyring.adopt(token);
      }
    }
  }

  /** @param {Choice} choice */
  async create(choice) {
    await this.#findWorld();
    const token = this.#spare ?? (await createGuest(GATEWAY)).token;
    this.#spare = undefined;
    // Before it takes a name, in case the answer never comes.
    this.#keyring.keep(token);
    try {
      const { characters } = await createCharacter(GATEWAY, { ...choice, token });
      this.#keyring.keep(token, characters[0]);
      return characters[0];
    } catch (error) {
      if (error instanceof MarchlandError && (error.retryable || BAD_CHOICE.includes(error.code))) {
        this.#keyring.drop(token);
        this.#spare = token;
      }
      throw error;
    }
  }

  /** @param {RosterEntry} character */
  delete(character) {
    return this.giveUp(character, (token) => deleteCharacter(GATEWAY, { token, character: character.id }));
  }

  /**
   * Drops the guest's token once `dispose` has succeeded.
   * @param {RosterEntry} character
   * @param {(token: string) => Promise<unknown>} dispose
   */
  giveUp(character, dispose) {
    return this.#withToken(character, async (token) => {
      await dispose(token);
      this.#keyring.drop(token);
    });
  }

  /** @param {RosterEntry} character */
  play(character) {
    return this.#withToken(character, (token) => connect(GATEWAY, { token, character: character.id }));
  }

  /**
   * A character that the server does not know leaves the list. Its token stays, in case it comes back.
   * @template Result
   * @param {RosterEntry} character
   * @param {(token: string) => Promise<Result>} use
   */
  async #withToken(character, use) {
    const [token] = [...this.#keyring.tokens].find(([, kept]) => kept?.id === character.id) ?? [];
    if (!token) throw noSuch(character);
    try {
      return await use(token);
    } catch (error) {
      if (!isForgotten(error)) throw error;
      this.#keyring.keep(token);
      await this.refresh();
      // If it is known after all, the refusal was of another token.
      throw this.#keyring.tokens.get(token) ? error : noSuch(character);
    }
  }

  /** Another may have taken the address since the page was loaded. */
  async #findWorld() {
    const { world } = await serverInfo(GATEWAY);
    if (!world) throw new MarchlandError('UNAVAILABLE', 'the world is not ready', { retryable: true });
    if (world !== this.#keyring.world) this.#spare = undefined;
    this.#keyring.world = world;
  }
}
