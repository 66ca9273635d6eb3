import { element, setText } from '../dom.js';
import { clamp } from '../maths.js';

/** A bar that shows a share of something. */
export class Meter {
  #bar;
  #fill = element('i', 'fill');
  #caption = element('span', 'caption');

  /** @param {HTMLElement} bar */
  constructor(bar) {
    this.#bar = bar;
    bar.append(this.#fill, this.#caption);
  }

  /** @param {number} value @param {number} max @param {string} [caption] */
  set(value, max, caption = `${Math.floor(value)} / ${Math.floor(max)}`) {
    setText(this.#caption, caption);
    const now = String(Math.floor(value));
    if (this.#bar.ariaValueNow === now && this.#bar.ariaValueMax === String(max)) return;
    this.#bar.ariaValueNow = now;
    this.#bar.ariaValueMax = String(max);
    this.#fill.style.transform = `scaleX(${clamp(value / max || 0, 0, 1)})`;
  }
}
