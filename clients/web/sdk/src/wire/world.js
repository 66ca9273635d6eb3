// Readers for world.proto, npc.proto and view.proto.

import { BEHAVIOURS, EMOTIONS, EVENT_KINDS, FACTIONS, KINDS, STANCES } from './names.js';
import {
  enumeration, flag, id, integer, list, message, number, optional, positive, text, textMap,
} from './readers.js';
import { valueEntries, values } from './value.js';

/** Quantised lengths and angles. */
export const METRES_PER_UNIT = 1 / 64;
export const RADIANS_PER_UNIT = (2 * Math.PI) / 256;

export const vector3 = message({ x: number, y: number, z: number });
export const objectId = message({ chunkX: integer, chunkZ: integer, index: integer });
export const itemStack = message({ item: text, quantity: integer, instance: id, metadata: textMap });

export const solid = message({
  base: vector3,
  height: number,
  radius: number,
  halfWidth: number,
  halfDepth: number,
  yaw: number,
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
  stepSeconds: positive,
  sprintMultiplier: number,
  sprintCost: number,
  gravity: number,
  jumpSpeed: number,
  jumpCooldown: number,
  airJumps: integer,
  maxGradient: number,
  radius: number,
  height: number,
  stepHeight: number,
});

export const motion = message({
  velocity: vector3,
  aimYaw: number,
  aimPitch: number,
  grounded: flag,
  airJumpsUsed: integer,
  jumpCooldown: number,
  winded: flag,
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
});

const occupant = message({ slot: integer, entity });
const integers = list(integer);

const chunkStatic = message({
  key: integer,
  x: integer,
  z: integer,
  heights: integers,
  biome: integer,
  objects: list(message({ type: integer, x: integer, z: integer, yaw: integer, scale: integer })),
  structures: list(message({ id: text, asset: text, solid })),
  personal: flag,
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
