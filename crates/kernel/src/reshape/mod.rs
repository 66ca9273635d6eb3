//! What becomes of stored entities when the ground has changed under them.
//!
//! Each record says how high the terrain was where it was made. So whenever it enters a World, out of the store or a
//! letter and however many versions later, the region can tell how far to move it. There is no pass over the world
//! that a crash could leave half done.

mod evacuation;
mod shifting;

use bevy_ecs::prelude::*;
use marchland_cluster_proto::EntityRecord;
use marchland_space::Land;

pub use self::{evacuation::Evacuation, shifting::rise_of};
use crate::{sight::Copy, terrain::Terrain};

/// A reshape has moved an entity, which has been put somewhere sound. A listener sees to the places that it remembers.
pub struct Displaced {
    pub entity: Entity,
    pub is_from_another_zone: bool,
}

/// Moves records onto this version's ground.
pub(crate) fn shift(world: &World, records: &mut [&mut EntityRecord], copies: &[Copy]) {
    let terrain = world.resource::<Terrain>();
    shifting::shift(records, copies, terrain.layout().bounds, |point| terrain.distant_ground_at(point))
}
