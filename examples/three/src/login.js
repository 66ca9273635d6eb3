import { MarchlandError, connect, createGuest, serverInfo } from '@marchland/client';

import { showStatus } from './hud.js';

const RETRY_SECONDS = 2;

/**
 * Plays as this browser's guest of that name, and keeps trying while the server is down or full.
 * @param {string} gateway
 * @param {string} [name] the server makes one up unless given
 */
export async function logIn(gateway, name) {
  showStatus('Connecting…');
  for (;;) {
    try {
      return await connectAsGuest(gateway, name);
    } catch (error) {
      if (!(error instanceof MarchlandError && error.retryable)) throw error;
      showStatus(`Waiting for ${gateway}: ${error.message}`);
      await new Promise((resolve) => setTimeout(resolve, 1000 * (error.retryAfter || RETRY_SECONDS)));
    }
  }
}

/** @param {string} gateway @param {string} [name] */
async function connectAsGuest(gateway, name) {
  const { ready, world } = await serverInfo(gateway);
  if (!ready) throw new MarchlandError('UNAVAILABLE', 'the world is starting', { retryable: true });
  // By world, so that a token is never shown to, or replaced by, another world at the same address.
  const key = `guest ${world} ${name ?? ''}`;
  const kept = localStorage.getItem(key);
  if (kept) {
    try {
      return await connect(gateway, { token: kept, name });
    } catch (error) {
      // An operator may have erased the guest.
      if (!(error instanceof MarchlandError && error.code === 'INVALID_TOKEN')) throw error;
    }
  }
  // The token is kept before the name is taken, so a cut connection loses neither.
  const { token } = await createGuest(gateway);
  localStorage.setItem(key, token);
  return connect(gateway, { token, name });
}
