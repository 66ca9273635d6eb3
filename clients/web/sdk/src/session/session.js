import { ViewChanges } from '../view/changes.js';
import { Interpolator } from '../view/interpolator.js';
import { Scene } from '../view/scene.js';
import { sheet } from '../wire/character.js';
import { tableOf } from '../wire/readers.js';
import { ownState } from '../wire/server.js';
import { Belongings } from './belongings.js';
import { Clock } from './clock.js';
import { Commands } from './commands.js';
import { Harvests } from './harvests.js';
import { Move } from './move.js';
import { bytePace, messagePace } from './pace.js';
import { Placements } from './placements.js';
import { Predictor } from './predictor.js';
import { roomIn, sizeOf } from './room.js';

/** @import { Events, Navmesh, Rules } from '../types.js' */
/** @import { SentNotice, ServerMessage, Update, Welcome } from '../wire/server.js' */
/** @import { View } from '../wire/world.js' */

/**
 * An event's name and arguments.
 * @typedef {{[Name in keyof Events]: [Name, ...Events[Name]]}[keyof Events]} Report
 */

/**
 * One login, from its welcome on and over any number of connections. It has no socket and no clock: messages
 * and times, in seconds, go in, and messages and reports come out.
 */
export class Session {
  /** Of the latest update that is shown. */
  tick = 0;
  /** @type {'loading' | 'ready' | 'resuming'} */
  status = 'loading';
  own = ownState({});
  sheet = sheet({});
  resources = tableOf(Object.entries({ mana: 0, energy: 0 }));
  belongings = new Belongings();
  /** Whether the client wants `Update.inspection`. */
  inspects = false;
  placements = new Placements();
  #pace;
  #bytePace;
  /** @type {number | undefined} */
  #heldUntil;
  #toldInspects = false;
  #hasNewRules = false;
  /** @type {Scene | undefined} After a resume, the view that is arriving. The old one is shown meanwhile. */
  #incoming;
  /** @type {Move | undefined} */
  #move;
  /** @type {Navmesh | undefined} The latest of this zone. */
  #navmesh;
  #lastNotice = 0;
  #ackedNotice = 0;

  /**
   * @param {number} now
   * @param {Welcome} welcome
   */
  constructor(now, welcome) {
    this.welcome = welcome;
    this.#pace = messagePace(welcome);
    this.#bytePace = bytePace(welcome);
    this.scene = new Scene(welcome.zone, welcome.catalogue);
    this.clock = new Clock(now, welcome.timeMicros);
    this.commands = new Commands(welcome);
    this.harvests = new Harvests(this.commands);
    this.interpolator = new Interpolator(welcome.tickRate);
    this.predictor = new Predictor(welcome.movement, welcome.tickRate, this.scene.land, this.own);
  }

