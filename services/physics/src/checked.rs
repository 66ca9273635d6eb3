//! Numbers from a request, refused unless Rapier's arithmetic is safe with them.

use std::ops::RangeInclusive;

use marchland_cluster_proto::GroundPatch;
use marchland_space::{Footprint, Solid, Vec3};
use rapier3d::{parry::utils::Array2, prelude::*};

/// Beyond any zone.
const MAX_METRES: f32 = 1e5;

#[derive(Debug, PartialEq, Eq)]
pub struct InvalidRequest(pub &'static str);

pub fn within(number: f32, range: RangeInclusive<f32>) -> Result<f32, InvalidRequest> {
    range.contains(&number).then_some(number).ok_or(InvalidRequest("a number is out of range, or NaN"))
}

pub fn length(metres: f32) -> Result<f32, InvalidRequest> {
    within(metres, 1e-3..=MAX_METRES)
}

pub fn point(point: Vec3) -> Result<Vec3, InvalidRequest> {
    point
        .abs()
        .cmplt(Vec3::splat(MAX_METRES))
        .all()
        .then_some(point)
        .ok_or(InvalidRequest("a number is huge, or NaN"))
}

/// About the origin, and not turned.
pub fn shape(solid: Solid) -> Result<ColliderBuilder, InvalidRequest> {
    let half_height = length(solid.height)? / 2.0;
    Ok(match solid.footprint {
        Footprint::Circle { radius } => ColliderBuilder::cylinder(half_height, length(radius)?),
        Footprint::Box { half, .. } => ColliderBuilder::cuboid(length(half.x)?, half_height, length(half.y)?),
    })
}

pub fn solid(solid: Solid) -> Result<ColliderBuilder, InvalidRequest> {
    let yaw = if let Footprint::Box { yaw, .. } = solid.footprint { yaw } else { 0.0 };
    Ok(shape(solid)?
        .rotation(point(Vec3::Y * yaw)?)
        .translation(point(solid.base)? + Vec3::Y * solid.height / 2.0))
}

pub fn ground(patch: &GroundPatch) -> Result<ColliderBuilder, InvalidRequest> {
    let (side, size, centre) =
        (patch.heights.len().isqrt(), length(patch.size)?, patch.centre.unwrap_or_default());
    if side < 2
        || side * side != patch.heights.len()
        || !patch.heights.iter().all(|height| height.abs() < MAX_METRES)
    {
        return Err(InvalidRequest("the ground is not a square grid of heights"));
    }
    let heights = Array2::from_fn(side, side, |z, x| patch.heights[z * side + x]);
    let field = ColliderBuilder::heightfield_with_flags(
        heights,
        Vec3::new(size, 1.0, size),
        HeightFieldFlags::FIX_INTERNAL_EDGES,
    );
    Ok(field.translation(point(Vec3::new(centre.x, 0.0, centre.z))?))
}
