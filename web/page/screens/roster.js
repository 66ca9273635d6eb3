// The start screen's list of characters.

import { byId, byIdAs, element, setShown, setText } from '../dom.js';
import { picture } from '../hud/icons.js';
import { dyeOf, figureOf } from '../models/index.js';
import { className } from '../words.js';

/** @import { RosterEntry } from '../../sdk/src/index.js' */
/** @import { Account } from '../accounts/account.js' */
/** @import { Wish } from './start.js' */

/** @type {(account: Account, onWish: (wish: Wish) => void) => void} */
export function showRoster({ characters, maxCharacters, attachable = [] }, onWish) {
  setShown(byId('roster'), characters.length > 0);
  setText(byId('roster-count'), maxCharacters < Infinity ? `${characters.length} of ${maxCharacters}` : '');
  byId('characters').replaceChildren(...characters.map((character) => card(character, onWish)));
  setShown(byId('guests'), attachable.length > 0);
  byId('attachable').replaceChildren(...attachable.map((guest) => attachButton(guest, onWish)));
}

/** @param {RosterEntry} guest @param {(wish: Wish) => void} onWish */
function attachButton(guest, onWish) {
  const button = element('button', 'link', 'Attach ', element('bdi', '', guest.name));
  button.onclick = () => onWish({ attach: guest });
  return button;
}

/** @param {RosterEntry} character @param {(wish: Wish) => void} onWish */
function card(character, onWish) {
  const { name } = character;
  const { mesh } = figureOf({ asset: character.class, kind: 'player' });
  const play = element(
    'button',
    'choose',
    picture(mesh, 96, 112, { tint: dyeOf(name), pitch: 0.15 }),
    element('bdi', '', name),
    element('span', '', className(character.class)),
  );
  const remove = element('button', 'delete', '×');
  play.ariaLabel = play.title = `Play ${name}`;
  remove.ariaLabel = remove.title = `Delete ${name}`;
  play.onclick = () => onWish({ play: character });
  remove.onclick = () => confirmDeletion(name, () => onWish({ remove: character }));
  return element('li', 'character', play, remove);
}

/** @param {string} name @param {() => void} onYes */
function confirmDeletion(name, onYes) {
  const dialog = byIdAs('deletion', HTMLDialogElement);
  setText(byId('doomed'), name);
  byId('keep').onclick = () => dialog.close();
  byId('delete').onclick = () => {
    dialog.close();
    onYes();
  };
  dialog.showModal();
}
