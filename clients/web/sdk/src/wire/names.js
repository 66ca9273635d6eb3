// The protocol's enums as the SDK spells them. The first of each stands for any value that is not known.

export const KINDS = /** @type {const} */ ([
  'unspecified', 'player', 'npc', 'object', 'ground_item', 'enemy', 'boss', 'body', 'projectile', 'prop',
]);

export const FACTIONS = /** @type {const} */ ([
  'unspecified', 'neutral', 'player', 'town', 'wildlife', 'hostile', 'boss',
]);

export const EMOTIONS = /** @type {const} */ ([
  'unspecified', 'neutral', 'alert', 'afraid', 'angry', 'curious', 'happy', 'sad', 'confused', 'berserk',
]);

export const STANCES = /** @type {const} */ ([
  'unspecified', 'idle', 'engaged', 'pursuing', 'retreating', 'flanking', 'defending', 'casting', 'stunned',
  'dead',
]);

export const BEHAVIOURS = /** @type {const} */ ([
  'unspecified', 'idle', 'patrol', 'guard', 'harvest', 'follow', 'wander', 'flee', 'return_home', 'scripted',
]);

export const EVENT_KINDS = /** @type {const} */ ([
  'unspecified', 'attacked', 'used_ability', 'damaged', 'healed', 'died', 'teleported', 'called_for_help',
  'entered', 'left',
]);

export const CHANNELS = /** @type {const} */ (['near', 'zone', 'whisper', 'announcement', 'group']);

export const AIMS = /** @type {const} */ (['unspecified', 'target', 'point', 'direction', 'self']);

export const OUTCOMES = /** @type {const} */ ([
  'unspecified', 'completed', 'cancelled', 'moved', 'no_heartbeat', 'hurt', 'depleted',
]);

export const TRADE_OUTCOMES = /** @type {const} */ ([
  'unspecified', 'completed', 'cancelled', 'timed_out', 'disconnected', 'refused', 'changed',
]);

export const LOCOMOTIONS = /** @type {const} */ (['walk', 'swim', 'fly', 'boat', 'vehicle']);

export const AUTH_MODES = /** @type {const} */ (['unspecified', 'guest', 'jwt', 'both']);

/** In the order of `Pose.animation`. */
export const ANIMATIONS = /** @type {const} */ ([
  'idle', 'walk', 'run', 'air', 'harvest', 'dead', 'stunned', 'cast', 'defend', 'sneak', 'swim', 'fly',
]);
