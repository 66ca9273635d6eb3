import { badMessage, MarchlandError, unreachable } from './error.js';
import { GeometryLoader } from './net/geometry.js';
import { Observers } from './observers.js';
import { Session } from './session/session.js';

/** @import { Connection } from './net/connection.js' */
/** @import { Dialler } from './net/dialler.js' */
/** @import { Status } from './types.js' */
/** @import { ServerMessage, Welcome } from './wire/server.js' */

/** How long leaving waits for the results of commands, and for a redirect's welcome. */
const LEAVE_PATIENCE_MS = 5000;

export const seconds = () => performance.now() / 1000;

/**
 * Gives a session its connections and its time. Whatever is due is sent when a message comes, because a
 * browser slows the timers of a background tab, and not its sockets.
 */
export class Driver {
  /** @type {Status} As the listeners were last told. */
  status = 'loading';
  #geometry;
  /** @type {Connection | undefined} */
  #connection;
  /** @type {AbortController | undefined} */
  #resuming;
  /** @type {AbortController | undefined} After a redirect, while the second connection awaits its welcome. */
  #following;
  /** @type {Connection | undefined} The old one, from that welcome until the new has sent the whole view. */
  #trailing;
  /** @type {{at: number, timer: ReturnType<typeof setTimeout>} | undefined} */
  #alarm;
  /** @type {Promise<void> | undefined} */
  #leaving;

  /**
   * @param {Dialler} dialler
   * @param {Connection} connection
   * @param {Welcome} welcome
   */
  constructor(dialler, connection, welcome) {
    this.dialler = dialler;
    this.bytes = dialler.transport.bytes;
    this.session = new Session(seconds(), welcome);
    this.observers = new Observers(this.session.scene.entities);
    this.#geometry = new GeometryLoader(this.session.scene.land, dialler, (model, mesh) => {
      this.observers.emit(['geometry', model, mesh]);
      this.observers.checkWaits();
    });
    this.#attach(connection);
  }

  /** Sends what the session has to say, if there is a connection. */
  flush() {
    const connection = this.#connection;
    if (connection) this.session.pollMessages(seconds()).forEach((message) => connection.send(message));
    else this.session.predictor.advance(seconds());
    this.#setAlarm();
  }

  /**
   * @template T
   * @param {() => Promise<T>} ask Gives the session something to send.
   */
  request(ask) {
    if (this.status === 'closed') throw new MarchlandError('CLOSED', 'the client is closed');
    const answer = ask();
    this.flush();
    return answer;
  }

  leave() {
    return (this.#leaving ??= this.#leave());
  }

  async #leave() {
    let timer;
    await Promise.race([
      // The session may be the other gateway's already, and only that could then end it.
      this.observers.until(() => this.session.commands.size === 0 && !this.#following),
      new Promise((resolve) => (timer = setTimeout(resolve, LEAVE_PATIENCE_MS))),
    ]);
    clearTimeout(timer);
    // Or the last acknowledgement might be held back.
    this.session.resetPace();
    this.flush();
    const closed = this.#connection?.leave();
    this.#close();
    await closed;
  }

  /** @param {Connection} connection */
  #attach(connection) {
    this.#connection = connection;
    connection.listen((news) => {
      if (news instanceof MarchlandError) {
        if (connection === this.#connection) void this.#recover(news);
      } else if (connection === this.#connection || connection === this.#trailing) {
        this.#receive(connection, news);
      }
    });
    this.flush();
  }

  /**
   * @param {Connection} connection
   * @param {ServerMessage} message
   */
  #receive(connection, message) {
    const { session, observers } = this;
    const [isOld, tickBefore] = [connection === this.#trailing, session.tick];
    let reports;
    try {
      reports = isOld ? session.handleTrailing(seconds(), message) : session.handleMessage(seconds(), message);
    } catch (cause) {
      const error = badMessage(cause);
      const inUse = this.#connection;
      this.#close(error);
      return inUse?.abandon(error);
    }
    if (message.update?.ready && !isOld) this.#dropTrailing();
    if (message.redirect && !this.#following && !session.isCatchingUp) void this.#follow(message.redirect.url);
    const hasTicked = message.update && (!session.isMoving || session.tick !== tickBefore);
    this.flush();
    this.#geometry.refresh();
    const isNewStatus = this.status !== session.status;
    this.status = session.status;
    for (const report of reports) observers.emit(report);
    if (hasTicked) observers.refreshQueries();
    if (isNewStatus) observers.emit(['status', this.status]);
    if (hasTicked) observers.emit(['tick', session.tick]);
    observers.checkWaits();
  }

  /** @param {string} url Of a redirect. Play goes on meanwhile, and stays where it is if this fails. */
  async #follow(url) {
    const { signal } = (this.#following = new AbortController());
    const login = await this.dialler.follow(url, this.session.welcome.resumeToken, signal);
    this.#following = undefined;
    if (!login) return;
    if (this.status === 'closed') return login.connection.leave();
    this.#trailing = this.#connection;
    this.session.move(login.answer);
    this.#attach(login.connection);
    this.observers.checkWaits();
  }

  #dropTrailing() {
    this.#trailing?.abandon(unreachable('the session has gone to another gateway'));
    this.#trailing = undefined;
  }

  /** @param {MarchlandError} cause Why the connection ended. */
  async #recover(cause) {
    this.#connection = undefined;
    this.#following?.abort();
    this.#dropTrailing();
    if (!this.dialler.mayResumeAfter(cause)) return this.#close(cause);
    const attempt = (this.#resuming = new AbortController());
    this.session.interrupt();
    this.#announce('resuming', cause);
    let login;
    try {
      login = await this.dialler.resume(this.session.welcome.resumeToken, cause, attempt);
    } catch (failure) {
      return this.#close(failure instanceof MarchlandError ? failure : unreachable(String(failure), failure));
    }
    if (this.status === 'closed') return login.connection.leave();
    this.session.resume(login.answer);
    this.#attach(login.connection);
  }

  /** @param {MarchlandError} [error] Absent if the player left. */
  #close(error) {
    if (this.status === 'closed') return;
    const reason = error ?? new MarchlandError('CLOSED', 'the client has left');
    this.#connection = undefined;
    this.#resuming?.abort();
    // After leaving, a late welcome is still needed to take the character out.
    if (error) this.#following?.abort();
    this.#dropTrailing();
    this.#geometry.stop();
    this.session.commands.rejectAll(reason);
    this.session.harvests.rejectAll(reason);
    this.#announce('closed', error);
    this.#setAlarm();
    this.observers.close(reason);
  }

  /**
   * @param {Status} status
   * @param {MarchlandError} [error]
   */
  #announce(status, error) {
    if (this.status === status) return;
    this.status = status;
    this.observers.emit(['status', status, error]);
    this.observers.checkWaits();
  }

  /** Wakes for the next input, or for what has been held back. */
  #setAlarm() {
    const at = this.status === 'closed' ? undefined : this.session.nextPollAt;
    if (at === this.#alarm?.at) return;
    clearTimeout(this.#alarm?.timer);
    this.#alarm = undefined;
    if (at === undefined) return;
    const ring = () => {
      this.#alarm = undefined;
      this.flush();
    };
    this.#alarm = { at, timer: setTimeout(ring, Math.max(0, Math.ceil((at - seconds()) * 1000))) };
  }
}
