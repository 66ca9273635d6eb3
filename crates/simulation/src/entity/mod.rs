//! How entities enter and leave a region's World.

mod record;

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use bytes::Bytes;
use foldhash::HashMap;
use marchland_cluster_proto::EntityRecord;
use marchland_space::{EntityId, RegionId, Vec3Swizzles, wire};

pub use self::record::to_record;
use crate::{
    border::handoff,
    movement::Placement,
    output::{frame, saving},
    spatial::{Indexed, SpatialIndex},
};

#[derive(Component, Clone, Copy)]
pub struct NetId(pub EntityId);

#[derive(Component, Clone, Copy)]
pub struct Handoffs(pub u32);

/// What scripts keep on an entity. It is saved and carried, and never read here.
#[derive(Component)]
pub struct Values(pub BTreeMap<String, Bytes>);

/// The other direction of [`NetId`].
#[derive(Resource, Default)]
pub struct Entities(HashMap<EntityId, Entity>);

impl Entities {
    /// By network id.
    pub fn in_order(&self) -> impl Iterator<Item = Entity> {
        BTreeMap::from_iter(&self.0).into_values().copied()
    }
}

/// Who leaves at the end of this tick, and how. Ordered, because the order shows in letters.
#[derive(Resource, Default)]
pub struct Departures(pub BTreeMap<EntityId, Departure>);

#[derive(Clone, Copy)]
pub enum Departure {
    Destroyed,
    Offline,
    Handoff(RegionId),
}

/// The entity, unless it is absent or already on its way out.
pub fn find(world: &World, id: EntityId) -> Option<Entity> {
    let leaving = world.resource::<Departures>().0.contains_key(&id);
    world.resource::<Entities>().0.get(&id).copied().filter(|_| !leaving)
}

/// The one way in: for new entities, saved ones and those handed over. `None` if the record has no
/// id or no role, or if its entity is here already.
pub fn spawn(world: &mut World, record: EntityRecord) -> Option<Entity> {
    let id = EntityId::try_from(&record.id).ok()?;
    if record.role.is_none() || world.resource::<Entities>().0.contains_key(&id) {
        return None;
    }
    let placement = Placement { position: wire::vec3(record.position), yaw: record.yaw };
    let entity = world.spawn((NetId(id), Handoffs(record.handoffs), placement)).id();
    world.resource_mut::<Entities>().0.insert(id, entity);
    let cell = world.resource_mut::<SpatialIndex>().insert(entity, placement.position.xz());
    record::furnish(world.entity_mut(entity).insert(cell), record);
    saving::enrol(world, entity);
    Some(entity)
}

/// The one way out.
pub fn despawn_departures(world: &mut World) {
    for (id, departure) in std::mem::take(&mut world.resource_mut::<Departures>().0) {
        let Some(entity) = world.resource_mut::<Entities>().0.remove(&id) else { continue };
        match departure {
            Departure::Destroyed => {}
            Departure::Offline => saving::save_offline(world, entity),
            Departure::Handoff(to) => handoff::send_away(world, entity, to),
        }
        frame::retract(world, entity, departure);
        saving::withdraw(world, entity);
        if let Some(cell) = world.entity_mut(entity).take::<Indexed>() {
            world.resource_mut::<SpatialIndex>().remove(entity, &cell);
        }
        world.despawn(entity);
    }
}

/// For components that every entity of its kind has from [`spawn`] on.
pub trait Parts {
    fn part<T: Component>(&self) -> &T;
}

impl Parts for EntityRef<'_> {
    fn part<T: Component>(&self) -> &T {
        self.get().expect("spawned with this component")
    }
}
