//! Numbers from a request, refused unless Rapier's arithmetic is safe with them.

use std::ops::RangeInclusive;

use marchland_cluster_proto::GroundPatch;
use marchland_space::{Footprint, Solid, Vec3};
use rapier3d::{
    parry::{shape::HeightFieldCellStatus, utils::Array2},
    prelude::*,
};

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
        Footprint::Model { .. } => return Err(InvalidRequest("a model comes as its triangles")),
    })
}

pub fn solid(solid: Solid) -> Result<ColliderBuilder, InvalidRequest> {
    let mut collider = shape(solid)?;
    let (turn, centre) = (point(Vec3::Y * solid.yaw())?, Vec3::Y * solid.height / 2.0);
    if within(solid.rise, 0.0..=solid.height + 1e-3)? > 0.0 {
        let corners = solid.placed(-centre, 0.0).corners();
        // One that is too flat to have a hull is as good as a box.
        collider = ColliderBuilder::convex_hull(corners.as_flattened()).unwrap_or(collider);
    }
    Ok(collider.rotation(turn).translation(point(solid.base)? + centre))
}

/// `None` if there are none.
pub fn triangles(numbers: &[f32]) -> Result<Option<ColliderBuilder>, InvalidRequest> {
    let vertices = numbers.as_chunks().0.iter().map(|&it| point(it.into())).collect::<Result<Vec<_>, _>>()?;
    let indices = (0..vertices.len() as u32 / 3).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]).collect();
    Ok(ColliderBuilder::trimesh_with_flags(vertices, indices, TriMeshFlags::MERGE_DUPLICATE_VERTICES).ok())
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
    let mut field =
        HeightField::with_flags(heights, Vec3::new(size, 1.0, size), HeightFieldFlags::FIX_INTERNAL_EDGES);
    for cell in patch.holes.iter().map(|&cell| cell as usize).filter(|&cell| cell < (side - 1) * (side - 1)) {
        field.set_cell_status(cell / (side - 1), cell % (side - 1), HeightFieldCellStatus::CELL_REMOVED);
    }
    Ok(ColliderBuilder::new(SharedShape::new(field)).translation(point(Vec3::new(centre.x, 0.0, centre.z))?))
}
