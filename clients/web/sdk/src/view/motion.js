// Reads the numbers of `View.motion`, which view.proto lays out, straight into the entities.

import { ANIMATIONS } from '../wire/names.js';
import { METRES_PER_UNIT, RADIANS_PER_UNIT } from '../wire/world.js';

/** @import { Entity } from '../types.js' */

const SHORT = 1;
const SHORT_FLAG_BITS = 2;
const YAW = 2;
const POSITION = 4;
const ANIMATION = 8;
const PITCH = 16;
const ROLL = 32;

const GROUP_SLOTS = 27;
const MORE_GROUPS = 1;

/**
 * @param {number[]} numbers
 * @param {(key: number, slot: number) => Entity} entityToMove Asked once for each entry.
 */
export function applyMotion(numbers, entityToMove) {
  let cursor = 0;
  const next = () => {
    if (cursor === numbers.length) throw new Error('a motion block is cut short');
    return numbers[cursor++];
  };
  while (cursor < numbers.length) {
    const key = next();
    for (let firstSlot = 0, mask = MORE_GROUPS; mask & MORE_GROUPS; firstSlot += GROUP_SLOTS) {
      mask = next();
      for (let slots = mask >>> 1; slots !== 0; slots &= slots - 1) {
        applyEntry(entityToMove(key, firstSlot + 31 - Math.clz32(slots & -slots)), next);
      }
    }
  }
}

/**
 * @param {Entity} entity
 * @param {() => number} next
 */
function applyEntry(entity, next) {
  const head = next();
  if (head & SHORT) {
    if (head & YAW) entity.yaw = next() * RADIANS_PER_UNIT;
    shift(entity, next(), head >>> SHORT_FLAG_BITS, next());
    return;
  }
  for (let presence = head; presence !== 0; presence &= presence - 1) {
    switch (presence & -presence) {
      case POSITION:
        shift(entity, next(), next(), next());
        break;
      case YAW:
        entity.yaw = next() * RADIANS_PER_UNIT;
        break;
      case ANIMATION:
        entity.animation = animationOf(next());
        entity.blend = blendOf(next());
        break;
      case PITCH:
        entity.pitch = next() * RADIANS_PER_UNIT;
        break;
      case ROLL:
        entity.roll = next() * RADIANS_PER_UNIT;
        break;
      default:
        next();
    }
  }
}

/**
 * Multiples of 1/64 are exact, so the sums never drift.
 * @param {Entity} entity
 * @param {number} x
 * @param {number} y
 * @param {number} z
 */
function shift({ position }, x, y, z) {
  position.x += unzigzag(x) * METRES_PER_UNIT;
  position.y += unzigzag(y) * METRES_PER_UNIT;
  position.z += unzigzag(z) * METRES_PER_UNIT;
}

/** @param {number} number */
const unzigzag = (number) => (number >>> 1) ^ -(number & 1);

/** @param {number} number */
export const animationOf = (number) => ANIMATIONS[number] ?? ANIMATIONS[0];

/** @param {number} number */
export const blendOf = (number) => number / 255;
