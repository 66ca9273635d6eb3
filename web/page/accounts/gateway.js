// The page's gateway, and what the browser keeps for it.

/** The gateway is wherever the page came from, path prefix and all. */
export const GATEWAY = new URL('.', location.href);

/** Begins the key of all that is stored, since gateways under other paths share the storage. */
export const KEY_PREFIX = `marchland:${GATEWAY.pathname}:`;

/**
 * A browser may forbid storage, or have no room, and what is stored may be damaged.
 * @template Result
 * @param {() => Result} use
 */
export function tryStorage(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}
