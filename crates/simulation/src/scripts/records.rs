//! Shared records: props that belong to no place. Like an offline character, one rests in the store, and is brought
//! into its home region's World for the one tick in which it reads its mail.

use std::mem::replace;

use bevy_ecs::prelude::*;
use marchland_cluster_proto::{EntityRecord, PropRecord, entity_record::Role, stock::is_shared_record};
use marchland_game::shared;
use marchland_space::{EntityId, Vec3, wire};

use super::{Scripts, declared};
use crate::{
    entity::{self, Departure, Departures, Entities, NetId, Parts, Prop},
    quota::{self, Quota},
    setting::Setting,
};

const CELL_BYTES: usize = 256;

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

/// Call for every entity that comes by letter or out of the store.
pub fn note_waking(world: &mut World, entity: Entity) {
    if is_one(world.entity(entity).part::<NetId>().0) {
        let (bytes, quota) = (resting_weight(world, entity), world.resource_mut::<Quota>().into_inner());
        // One that release 0.1 has stored was never counted.
        quota.resting_bytes = quota.resting_bytes.saturating_sub(bytes);
    }
}

/// With its cell. One that holds nothing has none.
fn resting_weight(world: &World, entity: Entity) -> usize {
    Some(quota::weigh(world, entity)).filter(|&bytes| bytes > 0).map_or(0, |bytes| bytes + CELL_BYTES)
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
        let bytes = resting_weight(world, entity);
        let is_over = bytes == 0 || entity::is_doomed(world, id);
        world.resource_mut::<Quota>().resting_bytes += if is_over { 0 } else { bytes };
        let departure = if is_over { Departure::Destroyed } else { Departure::Offline };
        world.resource_mut::<Departures>().0.insert(id, departure);
    }
}
