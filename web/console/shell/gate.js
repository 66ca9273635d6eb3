// What stands in the console's place until the server has taken a token.

/** @import { Refusal } from '../api/client.js' */
import { byId, byIdAs, patch } from '../ui/dom.js';
import { sentence } from '../ui/format.js';

/** @param {'sign-in' | 'waiting' | 'off' | 'shop' | 'console'} screen */
export function showScreen(screen) {
  for (const id of ['sign-in', 'waiting', 'off', 'shop', 'console']) byId(id).hidden = id !== screen;
  byId('gate').hidden = screen === 'console';
}

/** @param {Refusal} [trouble] */
export function showWaiting(trouble) {
  patch(byId('waiting'), trouble ? `${sentence(trouble.message)}. Trying again…` : 'Connecting…');
  showScreen('waiting');
}

/** @param {boolean} wasWrong @param {(token: string) => void} onToken */
export function askForToken(wasWrong, onToken) {
  const box = byIdAs('token', HTMLInputElement);
  patch(byId('wrong-token'), wasWrong && 'The server does not take that token.');
  byId('sign-in').onsubmit = (event) => {
    event.preventDefault();
    onToken(box.value);
    box.value = '';
  };
  showScreen('sign-in');
  box.focus();
}
