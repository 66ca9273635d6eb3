// Joins all that a model shows into one list of vertices, and one of triangles.

import { ART_FLOATS, ART_OFFSETS } from '../render/art-mesh.js';
import { IDENTITY, dot, fromColumns, normalsOf } from './matrix.js';
import { Unusable, limit } from './source.js';

/** @import { Rig } from './rig.js' */
/** @import { Material, Primitive } from './schema.js' */
/** @import { Source } from './source.js' */

const MAX_VERTICES = 1_000_000;
const MAX_TRIANGLES = 1_000_000;
const [TRIANGLES, STRIP, FAN] = [4, 5, 6];

/**
 * The triangles are three vertices each, by the index of their material.
 * @param {Source} source
 * @param {Rig} rig
 */
export function geometryOf(source, rig) {
  const { meshes, materials, accessors } = source.gltf;
  const pieces = [];
  let [vertexCount, triangleCount] = [0, 0];
  for (const [index, joint] of rig.joints) {
    if (joint.hidden || joint.node.mesh === undefined) continue;
    for (const primitive of meshes[joint.node.mesh].primitives) {
      const { attributes, indices = attributes.POSITION, mode = TRIANGLES } = primitive;
      if (mode < TRIANGLES || attributes.POSITION === undefined) continue;
      pieces.push({ index, joint, primitive, first: vertexCount });
      vertexCount += Math.max(accessors[attributes.POSITION].count, 1);
      triangleCount += accessors[indices].count / (mode === TRIANGLES ? 3 : 1);
      limit(triangleCount, MAX_TRIANGLES, 'triangles');
      limit(vertexCount, MAX_VERTICES, 'vertices');
    }
  }
  if (!(triangleCount >= 1)) throw new Unusable('it has no triangles to draw');

  const vertices = new Float32Array(vertexCount * ART_FLOATS);
  /** @type {Map<number | undefined, number[]>} */
  const triangles = new Map();
  for (const { index, joint, primitive, first } of pieces) {
    const { attributes, material } = primitive;
    const { count } = accessors[attributes.POSITION];
    const own = vertices.subarray(first * ART_FLOATS, (first + count) * ART_FLOATS);
    const skin = attributes.JOINTS_0 === undefined ? undefined : joint.node.skin;
    shape(own, source, primitive, skin !== undefined || joint.moves ? IDENTITY : joint.rest);
    paint(own, source, primitive, material === undefined ? {} : materials[material]);
    if (skin === undefined) fasten(own, joint.moves ? rig.bone(index, IDENTITY) : 0);
    else weigh(own, source, primitive, rig, skin);
    const corners = triangles.get(material) ?? [];
    triangles.set(material, corners);
    for (const corner of cornersOf(source, primitive, normalsOf(joint.rest).mirrors)) {
      if (!(corner < count)) throw new Unusable('a triangle has a vertex that is not there');
      corners.push(first + corner);
    }
  }
  return { vertices, triangles };
}

/**
 * Reads one number of a vertex's attribute. It is undefined if the primitive lacks that.
 * @type {(source: Source, primitive: Primitive, name: string)
 *   => (vertex: number, part: number) => number | undefined}
 */
function attribute(source, { attributes }, name) {
  const index = attributes[name];
  if (index === undefined) return () => undefined;
  const numbers = source.numbers(index);
  const width = numbers.length / source.gltf.accessors[index].count;
  return (vertex, part) => (part < width ? numbers[vertex * width + part] : undefined);
}

/** @type {(vertices: Float32Array, source: Source, primitive: Primitive, matrix: number[]) => void} */
function shape(vertices, source, primitive, matrix) {
  /** @type {(name: string, offset: number, by: number[], w: number) => void} */
  const transform = (name, offset, by, w) => {
    const read = attribute(source, primitive, name);
    for (let vertex = 0, at = offset; at < vertices.length; vertex++, at += ART_FLOATS) {
      const [x = 0, y = 0, z = 0] = [read(vertex, 0), read(vertex, 1), read(vertex, 2)];
      for (let axis = 0; axis < 3; axis++) vertices[at + axis] = dot(by, 4 * axis, x, y, z, w);
    }
  };
  transform('POSITION', ART_OFFSETS.position, matrix, 1);
  transform('NORMAL', ART_OFFSETS.normal, normalsOf(matrix).normals, 0);
}

