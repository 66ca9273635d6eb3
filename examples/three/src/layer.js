import { Group, InstancedMesh, Mesh, SkinnedMesh } from 'three';
import { CSS2DObject } from 'three/addons/renderers/CSS2DRenderer.js';

/** @import { BufferGeometry, Material, Object3D } from 'three' */

/** A mesh whose geometry is its own, and is freed with it. Other meshes share a model's. */
export class OwnMesh extends Mesh {
  /** @param {BufferGeometry} geometry @param {Material} material */
  constructor(geometry, material) {
    super(geometry, material);
    this.receiveShadow = true;
  }
}

/**
 * Keeps an object in the scene for each thing of some kind that is in view.
 * @template Thing
 * @template {Object3D} Shown
 */
export class Layer {
  group = new Group();
  /** By key. @type {Map<string, Shown>} */
  shown = new Map();
  #keyOf;
  #build;

  /**
   * @param {(thing: Thing) => string} keyOf a thing is built again when this changes
   * @param {(thing: Thing) => Shown} build
   */
  constructor(keyOf, build) {
    this.#keyOf = keyOf;
    this.#build = build;
  }

  /** Builds what is new, and frees what has gone. @param {Thing[]} things */
  show(things) {
    const wanted = new Map(things.map((thing) => [this.#keyOf(thing), thing]));
    for (const [key, object] of this.shown) {
      if (wanted.has(key)) continue;
      this.shown.delete(key);
      free(object);
    }
    for (const [key, thing] of wanted) {
      if (this.shown.has(key)) continue;
      const object = this.#build(thing);
      this.shown.set(key, object);
      this.group.add(object);
    }
  }
}

/**
 * The garbage collector frees neither the graphics processor's memory nor labels.
 * @param {Object3D} object
 */
function free(object) {
  object.removeFromParent();
  object.traverse((node) => {
    if (node instanceof OwnMesh) node.geometry.dispose();
    if (node instanceof InstancedMesh) node.dispose();
    if (node instanceof SkinnedMesh) node.skeleton.dispose();
    if (node instanceof CSS2DObject) node.element.remove();
  });
}
