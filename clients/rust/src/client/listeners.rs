//! Change callbacks and live queries.

use std::{
    collections::BTreeSet,
    mem::take,
    sync::{Arc, Weak},
};

use marchland_space::EntityId;
use parking_lot::Mutex;

use crate::{Changes, Client, Entity, Scene};

type Callback = Mutex<dyn FnMut(&Scene, &Changes) + Send>;

/// Its callback is called until it is dropped.
#[must_use = "dropping a listener stops its callback"]
pub struct Listener {
    _callback: Arc<Callback>,
}

/// What a live query reports.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Membership<'a> {
    Entered(&'a Entity),
    /// It has ceased to match, or left the view.
    Left(EntityId),
}

impl Client {
    /// Calls back after each message has been applied whole, and with no changes when only
    /// [`Self::status`] has changed. It runs on the client's task, so it must not block.
    pub fn on_change(&self, callback: impl FnMut(&Scene, &Changes) + Send + 'static) -> Listener {
        let callback: Arc<Callback> = Arc::new(Mutex::new(callback));
        self.shared.listeners.0.lock().push(Arc::downgrade(&callback));
        Listener { _callback: callback }
    }

    /// Reports the entities that match, and from then on each that begins or ceases to. All are asked about
    /// after every tick, so `matches` may depend on anything, such as where the player is.
    pub fn query(
        &self,
        mut matches: impl FnMut(&Scene, &Entity) -> bool + Send + 'static,
        mut report: impl FnMut(Membership) + Send + 'static,
    ) -> Listener {
        let mut members = BTreeSet::new();
        let mut survey = move |scene: &Scene| {
            let mut former = take(&mut members);
            for entity in scene.replica().entities().filter(|entity| matches(scene, entity)) {
                members.insert(entity.id);
                if !former.remove(&entity.id) {
                    report(Membership::Entered(entity));
                }
            }
            former.into_iter().map(Membership::Left).for_each(&mut report);
        };
        self.read(&mut survey);
        self.on_change(move |scene, changes| changes.tick.into_iter().for_each(|_| survey(scene)))
    }
}

#[derive(Default)]
pub struct Listeners(Mutex<Vec<Weak<Callback>>>);

impl Listeners {
    pub fn call(&self, scene: &Scene, changes: &Changes) {
        // A copy, because a callback may add another.
        let callbacks = {
            let mut callbacks = self.0.lock();
            callbacks.retain(|callback| callback.strong_count() > 0);
            callbacks.clone()
        };
        callbacks.iter().filter_map(Weak::upgrade).for_each(|callback| callback.lock()(scene, changes));
    }
}
