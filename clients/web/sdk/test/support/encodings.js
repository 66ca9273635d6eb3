import { fromBinary, fromJson, toBinary, toJson } from '@bufbuild/protobuf';

import { ClientMessageSchema } from '../../binary/generated/marchland/v1/client_pb.js';
import { ServerMessageSchema } from '../../binary/generated/marchland/v1/server_pb.js';
import { codec } from '../../binary/index.js';

/** The option for `connect`, and how an impostor speaks it. */
export const ENCODINGS = {
  JSON: { encode: JSON.stringify, decode: JSON.parse },
  protobuf: {
    codec,
    encode: (message) => toBinary(ServerMessageSchema, fromJson(ServerMessageSchema, message)),
    decode: (data) => toJson(ClientMessageSchema, fromBinary(ClientMessageSchema, data)),
  },
};
