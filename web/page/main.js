// From a blank page to a running game, or to the reason why there is none.

import { serverInfo } from '../sdk/src/index.js';
import { GATEWAY } from './accounts/gateway.js';
import { byId, setShown } from './dom.js';
import { Game } from './game.js';
import { logIn } from './login.js';
import { QualityGovernor } from './render/quality.js';
import { probeGraphics } from './render/renderer.js';
import { persist, showDeadEnd, showFailure, showWait } from './screens/trouble.js';

/** @import { Client, MarchlandError } from '../sdk/src/index.js' */

const address = new URL(location.href);

/** Logs in as the address says, or else as the player does. */
async function enter() {
  const { client, character } = await logIn({
    name: address.searchParams.get('name')?.trim() ?? '',
    class: address.searchParams.get('class') ?? '',
  });
  // A reload then brings back the same character.
  address.searchParams.set('name', character.name);
  address.searchParams.set('class', character.class);
  history.replaceState(null, '', address);
  document.title = `${character.name} · Marchland`;
  return client;
}

/** Goes to the start screen, which logs out. */
function chooseAgain() {
  for (const key of ['name', 'class']) address.searchParams.delete(key);
  address.hash = '';
  location.assign(address);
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
  byId('leave-button').onclick = byId('choose-again').onclick = chooseAgain;
  setShown(byId('choose-again'), true);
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
