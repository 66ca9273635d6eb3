//! How much a region holds, so that whatever it saves can be loaded again. What exists is never thrown away: a region
//! that is full takes on nothing new.

pub mod admission;

use std::collections::BTreeMap;

use bevy_ecs::{prelude::*, query::Allow};
use marchland_cluster_proto::Pressure;
use marchland_game::shared;
use marchland_space::RegionId;

use crate::{
    entity::{
        Entities,
        traits::{Dormant, Traits},
    },
    items::inventory::Inventory,
    setting::Setting,
};

const MAX_ENTITIES: usize = 50_000;
/// Of values, tags, timers and bags.
const MAX_BYTES: usize = 16 << 20;

/// With this much for the next commit, scripts wait for it to be cut. The store serves nobody else while it writes one.
const MAX_UNSAVED_BYTES: usize = 2 << 20;

/// About how many bytes an entity's fields and bag take.
#[derive(Component, Clone, Copy, Default)]
pub struct Weight {
    fields: usize,
    bag: usize,
}

#[derive(Resource, Default)]
pub struct Quota {
    /// Of all the entities in the World.
    bytes: usize,
    /// Of the shared records that are at home here, but in the store.
    pub resting_bytes: usize,
    /// What scripts have added to the next commit, beside the entities themselves.
    pub sent_bytes: usize,
    pub broadcast_bytes: usize,
    /// What scripts and their letters have added to it in all.
    pub unsaved_bytes: usize,
    /// Of other regions.
    pub pressures: BTreeMap<String, i32>,
    pub no_room_for_instances: bool,
}

impl Weight {
    fn of(entity: EntityRef) -> Self {
        let fields = Traits::of(entity).0.iter().map(|(field, value)| field.weight_with(Some(value))).sum();
        Self { fields, bag: entity.get().map_or(0, Inventory::weight) }
    }

    fn total(self) -> usize {
        self.fields + self.bag
    }
}

pub fn weigh(world: &World, entity: Entity) -> usize {
    Weight::of(world.entity(entity)).total()
}

pub fn enrol(world: &mut World, entity: Entity) {
    let weight = Weight::of(world.entity(entity));
    world.entity_mut(entity).insert(weight);
    world.resource_mut::<Quota>().bytes += weight.total();
}

pub fn withdraw(world: &mut World, entity: Entity) {
    adjust(world, entity, |weight| *weight = Weight::default());
}

/// Call when a field has gone from weighing `before` to weighing `after`.
pub fn note_field(world: &mut World, entity: Entity, before: usize, after: usize) {
    if before != after {
        adjust(world, entity, |weight| weight.fields = weight.fields + after - before);
    }
}

/// An estimate, until [`weigh_bags`] runs.
pub fn note_stack(world: &mut World, entity: Entity, bytes: usize) {
    adjust(world, entity, |weight| weight.bag += bytes);
}

fn adjust(world: &mut World, entity: Entity, change: impl FnOnce(&mut Weight)) {
    let Some(mut weight) = world.get_mut::<Weight>(entity) else { return };
    let before = weight.total();
    change(&mut weight);
    let (after, quota) = (weight.total(), world.resource_mut::<Quota>().into_inner());
    quota.bytes = quota.bytes + after - before;
}

type Refilled = (Changed<Inventory>, Allow<Dormant>);

pub fn weigh_bags(mut quota: ResMut<Quota>, mut bags: Query<(&Inventory, &mut Weight), Refilled>) {
    for (bag, mut weight) in &mut bags {
        let before = std::mem::replace(&mut weight.bag, bag.weight());
        quota.bytes = quota.bytes + weight.bag - before;
    }
}

/// How many bytes the region holds, and how many it may.
fn bytes_and_limit(world: &World) -> (usize, usize) {
    let (quota, setting) = (world.resource::<Quota>(), world.resource::<Setting>());
    match shared::is_their_zone(setting.region.zone) {
        true => (
            quota.bytes + quota.resting_bytes,
            ((setting.game.scripts.records as usize) << 20) / usize::from(shared::REGIONS),
        ),
        false => (quota.bytes, MAX_BYTES),
    }
}

pub fn is_full(world: &World) -> bool {
    let (bytes, limit) = bytes_and_limit(world);
    world.resource::<Entities>().len() >= MAX_ENTITIES || bytes >= limit
}

pub fn is_next_commit_full(world: &World) -> bool {
    world.resource::<Quota>().unsaved_bytes >= MAX_UNSAVED_BYTES
}

/// How many times as many entities it has as it may, which only one that an earlier release has saved can.
pub fn excess(world: &World) -> u32 {
    (world.resource::<Entities>().len() / MAX_ENTITIES) as u32
}

pub fn pressure_in(world: &World, region: RegionId) -> Pressure {
    let pressures = &world.resource::<Quota>().pressures;
    let known = (!pressures.is_empty()).then(|| pressures.get(&region.to_string())).flatten();
    known.and_then(|&it| it.try_into().ok()).unwrap_or_default()
}
