import { characterNamed } from '../accounts/account.js';
import { Member } from '../accounts/member.js';
import { byId, byIdAs, element, setShown, setText } from '../dom.js';
import { picture } from '../hud/icons.js';
import { figureOf, meshOf } from '../models/index.js';
import { DYES } from '../models/palette.js';
import { className } from '../words.js';
import { DIORAMA_GREEN, diorama } from './diorama.js';
import { showRoster } from './roster.js';

/** @import { ClassType, RosterEntry, ServerInfo } from '../../sdk/src/index.js' */
/** @import { Account, Choice } from '../accounts/account.js' */

/**
 * One of these. `enter` plays the character of that name, or makes it unless `isReturning`.
 * `switchAccount` signs in or out.
 * @typedef {{enter?: Choice, isReturning?: boolean, play?: RosterEntry, remove?: RosterEntry,
 *   attach?: RosterEntry, switchAccount?: true}} Wish
 */

/** Asks for a token, and then for a character: one of the list, or a name and a class. */
export class StartScreen {
  #screen = byId('start');
  #fields = byIdAs('start-fields', HTMLFieldSetElement);
  #form = byIdAs('start-form', HTMLFormElement);
  #name = byIdAs('name', HTMLInputElement);
  #info;
  #preset;

  /** @param {ServerInfo} info @param {Choice} preset */
  constructor(info, preset) {
    this.#info = info;
    this.#preset = preset;
    this.#name.value = preset.name;
  }

  /**
   * @param {string} refusal why the last token was turned down
   * @returns {Promise<string>} empty if the player would rather be a guest
   */
  askToken(refusal) {
    const input = byIdAs('token', HTMLInputElement);
    this.#show('token', refusal);
    input.focus();
    return new Promise((resolve) => {
      this.#offerSwitch('Play as a guest', this.#info.auth === 'both', () => resolve(''));
      byId('token-form').onsubmit = (event) => {
        event.preventDefault();
        this.#fields.disabled = true;
        resolve(input.value.trim().replace(/^Bearer\s+/i, ''));
        input.value = '';
      };
    });
  }

  /**
   * @param {Account} account
   * @param {string} refusal why the last wish was turned down
   * @returns {Promise<Wish>}
   */
  ask(account, refusal) {
    const hasRoom = account.characters.length < account.maxCharacters;
    const hint = () => setShown(byId('returning'), Boolean(characterNamed(account, this.#name.value)));
    this.#name.oninput = hint;
    hint();
    setShown(this.#form, hasRoom);
    setShown(byId('roster-full'), !hasRoom);
    /** @type {Promise<Wish>} */
    const wish = new Promise((resolve) => {
      showRoster(account, resolve);
      const label = account instanceof Member ? 'Sign out' : 'Sign in';
      this.#offerSwitch(label, this.#info.auth !== 'guest', () => resolve({ switchAccount: true }));
      this.#form.onsubmit = (event) => {
        event.preventDefault();
        const type = String(new FormData(this.#form).get('class'));
        resolve({ enter: { name: this.#name.value.trim(), class: type } });
      };
    });
    this.#show('character', refusal);
    // In a small window, the list matters more to one who has characters.
    this.#name.focus({ preventScroll: account.characters.length > 0 });
    return wish.finally(() => (this.#fields.disabled = true));
  }

  /** @param {string} label @param {boolean} isOffered @param {() => void} onclick */
  #offerSwitch(label, isOffered, onclick) {
    Object.assign(byId('switch-account'), { textContent: label, hidden: !isOffered, onclick });
  }

  /** @param {'token' | 'character'} step @param {string} refusal */
  #show(step, refusal) {
    // Painting takes a while, which an address with a name is spared.
    if (this.#screen.hidden) this.#paint();
    setShown(byId('token-form'), step === 'token');
    setShown(byId('choosing'), step === 'character');
    setText(byId('start-error'), refusal);
    setShown(this.#screen, true);
    if (refusal) byId('start-error').scrollIntoView({ block: 'nearest' });
    this.#fields.disabled = false;
  }

  #paint() {
    const { game, classes } = this.#info;
    const picked = classes.find(({ id }) => id === this.#preset.class) ?? classes[0];
    setText(byId('game-name'), game);
    byId('classes').replaceChildren(...classes.map((type, index) => card(type, index, type === picked)));
    byId('diorama').replaceChildren(
      picture(meshOf(diorama), 1000, 1000, { yaw: 0.35, pitch: 0.42, tint: DIORAMA_GREEN }),
    );
  }
}

/** @param {ClassType} type @param {number} index @param {boolean} checked */
function card({ id, attack, ability }, index, checked) {
  const radio = Object.assign(element('input', ''), { type: 'radio', name: 'class', value: id, checked });
  const { mesh } = figureOf({ asset: id, kind: 'player' });
  return element(
    'label',
    'class',
    radio,
    picture(mesh, 200, 240, { tint: DYES[index % DYES.length], pitch: 0.15 }),
    element('b', '', className(id)),
    element('span', '', attack.name),
    element('span', 'ability', ability?.name ?? ''),
  );
}
