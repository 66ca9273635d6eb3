// How a solid is drawn when the game has no art for it: exactly as it collides.

import { BoxGeometry, BufferGeometry, Color, CylinderGeometry, DoubleSide } from 'three';
import { Float32BufferAttribute, MeshLambertMaterial } from 'three';

import { OwnMesh } from './layer.js';

/** @import { Geometry, Replica, Solid } from '@marchland/client' */

const PLAIN = new MeshLambertMaterial({ color: 0xb58a5a, flatShading: true });
const COLOURED = new MeshLambertMaterial({ vertexColors: true, flatShading: true, side: DoubleSide });
/** Of a triangle's attributes: it collides, and is not drawn. */
const HIDDEN = 1 << 24;
const NO_TRIANGLES = { vertices: new Float32Array(), triangles: new Uint32Array(), colliding: 0 };

/** About its base, and not yet turned or scaled. @param {Solid} solid @param {Replica} replica */
export function buildSolid(solid, { geometries }) {
  const mesh = solid.model
    ? new OwnMesh(modelGeometry(geometries.get(solid.model)), COLOURED)
    : new OwnMesh(shapeGeometry(solid), PLAIN);
  mesh.castShadow = true;
  return mesh;
}

/** @param {Solid} solid */
function shapeGeometry({ radius, halfWidth, halfDepth, height, rise }) {
  if (radius) return new CylinderGeometry(radius, radius, height, 24).translate(0, height / 2, 0);
  const box = new BoxGeometry(2 * halfWidth, height, 2 * halfDepth);
  const { position } = box.attributes;
  // A ramp is a box whose top is lower at the back.
  for (let at = 0; at < position.count; at++)
    if (position.getY(at) > 0 && position.getZ(at) < 0) position.setY(at, height / 2 - rise);
  return box.translate(0, height / 2, 0);
}

/** It is empty until the SDK has fetched the triangles. @param {Geometry} [geometry] */
function modelGeometry({ vertices, triangles } = NO_TRIANGLES) {
  const [positions, colours, colour] = [
    /** @type {number[]} */ ([]),
    /** @type {number[]} */ ([]),
    new Color(),
  ];
  for (let at = 0; at < triangles.length; at += 4) {
    const attributes = triangles[at + 3];
    if (attributes & HIDDEN) continue;
    // The attributes have red in their lowest byte, and `setHex` has blue there.
    const { r: blue, g: green, b: red } = colour.setHex(attributes & 0xffffff);
    for (const vertex of triangles.subarray(at, at + 3)) {
      positions.push(...vertices.subarray(3 * vertex, 3 * vertex + 3));
      colours.push(red, green, blue);
    }
  }
  const geometry = new BufferGeometry()
    .setAttribute('position', new Float32BufferAttribute(positions, 3))
    .setAttribute('color', new Float32BufferAttribute(colours, 3));
  geometry.computeVertexNormals();
  return geometry;
}
