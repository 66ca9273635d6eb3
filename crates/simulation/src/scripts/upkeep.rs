//! The scripts that run because time passes. All of them wait while the store is away.

use std::mem::take;

use bevy_ecs::prelude::*;
use marchland_scripting::Job;

use super::{
    Scripts, declared, has_time,
    index::{self, Index},
    run,
};
use crate::{entity, setting::Tick};

pub fn renew_budget(tick: Res<Tick>, mut scripts: ResMut<Scripts>) {
    (scripts.log.switched_off, scripts.work_this_tick) = (scripts.vm_mut().begin_tick(tick.millis), 0);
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
