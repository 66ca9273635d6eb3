//! The last that happens to those who go for good. It runs in a game with no scripts too, and never waits for the store.

use std::collections::BTreeSet;

use bevy_ecs::prelude::*;
use marchland_scripting::{Field, Job};
use marchland_space::EntityId;

use super::{bags, declared, index::Index, observers, records, run};
use crate::{
    combat::deaths,
    entity::{Departure, Departures, Entities, Prop, family, traits::Traits},
    players::session,
    spawners,
    zones::instances,
};

/// Farewells that destroy more entities are followed up this many times.
const MAX_ROUNDS: usize = 16;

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
