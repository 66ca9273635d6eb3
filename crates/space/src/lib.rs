//! What server and clients must agree on: ids, coordinates, terrain, solids and the movement step.
//! Only what `marchland-client` exports of it is stable.
//!
//! Units are metres, seconds and radians. Y is up; a [`Vec2`] is the (x, z) of the ground plane.

#[cfg(feature = "internal")]
mod as_text;
mod chunk;
mod coordinates;
mod id;
mod label;
mod movement;
mod random;
mod solid;
mod terrain;
pub mod wire;

pub use chunk::{Chunk, InvalidChunk, Object};
pub use coordinates::{ChunkPos, ChunkRect, Layout, Rect, RegionId};
pub use glam::{EulerRot, Quat, Vec2, Vec3, Vec3Swizzles};
pub use id::{EntityId, ObjectId};
pub use label::{InvalidId, Label, ZoneId};
pub use movement::{Intent, Land, Motion, Mover, NotFinite, Stride, facing, yaw_of};
pub use random::Random;
pub use solid::{Footprint, Solid};
pub use terrain::{GroundCell, HeightGrid};
