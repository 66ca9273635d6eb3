import { randomUUID } from 'node:crypto';

/** What an operator does to a server's players. `items` are as `{ sword: 2 }`. */
export const operatorOf = ({ admin }) => ({
  grant: (player, items) =>
    admin.call('POST', `players/${player}/grants`, {
      key: randomUUID(),
      items: Object.entries(items).map(([item, quantity]) => ({ item, quantity })),
    }),
  announce: (text) => admin.call('POST', 'announcements', { text }),
  mute: (player, reason) => admin.call('PUT', `players/${player}/mute`, { reason }),
  kick: (player, reason) => admin.call('POST', `players/${player}/kick`, { reason }),
  ban: (player, reason) => admin.call('PUT', `players/${player}/ban`, { reason }),
});
