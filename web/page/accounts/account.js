/** @import { Client, RosterEntry } from '../../sdk/src/index.js' */

/** @typedef {{name: string, class: string}} Choice */

/**
 * @typedef {object} Account The characters that this player may play.
 * @property {RosterEntry[]} characters
 * @property {number} maxCharacters
 * @property {RosterEntry[]} [attachable] This browser's guests, which the account could take over.
 * @property {(guest: RosterEntry) => Promise<void>} [attach]
 * @property {() => Promise<void>} refresh Learns of changes that were made elsewhere.
 * @property {(choice: Choice) => Promise<RosterEntry>} create
 * @property {(character: RosterEntry) => Promise<void>} delete
 * @property {(character: RosterEntry) => Promise<Client>} play
 */

/** A new character that is refused with one of these has not been made. */
export const BAD_CHOICE = ['INVALID_NAME', 'INVALID_CLASS', 'NAME_TAKEN'];

/**
 * Two names are the same to the server if this gives the same. The way through capitals stands in for
 * Unicode's case folding, which joins ß with ss but keeps the dotless ı apart from i.
 * @param {string} name
 */
export const folded = (name) =>
  name
    .replace(/\p{Default_Ignorable_Code_Point}/gu, '')
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[^ı]+/g, (run) => run.toUpperCase().toLowerCase())
    .replace(/\s+/g, ' ')
    .trim();

/** @param {Account} account @param {string} name */
export const characterNamed = ({ characters }, name) =>
  characters.find((character) => folded(character.name) === folded(name));
