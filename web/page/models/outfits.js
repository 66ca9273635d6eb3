// How equipment looks on a person. An item goes by the last word of its id, so `iron_axe` is an axe.

import * as gear from './gear.js';
import { FLAME, LEATHER, STEEL } from './palette.js';

/** @import { Costume } from './people.js' */
/** @import { Design } from './shape.js' */

/** @typedef {{icon: Design, outfit: Partial<Costume>}} Wearable */

/** @type {(design: Design) => Wearable} */
const onHead = (design) => ({ icon: design, outfit: { headgear: [design] } });

/** Leaning, and at the size of other items. @type {(design: Design) => Design} */
const aslant = (design) => (s) =>
  s.within([-0.15, 0.15, 0], { scale: 0.6, pitch: 0.8, yaw: Math.PI / 2 }, design);

/** @type {(grip: 'right' | 'pole', design: Design) => Wearable} */
const inHand = (grip, design) => ({
  icon: aslant(design),
  outfit: { right: undefined, pole: undefined, [grip]: design },
});

/** @type {(colour: number) => Wearable} */
const onTrunk = (colour) => ({
  icon(s) {
    s.box([0.36, 0.45, 0.2], [0, 0, 0], colour, { taper: [1.16, 1] });
    s.box([0.66, 0.12, 0.22], [0, 0.34, 0], colour, { taper: [0.8, 0.8] });
  },
  outfit: { coat: colour, shoulders: colour },
});

/** @type {Map<string, Wearable>} */
const WEARABLES = new Map(
  Object.entries({
    helmet: onHead(gear.helmet),
    hat: onHead(gear.hat(LEATHER, 0.44, 0.2, 0.2)),
    hood: onHead(gear.hood(LEATHER)),
    crown: onHead(gear.crown),
    sword: inHand('right', gear.blade(0.7)),
    dagger: inHand('right', gear.blade(0.3)),
    axe: inHand('right', gear.axe([1])),
    pickaxe: inHand('right', gear.pickaxe),
    hammer: inHand('right', gear.hammer),
    crossbow: inHand('right', gear.crossbow),
    spear: inHand('pole', gear.spear),
    staff: inHand('pole', gear.staff(FLAME)),
    bow: inHand('pole', gear.bow),
    shield: { icon: aslant(gear.shield), outfit: { left: undefined, offHand: gear.shield } },
    armour: onTrunk(STEEL),
    tunic: onTrunk(LEATHER),
  }),
);

/** What stands in for other items, by their slot. */
const STAND_INS = new Map(Object.entries({ head: 'hat', hand: 'sword', body: 'tunic', chest: 'tunic' }));

/** @param {string} item */
const kindOf = (item) => item.toLowerCase().replace(/.*[-_]/, '');

/** @param {string} item */
export const wearableIcon = (item) => WEARABLES.get(kindOf(item))?.icon;

/**
 * What equipment changes of a costume, with a key that is the same for all that looks alike.
 * @param {Readonly<Record<string, string | undefined>>} equipment items by slot
 * @returns {{key: string, outfit: Partial<Costume>}}
 */
export function outfitOf(equipment) {
  const kinds = Object.entries(equipment).flatMap(([slot, item = '']) =>
    WEARABLES.has(kindOf(item)) ? kindOf(item) : (STAND_INS.get(slot) ?? []),
  );
  const outfit = Object.assign({}, ...kinds.map((kind) => WEARABLES.get(kind)?.outfit));
  return { key: kinds.join(), outfit };
}
