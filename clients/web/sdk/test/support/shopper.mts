// Checked against what `marchland generate` writes for the shop, and run against that game.

import { connect, EntityRef, MarchlandError, Vector } from '@marchland/client';

import { emit, ITEMS, onEvent, valuesOf } from './game.mjs';
import type { ItemId, ServerEvents } from './game.mjs';

declare const process: { argv: string[] };

const client = await connect(process.argv[2]);
await client.ready();
const me = client.replica.entities.get(client.character)!;

const item: ItemId = ITEMS[0];
const order = { item, with: ['coin'], map: { home: new Vector(1, 2, 3) }, who: me };
const receipt = new Promise<ServerEvents['buy']>((resolve) => onEvent(client, 'buy', resolve));
const isSold: boolean = await emit(client, 'buy', { ...order, count: 2, side: 'l', rest: [{ any: true }] });
const { who, spot, goods } = await receipt;
const hp: number = await client.until(() => valuesOf(me).hp);
const refusal = await emit(client, 'buy', { ...order, count: 0.5 }).catch(({ code }: MarchlandError) => code);
await emit(client, 'ping');
console.log(isSold, who instanceof EntityRef && who.id === me.id, spot.z, goods.join(), hp, refusal);
await client.leave();

export function misuse() {
  // @ts-expect-error There is no such event.
  emit(client, 'sell', order);
  // @ts-expect-error It needs its data.
  emit(client, 'buy');
  // @ts-expect-error It takes none.
  emit(client, 'ping', order);
  // @ts-expect-error A count is a number.
  emit(client, 'buy', { ...order, count: '2' });
  // @ts-expect-error There is no such side.
  emit(client, 'buy', { ...order, side: 'm' });
  // @ts-expect-error There is no such key.
  emit(client, 'buy', { ...order, price: 1 });
  // @ts-expect-error A plain position would be sent as a table.
  emit(client, 'buy', { ...order, map: { home: me.position } });
  // @ts-expect-error An id is text.
  emit(client, 'buy', { ...order, who: me.id });
  // @ts-expect-error The reply is a boolean.
  emit(client, 'buy', order).then((reply) => reply.toFixed());
  // @ts-expect-error Scripts do not send it.
  onEvent(client, 'ping', () => {});
  // @ts-expect-error Any value may be nil.
  valuesOf(me).hp.toFixed();
  // @ts-expect-error There is no such item.
  'gold' satisfies ItemId;
}
