//! What server and clients must agree on: ids, coordinates, terrain, solids and the movement step.
//! Only what `marchland-client` exports of it is stable.
//!
//! Units are metres, seconds and radians. Y is up; a [`Vec2`] is the (x, z) of the ground plane.

#[cfg(feature = "internal")]
mod as_text;
mod built;
mod chunk;
mod coordinates;
mod id;
mod label;
mod land;
mod mesh;
mod movement;
mod random;
mod solid;
mod terrain;
pub mod wire;

pub use built::{Built, BuiltSolids};
pub use chunk::{Chunk, InvalidChunk, Object};
pub use coordinates::{ChunkPos, ChunkRect, Layout, Rect, RegionId};
pub use glam::{DVec2, EulerRot, Mat4, Quat, Vec2, Vec3, Vec3Swizzles};
pub use id::{EntityId, ObjectId};
pub use label::{InvalidId, Label, ZoneId};
pub use land::{Land, at_ground_level};
pub use mesh::{Bounds, InvalidMesh, Mesh, Triangle};
pub use movement::{Intent, Motion, Mover, NotFinite, Stride, Surroundings, draught, facing, yaw_of};
pub use random::Random;
pub use solid::{Footprint, Solid};
pub use terrain::{Ground, GroundCell, HeightGrid};
