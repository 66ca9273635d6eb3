// Which model stands for what. Meshes are built when first asked for.

import { choose, hashText } from '../maths.js';
import { BEASTS, STRANGE_BEAST } from './beasts.js';
import { BUILDINGS } from './buildings.js';
import { boat, hovercraft } from './craft.js';
import { outfitOf, wearableIcon } from './outfits.js';
import { DYES } from './palette.js';
import { PEOPLE, STRANGERS, person } from './people.js';
import { PROPS, waystone } from './props.js';
import { build } from './shape.js';
import { ITEMS, arrow, barrel, bolt, crate, sack } from './things.js';

/**
 * @import { Mesh } from '../render/mesh.js'
 * @import { Condition, Solid } from '../../sdk/src/index.js'
 * @import { Design } from './shape.js'
 * @typedef {{mesh: Mesh, gait: 'biped' | 'quadruped' | 'craft', seated?: () => Mesh}} Figure
 */

const CRAFT = new Map(Object.entries({ boat, hovercraft }));

/** @type {Map<Design | string, Mesh>} */
const built = new Map();

/** @param {Design} design @param {Design | string} key */
export function meshOf(design, key = design) {
  const mesh = built.get(key) ?? build(design);
  built.set(key, mesh);
  return mesh;
}

/** A dye that is always the same for this id or name. @param {string} text */
export const dyeOf = (text) => choose(DYES, hashText(text));

/**
 * For a player or an NPC.
 * @param {{asset: string, kind: string, faction?: string, condition?: Condition}} who
 * @returns {Figure}
 */
export function figureOf({ asset, kind, faction, condition }) {
  const craft = CRAFT.get(asset.toLowerCase());
  if (craft) return { mesh: meshOf(craft), gait: 'craft' };
  const isPerson = PEOPLE.has(asset);
  const beast = BEASTS.get(asset) ?? (faction === 'wildlife' && !isPerson ? STRANGE_BEAST : undefined);
  if (beast) return { mesh: meshOf(beast), gait: 'quadruped' };
  const stranger = kind === 'player' || kind === 'enemy' || kind === 'boss' ? kind : 'friend';
  const { key, outfit } = outfitOf(condition?.equipment ?? {});
  const costume = { ...(PEOPLE.get(asset) ?? STRANGERS[stranger]), ...outfit };
  const look = `${isPerson ? asset : stranger} ${key}`;
  /** @param {boolean} seated */
  const posed = (seated) => meshOf(person({ ...costume, seated }), `${look} ${seated}`);
  return { mesh: posed(false), gait: 'biped', seated: () => posed(true) };
}

/** @param {string} asset */
export const propMesh = (asset) => meshOf(PROPS.get(asset) ?? waystone);

/** @param {string} item */
export const itemMesh = (item) => meshOf(ITEMS.get(item) ?? wearableIcon(item) ?? sack);

/** @param {string} asset */
export const projectileMesh = (asset) => meshOf(asset === 'arrow' ? arrow : bolt);

/** @param {Solid} solid */
export function measure({ radius, halfWidth, halfDepth, height }) {
  return { width: 2 * (radius || halfWidth), depth: 2 * (radius || halfDepth), height, round: radius > 0 };
}

/** To be scaled to the body's measure. @param {{round: boolean}} size */
export const bodyMesh = ({ round }) => meshOf(round ? barrel : crate);

/** @param {string} asset @param {Solid} solid @param {number} footing how far it reaches below its floor */
export function buildingMesh(asset, solid, footing) {
  const size = { ...measure(solid), footing };
  return meshOf((s) => BUILDINGS.get(asset)?.(s, size), JSON.stringify([asset, size]));
}
