// Signs in, and starts the parts of the console once the server has answered.

import { caller, identifyCaller } from './api/caller.js';
import { onLockedOut } from './api/client.js';
import { forgetToken, keepToken, takeTokenFromAddress, token } from './api/token.js';
import { live } from './live/live.js';
import { poll } from './live/poll.js';
import { WorldMap } from './map/map.js';
import { startFeeds } from './shell/feed.js';
import { askForToken, showScreen, showWaiting } from './shell/gate.js';
import { startInspector } from './shell/inspector.js';
import { startSidebar } from './shell/sidebar.js';
import { showCaller, showConnection, startTopBar } from './shell/top-bar.js';
import { byId } from './ui/dom.js';

const RETRY_MS = 1000;

takeTokenFromAddress();
// Before any other listener, for a link that is pasted into an open console.
addEventListener('hashchange', () => takeTokenFromAddress() && connect());

const map = new WorldMap();
let session = new AbortController();

/** With no token it asks too, since the answer tells whether the API is on at all. */
function connect() {
  session.abort();
  session = new AbortController();
  const [{ signal }, answered] = [session, new AbortController()];
  showWaiting();

  async function signIn() {
    await identifyCaller(signal);
    answered.abort();
    showCaller();
    if (caller.role === 'shop') showScreen('shop');
    else open(signal);
  }

  poll(AbortSignal.any([signal, answered.signal]), RETRY_MS, signIn, showWaiting);
}

/** @param {AbortSignal} signal */
function open(signal) {
  let isOpen = false;
  live.follow(signal, (trouble) => {
    if (!isOpen && trouble) return showWaiting(trouble);
    showConnection(trouble);
    if (isOpen) return;
    isOpen = true;
    showScreen('console');
    startInspector(map, signal);
  });
}

onLockedOut(({ code }) => {
  session.abort();
  document.querySelector('dialog')?.close();
  if (code === 'ADMIN_OFF') return showScreen('off');
  const wasWrong = token() !== null;
  forgetToken();
  askForToken(wasWrong, (secret) => {
    keepToken(secret);
    connect();
  });
});

byId('try-again').onclick = connect;
byId('sign-out').onclick = byId('other-token').onclick = () => {
  forgetToken();
  // A new page has nothing left of what this one has read.
  location.replace(location.pathname);
};
startTopBar();
startSidebar();
startFeeds();
connect();
