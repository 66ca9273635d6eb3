import { token } from './token.js';

/** Relative, so that a proxy may serve the admin port under a path. */
const ROOT = new URL('../../admin/v1/', import.meta.url);
/** Ends the wait on a connection that has gone silent. Longer than the server waits for a drain. */
const PATIENCE_MS = 15_000;
const FIT_FOR_A_HEADER = /^[!-~]+$/;

/**
 * @typedef {object} Options
 * @property {Record<string, string | number | boolean | null | undefined>} [query] Empty values are left out.
 * @property {unknown} [body]
 * @property {AbortSignal} [signal]
 * @property {boolean} [isSlow] It takes as long as it takes, as work on the whole world does.
 */

/** The server's refusal, or with the code `UNREACHABLE` the lack of any answer. */
export class Refusal extends Error {
  /** @param {{ code: string, message: string, field?: string }} refusal */
  constructor({ code, message, field }) {
    super(message);
    this.code = code;
    this.field = field;
  }

  /** @param {unknown} cause */
  static from(cause) {
    return cause instanceof Refusal ? cause : new Refusal({ code: 'CONSOLE', message: String(cause) });
  }
}

/** @type {(refusal: Refusal) => void} */
let lockOut = () => {};

/** Hears when any request finds that the token is of no use. @param {typeof lockOut} listener */
export function onLockedOut(listener) {
  lockOut = listener;
}

/**
 * Resolves with the answer's JSON, or with a Blob if it is a file.
 * @param {string} method
 * @param {string[]} path
 * @param {Options} [options]
 * @returns {Promise<any>}
 */
export async function call(method, path, options = {}) {
  const secret = token();
  try {
    return await exchange(secret ?? '', method, path, options);
  } catch (cause) {
    options.signal?.throwIfAborted();
    if (!(cause instanceof Refusal)) {
      throw new Refusal({ code: 'UNREACHABLE', message: 'the server has not answered' });
    }
    // A late answer about an earlier token says nothing of the present one.
    if (['INVALID_TOKEN', 'ADMIN_OFF'].includes(cause.code) && secret === token()) lockOut(cause);
    throw cause;
  }
}

/** @param {string[]} path @param {Options} [options] */
export const get = (path, options) => call('GET', path, options);

/** As `get`, but with undefined for what does not exist. @param {string[]} path @param {Options} [options] */
export function find(path, options) {
  return get(path, options).catch((cause) => {
    if (Refusal.from(cause).code !== 'NOT_FOUND') throw cause;
  });
}

/** @type {(secret: string, method: string, path: string[], options: Options) => Promise<unknown>} */
async function exchange(secret, method, path, { query = {}, body, signal, isSlow }) {
  const url = new URL(path.map(encodeURIComponent).join('/'), ROOT);
  for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, String(value));
  const headers = new Headers(body === undefined ? {} : { 'Content-Type': 'application/json' });
  if (FIT_FOR_A_HEADER.test(secret)) headers.set('Authorization', `Bearer ${secret}`);
  const ends = [signal, isSlow ? undefined : AbortSignal.timeout(PATIENCE_MS)].filter((end) => !!end);
  const response = await fetch(url, {
    method,
    headers,
    body: JSON.stringify(body),
    cache: 'no-store',
    signal: AbortSignal.any(ends),
  });
  const isJson = response.headers.get('Content-Type')?.startsWith('application/json');
  const answer = await (isJson ? response.json() : response.blob());
  if (response.ok) return answer;
  // Only a proxy refuses in another form.
  const unexplained = { code: 'UNREACHABLE', message: `the answer has the status ${response.status}` };
  throw new Refusal(answer.code ? answer : unexplained);
}
