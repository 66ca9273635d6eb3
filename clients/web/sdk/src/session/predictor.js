import { isMoving, STILL, toInput } from '../space/intent.js';
import { isAtRest, step } from '../space/movement.js';
import { Slicer } from './slicer.js';

/** @import { Intent } from '../space/intent.js' */
/** @import { Land } from '../space/land.js' */
/** @import { Mover } from '../space/movement.js' */
/** @import { MovementRules, OwnPose, OwnState, Vector3 } from '../types.js' */

/** The time constant with which a correction is smoothed away. */
const SMOOTHING_SECONDS = 0.1;
const SNAP_METRES = 4;

/** Moves the character at once, and squares that with what the server says later. */
export class Predictor {
  #rules;
  #land;
  #slicer;
  /** The server drops inputs that are older than a second, so no more than that may wait. */
  #maxPending;
  /** @type {{sequence: number, intent: Intent}[]} Unacknowledged. */
  #pending = [];
  #lastSequence = 0;
  #lastSent = 0;
  #updatesWithoutAck = 0;
  #own;
  #hasHeard = false;
  /** @type {Mover} After all pending inputs. */
  #predicted;
  /** @type {{causes: unknown[], mover: Mover} | undefined} A frame asks often, and a step can be dear. */
  #previewed;
  /** What is added to the shown position, as it was at the time `at`. */
  #offset = { x: 0, y: 0, z: 0, at: 0 };

  /**
   * @param {MovementRules} rules
   * @param {number} tickRate
   * @param {Land} land
   * @param {OwnState} own To go by until the server has told one.
   */
  constructor(rules, tickRate, land, own) {
    this.#rules = rules;
    this.#maxPending = tickRate;
    this.#land = land;
    this.#slicer = new Slicer(rules.stepSeconds);
    this.#predicted = this.#own = own;
  }

  /** When `pollInputs` next has something; undefined while the character rests. */
  get nextInputAt() {
    return this.#slicer.end;
  }

  /**
   * @param {number} now
   * @param {Intent} intent
   */
  steer(now, intent) {
    this.advance(now);
    // A jump or a sprint counts from the start of its slice, which would show as a leap.
    const leaps = intent.jump || intent.sprint !== this.#slicer.steering.sprint;
    const before = leaps && this.#preview(now).position;
    this.#slicer.steer(now, intent);
    if (before) this.#smooth(now, before, this.#preview(now).position);
  }

