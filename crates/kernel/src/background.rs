//! Work that is too slow for a tick. Its result is an input to a later one, so a replay need not do the work.

use std::{fmt, mem::take};

use bevy_ecs::prelude::*;
use marchland_cluster_proto::{Letter, PluginLetter, letter::Body};
use marchland_value::codec;
use serde::Serialize;

use crate::{
    context::Incoming,
    mail::{delivery, handlers},
};

pub struct Job(Box<dyn FnOnce() -> PluginLetter + Send + Sync>);

impl Job {
    /// Returns what belongs in `TickInput.finished`.
    pub fn run(self) -> PluginLetter {
        self.0()
    }
}

impl fmt::Debug for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Job")
    }
}

#[derive(Resource, Default)]
pub(crate) struct Jobs(pub Vec<Job>);

/// The result comes as a letter to the region, which a plugin must have registered. It is lost if the region unloads
/// first, and a replay drops the work undone. So whether work is under way must decide nothing but whether to start more.
pub fn start<T: Serialize + 'static>(world: &mut World, work: impl FnOnce() -> T + Send + Sync + 'static) {
    let name = handlers::name_of::<T>(world);
    let job = Job(Box::new(move || PluginLetter { name: name.into(), data: codec::encode(&work()).into() }));
    world.resource_mut::<Jobs>().0.push(job);
}

pub(crate) fn deliver_results(world: &mut World) {
    for result in take(&mut world.resource_mut::<Incoming>().0.finished) {
        delivery::open(world, None, Letter::to_region(Body::Plugin(result)));
    }
}
