import { MarchlandError } from '../error.js';
import { badArgument, callable } from '../wire/arguments.js';
import { json } from '../wire/json.js';
import { addressOf } from './address.js';
import { Connection, Redirected } from './connection.js';

/** @import { ConnectOptions, Gateways } from '../types.js' */
/** @import { Opening, Transport } from './connection.js' */

/**
 * The longest pause before a try at resuming doubles from the first of these to the second. The pause is a
 * random part of that, so that the clients of one gateway do not all come back at once.
 */
const FIRST_BACK_OFF_SECONDS = 0.1;
const MAX_BACK_OFF_SECONDS = 3;
/** A longer timer would fire at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/**
 * Checks what the caller has passed.
 * @param {Gateways} url
 * @param {ConnectOptions} options
 */
export function diallerFor(url, { codec = json, WebSocket = globalThis.WebSocket, resumeFor = 120 }) {
  const urls = [url].flat().map((each) => addressOf(each).socket);
  if (urls.length === 0) throw new TypeError('url must name at least one gateway');
  if (!WebSocket) {
    throw new TypeError(
      'there is no global WebSocket: use Node 22 or later, run Node 20 with --experimental-websocket, ' +
        'or pass the class of the package "ws" as the option WebSocket',
    );
  }
  callable('WebSocket', WebSocket);
  callable('codec.decode', codec?.decode);
  if (typeof resumeFor !== 'number' || !(resumeFor >= 0)) {
    throw badArgument('resumeFor', 'a number of seconds from 0 up', resumeFor);
  }
  return new Dialler(urls, { WebSocket, codec, bytes: { received: 0, sent: 0 } }, resumeFor);
}

/** Makes a client's connections, to any of its gateways. */
export class Dialler {
  /** The gateway in use is first, unless a redirect has led to another. */
  #urls;
  /** @type {string | undefined} */
  #redirectedTo;
  #resumeFor;

  /**
   * @param {string[]} urls
   * @param {Transport} transport
   * @param {number} resumeFor
   */
  constructor(urls, transport, resumeFor) {
    this.#urls = urls;
    this.transport = transport;
    this.#resumeFor = resumeFor;
  }

  /**
   * Tries each gateway once.
   * @template {'welcome' | 'roster'} Field
   * @param {Opening} opening
   * @param {Field} field That of the answer.
   * @param {AbortSignal} [signal]
   */
  async call(opening, field, signal) {
    for (let untried = this.#urls.length - 1; ; untried--) {
      try {
        return await Connection.open(this.#urls[0], opening, field, this.transport, { signal });
      } catch (failure) {
        if (untried === 0 || !isRetryable(failure)) throw failure;
      }
      this.#rotate();
    }
  }

  /**
   * @param {object} hello
   * @param {AbortSignal} [signal]
   */
  async logIn(hello, signal) {
    try {
      return await this.call(openingOf(hello), 'welcome', signal);
    } catch (failure) {
      if (!(failure instanceof Redirected)) throw failure;
      const { url, resumeToken, token } = failure.redirect;
      // The gateway that took the login can serve it too.
      const { connection, answer } =
        (await this.follow(url, resumeToken, signal)) ??
        (await this.call(openingOf({ resumeToken }), 'welcome', signal));
      return { connection, answer: { ...answer, token } };
    }
  }

  /**
   * One try at resuming where a redirect says. Resolves with nothing if that fails, for whatever reason.
   * @param {string} url
   * @param {string} resumeToken
   * @param {AbortSignal} [signal]
   */
  async follow(url, resumeToken, signal) {
    // The resume token must not go from an encrypted connection to a plain one.
    const allowed = this.#urlInUse.startsWith('ws:') ? /^wss?:\/\// : /^wss:\/\//;
    if (!allowed.test(url)) return undefined;
    const [opening, options] = [openingOf({ resumeToken }), { signal, explains: false }];
    const login = await Connection.open(url, opening, 'welcome', this.transport, options).catch(() => undefined);
    if (login) this.#redirectedTo = url;
    return login;
  }

  /** @param {string} path Of something that the gateway in use serves beside its `/ws`. */
  urlOf(path) {
    return new URL(path, addressOf(this.#urlInUse).info).href;
  }

  /** @param {string} path As for `urlOf`, but no redirect changes the URL, by which a browser caches. */
  stableUrlOf(path) {
    return new URL(path, addressOf(this.#urls[0]).info).href;
  }

  /** @param {MarchlandError} cause Why a connection ended. */
  mayResumeAfter({ code, retryable }) {
    // What replaced it may be an earlier try of its own that arrived late. If not, the resume is refused.
    return this.#resumeFor > 0 && (retryable || code === 'REPLACED' || code === 'STALE');
  }

  /**
   * Tries the given gateways in turn, from the one after that which was in use. When the time is up it throws
   * the last failure.
   * @param {string} resumeToken
   * @param {MarchlandError} cause
   * @param {AbortController} attempt Aborted to give up early.
   */
  async resume(resumeToken, cause, attempt) {
    const deadline = setTimeout(() => attempt.abort(), Math.min(this.#resumeFor * 1000, MAX_TIMER_MS));
    const [opening, { signal }] = [openingOf({ resumeToken }), attempt];
    let last = cause;
    try {
      for (let backOff = FIRST_BACK_OFF_SECONDS; ; backOff = Math.min(2 * backOff, MAX_BACK_OFF_SECONDS)) {
        await pause(last.retryAfter + backOff * Math.random(), signal);
        this.#rotate();
        try {
          return await Connection.open(this.#urls[0], opening, 'welcome', this.transport, { signal });
        } catch (failure) {
          if (signal.aborted) throw last;
          if (!isRetryable(failure)) throw failure;
          last = failure;
        }
      }
    } finally {
      clearTimeout(deadline);
    }
  }

  get #urlInUse() {
    return this.#redirectedTo ?? this.#urls[0];
  }

  #rotate() {
    if (this.#redirectedTo) this.#redirectedTo = undefined;
    else this.#urls = [...this.#urls.slice(1), this.#urls[0]];
  }
}

/** @type {(hello: object) => Opening} */
const openingOf = (hello) => ({ hello: { ...hello, followsRedirects: true } });

/**
 * @param {unknown} failure
 * @returns {failure is MarchlandError}
 */
function isRetryable(failure) {
  return failure instanceof MarchlandError && failure.retryable;
}

/**
 * @param {number} seconds
 * @param {AbortSignal} signal Cuts it short.
 * @returns {Promise<void>}
 */
export function pause(seconds, signal) {
  return new Promise((resolve) => {
    const finish = () => {
      clearTimeout(timer);
      signal.removeEventListener('abort', finish);
      resolve();
    };
    const timer = setTimeout(finish, signal.aborted ? 0 : Math.min(seconds * 1000, MAX_TIMER_MS));
    signal.addEventListener('abort', finish);
  });
}
