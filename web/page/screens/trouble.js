// Says in plain words why there is no game.

import { MarchlandError, serverInfo } from '../../sdk/src/index.js';
import { GATEWAY } from '../accounts/gateway.js';
import { byId, setShown, setText } from '../dom.js';
import { reasonOf } from '../words.js';

/** Between tries, unless the server has advice. */
const WAIT_SECONDS = 3;

/** By error code: a heading, and what to make of it. @type {Record<string, string[] | undefined>} */
const TROUBLES = {
  UNREACHABLE: [
    'The server is down',
    'It does not answer. It may have stopped, or your network may be away.',
  ],
  UNAVAILABLE: ['The world is not ready', 'The server answers, but cannot let anyone in just now.'],
  SHUTTING_DOWN: ['The server is down', 'It is shutting down, and may be back soon.'],
  FULL: ['The server is full', 'It has as many players as it takes. You get in as soon as there is room.'],
  WRONG_VERSION: [
    'The server is of another version',
    'It speaks another protocol than this page. Reload to get its own page.',
  ],
  LIMIT_EXCEEDED: ['The server asks you to wait', 'Too much has come from your address or this page.'],
  ORIGIN_REFUSED: ['The server does not take this page', 'It lets in only the sites that it is told to.'],
  REPLACED: [
    'Your character has left this tab',
    'Another tab or browser has logged in to your account, or has deleted the character.',
  ],
  TOKEN_EXPIRED: ['Your login has expired', 'Your character is kept, and you may log in again.'],
  KICKED: ['The game has sent you away', 'Your character is kept, and you may log in again.'],
  BANNED: ['Your account is banned', 'The game’s operators have shut it out.'],
  NO_WEBGL2: [
    'This browser has no WebGL2',
    'The game draws with it. Turn on hardware acceleration, or try another browser.',
  ],
};

const WAYS_BACK = new Map([
  ['REPLACED', 'Play here instead'],
  ['KICKED', 'Log in again'],
  ['BANNED', 'Try again'],
  ['TOKEN_EXPIRED', 'Log in again'],
]);

/** @type {(code: string, detail: string, button: string) => void} */
function show(code, detail, button) {
  const [heading, advice] = TROUBLES[code] ?? [
    'The game has stopped',
    'Something went wrong that it could not mend.',
  ];
  byId('trouble').dataset.code = code;
  setText(byId('trouble-heading'), heading);
  setText(byId('trouble-advice'), advice);
  setText(byId('trouble-detail'), detail);
  setText(byId('trouble-countdown'), '');
  setText(byId('retry'), button);
  setShown(byId('trouble'), true);
}

/** For what only a reload can mend. @param {string} code @param {string} [detail] */
export function showDeadEnd(code, detail = '') {
  show(code, detail, WAYS_BACK.get(code) ?? 'Reload');
  byId('retry').onclick = reload;
}

/** Waits for the server, since a reload without it would leave the browser's own error page. */
export async function reload() {
  await persist(() => serverInfo(GATEWAY)).catch(() => {});
  location.reload();
}

/** @param {unknown} error */
export const showFailure = (error) =>
  showDeadEnd(error instanceof MarchlandError ? error.code : '', reasonOf(error));

/**
 * Tries until it works or fails for good, and shows the reason and the wait between tries.
 * @template Result
 * @param {() => Promise<Result>} attempt
 */
export async function persist(attempt) {
  for (;;) {
    try {
      const result = await attempt();
      setShown(byId('trouble'), false);
      return result;
    } catch (error) {
      // A token whose key the server does not know yet is more likely wrong than early.
      if (error instanceof MarchlandError && error.retryable && error.code !== 'INVALID_TOKEN') {
        await showWait(error);
      } else {
        setShown(byId('trouble'), false);
        throw error;
      }
    }
  }
}

/** Resolves when it is time to try again, or the player will not wait. @param {MarchlandError} error */
export async function showWait(error) {
  show(error.code, reasonOf(error), 'Try now');
  const impatience = new Promise((resolve) => (byId('retry').onclick = () => resolve(true)));
  for (let left = Math.ceil(error.retryAfter || WAIT_SECONDS); left > 0; left--) {
    setText(byId('trouble-countdown'), `Trying again in ${left} s.`);
    if (await Promise.race([impatience, new Promise((resolve) => setTimeout(resolve, 1000))])) break;
  }
  setText(byId('trouble-countdown'), 'Trying again…');
}
