// Strings only ever become text nodes here, so nothing that a player writes can become markup.

/** @param {string} id */
export const byId = (id) => byIdAs(id, HTMLElement);

/**
 * @template {Element} Type
 * @param {string} id
 * @param {new () => Type} type
 */
export function byIdAs(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${type.name} with the id "${id}"`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** Leaves the layout alone if the text is the same. @param {Element} target @param {string} text */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** Likewise. @param {HTMLElement} target @param {boolean} shown */
export function setShown(target, shown) {
  if (target.hidden === shown) target.hidden = !shown;
}

/**
 * Adds a child, and drops the oldest beyond `limit`.
 * @type {(list: Element, child: Element, limit: number) => void}
 */
export function appendBounded(list, child, limit) {
  list.append(child);
  while (list.childElementCount > limit) list.firstElementChild?.remove();
}
