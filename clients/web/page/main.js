// From a blank page to a running game, or to the reason why there is none.

import { MarchlandError, serverInfo } from '../sdk/src/index.js';
import { byId, setShown } from './dom.js';
import { Game } from './game.js';
import { GATEWAY, logIn } from './login.js';
import { QualityGovernor } from './render/quality.js';
import { probeGraphics } from './render/renderer.js';
import { StartScreen } from './screens/start.js';
import { persist, showDeadEnd, showFailure, showWait } from './screens/trouble.js';
import { reasonOf } from './words.js';

/** @import { Client } from '../sdk/src/index.js' */

const address = new URL(location.href);

/** Logs in as the address says, or else as the player does. */
async function enter() {
  let choice = {
    name: address.searchParams.get('name')?.trim() ?? '',
    class: address.searchParams.get('class') ?? '',
  };
  let refusal = '';
  let screen;
  for (;;) {
    if (!choice.name || refusal) {
      screen ??= new StartScreen(await persist(() => serverInfo(GATEWAY)), choice);
      choice = await screen.ask(refusal);
    }
    try {
      const client = await persist(() => logIn(choice));
      // A reload then brings back the same character.
      for (const [key, value] of Object.entries(choice)) if (value) address.searchParams.set(key, value);
      history.replaceState(null, '', address);
      document.title = `${choice.name} · Marchland`;
      return client;
    } catch (error) {
      if (!(error instanceof MarchlandError && ['INVALID_NAME', 'INVALID_CLASS'].includes(error.code)))
        throw error;
      refusal = `${reasonOf(error)}.`;
    }
  }
}

/** The SDK has given up resuming. @param {MarchlandError | undefined} error */
async function explainEnd(error) {
  document.body.dataset.status = 'closed';
  if (!error?.retryable) return showFailure(error ?? 'you have left the world');
  await showWait(error);
  // Reloading while the server is down would leave the browser's own error page.
  await persist(() => serverInfo(GATEWAY));
  location.reload();
}

/** @param {Client} client @param {boolean} software */
function play(client, software) {
  const game = new Game(client, new QualityGovernor(address.searchParams.get('quality'), software));
  Object.assign(globalThis, { marchland: game });
  client.on('status', (status, error) => status === 'closed' && explainEnd(error).catch(showFailure));
  setShown(byId('start'), false);
  setShown(byId('hud'), true);
  game.run();
}

try {
  const graphics = probeGraphics();
  if (graphics === 'none') showDeadEnd('NO_WEBGL2');
  else play(await enter(), graphics === 'software');
} catch (error) {
  showFailure(error);
}
