//! Shared records: props that belong to no place. Like an offline character, one rests in the store, and is brought
//! into its home region's World for the one tick in which it reads its mail.

use std::mem::replace;

use bevy_ecs::prelude::*;
use marchland_cluster_proto::{EntityRecord, PropRecord, entity_record::Role, stock::is_shared_record};
use marchland_game::shared;
use marchland_space::{EntityId, Vec3, wire};

use super::{Scripts, declared};
use crate::{
    entity::{self, Departure, Departures, Entities, Prop, traits::Traits},
    items::inventory::Inventory,
    setting::Setting,
};

pub fn is_one(id: EntityId) -> bool {
    is_shared_record(id.0.as_bytes())
}

/// One that has never been written to, or has been emptied. `None` if the game declares no such kind.
pub fn blank(world: &World, id: EntityId) -> Option<EntityRecord> {
    let kind = declared(world).record_kinds().find(|kind| shared::is_of_kind(id, kind))?;
    let centre = world.resource::<Setting>().area.centre();
    Some(EntityRecord {
        id: id.into(),
        position: wire::vector3(Vec3::new(centre.x, 0.0, centre.y)),
        role: Some(Role::Prop(PropRecord { class: kind.to_string(), key: String::new() })),
        ..EntityRecord::default()
    })
}

pub fn identify(world: &mut World, entity: Entity, key: String) {
    world.get_mut::<Prop>(entity).into_iter().for_each(|mut prop| prop.0.key.clone_from(&key));
}

/// Which records are in the World at once is chance, so scripts see only the one that they are about.
pub fn is_out_of_sight(world: &World, id: EntityId) -> bool {
    is_one(id) && world.resource::<Scripts>().subject != Some(id)
}

/// With no `subject`, it stays what it was.
pub fn about<T>(world: &mut World, subject: Option<EntityId>, act: impl FnOnce(&mut World) -> T) -> T {
    let current = &mut world.resource_mut::<Scripts>().into_inner().subject;
    let outer = replace(current, subject.or(*current));
    let outcome = act(world);
    world.resource_mut::<Scripts>().subject = outer;
    outcome
}

/// One that holds nothing is not kept.
pub fn put_records_away(world: &mut World) {
    if !shared::is_their_zone(world.resource::<Setting>().region.zone) {
        return;
    }
    for (id, entity) in world.resource::<Entities>().in_order().filter(|&(id, _)| is_one(id)) {
        let parts = world.entity(entity);
        let is_blank = Traits::of(parts).0.is_empty() && parts.get().is_none_or(Inventory::is_empty);
        let is_over = is_blank || entity::is_doomed(world, id);
        let departure = if is_over { Departure::Destroyed } else { Departure::Offline };
        world.resource_mut::<Departures>().0.insert(id, departure);
    }
}
