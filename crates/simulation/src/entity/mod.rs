//! How entities enter and leave a region's World.

pub mod authority;
pub mod family;
mod record;
pub mod traits;

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use foldhash::HashMap;
use marchland_cluster_proto::{EntityRecord, PropRecord, Reason};
use marchland_protocol::EntityKind;
use marchland_space::{EntityId, RegionId, Vec2, wire};

pub use self::record::to_record;
use crate::{
    border::{ghosts, handoff},
    items::{
        ground::{GroundItem, Taken},
        inventory::Inventory,
        ledger,
    },
    movement::Placement,
    output::{audience, frame, saving},
    players::Character,
    quota,
    scripts::{
        index,
        orders::{self, Forwardings},
    },
    setting::{Setting, Tick},
    spawners,
    zones::{instances, travel},
};

#[derive(Component, Clone, Copy)]
pub struct NetId(pub EntityId);

#[derive(Component, Clone, Copy)]
pub struct Handoffs(pub u32);

#[derive(Component, Clone, Copy)]
pub struct Kind(pub EntityKind);

/// A thing that does only what scripts make it do.
#[derive(Component)]
pub struct Prop(pub PropRecord);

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

    pub fn len(&self) -> usize {
        self.by_id.len()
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

/// Whether it is still in the World, but is destroyed at the end of this tick.
pub fn is_doomed(world: &World, id: EntityId) -> bool {
    matches!(world.resource::<Departures>().0.get(&id), Some(Departure::Destroyed))
}

pub fn any_is_leaving(world: &World) -> bool {
    !world.resource::<Departures>().0.is_empty()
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
    world.resource_mut::<Forwardings>().0.remove(&id);
    saving::enrol(world, entity);
    quota::enrol(world, entity);
    spawners::enrol(world, entity);
    traits::enrol(world, entity);
    index::enrol(world, entity);
    handoff::note_displacement(world, entity);
    Some(entity)
}

/// The one way out.
pub fn despawn_departures(world: &mut World) {
    family::part_leavers(world);
    for (id, departure) in std::mem::take(&mut world.resource_mut::<Departures>().0) {
        let Some(root) = world.resource::<Entities>().get(id) else { continue };
        let members = [vec![root], family::companions(world, root, departure)].concat();
        if let Departure::Destroyed | Departure::Offline = departure {
            members.iter().for_each(|&member| audience::signal(world, member, false));
        }
        // Spawners count only what is in their zone.
        let leaving_the_zone = match departure {
            Departure::Teleport(to, _) if to.zone != world.resource::<Setting>().region.zone => &members[..],
            Departure::Destroyed => &members[1..],
            _ => &[],
        };
        leaving_the_zone.iter().for_each(|&member| spawners::release(world, member));
        members.iter().for_each(|&member| frame::retract(world, member, departure));
        // From here on, letters for them are held.
        members.iter().for_each(|&member| unlist(world, member));
        match departure {
            Departure::Destroyed => members.iter().for_each(|&member| write_off(world, member)),
            Departure::Offline => {
                saving::save_offline(world, &members);
                instances::note_absence(world, id);
            }
            Departure::Teleport(to, point) => travel::send_afar(world, &members, to, point),
            Departure::Handoff(to) => handoff::send_away(world, &members, to),
        }
        members.into_iter().for_each(|member| despawn(world, member, departure));
    }
}

/// The first's record, with the others' inside it.
pub fn to_family_record(
    world: &World,
    members: &[Entity],
    adapt: impl Fn(EntityRecord) -> EntityRecord,
) -> EntityRecord {
    let mut records = members.iter().map(|&member| adapt(to_record(world.entity(member))));
    let root = records.next().unwrap_or_default();
    EntityRecord { family: records.collect(), ..root }
}

/// Whatever items it still has end with it.
fn write_off(world: &mut World, entity: Entity) {
    let (parts, now) = (world.entity(entity), world.resource::<Tick>().millis);
    let reason = match parts.get::<GroundItem>() {
        Some(_) if parts.contains::<Taken>() => return,
        Some(item) if item.0.expires_at_millis <= now => Reason::Expiry,
        None if parts.get().is_none_or(Inventory::is_empty) => return,
        _ => Reason::Removal,
    };
    let record = to_record(parts);
    ledger::write_off(world, &record, reason);
}

fn unlist(world: &mut World, entity: Entity) {
    let (NetId(id), Kind(kind)) = (*world.entity(entity).part(), *world.entity(entity).part());
    let mut entities = world.resource_mut::<Entities>();
    entities.by_id.remove(&id);
    *entities.counts.entry(kind).or_default() -= 1;
}

fn despawn(world: &mut World, entity: Entity, departure: Departure) {
    let id = world.entity(entity).part::<NetId>().0;
    if let Departure::Handoff(to) | Departure::Teleport(to, _) = departure
        && !world.entity(entity).contains::<Character>()
    {
        orders::leave_address(world, id, to);
    }
    traits::withdraw(world, entity);
    quota::withdraw(world, entity);
    index::withdraw(world, id);
    saving::withdraw(world, entity);
    world.despawn(entity);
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
