// Builds models out of three.js's simple shapes. Units are metres, Y is up, and a figure faces +z.

import { AnimationClip, Bone, Color, Euler, Float32BufferAttribute, MathUtils, Mesh } from 'three';
import { MeshStandardMaterial, Quaternion, QuaternionKeyframeTrack, Skeleton, SkinnedMesh } from 'three';
import { Uint8BufferAttribute, VectorKeyframeTrack } from 'three';
import { mergeGeometries, mergeVertices } from 'three/addons/utils/BufferGeometryUtils.js';

/** @import { BufferGeometry, Object3D } from 'three' */
/** @typedef {[x: number, y: number, z: number]} Triple */
/** @typedef {{nodes: Object3D[], animations?: AnimationClip[]}} Model */

/** @typedef {Record<string, [at: Triple, parent?: string]>} Joints In the model's space, parents first. */
/** @typedef {{lift?: number, turns: Record<string, number | Triple>}} Pose A lone angle is about x. */
/**
 * A phase goes from 0 to 2π.
 * @typedef {Record<string, [seconds: number, poseAt: (phase: number) => Pose]>} Moves
 */

const KEYS = 16;
/** Half the length over which a limb bends. */
const BEND_METRES = 0.08;
const PAINTED = new MeshStandardMaterial({ name: 'painted', vertexColors: true });

/** @param {BufferGeometry} shape @param {number} colour @param {Triple} at */
export function part(shape, colour, at = [0, 0, 0]) {
  const geometry = (shape.index ? shape.toNonIndexed() : shape).deleteAttribute('uv').translate(...at);
  const colours = Array(geometry.attributes.position.count).fill(new Color(colour).toArray()).flat();
  return geometry.setAttribute('color', new Float32BufferAttribute(colours, 3));
}

/** One flat-shaded mesh. @param {BufferGeometry[]} parts */
export function faceted(...parts) {
  const geometry = mergeGeometries(parts);
  geometry.computeVertexNormals();
  return new Mesh(mergeVertices(geometry), PAINTED);
}

/**
 * A skinned figure. Each part follows a bone, and with a second bone bends at that one's height.
 * @param {Joints} joints
 * @param {[part: BufferGeometry, bone: string, below?: string][]} parts
 * @param {Moves} moves
 * @returns {Model}
 */
export function rigged(joints, parts, moves) {
  const names = Object.keys(joints);
  const bones = names.map((name) => Object.assign(new Bone(), { name }));
  for (const [index, [at, parent]] of Object.values(joints).entries()) {
    bones[index].position.set(...at);
    if (parent) bones[names.indexOf(parent)].attach(bones[index]);
  }
  const geometries = parts.map(([geometry, bone, below = bone]) => {
    const { position } = geometry.attributes;
    const shares = Array.from({ length: position.count }, (_, at) =>
      below === bone
        ? 0
        : MathUtils.smoothstep(joints[below][0][1] - position.getY(at), -BEND_METRES, BEND_METRES),
    );
    // glTF wants 0 for a joint that has no weight.
    const indices = shares.flatMap((it) => [
      it < 1 ? names.indexOf(bone) : 0,
      it > 0 ? names.indexOf(below) : 0,
      0,
      0,
    ]);
    return geometry.setAttribute('skinIndex', new Uint8BufferAttribute(indices, 4)).setAttribute(
      'skinWeight',
      new Float32BufferAttribute(
        shares.flatMap((it) => [1 - it, it, 0, 0]),
        4,
      ),
    );
  });
  const mesh = new SkinnedMesh(mergeVertices(mergeGeometries(geometries), 1e-6), PAINTED);
  bones[0].updateMatrixWorld();
  mesh.bind(new Skeleton(bones));
  return { nodes: [bones[0], mesh], animations: clipsOf(bones, moves) };
}

/** A pose's `lift` raises the first of the nodes. @param {Object3D[]} nodes @param {Moves} moves */
export function clipsOf(nodes, moves) {
  return Object.entries(moves).map(([name, [seconds, poseAt]]) => {
    const times = Array.from({ length: KEYS + 1 }, (_, key) => (seconds * key) / KEYS);
    const poses = times.map((time) => poseAt((2 * Math.PI * time) / seconds));
    const turnings = nodes.map((node) => {
      const values = poses.flatMap(({ turns: { [node.name]: turn = 0 } }) => {
        const angles = typeof turn === 'number' ? new Euler(turn) : new Euler(...turn);
        return new Quaternion().setFromEuler(angles).toArray();
      });
      return new QuaternionKeyframeTrack(`${node.name}.quaternion`, times, values);
    });
    const { x, y, z } = nodes[0].position;
    const places = poses.flatMap(({ lift = 0 }) => [x, y + lift, z]);
    return new AnimationClip(name, seconds, [
      new VectorKeyframeTrack(`${nodes[0].name}.position`, times, places),
      ...turnings,
    ]);
  });
}
