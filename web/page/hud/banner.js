import { byId, element } from '../dom.js';

/** Large, and gone again soon. @param {string} text */
export const showBanner = (text) => byId('banner').replaceChildren(element('span', '', text));
