//! Marchland's Rust SDK. `examples/gather.rs` plays with it, and the README is its manual.
//!
//! | | with prediction and interpolation | without |
//! | --- | --- | --- |
//! | over WebSockets | [`Client`] | [`Connection`] |
//! | with no socket and no clock | [`Scene`] | [`Session`] |

mod client;
mod connection;
mod error;
mod link;
mod login;
mod replica;
mod roster;
mod scene;
mod session;
mod socket;

pub use marchland_protocol as protocol;
pub use marchland_space as space;

pub use crate::{
    client::{Client, Listener, Membership, Pending, Status},
    connection::Connection,
    error::{BadMessage, ClientError},
    link::Traffic,
    login::{Detail, Login},
    replica::{Entity, Replica, ViewChanges},
    roster::{create_character, delete_character, list_characters},
    scene::{Scene, Transform},
    session::{Changes, Session},
};
