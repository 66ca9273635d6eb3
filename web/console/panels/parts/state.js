// What any entity may have: a place, vitals, items, scripts' fields and plugins' components.

/** @import { Entity, Trade } from '../../api/types.js' */
import { live } from '../../live/live.js';
import { element, fragment } from '../../ui/dom.js';
import { number, place } from '../../ui/format.js';
import { link, regionLink, stackLabel, stackList } from '../../ui/links.js';
import { badge, copyable, facts, faint, hint, section } from '../../ui/widgets.js';

/** Rows for `facts`. @param {string | null} region @param {Entity | null} entity */
export function whereAndHow(region, entity) {
  const vitals = Object.entries({ health: entity?.health, mana: entity?.mana, energy: entity?.energy });
  return {
    Where: region && fragment(regionLink(region), entity?.position && ` at ${place(entity.position)}`),
    Vitals: vitals
      .flatMap(([name, it]) => (typeof it === 'number' ? `${number(it)} ${name}` : []))
      .join(' · '),
  };
}

/** @param {Entity} entity */
export function belongings({ kind, bag, waiting, trade }) {
  const slots = bag.map((it) =>
    element('li', '', faint(String(it.slot)), element('span', '', stackLabel(it))),
  );
  const isPlayer = kind === 'player';
  return fragment(
    (isPlayer || bag.length > 0) &&
      section(
        isPlayer ? `Bag · ${bag.length} of ${live.world.inventory_slots}` : 'Holds',
        bag.length > 0 ? element('ul', 'bag', ...slots) : hint('It is empty.'),
      ),
    waiting.length > 0 && section('Waiting for room in the bag', stackList(waiting)),
    trade && openTrade(trade),
  );
}

/** @param {Trade} trade */
function openTrade({ id, partner, partner_name, own, theirs, settling }) {
  return section(
    'Open trade',
    facts({
      With: fragment(link('player', partner, partner_name), ' ', settling && badge('settling', 'warn')),
      Gives: stackList(own),
      Gets: stackList(theirs),
      Id: copyable(id),
    }),
  );
}

/** @param {Entity} entity */
export const storedData = ({ fields, components }) =>
  fragment(namedValues('Script fields', fields), namedValues('Components', components));

/** @param {string} title @param {Record<string, unknown>} values */
function namedValues(title, values) {
  const rows = Object.entries(values).map(([name, value]) => {
    const flat = JSON.stringify(value);
    return [name, element('code', 'value', flat.length > 60 ? JSON.stringify(value, null, 2) : flat)];
  });
  return rows.length > 0 && section(title, facts(Object.fromEntries(rows)));
}

/** It differs whenever the entity's items do. @param {Entity | null | undefined} entity */
export const stockOf = (entity) => JSON.stringify([entity?.bag, entity?.waiting, entity?.trade?.own]);
