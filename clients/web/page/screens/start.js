import { byId, byIdAs, element, setShown, setText } from '../dom.js';
import { picture } from '../hud/icons.js';
import { tokenOf } from '../login.js';
import { figureOf, meshOf } from '../models/index.js';
import { DYES } from '../models/palette.js';
import { className } from '../words.js';
import { DIORAMA_GREEN, diorama } from './diorama.js';

/** @import { ClassType, ServerInfo } from '../../sdk/src/index.js' */
/** @typedef {{name: string, class: string}} Choice */

/** The form for a name and a class. */
export class StartScreen {
  #screen = byId('start');
  #form = byIdAs('start-form', HTMLFormElement);
  #name = byIdAs('name', HTMLInputElement);
  #play = byIdAs('play', HTMLButtonElement);

  /** @param {ServerInfo} info @param {Choice} preset */
  constructor({ game, classes }, preset) {
    const picked = classes.find(({ id }) => id === preset.class) ?? classes[0];
    setText(byId('game-name'), game);
    byId('classes').replaceChildren(...classes.map((type, index) => card(type, index, type === picked)));
    byId('diorama').replaceChildren(
      picture(meshOf(diorama), 1000, 1000, { yaw: 0.35, pitch: 0.42, tint: DIORAMA_GREEN }),
    );
    this.#name.value = preset.name;
    this.#name.addEventListener('input', () =>
      setShown(byId('returning'), !!tokenOf(this.#name.value.trim())),
    );
  }

  /**
   * @param {string} refusal why the last choice was turned down
   * @returns {Promise<Choice>}
   */
  ask(refusal) {
    setText(byId('start-error'), refusal);
    setShown(this.#screen, true);
    this.#play.disabled = false;
    this.#name.focus();
    return new Promise((resolve) => {
      this.#form.onsubmit = (event) => {
        event.preventDefault();
        this.#play.disabled = true;
        resolve({ name: this.#name.value.trim(), class: String(new FormData(this.#form).get('class')) });
      };
    });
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