  /** A new connection's view is arriving, and the old one is shown. */
  get isCatchingUp() {
    return Boolean(this.#incoming);
  }

  /** It is catching up after a redirect, so ticks come from the old connection. */
  get isMoving() {
    return Boolean(this.#move);
  }

  /** The connection has ended. */
  interrupt() {
    this.status = 'resuming';
    this.#heldUntil = undefined;
  }

  /** @param {Welcome} welcome The answer to a hello with the resume token. */
  resume(welcome) {
    this.#hasNewRules ||= JSON.stringify(rulesOf(welcome)) !== JSON.stringify(rulesOf(this.welcome));
    this.welcome = { ...welcome, token: this.welcome.token };
    this.#incoming = new Scene(welcome.zone, welcome.catalogue);
    this.#move = undefined;
    this.commands.resume(welcome);
    this.resetPace();
    this.interpolator.tickRate = welcome.tickRate;
    this.interpolator.slowdown = 1;
    this.predictor.resume(welcome.movement, welcome.tickRate);
    this.#ackedNotice = 0;
    this.#toldInspects = false;
  }

  /** @param {Welcome} welcome As for `resume`, while the old connection stands. Send nothing more on that. */
  move(welcome) {
    this.resume(welcome);
    this.#move = new Move();
  }

  /**
   * As `handleMessage`, for the old connection of a move.
   * @param {number} now
   * @param {ServerMessage} message
   * @returns {Report[]}
   */
  handleTrailing(now, { update, view }) {
    if (!this.#move || !update) return [];
    // The old view then stands still, as after any resume.
    if (update.zone || update.rules) this.#move.followsOld = false;
    if (!this.#move.followsOld) return [];
    return [...this.#show(now, update.tick, this.scene.apply(view), false), ...broadcastsIn(update)];
  }

  /**
   * Applies a message whole. Throws if it breaks the protocol.
   * @param {number} now
   * @param {ServerMessage} message
   * @returns {Report[]}
   */
  handleMessage(now, { welcome, update, view, pong }) {
    if (welcome) throw new Error('a second welcome');
    if (pong) this.clock.handlePong(now, pong);
    if (!update) return [];
    /** @type {Report[]} */
    const reports = [];
    this.own = update.own ?? this.own;
    this.interpolator.slowdown = update.slowdown ?? this.interpolator.slowdown;
    this.placements.beginTick();
    if (update.rules) this.#adopt(update.rules);
    if (this.#hasNewRules) reports.push(['rules', rulesOf(this.welcome)]);
    this.#hasNewRules = false;
    const broadcasts = this.#applyView(now, update, view, reports);

    const correction = this.predictor.reconcile(now, update.own);
    if (update.own) reports.push(['own', update.own]);
    if (correction !== undefined) reports.push(['correction', correction]);
    if (update.sheet) reports.push(['sheet', (this.sheet = update.sheet)]);
    this.#applyResources(update, reports);
    if (update.inventory) this.belongings.apply(update.inventory, reports);
    for (const notice of update.notices) this.#applyNotice(notice, reports);
    if (update.notices.some(({ missed }) => missed)) {
      this.harvests.handleMissed(this.own.harvestProgress !== undefined);
    }
    for (const report of broadcasts) reports.push(report);
    this.#navmesh = update.inspection?.navmesh ?? (this.inspects && !update.zone ? this.#navmesh : undefined);
    if (update.inspection) reports.push(['inspection', { ...update.inspection, navmesh: this.#navmesh }]);
    return reports;
  }

  /**
   * What to send now. What the pace holds back goes later, in fewer messages.
   * @param {number} now
   * @returns {object[]}
   */
  pollMessages(now) {
    this.predictor.advance(now);
    const messages = [];
    for (let message; now >= this.#pace.nextAt && (message = this.#pollMessage(now)); ) {
      this.#pace.spend(now, 1);
      messages.push(message);
    }
    this.#heldUntil = now < this.#pace.nextAt ? this.#pace.nextAt : undefined;
    return messages;
  }

  /** When `pollMessages` may next have something, if nothing else happens. */
  get nextPollAt() {
    const input = this.predictor.nextInputAt;
    return this.#heldUntil === undefined ? input : Math.min(this.#heldUntil, input ?? Infinity);
  }

  resetPace() {
    this.#pace = messagePace(this.welcome);
    this.#bytePace = bytePace(this.welcome);
    this.#heldUntil = undefined;
  }

  /**
   * As much as fits in one. The pings among it keep the character from going stale.
   * @param {number} now
   */
  #pollMessage(now) {
    const fits = roomIn(this.welcome.maxMessageBytes);
    const inputs = this.predictor.pollInputs(now, fits);
    // What must wait for bytes needs no alarm, since the next update brings a poll.
    const affords = (/** @type {object} */ item) => {
      if (now < this.#bytePace.nextAt || !fits(item)) return false;
      this.#bytePace.spend(now, sizeOf(item));
      return true;
    };
    const commands = this.commands.poll(affords);
    const reports = this.placements.poll(affords);
    const ping = this.clock.pollPing(now);
    const message = {
      ...(inputs.length > 0 && { inputs }),
      ...(commands.length > 0 && { commands }),
      ...(reports.length > 0 && { reports }),
      ...(ping && { ping }),
      ...(this.harvests.pollHeartbeat(now) && { harvestHeartbeat: true }),
      ...(this.#lastNotice > this.#ackedNotice && { noticeAck: String(this.#lastNotice) }),
      ...(this.inspects !== this.#toldInspects && { inspect: this.inspects }),
    };
    this.#ackedNotice = this.#lastNotice;
    this.#toldInspects = this.inspects;
    return Object.keys(message).length > 0 ? message : undefined;
  }

  /** @param {NonNullable<Update['rules']>} rules */
  #adopt(rules) {
    this.welcome = { ...this.welcome, ...rules };
    (this.#incoming ?? this.scene).catalogue = rules.catalogue;
    this.predictor.adopt(rules.movement);
    this.#hasNewRules = true;
  }

  /**
   * @param {number} now
   * @param {Update} update
   * @param {View} view
   * @param {Report[]} reports
   * @returns {Report[]} The chat and script events that go with what is now shown.
   */
  #applyView(now, update, view, reports) {
    const { scene } = this;
    const [zoneBefore, incoming, move] = [scene.land.zone, this.#incoming, this.#move];
    if (update.zone) (incoming ?? scene).land.zone = update.zone;
    let changes = (incoming ?? scene).apply(view, update.privateValues);
    const untold = move?.poll(update, changes.happened, this.tick);
    if (move && !untold) return [];
    const isReady = update.ready || Boolean(move);
    if (incoming) changes = isReady ? scene.replace(incoming) : new ViewChanges();
    if (untold) changes.happened = untold.flatMap(({ happened }) => happened);
    if (isReady) this.#incoming = this.#move = undefined;

    const { zone } = scene.land;
    const isNewZone = incoming ? JSON.stringify(zone) !== JSON.stringify(zoneBefore) : Boolean(update.zone);
    if (isNewZone) reports.push(['zone', zone]);
    if (isReady || isNewZone) this.status = isReady ? 'ready' : 'loading';

    const leaps = isNewZone || Boolean(incoming && !move?.followsOld);
    for (const report of this.#show(now, update.tick, changes, leaps)) reports.push(report);
    return (untold ?? [update]).flatMap(broadcastsIn);
  }

  /**
   * @param {number} now
   * @param {number} tick
   * @param {ViewChanges} changes
   * @param {boolean} leaps Whether entities are where they are at once, by no way between.
   */
  #show(now, tick, changes, leaps) {
    const { scene, interpolator } = this;
    this.tick = tick;
    interpolator.beginTick(now, tick, this.own.position, scene.land.zone.chunkSize);
    interpolator.record(changes);
    if (leaps) changes.updated.forEach((entity) => interpolator.restart(entity));
    for (const { kind, subject } of changes.happened) {
      const entity = kind === 'teleported' && scene.entities.get(subject);
      if (entity) interpolator.restart(entity);
    }

    /** @type {Report[]} */
    const reports = [];
    for (const entity of changes.left) reports.push(['leave', entity]);
    for (const chunk of changes.chunksLeft) reports.push(['chunkLeave', chunk]);
    for (const chunk of changes.chunksEntered) reports.push(['chunkEnter', chunk]);
    for (const object of changes.objects) reports.push(['object', object]);
    for (const entity of changes.entered) reports.push(['enter', entity]);
    for (const entity of changes.updated) reports.push(['update', entity]);
    for (const change of changes.values) reports.push(['value', ...change]);
    for (const event of changes.happened) reports.push(['event', event]);
    return reports;
  }

  /**
   * Mana and energy come with the own state, and the game's other resources by themselves.
   * @param {Update} update
   * @param {Report[]} reports
   */
  #applyResources({ resources }, reports) {
    const { mana, energy } = this.own;
    if (!resources && mana === this.resources.mana && energy === this.resources.energy) return;
    this.resources = tableOf(Object.entries({ ...(resources?.amounts ?? this.resources), mana, energy }));
    reports.push(['resources', this.resources]);
  }

  /**
   * @param {SentNotice} notice
   * @param {Report[]} reports
   */
  #applyNotice(notice, reports) {
    const { number, result, whisper, scriptEvent, missed } = notice;
    const { harvestEnded, received, spilled, portalRefusal, tradeEnded, granted } = notice;
    // A new connection repeats those whose acknowledgement was lost. Numbers skip those that were missed.
    if (number <= this.#lastNotice) return;
    this.#lastNotice = number;
    if (result) this.commands.handleResult(result);
    if (missed) reports.push(['missed', missed.count]);
    if (whisper) reports.push(['chat', whisper]);
    if (scriptEvent) reports.push(['scriptEvent', scriptEvent]);
    if (harvestEnded) {
      this.harvests.handleEnd(harvestEnded);
      reports.push(['notice', { type: 'harvest_ended', ...harvestEnded }]);
    }
    if (received) reports.push(['notice', { type: 'received', ...received }]);
    if (spilled) reports.push(['notice', { type: 'spilled', ...spilled }]);
    if (portalRefusal) reports.push(['notice', { type: 'portal_refusal', ...portalRefusal }]);
    if (tradeEnded) reports.push(['notice', { type: 'trade_ended', ...tradeEnded }]);
    if (granted) reports.push(['notice', { type: 'granted', ...granted }]);
  }
}

/** @param {Pick<Update, 'scriptEvents' | 'chat'>} update */
function broadcastsIn({ scriptEvents, chat }) {
  /** @type {Report[]} */
  const reports = [];
  for (const event of scriptEvents) reports.push(['scriptEvent', event]);
  for (const line of chat) reports.push(['chat', line]);
  return reports;
}

/** @type {(welcome: Welcome) => Rules} */
const rulesOf = ({ viewDistance, movement, catalogue }) => ({ viewDistance, movement, catalogue });
