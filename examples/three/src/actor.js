import { BoxGeometry, Group, MathUtils, Mesh, MeshLambertMaterial } from 'three';
import { CSS2DObject } from 'three/addons/renderers/CSS2DRenderer.js';

import { Figure } from './figure.js';
import { buildSolid } from './solids.js';

/** @import { Client, Entity } from '@marchland/client' */
/** @import { Art } from './art.js' */

/** What has neither a model nor a solid is a box that cannot be overlooked. */
const STAND_IN = new Mesh(
  new BoxGeometry(0.6, 0.6, 0.6).translate(0, 0.3, 0),
  new MeshLambertMaterial({ color: 'magenta' }),
);
/** How quickly a figure turns to where it goes. */
const TURN_RATE = 14;

/** A player, an NPC or any other entity. */
export class Actor extends Group {
  /** @type {Figure | undefined} */
  figure;
  #client;

  /** @param {Entity} entity @param {Client} client @param {Art} art */
  constructor(entity, client, art) {
    super();
    const { asset, solid, kind, name, height = client.movement.height } = entity;
    this.entity = entity;
    this.#client = client;
    this.rotation.set(0, entity.yaw, 0, 'YXZ');
    if (solid?.model) this.scale.setScalar(solid.scale);
    if (kind === 'player') this.add(labelOf(name).translateY(height + 0.4));
    art.model(asset).then((gltf) => {
      this.figure = gltf && new Figure(gltf);
      this.add(this.figure ?? (solid ? buildSolid(solid, client.replica) : STAND_IN.clone()));
    });
  }

  /** @param {number} now @param {number} seconds since the last frame */
  update(now, seconds) {
    // The SDK predicts the player's own character, and interpolates all others.
    const { position, yaw, pitch, roll } = this.#client.poseOf(this.entity, now);
    const turn = MathUtils.euclideanModulo(yaw - this.rotation.y + Math.PI, 2 * Math.PI) - Math.PI;
    this.position.copy(this.entity.solid?.base ?? position);
    this.rotation.set(pitch, this.rotation.y + MathUtils.damp(0, turn, TURN_RATE, seconds), roll);
    this.figure?.play(this.#animation(now), seconds);
  }

  /**
   * The player's own steps and jumps show at once, before the server has heard of them.
   * @param {number} now
   */
  #animation(now) {
    const { id, animation } = this.entity;
    const { possessed, own } = this.#client;
    if (id !== possessed || own.carried || !['idle', 'walk', 'run', 'air'].includes(animation))
      return animation;
    const { velocity, grounded, afloat } = this.#client.ownPose(now);
    const pace = Math.hypot(velocity.x, velocity.z) / own.moveSpeed;
    if (!grounded) return afloat ? 'swim' : 'air';
    return pace > 1.3 ? 'run' : pace > 0.02 ? 'walk' : 'idle';
  }
}

/** @param {string} name a player's, so it goes in as text */
const labelOf = (name) =>
  new CSS2DObject(Object.assign(document.createElement('div'), { textContent: name }));
