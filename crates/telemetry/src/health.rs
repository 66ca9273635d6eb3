//! Whether a service can do its work, and if not, why.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};

/// What a service needs in order to be ready.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Check {
    Bus,
    /// The store answers.
    Store,
    /// The service has joined the world in it.
    World,
    /// The store takes a gateway's writes.
    Writes,
    /// It takes a zone node's lease.
    Lease,
    /// It takes the commits of every region on the node.
    Commits,
    /// A gateway has something to check its issuer's tokens with.
    Keys,
    /// The service has not been told to stop.
    Running,
}

impl Check {
    /// In metrics, in the order above.
    pub(crate) const NAMES: [&str; 8] =
        ["bus", "store", "world", "writes", "lease", "commits", "keys", "running"];
}

type Probe = Arc<dyn Fn() -> Result<(), String> + Send + Sync>;

/// Clones share what is reported.
#[derive(Clone, Default)]
pub struct Readiness {
    probes: Vec<(Check, Probe)>,
    reported: Arc<Mutex<BTreeMap<Check, String>>>,
}

impl Readiness {
    /// `probe` says why the check fails, if it does.
    #[must_use]
    pub fn requiring(
        mut self,
        check: Check,
        probe: impl Fn() -> Result<(), String> + Send + Sync + 'static,
    ) -> Self {
        self.probes.push((check, Arc::new(probe)));
        self
    }

    /// For a check that the service makes as it works. It stands until the next report, and a new cause is logged.
    pub fn report<E: ToString>(&self, check: Check, outcome: Result<(), E>) {
        let mut reported = self.reported.lock().unwrap();
        match outcome.map_err(|cause| cause.to_string()) {
            Ok(()) => _ = reported.remove(&check),
            Err(cause) if reported.get(&check) == Some(&cause) => {}
            Err(cause) => {
                tracing::warn!("not ready: {cause}");
                reported.insert(check, cause);
            }
        }
    }

    /// Every reason, a line each.
    pub fn status(&self) -> Result<(), String> {
        let mut reasons = Vec::from_iter(self.failures().into_values().map(|why| why + "\n"));
        reasons.dedup();
        if reasons.is_empty() { Ok(()) } else { Err(reasons.concat()) }
    }

    pub(crate) fn failures(&self) -> BTreeMap<Check, String> {
        let mut failures = self.reported.lock().unwrap().clone();
        failures.extend(self.probes.iter().filter_map(|(check, probe)| Some((*check, probe().err()?))));
        failures
    }
}