/** @type {(vertices: Float32Array, source: Source, primitive: Primitive, material: Material) => void} */
function paint(vertices, source, primitive, { pbrMetallicRoughness: base }) {
  const { baseColorFactor = [1, 1, 1, 1], baseColorTexture: texture } = base ?? {};
  const { offset = [0, 0], rotation = 0, scale = [1, 1] } = texture?.extensions?.KHR_texture_transform ?? {};
  const [sin, cos] = [Math.sin(rotation), Math.cos(rotation)];
  const colour = attribute(source, primitive, 'COLOR_0');
  const uv = attribute(source, primitive, `TEXCOORD_${texture?.texCoord ?? 0}`);
  for (let vertex = 0, at = 0; at < vertices.length; vertex++, at += ART_FLOATS) {
    for (let part = 0; part < 4; part++)
      vertices[at + ART_OFFSETS.colour + part] = baseColorFactor[part] * (colour(vertex, part) ?? 1);
    const [u, v] = [scale[0] * (uv(vertex, 0) ?? 0), scale[1] * (uv(vertex, 1) ?? 0)];
    vertices[at + ART_OFFSETS.uv] = offset[0] + cos * u + sin * v;
    vertices[at + ART_OFFSETS.uv + 1] = offset[1] + cos * v - sin * u;
  }
}

/** @param {Float32Array} vertices @param {number} bone */
function fasten(vertices, bone) {
  for (let at = 0; at < vertices.length; at += ART_FLOATS) {
    vertices[at + ART_OFFSETS.bones] = bone;
    vertices[at + ART_OFFSETS.weights] = 1;
  }
}

/** @type {(vertices: Float32Array, source: Source, primitive: Primitive, rig: Rig, skin: number) => void} */
function weigh(vertices, source, primitive, rig, skin) {
  const { joints, inverseBindMatrices } = source.gltf.skins[skin];
  const binds = inverseBindMatrices === undefined ? undefined : source.numbers(inverseBindMatrices);
  const [jointOf, weightOf] = ['JOINTS_0', 'WEIGHTS_0'].map((name) => attribute(source, primitive, name));
  /** Only those that move a vertex take a bone: a rig may have hundreds of controls. @type {number[]} */
  const bones = [];
  for (let vertex = 0, at = 0; at < vertices.length; vertex++, at += ART_FLOATS) {
    const weights = [0, 1, 2, 3].map((part) => weightOf(vertex, part) ?? 0);
    const total = weights.reduce((sum, weight) => sum + weight);
    if (total === 0) vertices[at + ART_OFFSETS.weights] = 1;
    weights.forEach((weight, part) => {
      if (weight === 0) return;
      const joint = jointOf(vertex, part) ?? 0;
      bones[joint] ??= rig.bone(joints[joint], binds ? fromColumns(binds.subarray(16 * joint)) : IDENTITY);
      vertices[at + ART_OFFSETS.bones + part] = bones[joint];
      vertices[at + ART_OFFSETS.weights + part] = weight / total;
    });
  }
}

/**
 * Three for each triangle, anticlockwise from the front.
 * @type {(source: Source, primitive: Primitive, mirrors: boolean) => Iterable<number>}
 */
function* cornersOf(source, { attributes, indices, mode = TRIANGLES }, mirrors) {
  const listed = indices === undefined ? undefined : source.numbers(indices);
  const count = listed?.length ?? source.gltf.accessors[attributes.POSITION].count;
  for (let at = 0; at + 2 < count; at += mode === TRIANGLES ? 3 : 1) {
    const isReversed = mirrors !== (mode === STRIP && at % 2 === 1);
    for (const corner of [mode === FAN ? 0 : at, at + (isReversed ? 2 : 1), at + (isReversed ? 1 : 2)])
      yield listed ? listed[corner] : corner;
  }
}