  /**
   * The inputs that have not been sent on this connection.
   * @param {number} now
   * @param {(input: object) => boolean} [fits]
   */
  pollInputs(now, fits = () => true) {
    this.advance(now);
    const due = [];
    for (const { sequence, intent } of this.#pending) {
      if (sequence <= this.#lastSent) continue;
      const input = toInput(intent, sequence);
      if (!fits(input)) break;
      this.#lastSent = sequence;
      due.push(input);
    }
    return due;
  }

  /**
   * Goes on over a new connection, whose game may have other rules.
   * @param {MovementRules} rules
   * @param {number} tickRate
   */
  resume(rules, tickRate) {
    this.adopt(rules);
    this.#maxPending = tickRate;
    this.#lastSent = 0;
  }

  /** @param {MovementRules} rules */
  adopt(rules) {
    this.#slicer.stepSeconds = rules.stepSeconds;
    this.#rules = rules;
  }

  /**
   * Call it for every update.
   * @param {number} now
   * @param {OwnState | undefined} news
   * @returns {number | undefined} How far off the prediction was, if there was anything to compare it with.
   */
  reconcile(now, news) {
    const own = news ?? this.#own;
    const pending = this.#pending.filter(({ sequence }) => sequence > own.inputAck);
    const isWaiting = pending.length > 0 && pending.length === this.#pending.length;
    this.#updatesWithoutAck = isWaiting ? this.#updatesWithoutAck + 1 : 0;
    const givesUp = this.#updatesWithoutAck >= 2 * this.#maxPending;
    if (givesUp) this.#updatesWithoutAck = 0;
    if (!news && !givesUp) return undefined;

    const hasNewTie = own.possessing !== this.#own.possessing || own.carried !== this.#own.carried;
    // Whoever is let go must fall, and keys that were held meanwhile count again.
    if (hasNewTie) this.#slicer.wake(now);
    const hasLeapt = !this.#hasHeard || own.teleports !== this.#own.teleports || hasNewTie || own.carried;
    const before = this.#predicted.position;
    this.#hasHeard ||= Boolean(news);
    this.#pending = givesUp ? [] : pending;
    this.#predicted = this.#own = own;
    for (const { intent } of this.#pending) this.#predicted = this.#step(intent);
    // The server may have given it momentum, or taken its floor.
    if (!own.carried && !isAtRest(this.#predicted.motion)) this.#slicer.wake(now);

    const after = this.#predicted.position;
    const correction = Math.hypot(after.x - before.x, after.y - before.y, after.z - before.z);
    if (hasLeapt || correction > SNAP_METRES) this.#offset = { x: 0, y: 0, z: 0, at: now };
    else this.#smooth(now, before, after);
    return hasLeapt ? undefined : correction;
  }

  /**
   * @param {number} now
   * @returns {OwnPose}
   */
  poseAt(now) {
    const { position, yaw, motion } = this.#preview(now);
    const { x, y, z } = this.#offsetAt(now);
    return {
      position: { x: position.x + x, y: position.y + y, z: position.z + z },
      yaw,
      velocity: { ...motion.velocity },
      grounded: motion.grounded,
      afloat: motion.afloat,
    };
  }

  /**
   * Makes and applies the inputs of the slices that have ended.
   * @param {number} now
   */
  advance(now) {
    for (let intent; (intent = this.#slicer.poll(now)); ) {
      if (this.#own.carried) return this.#slicer.rest();
      if (this.#pending.length >= this.#maxPending) continue;
      this.#pending.push({ sequence: ++this.#lastSequence, intent });
      this.#predicted = this.#step(intent);
      const isIdle = !isMoving(intent) && !intent.jump && !isMoving(this.#slicer.steering);
      if (isIdle && isAtRest(this.#predicted.motion)) this.#slicer.rest();
    }
  }

  /**
   * The step so far of the present slice, so that a key shows in the next frame.
   * @param {number} now
   */
  #preview(now) {
    const part = this.#pending.length < this.#maxPending && this.#slicer.peek(now);
    if (!part) return this.#predicted;
    const causes = [now, this.#predicted, this.#slicer.steering];
    if (!this.#previewed?.causes.every((cause, at) => cause === causes[at])) {
      this.#previewed = { causes, mover: this.#step(part.intent, part.seconds) };
    }
    return this.#previewed.mover;
  }

  /**
   * @param {Intent} intent
   * @param {number} [stepSeconds]
   */
  #step(intent, stepSeconds = this.#rules.stepSeconds) {
    if (this.#own.carried) return this.#predicted;
    const canMove = this.#own.respawnIn === undefined && this.#own.stunnedFor <= 0;
    const rules = { ...(this.#own.movement ?? this.#rules), stepSeconds };
    return step(this.#predicted, canMove ? intent : STILL, rules, this.#land);
  }

  /**
   * Keeps the shown position where it is, though the predicted one has gone from `before` to `after`.
   * @param {number} now
   * @param {Vector3} before
   * @param {Vector3} after
   */
  #smooth(now, before, after) {
    const { x, y, z } = this.#offsetAt(now);
    this.#offset = {
      x: x + before.x - after.x,
      y: y + before.y - after.y,
      z: z + before.z - after.z,
      at: now,
    };
  }

  /** @param {number} now */
  #offsetAt(now) {
    const { x, y, z, at } = this.#offset;
    const left = Math.exp(-Math.max(0, now - at) / SMOOTHING_SECONDS);
    return { x: x * left, y: y * left, z: z * left };
  }
}
