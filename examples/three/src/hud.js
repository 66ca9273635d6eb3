// The DOM. What players and the server write goes in only as text, never as markup.

/** @import { Client, MarchlandError, Status } from '@marchland/client' */

const NOTICE_MS = 3000;

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} text */
export function showStatus(text) {
  byId('status').textContent = text;
}

/** A status that goes away by itself. @param {string} text */
export function showNotice(text) {
  showStatus(text);
  setTimeout(() => byId('status').textContent === text && showStatus(''), NOTICE_MS);
}

/**
 * The SDK resumes a broken connection by itself, so this only says what is going on.
 * @param {Client} client
 */
export function showConnection(client) {
  /** @param {Status} status @param {MarchlandError} [error] */
  const show = (status, error) =>
    showStatus(
      {
        loading: 'Loading…',
        ready: '',
        resuming: 'The connection is lost. Reconnecting…',
        closed: `Disconnected: ${error?.message ?? 'you have left'}. Reload to play again.`,
      }[status],
    );
  show(client.status);
  client.on('status', show);
}

/** @param {Client} client */
export function showBag(client) {
  const show = () => {
    const rows = [...client.inventory.values()].map(({ item, quantity }) => {
      const row = document.createElement('li');
      const src = client.assetUrl(`icons/${item}.svg`);
      if (src) row.append(Object.assign(new Image(), { src, alt: '' }));
      row.append(`${quantity} ${client.catalogue.items.find(({ id }) => id === item)?.name ?? item}`);
      return row;
    });
    byId('bag').replaceChildren(...rows);
  };
  show();
  client.on('inventory', show);
  client.on('rules', show);
}
