// Shows what has just happened: swings, sparks and shock waves.

import { distanceBetween, lerp } from '../maths.js';
import { RING } from '../models/effects.js';
import { GOLD } from '../models/palette.js';
import { addGlow } from './glow.js';
import { placeOnFloor } from './ground.js';

/** @import { Client, Vector3, WorldEvent } from '../../sdk/src/index.js' */
/** @import { Frame } from '../render/frame.js' */
/** @import { Actor } from './actor.js' */
/** @import { Actors } from './actors.js' */

/** @typedef {'sparks' | 'motes' | 'wave' | 'shot'} Form */
/** @typedef {{form: Form, from: Vector3, to: Vector3, colour: number, began: number}} Flourish */

const MAX_FLOURISHES = 48;
const SECONDS = { sparks: 0.4, motes: 0.9, wave: 0.5, shot: 0.16 };
/** A blow from further off than this is a shot. */
const ARMS_LENGTH = 5;

/** @param {Actor} actor */
const chestOf = ({ x, y, z, height }) => ({ x, y: y + height * 0.55, z });

export class Flourishes {
  #client;
  #actors;
  /** Oldest first. @type {Flourish[]} */
  #live = [];

  /** @param {Client} client @param {Actors} actors */
  constructor(client, actors) {
    this.#client = client;
    this.#actors = actors;
    client.on('event', (event) => this.#react(event));
  }

  /** @param {Frame} frame */
  draw(frame) {
    while (this.#live.length > 0 && frame.time - this.#live[0].began > 1) this.#live.shift();
    for (const { form, from, to, colour, began } of this.#live) {
      const progress = (frame.time - began) / SECONDS[form];
      if (progress >= 1) continue;
      if (form === 'wave') {
        const wave = placeOnFloor(this.#client.replica, from, 0.15).scaled(0.5 + 3.5 * progress);
        frame.add(RING, wave.tinted(colour, 1 - progress));
        continue;
      }
      for (let spark = 0; spark < 8; spark++) {
        if (form === 'shot') {
          const share = Math.max(progress - spark * 0.015, 0);
          addGlow(
            frame,
            lerp(from.x, to.x, share),
            lerp(from.y, to.y, share),
            lerp(from.z, to.z, share),
            0.14,
            colour,
            1,
          );
          continue;
        }
        const angle = spark * 2.4 + began;
        const out = form === 'sparks' ? 1.1 * Math.sqrt(progress) : 0.5;
        const y =
          from.y +
          (form === 'sparks' ? out : 0.6) * Math.sin(spark * 1.7) +
          (form === 'motes' ? progress : 0);
        addGlow(
          frame,
          from.x + out * Math.sin(angle),
          y,
          from.z + out * Math.cos(angle),
          0.2,
          colour,
          1 - progress ** 2,
        );
      }
    }
  }

  /** @param {WorldEvent} event */
  #react({ kind, subject, other }) {
    const actor = this.#actors.get(subject);
    const time = performance.now() / 1000;
    if (!actor || time - actor.shownAt > 1) return;
    const target = other === subject ? undefined : this.#actors.get(other);
    /** @type {(form: Form, colour: number) => void} */
    const begin = (form, colour) => {
      if (this.#live.length === MAX_FLOURISHES) this.#live.shift();
      this.#live.push({ form, colour, from: chestOf(actor), to: chestOf(target ?? actor), began: time });
    };
    switch (kind) {
      case 'attacked':
        actor.struckAt = time;
        actor.facing = target?.entity.position;
        if (target && actor.entity.kind === 'player' && distanceBetween(target, actor) > ARMS_LENGTH)
          begin('shot', 0xfff4d6);
        break;
      case 'used_ability':
        if (target) actor.struckAt = time;
        else actor.castAt = time;
        actor.facing = target?.entity.position;
        begin('wave', GOLD);
        break;
      case 'damaged':
        actor.hurtAt = time;
        begin('sparks', 0xffb15c);
        break;
      case 'healed':
        begin('motes', 0x7dff9a);
        break;
      case 'teleported':
        begin('motes', 0xc9a8ff);
    }
  }
}
