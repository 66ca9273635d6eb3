// Readers for world.proto, npc.proto and view.proto.

import { condition } from './character.js';
import { BEHAVIOURS, EMOTIONS, EVENT_KINDS, FACTIONS, KINDS, LOCOMOTIONS, STANCES } from './names.js';
import {
  enumeration, flag, float, hash, id, integer, list, message, number, optional, positive, text, textMap,
} from './readers.js';
import { valueEntries, values } from './value.js';

/** Quantised lengths and angles. */
export const METRES_PER_UNIT = 1 / 64;
export const RADIANS_PER_UNIT = (2 * Math.PI) / 256;

export const vector3 = message({ x: float, y: float, z: float });
export const objectId = message({ chunkX: integer, chunkZ: integer, index: integer });
export const itemStack = message({ item: text, quantity: integer, instance: id, metadata: textMap });

export const solid = message({
  base: vector3,
  height: float,
  radius: float,
  halfWidth: float,
  halfDepth: float,
  yaw: float,
  rise: float,
  model: hash,
  scale: float,
  extent: float,
});

const volume = message({ id: text, name: text, shape: solid });

export const zone = message({
  name: text,
  minX: number,
  minZ: number,
  maxX: number,
  maxZ: number,
  chunkSize: positive,
  regionChunks: integer,
  instance: integer,
  portals: list(volume),
  triggers: list(volume),
});

export const movementRules = message({
  stepSeconds: (sent) => float(positive(sent)),
  sprintMultiplier: float,
  sprintCost: float,
  gravity: float,
  jumpSpeed: float,
  jumpCooldown: float,
  airJumps: integer,
  maxGradient: float,
  radius: float,
  height: float,
  stepHeight: float,
  locomotion: enumeration('LOCOMOTION', LOCOMOTIONS),
  swimMultiplier: float,
  acceleration: float,
  turnRate: float,
});

export const motion = message({
  velocity: vector3,
  aimYaw: float,
  aimPitch: float,
  grounded: flag,
  airJumpsUsed: integer,
  jumpCooldown: float,
  winded: flag,
  momentumX: float,
  momentumZ: float,
  afloat: flag,
  remainder: vector3,
});

const health = optional(message({ current: integer, max: integer }));

const demeanour = optional(message({
  emotion: enumeration('EMOTION', EMOTIONS),
  stance: enumeration('STANCE', STANCES),
  behaviour: enumeration('BEHAVIOUR', BEHAVIOURS),
}));

const entity = message({
  id,
  description: message({
    kind: enumeration('ENTITY_KIND', KINDS),
    name: text,
    asset: text,
    quantity: integer,
    faction: enumeration('FACTION', FACTIONS),
    source: id,
    ties: message({ owner: id, authority: id, parent: id }),
  }),
  pose: message({
    x: integer,
    y: integer,
    z: integer,
    yaw: integer,
    pitch: integer,
    roll: integer,
    animation: integer,
    blend: integer,
  }),
  health,
  demeanour,
  values,
  collider: optional(message({ solid: optional(solid), radius: float, height: float })),
  condition: optional(condition),
});

const occupant = message({ slot: integer, entity });
const integers = list(integer);
const structures = list(message({ id: text, asset: text, solid }));

const chunkStatic = message({
  key: integer,
  x: integer,
  z: integer,
  heights: integers,
  biome: integer,
  objects: list(message({ type: integer, x: integer, z: integer, yaw: integer, scale: integer })),
  structures,
  personal: flag,
  holes: integers,
  waterLevel: optional(float),
  waters: structures,
});

const event = message({
  kind: enumeration('EVENT_KIND', EVENT_KINDS),
  subject: id,
  other: id,
  amount: number,
  name: text,
});

const chunkEvents = message({
  key: integer,
  leaves: integers,
  arrivals: list(occupant),
  healths: list(message({ slot: integer, health })),
  depleted: integers,
  regrown: integers,
  demeanours: list(message({ slot: integer, demeanour })),
  happened: list(event),
  values: list(message({ slot: integer, values: valueEntries })),
});

export const view = message({
  dropped: integers,
  statics: list(chunkStatic),
  snapshots: list(message({ key: integer, occupants: list(occupant), depleted: integers })),
  events: list(chunkEvents),
  motion: integers,
});

/** @typedef {ReturnType<typeof view>} View */
/** @typedef {ReturnType<typeof chunkStatic>} ChunkStatic */
/** @typedef {ReturnType<typeof occupant>} Occupant */
