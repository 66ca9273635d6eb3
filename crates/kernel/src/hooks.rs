//! How a plugin reaches those that are built on it, without knowing them. Hooks run at once, in the order of the
//! plugins, which Bevy's observers do not promise.

use std::sync::Arc;

use bevy_ecs::prelude::*;

use crate::plugin::RegionBuilder;

type Listener<E> = fn(&mut World, &mut E);
type Filler<T> = fn(&World, EntityRef, &mut T);

#[derive(Resource)]
struct Hooks<F: Send + Sync + 'static>(Arc<[F]>);

impl RegionBuilder {
    /// Calls `listener` whenever an `E` is announced.
    pub fn listen<E: 'static>(&mut self, listener: Listener<E>) {
        self.add_hook(listener);
    }

    /// Calls `filler` whenever a `T` is made of an entity, such as a message of the protocol.
    #[doc(hidden)]
    pub fn fill<T: 'static>(&mut self, filler: Filler<T>) {
        self.add_hook(filler);
    }

    fn add_hook<F: Copy + Send + Sync + 'static>(&mut self, hook: F) {
        let earlier = self.world.get_resource::<Hooks<F>>().map_or(&[][..], |hooks| &hooks.0);
        self.world.insert_resource(Hooks(earlier.iter().copied().chain([hook]).collect()));
    }
}

/// Returns the event as its listeners have left it.
pub fn announce<E: 'static>(world: &mut World, mut event: E) -> E {
    if let Some(listeners) = world.get_resource::<Hooks<Listener<E>>>().map(|hooks| Arc::clone(&hooks.0)) {
        listeners.iter().for_each(|listener| listener(world, &mut event));
    }
    event
}

pub fn fill<T: 'static>(world: &World, entity: EntityRef, mut blank: T) -> T {
    if let Some(Hooks(fillers)) = world.get_resource::<Hooks<Filler<T>>>() {
        fillers.iter().for_each(|filler| filler(world, entity, &mut blank));
    }
    blank
}
