import { Group } from 'three';

import { Figure } from './figure.js';
import { buildSolid } from './solids.js';

/** @import { Replica, Structure as Placed } from '@marchland/client' */
/** @import { Art } from './art.js' */

/** A wall, a house or a level: its model if the game has one, and else its solid. */
export class Structure extends Group {
  /** @type {Figure | undefined} */
  #figure;

  /** @param {Placed} structure @param {Replica} replica @param {Art} art */
  constructor({ id, asset, solid }, replica, art) {
    super();
    const { base, yaw, height, model, scale } = solid;
    this.position.copy(base);
    this.rotation.y = yaw;
    if (model) this.scale.setScalar(scale);
    // A level has no asset, and goes by its id.
    art.model(model ? id : asset).then((gltf) => {
      if (!gltf) return void this.add(buildSolid(solid, replica));
      this.#figure = new Figure(gltf);
      this.add(this.#figure);
      // A solid reaches into the ground, so as to leave no gap on a slope. Its art stands on the ground.
      const depth = (replica.groundAt(base.x, base.z) ?? base.y) - base.y;
      if (!model && depth > 0 && depth < height) this.position.y += depth;
    });
  }

  /** @param {number} seconds since the last frame */
  update(seconds) {
    this.#figure?.play('idle', seconds);
  }
}
