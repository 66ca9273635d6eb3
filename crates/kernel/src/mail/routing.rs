//! Where a letter for an entity goes next.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use marchland_cluster_proto::Forwarding;
use marchland_game::shared;
use marchland_space::{EntityId, RegionId};

use crate::{
    context::RegionInfo,
    dirty::{self, SavedInBulk},
    entity::{Character, Entities, Expect, Spawned},
    fields::FieldCache,
    sight::Ghosts,
};

/// Far longer than a letter is under way. It counts only while the region runs, and so reads its mail.
const FORWARDING_SECONDS: u32 = 30;

pub struct Route {
    pub region: RegionId,
    /// If not, that region looks the entity up in the store, where only characters and shared records are found.
    pub by_sight: bool,
}

pub fn route(world: &World, id: EntityId) -> Route {
    let here = world.resource::<RegionInfo>().id;
    if let Some(region) = shared::home_of(id) {
        return Route { region, by_sight: false };
    }
    let own = world.resource::<Entities>().contains(id).then_some(here);
    let forwarded = || world.resource::<Forwardings>().0.get(&id).map(|&(region, _)| region);
    let seen = own.or_else(forwarded).or_else(|| world.resource::<Ghosts>().owner(id));
    Route { region: seen.unwrap_or(here), by_sight: seen.is_some() }
}

/// Where each entity has gone, and for how many more ticks that is kept.
#[derive(Resource, Default)]
pub struct Forwardings(BTreeMap<EntityId, (RegionId, u32)>);

impl Forwardings {
    pub fn to_messages(&self) -> Vec<Forwarding> {
        let message = |(&id, &(region, ticks_left)): (&EntityId, &(RegionId, u32))| Forwarding {
            entity: id.into(),
            region: region.to_string(),
            ticks_left,
        };
        self.0.iter().map(message).collect()
    }

    pub fn restore(&mut self, messages: &[Forwarding]) {
        let entry = |it: &Forwarding| {
            Some((EntityId::try_from(&it.entity).ok()?, (it.region.parse().ok()?, it.ticks_left)))
        };
        self.0.extend(messages.iter().filter_map(entry));
    }
}

/// In the commit of the hand-off, so that a letter follows its addressee through crashes. The store knows where
/// characters are. Those saved in bulk are too many, so without fields they are followed only as ghosts.
pub fn leave_address(world: &mut World, entity: Entity, to: RegionId) {
    let parts = world.entity(entity);
    if !parts.contains::<Character>() && (parts.contains::<FieldCache>() || !parts.contains::<SavedInBulk>())
    {
        let (id, ticks) =
            (parts.net_id(), FORWARDING_SECONDS * world.resource::<RegionInfo>().game.tick_rate);
        world.resource_mut::<Forwardings>().0.insert(id, (to, ticks));
        dirty::save_region(world);
    }
}

pub fn forget_address(world: &mut World, &mut Spawned { entity }: &mut Spawned) {
    let id = world.entity(entity).net_id();
    world.resource_mut::<Forwardings>().0.remove(&id);
}

pub fn age_forwardings(mut forwardings: ResMut<Forwardings>) {
    forwardings.0.retain(|_, (_, ticks_left)| {
        *ticks_left = ticks_left.saturating_sub(1);
        *ticks_left > 0
    });
}
