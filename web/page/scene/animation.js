// Poses the limbs of players and NPCs.

import { isDead } from './actor.js';

/** @import { Frame } from '../render/frame.js' */
/** @import { Placement } from '../render/mesh.js' */
/** @import { Actor } from './actor.js' */
/** @import { Playback } from './playback.js' */

const STRIKE_SECONDS = 0.4;
const CAST_SECONDS = 0.5;
const FLASH_SECONDS = 0.25;
const FALL_SECONDS = 0.35;

/**
 * @param {Placement} pose where the actor stands, and at rest
 * @param {Actor} actor
 * @param {string} animation
 * @param {Frame} frame
 * @param {Actor} [mount] what it sits on
 */
export function animate(pose, actor, animation, { time, elapsed }, mount) {
  const beat = time + actor.offset;
  pose.flash = 0.7 * Math.max(1 - (time - actor.hurtAt) / FLASH_SECONDS, 0);
  actor.fallen = isDead(actor.entity) ? Math.min(actor.fallen + elapsed / FALL_SECONDS, 1) : 0;
  if (actor.playback) return perform(pose, actor, actor.playback, mount ? 'ride' : animation, time);
  if (actor.fallen > 0) return fall(pose, actor);

  const effort = effortOf(actor);
  if (actor.gait === 'craft') return hover(pose, effort, beat);
  pose.stride = 0.8 * effort * Math.sin(actor.phase);
  pose.rightArm = 0.7 * pose.stride + 0.04 * Math.sin(beat * 1.8);
  pose.leftArm = -pose.rightArm;
  pose.head = 0.04 * Math.sin(beat * 1.3);
  pose.y += 0.07 * effort * Math.abs(Math.cos(actor.phase));
  pose.pitch = actor.gait === 'biped' ? 0.1 * effort * effort : 0.05 * effort * Math.cos(actor.phase);
  if (mount) sit(pose, actor, mount);
  if (animation === 'swim' || animation === 'fly') glide(pose, actor, animation, beat);
  holdPosture(pose, time - actor.castAt < CAST_SECONDS ? 'cast' : animation, beat);

  const strike = (time - actor.struckAt) / STRIKE_SECONDS;
  if (strike < 1) lunge(pose, Math.max(strike, 0));
}

/**
 * A game's own model has clips for all this. Without one for dying or striking, it keels over or lunges.
 * @type {(pose: Placement, actor: Actor, playback: Playback, animation: string, time: number) => void}
 */
function perform(pose, actor, playback, animation, time) {
  const [sinceStrike, sinceCast] = [time - actor.struckAt, time - actor.castAt];
  if (actor.fallen > 0) animation = 'dead';
  else if (playback.isWithin('attack', sinceStrike)) animation = 'attack';
  else if (playback.isWithin('cast', sinceCast)) animation = 'cast';
  else if (sinceStrike < STRIKE_SECONDS) thrust(pose, Math.max(sinceStrike / STRIKE_SECONDS, 0));
  if (!playback.has('dead')) pose.roll = (actor.fallen ** 2 * Math.PI) / 2;
  playback.play(pose, animation, time, animation === 'attack' ? actor.struckAt : undefined);
}

/**
 * Holds the reins, and rises and falls with the mount.
 * @type {(pose: Placement, rider: Actor, mount: Actor) => void}
 */
function sit(pose, rider, mount) {
  const effort = effortOf(mount);
  pose.y = rider.y + 0.09 * effort * Math.abs(Math.cos(mount.phase));
  pose.pitch = 0.12 * effort;
  pose.leftArm = pose.rightArm = 0.7;
}

/** @type {(pose: Placement, effort: number, beat: number) => void} */
function hover(pose, effort, beat) {
  pose.y += 0.05 + 0.04 * Math.sin(beat * 3);
  pose.pitch = -0.05 * effort;
  pose.roll = 0.025 * Math.sin(beat * 2.1);
}

/**
 * Paddles or soars. A person leans into it about the chest, the more the faster.
 * @type {(pose: Placement, actor: Actor, animation: 'swim' | 'fly', beat: number) => void}
 */
function glide(pose, actor, animation, beat) {
  const effort = Math.min(effortOf(actor), 1);
  const stroke = animation === 'swim' ? 0.9 * Math.sin(beat * 4) : 0.1 * Math.sin(beat * 2);
  pose.stride = animation === 'swim' ? 0.35 * Math.sin(beat * 7) : 0.1;
  pose.y = actor.y + 0.05 * Math.sin(beat * 2);
  if (actor.gait !== 'biped') return;
  const chest = 0.6 * actor.height;
  pose.pitch = 1.3 * effort;
  pose.head = 0.7 * pose.pitch;
  pose.leftArm = 0.6 + 2 * effort + stroke;
  pose.rightArm = 0.6 + 2 * effort - stroke;
  pose.x -= chest * Math.sin(pose.pitch) * Math.sin(pose.yaw);
  pose.y += chest * (1 - Math.cos(pose.pitch));
  pose.z -= chest * Math.sin(pose.pitch) * Math.cos(pose.yaw);
}

/** @param {Actor} actor */
const effortOf = ({ speed }) => Math.sqrt(Math.min(speed / 5, 1.3));

/** @type {(pose: Placement, animation: string, beat: number) => void} */
function holdPosture(pose, animation, beat) {
  switch (animation) {
    case 'air':
      pose.stride = 0.7;
      pose.leftArm = 1.3;
      pose.rightArm = -0.7;
      break;
    case 'harvest':
      pose.rightArm = 1.2 + Math.sin(beat * 8);
      pose.leftArm = 0.6;
      pose.pitch = 0.12 - 0.1 * Math.sin(beat * 8);
      pose.head = -0.25;
      break;
    case 'cast':
      pose.leftArm = 2.5 + 0.2 * Math.sin(beat * 14);
      pose.rightArm = 1.7;
      pose.head = 0.3;
      break;
    case 'stunned':
      pose.roll = 0.13 * Math.sin(beat * 6);
      pose.pitch = 0.13 * Math.cos(beat * 6);
      pose.head = -0.4;
      break;
    case 'defend':
      pose.leftArm = 1.2;
      pose.rightArm = 0.8;
      break;
    case 'sneak':
      pose.height *= 0.82;
      pose.pitch = 0.35;
      pose.head = 0.35;
  }
}

/** @param {Placement} pose @param {number} progress from 0 to 1 */
function lunge(pose, progress) {
  const force = thrust(pose, progress);
  pose.rightArm = 2.7 * (1 - progress) ** 2;
  pose.leftArm = -0.5 * force;
  pose.head = -0.35 * force;
}

/**
 * Moves the whole body, and returns how far into it that is.
 * @param {Placement} pose
 * @param {number} progress
 */
function thrust(pose, progress) {
  const force = Math.sin(progress * Math.PI);
  pose.pitch = 0.2 * force;
  pose.x += 0.35 * force * Math.sin(pose.yaw);
  pose.z += 0.35 * force * Math.cos(pose.yaw);
  return force;
}

/** @param {Placement} pose @param {Actor} actor */
function fall(pose, { fallen, gait }) {
  const angle = (fallen * fallen * Math.PI) / 2;
  if (gait === 'biped') pose.pitch = -angle;
  else pose.roll = angle;
  pose.y += 0.22 * fallen;
  pose.leftArm = 2.9 * fallen;
  pose.rightArm = -0.4 * fallen;
  pose.stride = 0.12 * fallen;
}
