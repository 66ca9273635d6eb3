// The materials that models share.

export const SKIN = 0xf0bf96;
export const TANNED = 0xcf9468;
export const BONE = 0xe9e2cb;
export const STEEL = 0xc3cdd8;
export const IRON = 0x69727f;
export const GOLD = 0xf2c14a;
export const LEATHER = 0x7a5234;
export const DARK = 0x2a2630;
export const WOOD = 0xa87545;
export const TIMBER = 0x5f4029;
export const HEARTWOOD = 0xe6c58d;
export const STONE = 0xa3a19b;
export const PLASTER = 0xf3e6c9;
export const CRIMSON = 0xb8322f;
export const FLAME = 0xffa53a;
export const GRAVE_LIGHT = 0x6dffd2;

/** What dyed cloth may be: it tells two of a kind apart. Red is left to enemies. */
export const DYES = [0x3f7fd6, 0x2fa59a, 0xe0a531, 0x8b63d2, 0x58a846, 0xe27d3c, 0xd867a4, 0x49b4dd];

export const GLOWING = /** @type {const} */ ({ surface: 'glowing' });
export const DYED = /** @type {const} */ ({ surface: 'dyed' });
export const PLANKS = /** @type {const} */ ({ surface: 'planks' });
export const MASONRY = /** @type {const} */ ({ surface: 'masonry' });
