//! Marchland's Rust SDK. `examples/gather.rs` plays with it, and the README is its manual.
//!
//! | | with prediction and interpolation | without |
//! | --- | --- | --- |
//! | over WebSockets | [`Client`] | [`Connection`] |
//! | with no socket and no clock | [`Scene`] | [`Session`] |

mod client;
mod connection;
mod downloads;
mod link;
mod roster;
mod socket;

pub use marchland_client_core::*;

pub use crate::{
    client::{Aim, Client, Listener, Membership, Pending, Status},
    connection::Connection,
    link::Traffic,
    roster::{attach_identity, create_character, create_guest, delete_character, list_characters},
};
