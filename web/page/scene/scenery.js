// What stands still in a chunk, as placements that are worked out once.

import { TAU, choose, distanceBetween, hash, noise } from '../maths.js';
import { FOOTING, TORCH_HEIGHT } from '../models/buildings.js';
import { BLOB } from '../models/effects.js';
import { buildingMesh, dyeOf, measure, meshOf } from '../models/index.js';
import { OAK, OUTCROP, PINE, SPECIES, flagstone, flowers, remains, tuft } from '../models/nature.js';
import { atmosphereOf } from '../render/atmosphere.js';
import { shade } from '../render/colour.js';
import { place } from '../render/mesh.js';
import { placeOnGround, settlementsOf } from './ground.js';
import { Layer } from './layer.js';
import { floorLevelOf, isBuilding } from './solids.js';

/** @import { Chunk, Client, Vector3, WorldObject } from '../../sdk/src/index.js' */
/** @import { Library } from '../art/library.js' */
/** @import { GroundPainter } from './ground.js' */

const PINE_SHARES = new Map([
  ['meadow', 0.15],
  ['highland', 0.9],
]);
const PETALS = [0xffffff, 0xffe066, 0xffffff, 0xf7a8c9];
const FLAGSTONE_SPACING = 0.85;
/** The size of a harvested object, if the game has a model of it but none of its remains. */
const DEPLETED_SCALE = 0.3;

/** A chunk's objects and buildings. @param {Client} client @param {Chunk} chunk @param {Library} art */
export function furnish({ replica }, chunk, art) {
  const scenery = { large: new Layer(), small: new Layer(), torches: /** @type {Vector3[]} */ ([]) };
  for (const object of chunk.objects) {
    const { position: { x, z }, scale } = object;
    const { mesh, placement, small } = sculpted(object, art) ?? builtIn(object, chunk.biome);
    (small ? scenery.small : scenery.large).add(mesh, placement);
    const shadow = Math.min(mesh.radius * scale * 1.25, 1.7);
    scenery.small.add(BLOB, placeOnGround(replica, x, z, 0.06).scaled(shadow).tinted(0x10200c, 0.25));
  }
  for (const { asset, solid } of chunk.structures.filter(isBuilding)) {
    const { x, z } = solid.base;
    const isHome = Math.floor(x / chunk.size) === chunk.x && Math.floor(z / chunk.size) === chunk.z;
    if (!isHome) continue;
    const [y, top] = [floorLevelOf(solid, replica), solid.base.y + solid.height];
    const [height, depth] = [top - y, y - solid.base.y].map((metres) => Math.round(10 * metres) / 10);
    const mesh = art.model(asset) ?? buildingMesh(asset, { ...solid, height }, Math.min(depth, FOOTING));
    scenery.large.add(mesh, place(x, y, z).turned(solid.yaw));
    if (asset === 'pillar') scenery.torches.push({ x, y: y + TORCH_HEIGHT, z });
  }
  return scenery;
}

/** @param {WorldObject} object @param {Library} art */
function sculpted({ position: { x, y, z }, type, yaw, scale, depleted }, art) {
  const spent = art.model(type.asset.replace(/(\.glb|\.gltf)?$/, '-depleted'));
  const mesh = (depleted && spent) || art.model(type.asset);
  if (!mesh) return undefined;
  const placement = place(x, y, z).turned(yaw).scaled(depleted && !spent ? scale * DEPLETED_SCALE : scale);
  return { mesh, placement: placement.leafy(), small: mesh.height < 1 };
}

/** @param {WorldObject} object @param {string} biome */
function builtIn(object, biome) {
  const { position: { x, y, z }, type, yaw, scale, depleted } = object;
  const species = speciesOf(object, biome);
  const mesh = meshOf(depleted ? species.spent : species.whole);
  const placement = place(x, y, z).turned(yaw).scaled(scale);
  placement.tinted(choose(species.tints, hash(x * 64, z * 64)));
  if (species === OUTCROP) {
    const { width, height, depth } = type.solid ? measure(type.solid) : { width: 1, height: 1, depth: 1 };
    placement.scaled(width * scale, height * scale, depth * scale).tinted(dyeOf(type.asset));
  }
  return { mesh, placement, small: species.small };
}

/** @param {WorldObject} object @param {string} biome */
function speciesOf({ type, position }, biome) {
  const species = SPECIES.get(type.asset) ?? OUTCROP;
  return species === OAK && hash(position.z * 64, position.x * 64) < (PINE_SHARES.get(biome) ?? 0.5)
    ? PINE
    : species;
}

/**
 * Flowers, paving and bones, which the server knows nothing of.
 * @param {Client} client
 * @param {Chunk} chunk
 * @param {GroundPainter} painter
 */
export function decorate({ replica, zone }, chunk, painter) {
  const layer = new Layer();
  const { outdoors } = atmosphereOf(zone);
  const [left, top, seed] = [chunk.x * chunk.size, chunk.z * chunk.size, chunk.x * 7919 + chunk.z * 104729];
  for (let index = 0; index < Math.min(chunk.size ** 2 / (outdoors ? 6 : 45), 600); index++) {
    const x = left + chunk.size * hash(seed, 3 * index);
    const z = top + chunk.size * hash(seed, 3 * index + 1);
    const chance = hash(seed, 3 * index + 2);
    const placement = placeOnGround(replica, x, z, 0, chance * 40).scaled(0.8 + 0.6 * chance);
    const isSteep = Math.abs((replica.groundAt(x + 0.5, z + 0.5) ?? Infinity) - placement.y) > 0.5;
    const isBarren = replica.isHoleAt(x, z) || (replica.waterAt(placement) ?? -Infinity) > placement.y;
    if (isSteep || isBarren || painter.wearAt(x, z) > 0.3) continue;
    if (!outdoors) layer.add(meshOf(remains), placement);
    else if (noise(x / 9, z / 9) > 0.68)
      layer.add(meshOf(flowers), placement.tinted(choose(PETALS, noise(x / 15, z / 15))));
    else layer.add(meshOf(tuft), placement.tinted(shade(painter.colourAt(x, placement.y, z, 1), 1.08)));
  }
  for (const { shape } of settlementsOf(zone)) {
    for (let out = 0; out < shape.radius * 0.27; out += FLAGSTONE_SPACING) {
      const count = Math.max(Math.round((TAU * out) / FLAGSTONE_SPACING), 1);
      for (let index = 0; index < count; index++) {
        const [angle, chance] = [(TAU * index) / count + out, hash(count, index)];
        const spot = { x: shape.base.x + out * Math.sin(angle), z: shape.base.z + out * Math.cos(angle) };
        const isHere =
          Math.floor(spot.x / chunk.size) === chunk.x && Math.floor(spot.z / chunk.size) === chunk.z;
        const isLost = chance < (distanceBetween(spot, shape.base) / shape.radius - 0.2) * 10;
        if (!isHere || isLost) continue;
        const tint = shade(0xd0c3a8, 0.88 + 0.16 * hash(index, count));
        layer.add(
          meshOf(flagstone),
          placeOnGround(replica, spot.x, spot.z, 0, angle + chance / 2).tinted(tint),
        );
      }
    }
  }
  return layer;
}
