//! How entities enter and leave a region's World.

mod record;

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use bytes::Bytes;
use foldhash::HashMap;
use marchland_cluster_proto::EntityRecord;
use marchland_protocol::EntityKind;
use marchland_space::{EntityId, RegionId, Vec2, wire};

pub use self::record::to_record;
use crate::{
    border::{ghosts, handoff},
    movement::Placement,
    output::{frame, saving},
    zones::{instances, travel},
};

#[derive(Component, Clone, Copy)]
pub struct NetId(pub EntityId);

#[derive(Component, Clone, Copy)]
pub struct Handoffs(pub u32);

#[derive(Component, Clone, Copy)]
pub struct Kind(pub EntityKind);

/// What scripts keep on an entity. It is saved and carried, and never read here.
#[derive(Component)]
pub struct Values(pub BTreeMap<String, Bytes>);

/// The other direction of [`NetId`].
#[derive(Resource, Default)]
pub struct Entities {
    /// For lookups only: its order differs from run to run.
    by_id: HashMap<EntityId, Entity>,
    counts: BTreeMap<EntityKind, usize>,
}

impl Entities {
    /// By network id.
    pub fn in_order(&self) -> impl Iterator<Item = (EntityId, Entity)> + use<> {
        BTreeMap::from_iter(self.by_id.iter().map(|(&id, &entity)| (id, entity))).into_iter()
    }

    pub fn get(&self, id: EntityId) -> Option<Entity> {
        self.by_id.get(&id).copied()
    }

    pub fn contains(&self, id: EntityId) -> bool {
        self.by_id.contains_key(&id)
    }

    pub fn count(&self, kind: EntityKind) -> usize {
        self.counts.get(&kind).copied().unwrap_or(0)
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
    /// To this point of another region, which may be in another zone.
    Teleport(RegionId, Vec2),
}

/// The entity, unless it is absent or already on its way out.
pub fn find(world: &World, id: EntityId) -> Option<Entity> {
    let leaving = world.resource::<Departures>().0.contains_key(&id);
    world.resource::<Entities>().get(id).filter(|_| !leaving)
}

/// The one way in: for new entities, saved ones and those handed over. `None` if the record has no
/// id or no role, or if its entity is here already.
pub fn spawn(world: &mut World, record: EntityRecord) -> Option<Entity> {
    let id = EntityId::try_from(&record.id).ok()?;
    if record.role.is_none() || world.resource::<Entities>().contains(id) {
        return None;
    }
    let placement = Placement { position: wire::vec3(record.position), yaw: record.yaw };
    let entity = world.spawn((NetId(id), Handoffs(record.handoffs), placement)).id();
    let kind = record::furnish(&mut world.entity_mut(entity), record);
    world.entity_mut(entity).insert(Kind(kind));
    let mut entities = world.resource_mut::<Entities>();
    entities.by_id.insert(id, entity);
    *entities.counts.entry(kind).or_default() += 1;
    ghosts::forget(world, id);
    saving::enrol(world, entity);
    Some(entity)
}

/// The one way out.
pub fn despawn_departures(world: &mut World) {
    for (id, departure) in std::mem::take(&mut world.resource_mut::<Departures>().0) {
        let Some(entity) = world.resource_mut::<Entities>().by_id.remove(&id) else { continue };
        let Kind(kind) = *world.entity(entity).part();
        *world.resource_mut::<Entities>().counts.entry(kind).or_default() -= 1;
        match departure {
            Departure::Destroyed => {}
            Departure::Offline => {
                saving::save_offline(world, entity);
                instances::note_absence(world, id);
            }
            Departure::Teleport(to, point) => travel::send_afar(world, entity, to, point),
            Departure::Handoff(to) => handoff::send_away(world, entity, to),
        }
        frame::retract(world, entity, departure);
        saving::withdraw(world, entity);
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
