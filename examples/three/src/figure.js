import { AnimationMixer, Group, LoopOnce } from 'three';
import { clone } from 'three/addons/utils/SkeletonUtils.js';

/** @import { Animation } from '@marchland/client' */
/** @import { AnimationAction } from 'three' */
/** @import { GLTF } from 'three/addons/loaders/GLTFLoader.js' */

const FADE_SECONDS = 0.2;
/**
 * The clips to try for an animation, if not its own name. `idle` comes last for all.
 * @type {Record<string, string[]>}
 */
const CLIPS = { air: ['jump'], run: ['run', 'walk'], swim: ['swim', 'walk'], sneak: ['sneak', 'walk'] };
const PLAYED_ONCE = ['jump', 'dead'];

/** A copy of a model, with a skeleton of its own, that fades from clip to clip. */
export class Figure extends Group {
  /** @type {AnimationAction | undefined} */
  playing;
  #mixer = new AnimationMixer(this);
  /** By their names in lower case. */
  #clips;

  /** @param {GLTF} gltf */
  constructor({ scene, animations }) {
    super();
    this.add(clone(scene));
    this.#clips = new Map(animations.map((clip) => [clip.name.toLowerCase(), clip]));
  }

  /** @param {Animation} animation @param {number} seconds since the last frame */
  play(animation, seconds) {
    const name = (CLIPS[animation] ?? [animation]).find((it) => this.#clips.has(it)) ?? 'idle';
    const clip = this.#clips.get(name);
    if (clip && clip !== this.playing?.getClip()) {
      const action = this.#mixer.clipAction(clip).reset().play();
      if (PLAYED_ONCE.includes(name)) action.setLoop(LoopOnce, 1).clampWhenFinished = true;
      // A herd should not move in step.
      else action.time = Math.random() * clip.duration;
      this.playing?.crossFadeTo(action, FADE_SECONDS, false);
      this.playing = action;
    }
    this.#mixer.update(seconds);
  }
}
