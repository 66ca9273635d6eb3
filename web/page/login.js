// Finds out who plays, from the address or the start screen, and logs them in.

import { serverInfo } from '../sdk/src/index.js';
import { BAD_CHOICE, characterNamed } from './accounts/account.js';
import { GATEWAY } from './accounts/gateway.js';
import { Guests, noSuch } from './accounts/guests.js';
import { forgetToken, keptToken, Member } from './accounts/member.js';
import { hasCode } from './errors.js';
import { StartScreen } from './screens/start.js';
import { persist } from './screens/trouble.js';
import { reasonOf } from './words.js';

/** @import { Client, RosterEntry } from '../sdk/src/index.js' */
/** @import { Account, Choice } from './accounts/account.js' */
/** @import { Wish } from './screens/start.js' */

/** @typedef {{client: Client, character: RosterEntry}} Login */

const BAD_TOKEN = ['INVALID_TOKEN', 'TOKEN_EXPIRED'];
/** After these, the roster may not be as it is shown. The last two end a change whose outcome is unknown. */
const STALE_ROSTER = ['NAME_TAKEN', 'ROSTER_FULL', 'NO_SUCH_CHARACTER', 'UNREACHABLE', 'UNAVAILABLE'];

/**
 * @param {Choice} preset With a name, it skips the form.
 * @param {boolean} isReturning That character has been played, so if it is gone, it is not made again.
 * @returns {Promise<Login>}
 */
export async function logIn(preset, isReturning) {
  const info = await persist(() => serverInfo(GATEWAY));
  const screen = new StartScreen(info, preset);
  /** @type {Wish | undefined} */
  let wish = preset.name ? { enter: preset, isReturning } : undefined;
  const guests = info.auth === 'jwt' ? undefined : new Guests();
  if (guests) await persist(() => guests.refresh());
  let wantsMember = info.auth === 'both' && keptToken() !== '';
  for (let refusal = ''; ; wish = undefined) {
    const account = guests && !wantsMember ? guests : await signIn(screen, refusal, guests);
    // The name in the address is that of the account's character, not of a guest.
    if (wantsMember && account === guests) wish = undefined;
    try {
      const login = await choose(screen, account, wish);
      if (login) return login;
      [refusal, wantsMember] = ['', account === guests];
    } catch (error) {
      if (!(account instanceof Member && hasCode(error, ...BAD_TOKEN))) throw error;
      refusal = `${reasonOf(error)}.`;
    }
    forgetToken();
  }
}

/**
 * @param {StartScreen} screen
 * @param {string} refusal Of the last token.
 * @param {Guests} [guests] Whom the player may choose instead.
 */
async function signIn(screen, refusal, guests) {
  for (let token = keptToken(); ; token = '') {
    token ||= await screen.askToken(refusal);
    if (guests && !token) return guests;
    try {
      return await persist(() => Member.signIn(token, guests));
    } catch (error) {
      // A gateway takes a token that is too long for a malformed message.
      if (!hasCode(error, ...BAD_TOKEN, 'MALFORMED', 'BANNED')) throw error;
      forgetToken();
      refusal = `${reasonOf(error)}.`;
    }
  }
}

/**
 * Does as the player wishes until a character is in the world, or they sign in or out.
 * @type {(screen: StartScreen, account: Account, wish: Wish | undefined) => Promise<Login | undefined>}
 */
async function choose(screen, account, wish) {
  for (let refusal = ''; ; wish = undefined) {
    wish ??= await screen.ask(account, refusal);
    const { enter, isReturning, play, remove, attach, switchAccount } = wish;
    if (switchAccount) return undefined;
    refusal = '';
    try {
      if (remove) await persist(() => account.delete(remove));
      if (attach) await persist(async () => account.attach?.(attach));
      let character = play;
      if (enter) character = characterNamed(account, enter.name);
      if (enter && isReturning && !character) throw noSuch(enter);
      if (enter) character ??= await persist(() => account.create(enter));
      if (character) return { client: await persist(() => account.play(character)), character };
    } catch (error) {
      if (!hasCode(error, ...BAD_CHOICE, ...STALE_ROSTER, ...(attach ? ['BANNED'] : []))) throw error;
      const { name } = enter ?? play ?? remove ?? {};
      const isTaken = error.code === 'NAME_TAKEN';
      refusal = isTaken ? `The name “${name}” is taken. Choose another.` : `${reasonOf(error)}.`;
      if (STALE_ROSTER.includes(error.code)) await persist(() => account.refresh());
    }
  }
}
