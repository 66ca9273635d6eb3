// The ground and the water.

import { BufferAttribute, CircleGeometry, Color, DoubleSide, MathUtils } from 'three';
import { MeshLambertMaterial, MeshPhongMaterial, PlaneGeometry } from 'three';

import { OwnMesh } from './layer.js';

/** @import { Chunk, Structure } from '@marchland/client' */

const GROUND = new MeshLambertMaterial({ vertexColors: true, flatShading: true, side: DoubleSide });
const WATER = new MeshPhongMaterial({ color: 0x2a9fd0, transparent: true, opacity: 0.7, side: DoubleSide });
const [SEABED, SAND, GRASS, MOSS] = [0x24587a, 0xe9d8a0, 0x93c255, 0x5fa04a].map((hex) => new Color(hex));

/** A chunk's ground, and the zone's water over it. @param {Chunk} chunk */
export function buildTerrain({ x, z, size, side, heights, holes, waterLevel }) {
  const [left, top, cells] = [x * size, z * size, side - 1];
  /** Its vertices are in the order of `heights`. @param {number} segments */
  const square = (segments) =>
    new PlaneGeometry(size, size, segments, segments)
      .rotateX(-Math.PI / 2)
      .translate(left + size / 2, 0, top + size / 2);

  const geometry = square(cells);
  const { position } = geometry.attributes;
  const colours = new Float32Array(3 * heights.length);
  heights.forEach((height, at) => {
    position.setY(at, height);
    colourAt(position.getX(at), position.getZ(at), height - (waterLevel ?? -Infinity)).toArray(
      colours,
      3 * at,
    );
  });
  geometry.setAttribute('color', new BufferAttribute(colours, 3));
  // A cell is two triangles.
  geometry.setIndex(
    [...(geometry.index?.array ?? [])].filter((_, at) => !holes.includes(Math.floor(at / 6))),
  );

  const ground = new OwnMesh(geometry, GROUND);
  if (waterLevel !== undefined) ground.add(new OwnMesh(square(1).translate(0, waterLevel, 0), WATER));
  return ground;
}

/** The surface of a pool or the like. @param {Structure} volume */
export function buildWater({ solid: { base, height, radius, halfWidth, halfDepth, yaw } }) {
  const outline = radius ? new CircleGeometry(radius, 48) : new PlaneGeometry(2 * halfWidth, 2 * halfDepth);
  return new OwnMesh(
    outline
      .rotateX(-Math.PI / 2)
      .rotateY(yaw)
      .translate(base.x, base.y + height, base.z),
    WATER,
  );
}

/** @type {(x: number, z: number, aboveWater: number) => Color} */
function colourAt(x, z, aboveWater) {
  const patches = 0.5 + 0.5 * Math.sin(x / 3 + 2 * Math.sin(z / 5)) * Math.cos(z / 2 + Math.sin(x / 4));
  return GRASS.clone()
    .lerp(MOSS, patches)
    .lerp(SAND, 1 - MathUtils.smoothstep(aboveWater, 0.8, 1.8))
    .lerp(SEABED, MathUtils.smoothstep(-aboveWater, 0, 4));
}
