import { byId, element, setShown, setText } from '../dom.js';
import { spell } from '../values.js';

/** @import { Entity, Replica } from '../../sdk/src/index.js' */

const MAX_ROWS = 16;
const MAX_LENGTH = 160;

/** @param {string} line */
const shortened = (line) => (line.length > MAX_LENGTH ? `${line.slice(0, MAX_LENGTH)}…` : line);

/**
 * Lists an entity's ties and script values.
 * @type {(replica: Replica, entity: Entity | undefined) => void}
 */
export function showValues({ entities }, entity) {
  setShown(byId('inspected'), entity !== undefined);
  if (!entity) return;
  setText(byId('inspected-name'), `Values of ${entity.name || entity.asset}`);
  const nameOf = (/** @type {string} */ id) => entities.get(id)?.name || id.slice(0, 8);
  const { owner, authority, parent, values } = entity;
  const ties = Object.entries({ owner, authority, parent }).filter(([, id]) => id);
  const lines = [
    ...ties.map(([tie, id]) => `${tie}: ${nameOf(id)}`),
    ...Object.keys(values).sort().map((name) => `${name} = ${spell(values[name], nameOf)}`),
  ];
  const rows = lines.slice(0, MAX_ROWS).map(shortened);
  if (lines.length > MAX_ROWS) rows.push(`and ${lines.length - MAX_ROWS} more`);
  byId('values').replaceChildren(...(rows.length ? rows : ['none']).map((row) => element('li', '', row)));
}
