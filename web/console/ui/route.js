// What is selected lives in the address, as `#player=ID`, so that it can be shared and Back works.

/** @typedef {{ kind: string, id: string }} Route */

/** @returns {Route} */
export function currentRoute() {
  const [[kind, id] = ['zone', '']] = new URLSearchParams(location.hash.slice(1));
  return { kind, id };
}

/** @param {string} kind @param {string} [id] */
export const addressOf = (kind, id) => (id ? `#${kind}=${encodeURIComponent(id)}` : `#${kind}`);

/** @param {string} kind @param {string} [id] */
export const go = (kind, id) => location.assign(addressOf(kind, id));

/** Leaves no step for Back to be caught on. @param {string} kind @param {string} id */
export const redirect = (kind, id) => location.replace(addressOf(kind, id));
