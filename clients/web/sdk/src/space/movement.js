// The movement step of docs/movement.md: one input moves a mover for one slice of time.

import { isMoving } from './intent.js';
import { covers, dot, sweep, topOf } from './solid.js';

/** @import { MovementRules, OwnState, Point, Solid, Vector3, Zone } from '../types.js' */
/** @import { Intent } from './intent.js' */
/** @import { Land } from './land.js' */

/** @typedef {Pick<OwnState, 'position' | 'yaw' | 'moveSpeed' | 'energy' | 'motion'>} Mover */

/** Enough to slide along one solid into another and stop. */
const MAX_SLIDES = 3;
/** The run over which the gradient underfoot is measured. */
const PROBE_METRES = 0.125;

// The server keeps 32-bit floats. Rounding what is carried from step to step keeps both in agreement.
const { fround } = Math;

/**
 * Returns the mover as it is after the step, and leaves the one given as it was.
 * @param {Mover} before
 * @param {Intent} intent
 * @param {MovementRules} rules
 * @param {Land} land
 */
export function step(before, intent, rules, land) {
  const { position: from, yaw, moveSpeed, energy } = before;
  const motion = { ...before.motion, velocity: { ...before.motion.velocity } };
  /** @type {Mover} */
  const mover = { position: { ...from }, yaw, moveSpeed, energy, motion };

  const speed = payForSprint(mover, intent, rules) ? moveSpeed * rules.sprintMultiplier : moveSpeed;
  const wanted = { x: intent.x * speed * rules.stepSeconds, z: intent.z * speed * rules.stepSeconds };
  // Boxes have square corners for movers too, hence more than one radius.
  const solids = land.solidsNear(from, Math.hypot(wanted.x, wanted.z) + 1.5 * rules.radius);
  const shift = walk(from, wanted, solids, rules, land);
  mover.position.x = fround(from.x + shift.x);
  mover.position.z = fround(from.z + shift.z);
  jump(mover, intent.jump && !standsOnACliff(mover, rules, land), rules);
  fall(mover, Math.hypot(shift.x, shift.z), solids, rules, land);

  if (wanted.x !== 0 || wanted.z !== 0) mover.yaw = Math.atan2(wanted.x, wanted.z);
  motion.aimYaw = intent.aimYaw;
  motion.aimPitch = intent.aimPitch;
  motion.velocity.x = shift.x / rules.stepSeconds;
  motion.velocity.z = shift.z / rules.stepSeconds;
  return mover;
}

/**
 * @param {Mover} mover
 * @param {Intent} intent
 * @param {MovementRules} rules
 */
function payForSprint(mover, intent, rules) {
  const cost = fround(fround(rules.sprintCost) * fround(rules.stepSeconds));
  const energy = fround(mover.energy);
  mover.motion.winded = intent.sprint && (mover.motion.winded || energy < cost);
  const sprinting = intent.sprint && !mover.motion.winded && isMoving(intent);
  if (sprinting) mover.energy = fround(energy - cost);
  return sprinting;
}

/**
 * The first of the wanted move and its two axes that is not too steep, slid along solids.
 * @param {Vector3} from
 * @param {Point} wanted
 * @param {Solid[]} solids
 * @param {MovementRules} rules
 * @param {Land} land
 */
function walk(from, wanted, solids, rules, land) {
  const room = roomIn(land.zone, rules.radius);
  const outsideBy = (/** @type {number} */ x, /** @type {number} */ z) =>
    Math.hypot(x - clamp(x, room.minX, room.maxX), z - clamp(z, room.minZ, room.maxZ));

  for (const attempt of [wanted, { x: wanted.x, z: 0 }, { x: 0, z: wanted.z }]) {
    if (attempt.x === 0 && attempt.z === 0) continue;
    const inside = {
      x: clamp(attempt.x, Math.min(room.minX - from.x, 0), Math.max(room.maxX - from.x, 0)),
      z: clamp(attempt.z, Math.min(room.minZ - from.z, 0), Math.max(room.maxZ - from.z, 0)),
    };
    const shift = slide(from, inside, solids, rules);
    const [x, z] = [from.x + shift.x, from.z + shift.z];
    const leavesRoom = outsideBy(x, z) > outsideBy(from.x, from.z) + 1e-3;
    const highest = from.y + Math.hypot(shift.x, shift.z) * rules.maxGradient;
    // A chunk that is not there blocks like a wall.
    if (!leavesRoom && fround(land.groundAt(x, z) ?? Infinity) <= fround(highest)) return shift;
  }
  return { x: 0, z: 0 };
}

