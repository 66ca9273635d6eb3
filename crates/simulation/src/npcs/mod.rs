//! NPCs: where they come from and what they do.

pub mod spawners;
pub mod wander;

use bevy_ecs::prelude::*;
use marchland_cluster_proto::NpcRecord;

#[derive(Component)]
pub struct Npc(pub NpcRecord);
