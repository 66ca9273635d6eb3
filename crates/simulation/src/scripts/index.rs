//! What saves scripts from looking at every entity in every tick. All of it follows from the entities, so a
//! load makes it anew.

use std::collections::{BTreeMap, BTreeSet};

use bevy_ecs::prelude::*;
use marchland_scripting::{Field, Timer, Value};
use marchland_space::EntityId;
use smol_str::SmolStr;

use super::{declared, dossiers::Filed, fields};
use crate::{
    entity::{NetId, Parts, traits::Traits},
    harvest::objects::Depleted,
};

#[derive(Resource, Default)]
pub struct Index {
    /// By declared query.
    members: Vec<BTreeMap<EntityId, Entity>>,
    /// By when they are due, in milliseconds. Those that have no handler in this version wait, unlisted.
    pub(super) timers: BTreeSet<(u64, EntityId, SmolStr)>,
    /// Those for which a lifecycle hook may be due.
    pub(super) unsettled: BTreeSet<EntityId>,
    /// Is being destroyed, but can still be read by the hooks that it leaves.
    pub(super) taking_leave: Option<EntityId>,
}

impl Index {
    pub fn for_queries(count: usize) -> Self {
        Self { members: vec![BTreeMap::new(); count], ..Self::default() }
    }

    pub fn members(&self, query: usize) -> impl ExactSizeIterator<Item = (EntityId, Entity)> {
        self.members[query].iter().map(|(&id, &entity)| (id, entity))
    }
}

pub fn enrol(world: &mut World, entity: Entity) {
    if declared(world).has_handlers() && !world.entity(entity).contains::<Depleted>() {
        world.entity_mut(entity).insert(Filed::default());
        review(world, entity);
    }
}

pub fn withdraw(world: &mut World, id: EntityId) {
    let mut index = world.resource_mut::<Index>();
    index.members.iter_mut().for_each(|members| _ = members.remove(&id));
    index.unsettled.remove(&id);
}

/// Call when something has changed that a query could ask about.
pub fn review(world: &mut World, entity: Entity) {
    let (parts, declared) = (world.entity(entity), declared(world));
    if !parts.contains::<Filed>() {
        return;
    }
    let id = parts.part::<NetId>().0;
    let matches = Vec::from_iter(
        declared.queries.iter().map(|it| it.matches(|field| fields::read(world, parts, field))),
    );
    let is_unsettled = due_hooks(world, entity).next().is_some();
    let mut index = world.resource_mut::<Index>();
    for (members, is_member) in index.members.iter_mut().zip(matches) {
        _ = if is_member { members.insert(id, entity) } else { members.remove(&id) };
    }
    index.unsettled.extend(is_unsettled.then_some(id));
}

/// Each watch whose query the entity has entered or left since the watch last saw it, and whether it has entered.
pub fn due_hooks(world: &World, entity: Entity) -> impl Iterator<Item = (usize, bool)> {
    let parts = world.entity(entity);
    declared(world).watches().enumerate().filter_map(move |(number, (name, query))| {
        let is_in = query.matches(|field| fields::read(world, parts, field));
        (is_in != Traits::of(parts).has(&Field::Watch(name.clone()))).then_some((number, is_in))
    })
}

pub fn note_timer(
    world: &mut World,
    id: EntityId,
    name: &SmolStr,
    before: Option<&Value>,
    after: Option<&Value>,
) {
    let entry = |timer: Option<&Value>| {
        Some(((Timer::from_value(timer?)?.due * 1000.0).round() as u64, id, name.clone()))
    };
    let (is_handled, mut index) = (declared(world).has_timer(name), world.resource_mut::<Index>());
    entry(before).inspect(|entry| _ = index.timers.remove(entry));
    index.timers.extend(entry(after).filter(|_| is_handled));
}
