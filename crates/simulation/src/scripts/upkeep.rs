//! The scripts that run because time passes. All of them wait while the store is away.

use std::{collections::BTreeSet, mem::take};

use bevy_ecs::prelude::*;
use marchland_scripting::{Field, Job};
use marchland_space::EntityId;

use super::{
    Scripts, bags, declared, has_time,
    index::{self, Index},
    observers, records, run,
};
use crate::{
    combat::deaths,
    entity::{self, Departure, Departures, Entities, Prop, family, traits::Traits},
    players::session,
    setting::Tick,
    spawners,
    zones::instances,
};

/// Farewells that destroy more entities are followed up this many times.
const MAX_ROUNDS: usize = 16;

pub fn renew_budget(tick: Res<Tick>, mut scripts: ResMut<Scripts>) {
    (scripts.log.switched_off, scripts.work_this_tick) = (scripts.vm_mut().review_breakers(tick.millis), 0);
}

pub fn can_save(tick: Res<Tick>) -> bool {
    !tick.store_away
}

/// One whose hook has failed, or has had no time, stays for the next tick.
pub fn run_lifecycle_hooks(world: &mut World) {
    for id in take(&mut world.resource_mut::<Index>().unsettled) {
        let Some(entity) = entity::find(world, id) else { continue };
        for due in Vec::from_iter(index::due_hooks(world, entity)) {
            let is_still_due =
                !entity::is_doomed(world, id) && index::due_hooks(world, entity).any(|it| it == due);
            if is_still_due && has_time(world) {
                run(world, Job::Watch { number: due.0, entity: id, enters: due.1 });
            }
        }
        index::review(world, entity);
    }
}

/// Earliest first. One that is set in this tick waits for the next, however short.
pub fn ring_timers(world: &mut World) {
    let now = world.resource::<Tick>().millis;
    let due =
        Vec::from_iter(world.resource::<Index>().timers.iter().take_while(|(due, ..)| *due <= now).cloned());
    for timer in due {
        if has_time(world)
            && world.resource::<Index>().timers.contains(&timer)
            && entity::find(world, timer.1).is_some()
        {
            run(world, Job::Timer(timer.1, &timer.2));
        }
    }
}

/// Like NPCs, systems rest while nobody is looking, or what they move would wake one region after another.
pub fn run_systems(world: &mut World) {
    if world.resource::<Tick>().watched {
        (0..declared(world).count_systems()).for_each(|number| drop(run(world, Job::System(number))));
    }
}

/// Tells scripts of those who are about to go for good, while they can still be read. The destroyed
/// take their props with them, and leave their bags behind.
pub fn take_leave(world: &mut World) {
    let mut told = BTreeSet::new();
    for _ in 0..MAX_ROUNDS {
        deaths::resolve_deaths(world);
        let departures = world.resource::<Departures>().0.iter();
        let leaving =
            Vec::from_iter(departures.filter(|(id, _)| told.insert(**id)).map(|(&id, &how)| (id, how)));
        if leaving.is_empty() {
            return;
        }
        for (id, departure) in leaving {
            match (departure, world.resource::<Entities>().get(id)) {
                (Departure::Offline, Some(entity)) => session::end(world, entity),
                (Departure::Destroyed, Some(entity)) => {
                    leave_watches(world, id, entity);
                    observers::tell_of_removal(world, id, entity);
                    let props = Vec::from_iter(
                        family::children_of(world, entity).filter(|&it| world.entity(it).contains::<Prop>()),
                    );
                    props.into_iter().for_each(|prop| spawners::destroy(world, prop));
                    if !instances::is_closed(world) && !records::is_one(id) {
                        bags::spill(world, entity);
                    }
                }
                _ => {}
            }
        }
    }
}

fn leave_watches(world: &mut World, id: EntityId, entity: Entity) {
    let watches = declared(world).watches().enumerate();
    let entered =
        watches.filter(|(_, (name, _))| Traits::of(world.entity(entity)).has(&Field::Watch((*name).clone())));
    for number in Vec::from_iter(entered.map(|(number, _)| number)) {
        world.resource_mut::<Index>().taking_leave = Some(id);
        run(world, Job::Watch { number, entity: id, enters: false });
    }
    world.resource_mut::<Index>().taking_leave = None;
}
