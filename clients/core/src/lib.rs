//! A Marchland client with no socket, clock or runtime: messages and time go in, and messages and state come out.
//! `marchland-client` drives it on tokio, and the C API lets any other language do so.
//!
//! A [`Session`] keeps a [`Replica`] of what is in view. A [`Scene`] adds prediction and interpolation. A [`Dialler`]
//! says which gateway to connect to, and when to try again.

mod dialler;
mod error;
mod geometry;
mod login;
mod replica;
mod scene;
mod session;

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
    dialler::{Dialler, SILENCE, WELCOME_TIMEOUT, http_url, welcome_in},
    error::{BadMessage, ClientError},
    geometry::Geometry,
    login::{Detail, Login},
    replica::{Entity, Hit, Replica, ViewChanges},
    scene::{Scene, Transform},
    session::{Changes, Session},
};
