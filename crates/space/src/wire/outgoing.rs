//! The messages that only a server makes.

use marchland_protocol as protocol;

use super::{angle, units, vector3};
use crate::{Footprint, Layout, Rect, Solid, Vec3};

pub fn pose(position: Vec3, yaw: f32) -> protocol::Pose {
    let [x, y, z] = position.to_array().map(units);
    protocol::Pose { x, y, z, yaw: angle(yaw), ..protocol::Pose::default() }
}

impl From<Solid> for protocol::Solid {
    fn from(solid: Solid) -> Self {
        let upright =
            Self { base: vector3(solid.base), height: solid.height, rise: solid.rise, ..Self::default() };
        match solid.footprint {
            Footprint::Circle { radius } => Self { radius, ..upright },
            Footprint::Box { half, yaw } => Self { half_width: half.x, half_depth: half.y, yaw, ..upright },
            Footprint::Model { id, yaw, scale, extent } => Self { model: id, yaw, scale, extent, ..upright },
        }
    }
}

impl From<Layout> for protocol::Zone {
    fn from(layout: Layout) -> Self {
        let Rect { min, max } = layout.bounds;
        Self {
            name: layout.zone.name.to_string(),
            instance: layout.zone.instance,
            min_x: min.x,
            min_z: min.y,
            max_x: max.x,
            max_z: max.y,
            chunk_size: layout.chunk_size,
            region_chunks: layout.region_chunks as u32,
            ..Self::default()
        }
    }
}
