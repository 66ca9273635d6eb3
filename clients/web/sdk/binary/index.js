import { fromBinary, fromJson, toBinary, toJson } from '@bufbuild/protobuf';

import { ClientMessageSchema } from './generated/marchland/v1/client_pb.js';
import { ServerMessageSchema } from './generated/marchland/v1/server_pb.js';

/** @import { JsonObject } from '@bufbuild/protobuf' */

/**
 * Speaks protobuf, which is smaller than JSON and spares the gateway a translation. Pass it to `connect`.
 * @type {import('../src/types.js').Codec}
 */
export const codec = {
  subprotocol: 'marchland.v1',
  encode: (message) =>
    toBinary(ClientMessageSchema, fromJson(ClientMessageSchema, /** @type {JsonObject} */ (message))),
  decode(data) {
    if (typeof data === 'string') throw new Error('a message is text, not binary');
    return toJson(ServerMessageSchema, fromBinary(ServerMessageSchema, new Uint8Array(data)));
  },
};
