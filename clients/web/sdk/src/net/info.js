import { badMessage, MarchlandError, unreachable } from '../error.js';
import { serverInfo as readInfo } from '../wire/server.js';
import { addressOf } from './address.js';

/** @import { ServerInfo } from '../types.js' */

const TIMEOUT_MS = 4000;

/**
 * Asks a gateway what a client may want to know before it connects.
 * @param {string | URL} url
 * @param {{signal?: AbortSignal}} [options]
 * @returns {Promise<ServerInfo>}
 */
export async function serverInfo(url, { signal } = {}) {
  const { info } = addressOf(url);
  signal?.throwIfAborted();
  const request = new AbortController();
  const abort = () => request.abort();
  const timer = setTimeout(abort, TIMEOUT_MS);
  signal?.addEventListener('abort', abort);
  let response, body;
  try {
    response = await fetch(info, { signal: request.signal });
    body = await response.text();
  } catch (cause) {
    signal?.throwIfAborted();
    throw unreachable(`there is no answer from ${info}`, cause);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
  }
  if (!response.ok) throw unreachable(`${info} answers with status ${response.status}`);
  try {
    return readInfo(JSON.parse(body));
  } catch (cause) {
    throw badMessage(cause);
  }
}

/**
 * A browser is not told why a WebSocket did not open, so this asks.
 * @param {string} url
 * @param {string} subprotocol
 * @param {AbortSignal} [signal]
 */
export async function explainFailedOpen(url, subprotocol, signal) {
  let info;
  try {
    info = await serverInfo(url, { signal });
  } catch (cause) {
    return unreachable(`no Marchland server answers at ${url}`, cause);
  }
  if (!info.subprotocols.includes(subprotocol)) {
    const spoken = info.subprotocols.join(', ') || 'none';
    return new MarchlandError('WRONG_VERSION', `this client speaks ${subprotocol}, and the server ${spoken}`);
  }
  if (info.originRefused) {
    const origin = /** @type {{origin?: string}} */ (globalThis).origin ?? 'this origin';
    const advice = `the gateway takes no page from ${origin}: add it to the gateway's --allowed-origins`;
    return new MarchlandError('ORIGIN_REFUSED', advice);
  }
  if (!info.ready) return new MarchlandError('UNAVAILABLE', 'the world is not ready', { retryable: true });
  return unreachable(`the server is up, but no WebSocket could be opened to ${url}`);
}
