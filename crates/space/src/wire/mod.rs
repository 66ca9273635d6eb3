//! Conversions to and from the protocol's messages.

#[cfg(any(test, feature = "internal"))]
mod outgoing;

use std::f32::consts::TAU;

use marchland_protocol as protocol;

#[cfg(any(test, feature = "internal"))]
pub use self::outgoing::pose;
use crate::{
    ChunkPos, EulerRot, Footprint, InvalidId, Layout, ObjectId, Quat, Rect, Solid, Vec2, Vec3, ZoneId,
};

/// Quantised lengths count 1/64 m: a walking step at 10 Hz then fits one byte.
pub const UNITS_PER_METRE: f32 = 64.0;
const UNITS_PER_TURN: f32 = 256.0;

pub fn units(metres: f32) -> i32 {
    round(metres * UNITS_PER_METRE)
}

/// As `f32::round`, which is a call into the C library on most targets.
#[inline]
fn round(number: f32) -> i32 {
    (f64::from(number) + 0.5f64.copysign(number.into())) as i32
}

pub fn angle(radians: f32) -> u32 {
    u32::from(round(radians * (UNITS_PER_TURN / TAU)) as u8)
}

pub fn radians(yaw: u32) -> f32 {
    yaw as f32 * (TAU / UNITS_PER_TURN)
}

pub fn rotation(pose: &protocol::Pose) -> Quat {
    Quat::from_euler(EulerRot::YXZ, radians(pose.yaw), radians(pose.pitch), radians(pose.roll))
}

pub fn position(pose: &protocol::Pose) -> Vec3 {
    Vec3::new(pose.x as f32, pose.y as f32, pose.z as f32) / UNITS_PER_METRE
}

pub fn vector3(Vec3 { x, y, z }: Vec3) -> Option<protocol::Vector3> {
    Some(protocol::Vector3 { x, y, z })
}

pub fn vec3(vector: Option<protocol::Vector3>) -> Vec3 {
    vector.map_or(Vec3::ZERO, |vector| Vec3::new(vector.x, vector.y, vector.z))
}

impl From<protocol::ObjectId> for ObjectId {
    fn from(id: protocol::ObjectId) -> Self {
        Self { chunk: ChunkPos { x: id.chunk_x, z: id.chunk_z }, index: id.index }
    }
}

impl From<ObjectId> for protocol::ObjectId {
    fn from(id: ObjectId) -> Self {
        Self { chunk_x: id.chunk.x, chunk_z: id.chunk.z, index: id.index }
    }
}

impl From<protocol::Solid> for Solid {
    fn from(solid: protocol::Solid) -> Self {
        let footprint = if solid.model != 0 {
            Footprint::Model { id: solid.model, yaw: solid.yaw, scale: solid.scale, extent: solid.extent }
        } else if solid.radius > 0.0 {
            Footprint::Circle { radius: solid.radius }
        } else {
            Footprint::Box { half: Vec2::new(solid.half_width, solid.half_depth), yaw: solid.yaw }
        };
        Self { base: vec3(solid.base), height: solid.height, rise: solid.rise, footprint }
    }
}

impl TryFrom<&protocol::Zone> for Layout {
    type Error = InvalidId;

    fn try_from(zone: &protocol::Zone) -> Result<Self, InvalidId> {
        Ok(Self {
            zone: ZoneId { name: zone.name.parse()?, instance: zone.instance },
            bounds: Rect { min: Vec2::new(zone.min_x, zone.min_z), max: Vec2::new(zone.max_x, zone.max_z) },
            chunk_size: zone.chunk_size,
            region_chunks: (zone.region_chunks as i32).max(0),
        })
    }
}
