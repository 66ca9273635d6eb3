//! What scripts do about entities that an earlier version of the game has stored.

use std::{collections::BTreeSet, sync::Arc};

use marchland_kernel::{
    departures::Despawning,
    dirty,
    entity::{self, LatestVersion, Version},
    items::BAG,
    plugin::OrphanFinder,
    prelude::*,
    properties::{FieldGroup, read},
    proto::stock::is_shared_record,
    quota::has_time,
    value::{Field, Value},
};
use marchland_scripting::{Job, JobResult, Vm, api::UNDEFINED_ITEMS};
use serde::{Deserialize, Serialize};

use super::{is_exhausted, run};
use crate::{extensions, state::declared};

/// Those with migrations to come. One whose migration has failed is not among them until it next loads.
#[derive(Resource, Default, Serialize, Deserialize)]
pub struct Outdated(BTreeSet<EntityId>);

pub fn install(region: &mut RegionBuilder) {
    region.resource::<Outdated>("outdated").transient();
    region.listen(note_outdated);
    region.listen(|world, &mut Despawning { entity, .. }| {
        let id = world.entity(entity).net_id();
        world.resource_mut::<Outdated>().0.remove(&id);
    });
    region.system(Phase::Input, migrate_outdated).first().after(mail::deliver_letters);
    region.field_group(
        UNDEFINED_ITEMS,
        FieldGroup { read: undefined_items, write: |_, _, _, _| {}, shown: |_| Vec::new() },
    );
    region.check_orphans(find_orphans);
}

pub fn are_migrated(world: &World) -> bool {
    world.resource::<Outdated>().0.is_empty()
}

fn version_of(entity: EntityRef) -> u32 {
    entity.get().map_or(0, |&Version(number)| number)
}

fn note_outdated(world: &mut World, &mut Spawned { entity }: &mut Spawned) {
    let parts = world.entity(entity);
    if version_of(parts) < world.resource::<LatestVersion>().0 && parts.kind() != EntityKind::Object {
        let id = parts.net_id();
        world.resource_mut::<Outdated>().0.insert(id);
    }
}

fn migrate_outdated(world: &mut World) {
    while let Some(&id) = world.resource::<Outdated>().0.first().filter(|_| has_time(world)) {
        migrate(world, id);
    }
}

/// Call before any script acts on the entity. Its new version is in the commit that holds what they have done.
pub fn migrate(world: &mut World, id: EntityId) {
    let is_outdated = !are_migrated(world) && world.resource_mut::<Outdated>().0.remove(&id);
    let Some(entity) = world.resource::<Entities>().get(id).filter(|_| is_outdated) else { return };
    for place in 0.. {
        let Some((number, query)) = declared(world).migrations().nth(place) else { return };
        if number <= version_of(world.entity(entity)) || entity::is_doomed(world, id) {
            continue;
        }
        if query.matches(|field| read(world, world.entity(entity), field)) {
            if is_exhausted(world) {
                world.resource_mut::<Outdated>().0.insert(id);
                return;
            }
            if run(world, Job::Migration(place, id)) == JobResult::Failed {
                return;
            }
        }
        world.entity_mut(entity).insert(Version(number));
        dirty::save(world, entity);
    }
}

fn undefined_items(world: &World, entity: EntityRef, _: &str) -> Option<Value> {
    let (defined, bag) = (&world.resource::<RegionInfo>().game.items, entity.get::<Containers>()?.slots(BAG));
    let ids = BTreeSet::from_iter(
        bag.values().map(|stack| stack.item.as_str()).filter(|&id| !defined.contains_key(id)),
    );
    Some(Value::List(ids.into_iter().map(Value::from).collect()))
}

fn find_orphans(world: &World, game: &Arc<Game>) -> OrphanFinder {
    let vm = Vm::check(game, &extensions(world)).ok();
    let declared = || vm.iter().map(Vm::declarations);
    let kinds = BTreeSet::from_iter(declared().flat_map(|it| it.record_kinds().cloned()));
    let timers = BTreeSet::from_iter(declared().flat_map(|it| it.timers().cloned()));
    Box::new(move |record| {
        let is_undeclared = is_shared_record(&record.id) && !kinds.contains(record.class.as_str());
        let unhandled = record.fields.keys().filter_map(|field| match field.parse() {
            Ok(Field::Timer(name)) => {
                name.split(':').next().filter(|&it| !timers.contains(it)).map(|it| ("timer", it.into()))
            }
            _ => None,
        });
        unhandled.chain(is_undeclared.then(|| ("record", record.class.clone()))).collect()
    })
}
