//! Switches off a handler that keeps failing.
//!
//! Failures are counted for each entity or player that the job is about. Otherwise one client that sends
//! nonsense, or one odd entity, could switch a handler off for everyone.

use std::collections::{BTreeMap, BTreeSet};

use marchland_cluster_proto::Breaker;
use marchland_space::EntityId;

const MAX_FAILURES: u32 = 5;
pub const PAUSE_SECONDS: u64 = 60;

/// A handler's number, and what it failed on.
pub type Circuit = (usize, Option<EntityId>);

/// How many failures there have been in a row, and when the last was.
#[derive(Default)]
pub struct Breakers(BTreeMap<Circuit, (u32, u64)>);

impl Breakers {
    pub fn is_off(&self, circuit: Circuit) -> bool {
        self.0.get(&circuit).is_some_and(|&(failures, _)| failures >= MAX_FAILURES)
    }

    pub fn note_success(&mut self, circuit: Circuit) {
        self.0.remove(&circuit);
    }

    pub fn note_failure(&mut self, circuit: Circuit, millis: u64) {
        let (failures, last) = self.0.entry(circuit).or_default();
        (*failures, *last) = (*failures + 1, millis);
    }

    pub fn review(&mut self, millis: u64) -> usize {
        self.0.retain(|_, &mut (_, last)| millis.abs_diff(last) < PAUSE_SECONDS * 1000);
        BTreeSet::from_iter(self.0.keys().filter(|&&it| self.is_off(it)).map(|(handler, _)| handler)).len()
    }

    pub fn to_messages(&self) -> Vec<Breaker> {
        let message = |(&(handler, subject), &(failures, last_failure_millis)): (&Circuit, _)| Breaker {
            handler: handler as u32,
            subject: subject.map(Into::into).unwrap_or_default(),
            failures,
            last_failure_millis,
        };
        self.0.iter().map(message).collect()
    }

    pub fn from_messages(messages: &[Breaker]) -> Self {
        let entry = |it: &Breaker| {
            (
                (it.handler as usize, EntityId::try_from(&it.subject).ok()),
                (it.failures, it.last_failure_millis),
            )
        };
        Self(messages.iter().map(entry).collect())
    }
}
