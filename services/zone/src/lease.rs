//! When a node's silence means that it is gone.

use std::time::Duration;

use marchland_clock::Time;
use marchland_cluster_proto::Lease;
use marchland_durability::{NodeId, Survey};

pub const HEARTBEAT: Duration = Duration::from_millis(400);
/// Several heartbeats, so that a missed one moves nothing.
const LEASE: Duration = Duration::from_secs(2);
/// A node that has been silent this long keeps its regions, but is not counted on for new ones.
const DOUBTFUL: Duration = Duration::from_secs(1);

/// The first and the latest of this node's unbroken run of renewals.
#[derive(Default)]
pub struct Renewals(Option<(Time, Time)>);

impl Renewals {
    pub fn record(&mut self, now: Time) {
        let unbroken = self.0.filter(|&(_, latest)| now - latest < DOUBTFUL);
        self.0 = Some((unbroken.map_or(now, |(first, _)| first), now));
    }

    /// Nobody could renew while the store was away, so this node judges others only once it has itself
    /// been renewing for a whole lease.
    pub fn expired(&self, survey: &Survey) -> Vec<NodeId> {
        let may_judge = self.0.is_some_and(|(first, latest)| latest - first >= LEASE);
        let expired = survey.leases.iter().filter(|(_, lease)| may_judge && silence(survey, lease) > LEASE);
        expired.map(|(node, _)| node.clone()).collect()
    }
}

pub fn is_fresh(survey: &Survey, lease: &Lease) -> bool {
    silence(survey, lease) < DOUBTFUL
}

pub fn silence(survey: &Survey, lease: &Lease) -> Duration {
    survey.time - Time::from_micros(lease.renewed_at_micros)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn after_a_gap_of_its_own_a_node_gives_others_a_full_lease() {
        let now = Time::default() + 10 * LEASE;
        let lease = |silent| Lease {
            renewed_at_micros: (now - Duration::from_millis(silent)).micros(),
            ..Lease::default()
        };
        let leases = [("slow".into(), lease(1900)), ("dead".into(), lease(9000))].into();
        let (survey, mut renewals) = (Survey { time: now, leases, ..Survey::default() }, Renewals::default());
        renewals.record(now - 4 * LEASE);
        for beats_ago in (0..=5).rev() {
            assert!(renewals.expired(&survey).is_empty());
            renewals.record(now - beats_ago * HEARTBEAT);
        }
        assert_eq!(renewals.expired(&survey), ["dead"]);
    }
}
