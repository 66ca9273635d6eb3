// The token stays in this tab's storage. A cookie would go along with the requests of other origins' pages.

const KEY = 'marchland.admin-token';
const IN_ADDRESS = '#token=';

export const token = () => sessionStorage.getItem(KEY);
/** @param {string} secret */
export const keepToken = (secret) => sessionStorage.setItem(KEY, secret.trim());
export const forgetToken = () => sessionStorage.removeItem(KEY);

/** Moves a token out of the address, where it would be seen and shared. Returns whether there was one. */
export function takeTokenFromAddress() {
  if (!location.hash.startsWith(IN_ADDRESS)) return false;
  const written = location.hash.slice(IN_ADDRESS.length);
  history.replaceState(null, '', location.pathname);
  try {
    keepToken(decodeURIComponent(written));
  } catch {
    // The percent sign is the token's own.
    keepToken(written);
  }
  return true;
}
