//! Marchland's Rust SDK.
//!
//! [`Session`] is the protocol with no socket and no clock: give it the server's messages, and send
//! what it hands back. [`Client`] runs one over a WebSocket. `examples/gather.rs` plays with it.

mod client;
mod error;
mod login;
mod replica;
mod session;
mod socket;

pub use marchland_protocol as protocol;
pub use marchland_space as space;

pub use crate::{
    client::Client,
    error::{BadMessage, ClientError},
    login::{Detail, Login},
    replica::{Entity, Replica, ViewChanges},
    session::{Changes, Session},
};
