// The moves that a step is made of: across, up and down. None ends in a solid or under the ground.

import { SKIN } from './hull.js';
import {
  divided, dot, flat, isZero, limited, minus, plus, raised, runOf, scaled, unit, UP, withY, ZERO,
} from './vector.js';

/** @import { Vector3 } from '../types.js' */
/** @import { Surroundings } from './surroundings.js' */

/** Enough for a few stairs and a corner. */
const MAX_CONTACTS = 10;
/** For finding the foot of a cliff, and for sliding down between two. */
const MAX_TRIES = 4;

/**
 * Goes up gentle slopes and, if it `climbs`, up steps and gentle ground. Slides along all else. One that
 * `hasStepped` is getting onto a ledge, whose edge gives footing however steep that is.
 * @type {(around: Surroundings, from: Vector3, wanted: Vector3, climbs: boolean)
 *   => {feet: Vector3, hasStepped: boolean}}
 */
export function walk(around, from, wanted, climbs) {
  let [feet, left, slope, hasStepped] = [from, wanted, ZERO, false];
  for (let contacts = 0; contacts < MAX_CONTACTS && dot(left, wanted) > 0; contacts++) {
    const to = overGround(around, feet, plus(feet, withY(left, Math.max(dot(slope, left), 0))), climbs);
    if (!to) break;
    const way = minus(to, feet);
    const contact = around.sweep(feet, way);
    if (!contact) return { feet: to, hasStepped };
    const { share, normal } = contact;
    [feet, left, slope] = [plus(feet, way, share), scaled(flat(way), 1 - share), ZERO];
    const outwards = unit(flat(normal));
    if (around.isGentle(normal)) {
      slope = divided(flat(normal), -normal.y);
    } else if (!outwards) {
      // A ceiling has stopped its climb. There may be room half as far on.
      left = scaled(left, 0.5);
    } else {
      const rise = climbs ? around.ledge(feet, outwards) : undefined;
      if (rise && !around.sweep(feet, scaled(UP, rise))) [feet, hasStepped] = [raised(feet, rise), true];
      else left = plus(left, outwards, -Math.min(dot(left, outwards), 0));
    }
  }
  // It has stopped part of the way along a straight line, which may pass under a bump in the ground.
  const end = overGround(around, from, feet, climbs);
  const isClear = end && isZero(flat(minus(end, feet))) && !around.sweep(feet, minus(end, feet));
  return { feet: isClear ? end : from, hasStepped };
}

/**
 * What the ground and the zone's edge make of a move: it is lifted, turned aside, cut short or refused.
 * @type {(around: Surroundings, from: Vector3, to: Vector3, climbs: boolean) => Vector3 | undefined}
 */
function overGround(around, from, to, climbs) {
  const { stepHeight, maxGradient, height: tallness } = around.rules;
  const start = withY(from, to.y);
  const length = runOf(minus(to, start));
  const highest = from.y + (Math.max(stepHeight, length * maxGradient) + SKIN);
  let [end, straight] = [to, to];
  for (let tries = 1; tries <= 2 * MAX_TRIES; tries++) {
    end = around.withinBounds(start, end);
    const ground = around.land.ground(end);
    if (!ground) return undefined;
    const { height, gradient, isHole } = ground;
    const [excess, steepness] = [height - to.y, runOf(gradient)];
    if (isHole) return end;
    const isGentle = climbs && steepness <= maxGradient + 1e-3;
    if (isGentle && height <= highest) return withY(end, Math.max(to.y, height));
    if (excess <= SKIN || (height > from.y + tallness / 2 && !around.groundUnder(from))) return end;
    // Back downhill to the height of the feet, by Newton's method. Where that leads nowhere, half as far.
    const back = (excess + SKIN) / steepness;
    if (tries < MAX_TRIES && back <= length + 4 * SKIN) {
      end = plus(start, limited(minus(plus(end, gradient, -back / steepness), start), length));
    } else {
      end = straight = scaled(plus(start, straight), 0.5);
    }
  }
  return undefined;
}

/**
 * Goes straight up, or down by a negative `rise`. The normal is that of what has stopped it.
 * @type {(around: Surroundings, from: Vector3, rise: number) => {feet: Vector3, normal?: Vector3}}
 */
export function shiftVertically(around, from, rise) {
  const contact = around.sweep(from, scaled(UP, rise));
  const feet = raised(from, rise * (contact?.share ?? 1));
  const ground = rise < 0 && around.groundUnder(from);
  if (!ground || ground.height <= feet.y) return { feet, normal: contact?.normal };
  return { feet: withY(from, Math.min(from.y, ground.height)), normal: unit(minus(UP, ground.gradient)) };
}

/**
 * Slides off what is steep. It comes to stand on something gentle, or where it is wedged.
 * @type {(around: Surroundings, from: Vector3, depth: number) => {feet: Vector3, stands: boolean}}
 */
export function fall(around, from, depth) {
  const bottom = from.y - depth;
  let [feet, touchdown] = [from, from];
  for (let tries = 0; tries <= MAX_TRIES; tries++) {
    const { feet: lower, normal } = shiftVertically(around, feet, Math.min(bottom - feet.y, 0));
    feet = lower;
    if (!normal || around.isGentle(normal)) return { feet, stands: Boolean(normal) };
    if (tries === 0) touchdown = feet;
    const outwards = unit(flat(normal));
    const push = Math.max((feet.y - bottom) * normal.y * runOf(normal), 4 * SKIN);
    if (outwards && tries < MAX_TRIES) feet = walk(around, feet, scaled(outwards, push), false).feet;
  }
  const isWedged = touchdown.y - feet.y < 0.02 * (touchdown.y - bottom);
  return { feet: isWedged ? touchdown : feet, stands: isWedged };
}
