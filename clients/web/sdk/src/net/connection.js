import { badMessage, MarchlandError, unreachable } from '../error.js';
import { serverMessage } from '../wire/server.js';
import { explainFailedOpen } from './info.js';

/** @import { Codec } from '../types.js' */
/** @import { Redirect, ServerMessage } from '../wire/server.js' */

/**
 * @typedef {object} Transport What all the connections of a client share.
 * @property {new (url: string, protocols: string[]) => unknown} WebSocket
 * @property {Codec} codec
 * @property {{received: number, sent: number}} bytes
 */

/**
 * @typedef {object} Opening
 * @property {{resumeToken?: string, followsRedirects: true}} [hello]
 * @property {{create?: object, delete?: string, attach?: string}} [rosterRequest]
 */

/** @typedef {(news: ServerMessage | MarchlandError) => void} Listener An error is the last that it hears. */

/** A gateway sends a message every tick, so after this long without one it is gone. */
const SILENCE_MS = 4000;
/** A little longer than a gateway itself waits for a login. */
const WELCOME_MS = 20_000;
/** Silence is counted in looks, not read off the clock, so that a stall of our own is not taken for it. */
const LOOK_MS = 250;

const CLOSE_NORMAL = 1000;
const CLOSE_ABANDONED = 4000;

/** A gateway says these before it has done anything. */
const TURNED_AWAY = ['FULL', 'LIMIT_EXCEEDED', 'INVALID_TOKEN'];

const utf8 = new TextEncoder();

/** A gateway has taken a login, and names another to resume it on. */
export class Redirected extends Error {
  /** @param {Redirect} redirect */
  constructor(redirect) {
    super(`the login goes on at ${redirect.url}`);
    this.redirect = redirect;
  }
}

/** One WebSocket. */
export class Connection {
  #socket;
  #transport;
  #watchdog;
  #patienceMs = SILENCE_MS;
  #hasOpened = false;
  #isLeaving = false;
  #hasEnded = false;
  /** @type {Listener | undefined} */
  #listener;
  /** @type {(ServerMessage | MarchlandError)[]} What came in one batch with the welcome. */
  #backlog = [];

  /**
   * Sends the opening, and waits for its answer. Call `listen` or `leave` straight after. A login may
   * throw `Redirected`.
   * @template {'welcome' | 'roster'} Field
   * @param {string} url
   * @param {Opening} opening
   * @param {Field} field That of the answer.
   * @param {Transport} transport
   * @param {{signal?: AbortSignal, explains?: boolean}} options To explain why it did not open takes time.
   * @returns {Promise<{connection: Connection, answer: NonNullable<ServerMessage[Field]>}>}
   */
  static async open(url, opening, field, transport, { signal, explains = true }) {
    signal?.throwIfAborted();
    const connection = new Connection(url, opening, transport);
    const abort = () => connection.abandon(unreachable('connecting was given up'));
    signal?.addEventListener('abort', abort);
    /** @type {ServerMessage | MarchlandError} */
    const first = await new Promise((resolve) => {
      connection.#listener = (news) => {
        connection.#listener = undefined;
        resolve(news);
      };
    });
    signal?.removeEventListener('abort', abort);
    const answer = first instanceof MarchlandError ? undefined : first[field];
    if (answer) return { connection, answer };

    let failure = first instanceof MarchlandError ? first : badMessage(`the first message is no ${field}`);
    connection.abandon(failure);
    const redirect = first instanceof MarchlandError ? undefined : first.redirect;
    if (redirect?.resumeToken && opening.hello && !opening.hello.resumeToken) throw new Redirected(redirect);
    if (connection.#hasOpened) failure = isChange(opening) ? ofSentChange(failure) : failure;
    else if (explains) failure = await explainFailedOpen(url, transport.codec.subprotocol, signal);
    signal?.throwIfAborted();
    throw failure;
  }

  /**
   * @param {string} url
   * @param {Opening} opening
   * @param {Transport} transport
   */
  constructor(url, opening, transport) {
    this.#transport = transport;
    const socket = /** @type {WebSocket & {terminate?: () => void}} */ (
      new transport.WebSocket(url, [transport.codec.subprotocol])
    );
    this.#socket = socket;
    socket.binaryType = 'arraybuffer';
    socket.onopen = () => {
      this.#hasOpened = true;
      this.#patienceMs = WELCOME_MS;
      this.send(opening);
    };
    socket.onmessage = ({ data }) => this.#receive(data);
    socket.onerror = socket.onclose = () => this.#end(unreachable('the connection was lost'));
    this.#watchdog = setInterval(() => {
      this.#patienceMs -= LOOK_MS;
      if (this.#patienceMs < 0) this.abandon(unreachable('the server has fallen silent'));
    }, LOOK_MS);
  }

  /** @param {Listener} listener It hears nothing in this turn, so that the caller's caller can get ready. */
  listen(listener) {
    this.#listener = listener;
    if (this.#backlog.length > 0) setTimeout(() => this.#deliver());
  }

  /** @param {object} message */
  send(message) {
    if (this.#hasEnded || this.#socket.readyState !== this.#socket.OPEN) return;
    const data = this.#transport.codec.encode(message);
    this.#transport.bytes.sent += sizeOf(data);
    this.#socket.send(data);
  }

  /**
   * Closes it by the handshake, which takes the character out of the world.
   * @returns {Promise<void>}
   */
  leave() {
    return new Promise((resolve) => {
      if (this.#hasEnded) return resolve();
      this.#isLeaving = true;
      this.#backlog = [];
      this.#listener = () => resolve();
      this.#socket.close(CLOSE_NORMAL);
    });
  }

  /** @param {MarchlandError} reason */
  abandon(reason) {
    if (this.#hasEnded) return;
    this.#end(reason);
    // A closing handshake waits on a peer that may be gone, but a browser has no other way.
    if (this.#socket.terminate) this.#socket.terminate();
    else this.#socket.close(CLOSE_ABANDONED);
  }

  /** @param {string | ArrayBuffer} data */
  #receive(data) {
    if (this.#hasEnded || this.#isLeaving) return;
    this.#patienceMs = SILENCE_MS;
    this.#transport.bytes.received += sizeOf(data);
    let message;
    try {
      message = serverMessage(this.#transport.codec.decode(data));
    } catch (cause) {
      return this.abandon(badMessage(cause));
    }
    if (message.goodbye) return this.abandon(message.goodbye);
    this.#backlog.push(message);
    this.#deliver();
  }

  /** @param {MarchlandError} reason */
  #end(reason) {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    clearInterval(this.#watchdog);
    this.#backlog.push(reason);
    this.#deliver();
  }

  #deliver() {
    for (let news; this.#listener && (news = this.#backlog.shift()); ) this.#listener(news);
  }
}

/**
 * A change to a roster that may have been made must not be tried again blindly.
 * @param {MarchlandError} failure
 */
function ofSentChange(failure) {
  if (!failure.retryable || TURNED_AWAY.includes(failure.code)) return failure;
  const message = `${failure.message}, so the change may or may not have been made`;
  return new MarchlandError(failure.code, message, { cause: failure });
}

/** @param {string | ArrayBuffer | Uint8Array} data */
const sizeOf = (data) => (typeof data === 'string' ? utf8.encode(data) : data).byteLength;

/** @param {Opening} opening */
function isChange({ rosterRequest = {} }) {
  return ['create', 'delete', 'attach'].some((change) => change in rosterRequest);
}
