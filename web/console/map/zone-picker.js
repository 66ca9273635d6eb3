import { live } from '../live/live.js';
import { byIdAs, element, patch } from '../ui/dom.js';
import { go } from '../ui/route.js';

const RECORDS_ZONE = '-records';

/** @param {string} zone */
export const zoneTitle = (zone) => (zone === RECORDS_ZONE ? 'Shared records' : zone);

/** As after a reshape that has removed it. @param {string} zone */
export const isUnknown = (zone) =>
  zone !== RECORDS_ZONE && !live.zone(zone) && !live.regions.some((region) => region.zone === zone);

/** Offers the game's zones, the instances that are awake, and the shared records. @param {string} shown */
export function showZones(shown) {
  const picker = byIdAs('zone', HTMLSelectElement);
  const [named, awake] = [live.world.zones.map(({ name }) => name), live.regions.map(({ zone }) => zone)];
  const zones = new Set([...named, ...awake, shown].filter((zone) => zone && zone !== RECORDS_ZONE));
  patch(picker, ...[...zones, RECORDS_ZONE].map((value) => element('option', { value }, zoneTitle(value))));
  if (picker.value !== shown) picker.value = shown;
  picker.onchange = () => go('zone', picker.value);
}
