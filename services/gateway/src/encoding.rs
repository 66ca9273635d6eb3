//! Messages as protobuf or as JSON.

use bytes::Bytes;
use marchland_protocol::{ClientMessage, ServerMessage};
use prost::Message;
use tokio::task::spawn_blocking;

use crate::Incoming;

/// A decoder's complaint may quote the whole message.
const MAX_CAUSE_BYTES: usize = 200;
/// Translating more than this on an I/O thread would hold up the other connections.
const MAX_INLINE_JSON_BYTES: usize = 64 << 10;

impl Incoming {
    pub fn from_protobuf(bytes: Bytes) -> Self {
        ClientMessage::decode(bytes).map_or_else(Self::unreadable, Self::Message)
    }

    pub fn from_json(text: &[u8]) -> Self {
        serde_json::from_slice(text).map_or_else(Self::unreadable, Self::Message)
    }

    pub fn unreadable(cause: impl ToString) -> Self {
        let mut cause = cause.to_string();
        cause.truncate(cause.floor_char_boundary(MAX_CAUSE_BYTES));
        Self::Unreadable(cause)
    }
}

/// Blocks are shared as protobuf, so JSON costs a translation for each client.
pub async fn to_json(message: Bytes) -> std::io::Result<Vec<u8>> {
    let is_large = message.len() > MAX_INLINE_JSON_BYTES;
    let translate = || Ok(serde_json::to_vec(&ServerMessage::decode(message)?)?);
    if is_large { spawn_blocking(translate).await? } else { translate() }
}
