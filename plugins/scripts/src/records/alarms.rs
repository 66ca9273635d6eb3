//! Wakes a record when its first timer is due. The alarms are a collection of the region's own, by time.

use bevy_ecs::query::Allow;
use marchland_kernel::{
    entity::{self, Dormant},
    fields::StoredFields,
    prelude::*,
    quota::has_time,
    value::Field,
};
use marchland_scripting::Timer;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::collections::{self, CollectionId, Collections, Entry, Page};
use crate::state::declared;

pub const ALARMS: CollectionId = (EntityId::from_bytes([0; 16]), SmolStr::new_static("alarms"));
/// Each is looked up in the store.
const MAX_WAKINGS_PER_TICK: usize = 256;
/// In seconds: when a timer is tried again that has not rung, and one that has no handler in this version.
const RETRY: f64 = 1.0;
const RETRY_UNHANDLED: f64 = 600.0;

/// It only brings its record into the World, where timers ring as they do for any entity.
#[derive(Serialize, Deserialize)]
pub struct Alarm;

pub fn wake_records(world: &mut World) {
    let alarms = world.resource::<Collections>().get(&ALARMS).filter(|_| has_time(world));
    let due = alarms.into_iter().flat_map(|it| it.after(0)).take_while(|it| it.score <= now(world));
    for key in Vec::from_iter(due.take(MAX_WAKINGS_PER_TICK).map(|it| it.key.clone())) {
        collections::set(world, &ALARMS, &key, None);
        key.parse::<EntityId>().into_iter().for_each(|record| mail::send(world, record, &Alarm));
    }
}

type NoPage = (Without<Page>, Allow<Dormant>);

/// For the records that are about to go back to the store.
pub fn set_alarms(world: &mut World, all: &mut QueryState<(&NetId, Entity), NoPage>) {
    let mut records = Vec::from_iter(all.iter(world).map(|(id, entity)| (id.0, entity)));
    records.sort();
    for (id, entity) in records.into_iter().filter(|&(id, _)| entity::is_shared(id)) {
        let (key, wanted) =
            (id.to_string(), first_due(world, entity).filter(|_| !entity::is_doomed(world, id)));
        let alarm = world.resource::<Collections>().get(&ALARMS).and_then(|it| it.entry(world, &key));
        if alarm.map(|it| it.score) != wanted {
            collections::set(world, &ALARMS, &key, wanted.map(|score| Entry { score, data: None }));
        }
    }
}

fn first_due(world: &World, record: Entity) -> Option<f64> {
    let times = StoredFields::of(world.entity(record)).all().iter().filter_map(|(field, value)| {
        let Field::Timer(name) = field else { return None };
        let retry = if declared(world).has_timer(name) { RETRY } else { RETRY_UNHANDLED };
        Timer::from_value(value).map(|it| if it.due < now(world) { now(world) + retry } else { it.due })
    });
    times.reduce(f64::min)
}

fn now(world: &World) -> f64 {
    world.resource::<Tick>().millis as f64 / 1000.0
}
