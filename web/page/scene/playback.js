import { poseAt } from '../render/art-mesh.js';

/** @import { Clip } from '../render/art-mesh.js' */
/** @import { Placement } from '../render/mesh.js' */

const FADE_SECONDS = 0.18;
/** These stop at their last pose. */
const PLAYED_ONCE = new Set(['air', 'attack', 'dead', 'open']);
/** What is played for want of a clip, before `idle`. @type {Record<string, string[] | undefined>} */
const STAND_INS = { walk: ['run'], run: ['walk'], sneak: ['walk'], swim: ['walk'], fly: ['run', 'walk'] };

/** Plays the clips of a game's own model for one entity, and fades from each to the next. */
export class Playback {
  #clips;
  #offset;
  /** @type {string | undefined} */
  #name;
  /** @type {number | undefined} */
  #cue;
  #began = -Infinity;
  #playedAt = -Infinity;
  /** The pose that was shown last, and the one that the fade is from. */
  #latest = 0;
  #faded = 0;

  /**
   * @param {Map<string, Clip>} clips
   * @param {number} offset in seconds, to keep it out of step with others
   */
  constructor(clips, offset) {
    this.#clips = clips;
    this.#offset = offset;
  }

  /** Whether a clip that began at some time is still playing. @param {string} name @param {number} elapsed */
  isWithin(name, elapsed) {
    return elapsed < (this.#clips.get(name)?.seconds ?? 0);
  }

  /** @param {string} name */
  has(name) {
    return this.#clips.has(name);
  }

  /**
   * @param {Placement} placement
   * @param {string} wanted
   * @param {number} time
   * @param {number} [cue] the clip starts again when this changes, as for blow after blow
   */
  play(placement, wanted, time, cue) {
    const name = this.has(wanted) ? wanted : (STAND_INS[wanted]?.find((it) => this.has(it)) ?? 'idle');
    if (name !== this.#name || cue !== this.#cue) {
      // What happened out of sight is over: a corpse does not die again.
      this.#began = time - this.#playedAt < 1 ? time : -Infinity;
      this.#name = name;
      this.#cue = cue;
      this.#faded = Math.round(this.#latest);
    }
    this.#playedAt = time;
    const loops = !PLAYED_ONCE.has(name) && wanted !== 'dead';
    const pose = poseAt(this.#clips.get(name), loops ? time + this.#offset : time - this.#began, loops);
    const fade = (time - this.#began) / FADE_SECONDS;
    if (fade < 1) placement.posed(this.#faded, Math.round(pose), fade);
    else placement.posed(Math.floor(pose), Math.ceil(pose), pose % 1);
    this.#latest = pose;
  }
}