/**
 * @param {Vector3} from
 * @param {Point} wanted
 * @param {Solid[]} solids
 * @param {MovementRules} rules
 */
function slide(from, wanted, solids, rules) {
  const inTheWay = solids.filter(
    (solid) => topOf(solid) > from.y + rules.stepHeight && solid.base.y < from.y + rules.height,
  );
  let shift = { x: 0, z: 0 };
  let remaining = wanted;
  for (let slides = 0; slides < MAX_SLIDES; slides++) {
    let first;
    for (const solid of inTheWay) {
      const contact = sweep(solid, plus(from, shift, 1), remaining, rules.radius);
      if (contact && (!first || contact.fraction < first.fraction)) first = contact;
    }
    if (!first) return plus(shift, remaining, 1);
    shift = plus(shift, remaining, first.fraction);
    remaining = plus(remaining, remaining, -first.fraction);
    remaining = plus(remaining, first.normal, -dot(remaining, first.normal));
  }
  return shift;
}

/**
 * Ground that is too steep to walk up gives no footing either, or it could be climbed in hops.
 * @param {Mover} mover
 * @param {MovementRules} rules
 * @param {Land} land
 */
function standsOnACliff({ position: { x, y, z }, motion }, rules, land) {
  const ground = land.groundAt(x, z) ?? y;
  const riseX = (land.groundAt(x + PROBE_METRES, z) ?? y) - ground;
  const riseZ = (land.groundAt(x, z + PROBE_METRES) ?? y) - ground;
  const gradient = Math.hypot(riseX, riseZ) / PROBE_METRES;
  return motion.grounded && y < ground + rules.stepHeight && gradient > rules.maxGradient;
}

/**
 * @param {Mover} mover
 * @param {boolean} wanted
 * @param {MovementRules} rules
 */
function jump({ motion }, wanted, rules) {
  // Repeated subtraction can leave a crumb, which must not cost a whole step more.
  const cooldown = motion.jumpCooldown - rules.stepSeconds;
  motion.jumpCooldown = cooldown > 1e-4 ? cooldown : 0;
  const hasFooting = motion.grounded || motion.airJumpsUsed < rules.airJumps;
  if (wanted && hasFooting && motion.jumpCooldown === 0) {
    if (!motion.grounded) motion.airJumpsUsed++;
    motion.grounded = false;
    motion.velocity.y = rules.jumpSpeed;
    motion.jumpCooldown = rules.jumpCooldown;
  }
}

/**
 * @param {Mover} mover
 * @param {number} walked
 * @param {Solid[]} solids
 * @param {MovementRules} rules
 * @param {Land} land
 */
function fall({ position, motion }, walked, solids, rules, land) {
  const { stepSeconds, stepHeight, gravity, radius } = rules;
  const feet = position.y;
  const underfoot = solids.filter((it) => topOf(it) <= feet + stepHeight && covers(it, position, radius));
  const floor = Math.max(land.groundAt(position.x, position.z) ?? feet, ...underfoot.map(topOf));

  // The exact arc, so that a jump is equally high at every tick rate.
  const airborne = feet + (motion.velocity.y - (gravity * stepSeconds) / 2) * stepSeconds;
  const keepsFooting = motion.grounded && feet - floor <= Math.max(stepHeight, walked * rules.maxGradient);
  motion.grounded = keepsFooting || airborne <= floor;
  position.y = fround(motion.grounded ? floor : airborne);
  motion.velocity.y = motion.grounded ? 0 : motion.velocity.y - gravity * stepSeconds;
  if (motion.grounded) motion.airJumpsUsed = 0;
}

/**
 * Where the middle of a mover may be.
 * @param {Zone} zone
 * @param {number} radius
 */
function roomIn({ minX, minZ, maxX, maxZ }, radius) {
  return { minX: minX + radius, minZ: minZ + radius, maxX: maxX - radius, maxZ: maxZ - radius };
}

/** @type {(point: Point, shift: Point, times: number) => Point} */
const plus = (point, shift, times) => ({ x: point.x + shift.x * times, z: point.z + shift.z * times });

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
