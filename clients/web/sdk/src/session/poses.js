// Decides, for each entity, between prediction and interpolation.

/** @import { Entity, OwnPose, Pose } from '../types.js' */
/** @import { Session } from './session.js' */

/** The most that an entity has. */
const MAX_ANCESTORS = 8;

/**
 * The id of what inputs move: the character, or what it possesses.
 * @param {Session} session
 */
export function possessedBy({ own, scene, welcome: { character } }) {
  return (own.possessing && scene.entities.get(character)?.parent) || character;
}

/** @type {(session: Session, now: number) => OwnPose} */
export function ownPoseAt({ own, scene, welcome, predictor, interpolator }, now) {
  const predicted = predictor.poseAt(now);
  const character = own.carried && scene.entities.get(welcome.character);
  const shown = character && interpolator.poseOf(character, now);
  return shown ? { ...predicted, position: { ...shown.position }, yaw: shown.yaw } : predicted;
}

/**
 * Undefined for an entity that was never in view.
 * @type {(session: Session, entity: Entity, now: number) => Pose | undefined}
 */
export function poseAt(session, entity, now) {
  const { scene, interpolator } = session;
  let pose = interpolator.poseOf(entity, now);
  // A message that broke off, and so closed the client, may have brought it. The last view is still drawn.
  if (!pose && entity && scene.entities.get(entity.id) === entity) {
    interpolator.restart(entity);
    pose = interpolator.poseOf(entity, now);
  }
  const steered = steeredAncestor(session, entity);
  if (!pose || !steered) return pose;
  const { position, yaw } = session.predictor.poseAt(now);
  const [sin, cos] = [Math.sin(yaw - steered.yaw), Math.cos(yaw - steered.yaw)];
  const [x, z] = [entity.position.x - steered.position.x, entity.position.z - steered.position.z];
  pose.position.x = position.x + x * cos + z * sin;
  pose.position.y = position.y + (entity.position.y - steered.position.y);
  pose.position.z = position.z + z * cos - x * sin;
  pose.yaw = yaw + (entity.yaw - steered.yaw);
  return pose;
}

/**
 * What inputs move, if that is this entity or carries it.
 * @type {(session: Session, entity: Entity) => Entity | undefined}
 */
function steeredAncestor(session, entity) {
  if (session.own.carried) return undefined;
  const possessed = possessedBy(session);
  /** @type {Entity | undefined} */
  let member = entity;
  for (let steps = 0; member && steps <= MAX_ANCESTORS; steps++) {
    if (member.id === possessed) return member;
    member = member.parent ? session.scene.entities.get(member.parent) : undefined;
  }
  return undefined;
}
