import { MarchlandError, connect } from '../sdk/src/index.js';

/** The gateway is wherever the page came from, path prefix and all. */
export const GATEWAY = new URL('.', location.href);

/** @param {string} name */
const keyOf = (name) => `marchland:${GATEWAY.pathname}:${name}`;

/**
 * A browser may forbid storage, or have no room; then every visit makes a new character.
 * @template Result
 * @param {(storage: Storage) => Result} use
 */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

/** @param {string} name */
export const tokenOf = (name) => withStorage((storage) => storage.getItem(keyOf(name))) ?? undefined;

/**
 * Brings back this browser's character of that name, or makes one if the server knows none.
 * @param {{name: string, class: string}} choice
 */
export async function logIn(choice) {
  const token = tokenOf(choice.name);
  const client = await connect(GATEWAY, { ...choice, token }).catch((error) => {
    if (token && error instanceof MarchlandError && error.code === 'INVALID_TOKEN')
      return connect(GATEWAY, choice);
    throw error;
  });
  withStorage((storage) => storage.setItem(keyOf(choice.name), client.token));
  return client;
}
