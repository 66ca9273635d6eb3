//! Stops a VM from another thread, for the little that takes time and no steps.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use marchland_cluster_proto::Breaker;

use super::Vm;
use crate::runtime::{NONE_RUNNING, Shared, breakers};

pub struct KillSwitch(Arc<Shared>);

impl Vm {
    pub fn kill_switch(&self) -> KillSwitch {
        KillSwitch(Arc::clone(&self.shared))
    }
}

impl KillSwitch {
    /// A number that stands for the call of a handler that is under way.
    pub fn running_call(&self) -> Option<u64> {
        (self.0.running.load(Relaxed) != NONE_RUNNING).then(|| self.0.calls.load(Relaxed))
    }

    /// Every handler fails from now on. Returns the one that is running, and what switches it off from `millis` on in
    /// another VM.
    pub fn pull(&self, millis: u64) -> Option<(String, Breaker)> {
        let number = self.0.running.load(Relaxed);
        self.0.budget.abort();
        Some((
            self.0.runner.get()?.declarations.handlers.get(number)?.description.clone(),
            breakers::tripped(number, millis),
        ))
    }
}
