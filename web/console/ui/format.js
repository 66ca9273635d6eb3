/** @import { Point } from '../api/types.js' */

const NUMBER = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const CLOCK = new Intl.DateTimeFormat('en-GB', { timeStyle: 'medium' });
const DAY = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium' });

/** @param {number} value */
export const number = (value) => NUMBER.format(value);

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;

/** @param {number} ms */
export const millis = (ms) => `${ms.toFixed(ms < 10 ? 2 : 1)} ms`;

/** @param {number} share */
export const percent = (share) => `${Math.round(share * 100)}%`;

/** @param {number} bytes */
export const size = (bytes) =>
  bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;

/** @param {Point} point */
export const place = ({ x, z }) => `${Math.round(x)}, ${Math.round(z)}`;

/** @param {string} name As `pick_up`. */
export const spaced = (name) => name.replaceAll('_', ' ');

/** The server's messages are clauses. @param {string} clause */
export const sentence = (clause) => clause.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase());

/** In the operator's time zone, and with the date unless that is today. @param {string | number} at */
export function moment(at) {
  const [day, time] = [DAY, CLOCK].map((format) => format.format(new Date(at)));
  return day === DAY.format(new Date()) ? time : `${day}, ${time}`;
}

/** @param {string} text */
export const isUuid = (text) => /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text);

/** @param {Uint8Array} bytes */
export const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
