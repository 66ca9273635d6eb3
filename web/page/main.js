// From a blank page to a running game, or to the reason why there is none.

import { byId, setShown } from './dom.js';
import { Game } from './game.js';
import { logIn } from './login.js';
import { QualityGovernor } from './render/quality.js';
import { probeGraphics } from './render/renderer.js';
import { reload, showDeadEnd, showFailure, showWait } from './screens/trouble.js';

/** @import { Client, MarchlandError } from '../sdk/src/index.js' */

/** Marks an entry of the browser's history whose address the page has written. */
const PLAYED = 'played';

const address = new URL(location.href);

/** Logs in as the address says, or else as the player does. */
async function enter() {
  offerToLeave();
  const preset = {
    name: address.searchParams.get('name')?.trim() ?? '',
    class: address.searchParams.get('class') ?? '',
  };
  const { client, character } = await logIn(preset, history.state === PLAYED);
  offerToLeave(client);
  // A reload then brings back the same character.
  address.searchParams.set('name', character.name);
  address.searchParams.set('class', character.class);
  history.replaceState(PLAYED, '', address);
  document.title = `${character.name} · Marchland`;
  return client;
}

/** Has the buttons log out, and go to the start screen. @param {Client} [client] */
function offerToLeave(client) {
  setShown(byId('choose-again'), true);
  byId('leave-button').onclick = byId('choose-again').onclick = async () => {
    for (const key of ['name', 'class']) address.searchParams.delete(key);
    history.replaceState(null, '', address);
    await client?.leave();
    await reload();
  };
}

/** @param {MarchlandError | undefined} error Absent if the player has left. */
async function explainEnd(error) {
  document.body.dataset.status = 'closed';
  if (!error) return;
  if (!error.retryable) return showFailure(error);
  await showWait(error);
  await reload();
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
