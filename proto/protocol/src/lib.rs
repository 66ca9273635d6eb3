//! Marchland's client protocol: the messages of `proto/marchland/v1`, in protobuf and proto3 JSON.

mod error;
#[doc(hidden)]
pub mod motion;
mod opening;
mod script;
mod slots;

#[allow(clippy::all, reason = "generated")]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/marchland.v1.rs"));
    include!(concat!(env!("OUT_DIR"), "/marchland.v1.serde.rs"));
}

pub use generated::*;
pub use script::{MAX_NAME_BYTES, MAX_VALUE_BYTES, MAX_VALUE_DEPTH};

/// The WebSocket subprotocol that carries protobuf in binary messages.
pub const SUBPROTOCOL: &str = "marchland.v1";

/// The WebSocket subprotocol that carries proto3 JSON in text messages.
pub const SUBPROTOCOL_JSON: &str = "marchland.v1.json";
