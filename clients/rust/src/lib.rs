//! Marchland's Rust SDK. `examples/gather.rs` plays with it, and the README is its manual.
//!
//! | | with prediction and interpolation | without |
//! | --- | --- | --- |
//! | over WebSockets | [`Client`] | [`Connection`] |
//! | with no socket and no clock | [`Scene`] | [`Session`] |

mod client;
mod connection;
mod downloads;
mod error;
mod geometry;
mod link;
mod login;
mod replica;
mod roster;
mod scene;
mod session;
mod socket;

pub use marchland_protocol as protocol;

/// Ids, coordinates, terrain and the movement step. Units are metres, seconds and radians. Y is up, and a
/// [`Vec2`](space::Vec2) is the (x, z) of the ground plane.
pub mod space {
    pub use marchland_space::{
        Chunk, ChunkPos, ChunkRect, EntityId, Footprint, HeightGrid, Intent, InvalidChunk, InvalidId, Label,
        Land, Layout, Mesh, Motion, Mover, NotFinite, Object, ObjectId, Quat, Rect, Solid, Stride, Vec2,
        Vec3, Vec3Swizzles, ZoneId, facing, yaw_of,
    };
}

pub use crate::{
    client::{Aim, Client, Listener, Membership, Pending, Status},
    connection::Connection,
    error::{BadMessage, ClientError},
    geometry::Geometry,
    link::Traffic,
    login::{Detail, Login},
    replica::{Entity, Replica, ViewChanges},
    roster::{attach_identity, create_character, delete_character, list_characters},
    scene::{Scene, Transform},
    session::{Changes, Session},
};
