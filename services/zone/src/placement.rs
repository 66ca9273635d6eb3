//! Decides, from a survey, which leases have run out and which regions this node should claim. Every
//! node reasons alike; when they disagree, the store lets only one claim through.

use std::{collections::BTreeMap, time::Duration};

use marchland_clock::Time;
use marchland_durability::{NodeId, Survey};
use marchland_space::RegionId;

pub const HEARTBEAT: Duration = Duration::from_millis(400);
/// Several heartbeats, so that a missed one moves nothing.
const LEASE: Duration = Duration::from_secs(2);
/// A node that has been silent this long keeps its regions, but is not waited for to take new ones.
const DOUBTFUL: Duration = Duration::from_secs(1);

pub struct Placement {
    node: NodeId,
    /// The first and the latest of this node's unbroken run of renewals.
    renewals: Option<(Time, Time)>,
}

impl Placement {
    pub fn new(node: NodeId) -> Self {
        Self { node, renewals: None }
    }

    pub fn renewed(&mut self, now: Time) {
        let unbroken = self.renewals.filter(|&(_, latest)| now - latest < DOUBTFUL);
        self.renewals = Some((unbroken.map_or(now, |(first, _)| first), now));
    }

    /// Nobody could renew while the store was away, so this node judges others only once it has
    /// itself been renewing for a whole lease.
    pub fn expired(&self, survey: &Survey) -> Vec<NodeId> {
        let may_judge = self.renewals.is_some_and(|(first, latest)| latest - first >= LEASE);
        let expired = survey.leases.keys().filter(|&node| may_judge && silence(survey, node) > LEASE);
        expired.cloned().collect()
    }

    /// Deals the unowned regions to the least loaded nodes, and returns this node's share. Regions that
    /// it owns but is not running are its own to load again.
    pub fn claims(&self, survey: &Survey) -> Vec<RegionId> {
        let candidates = survey.leases.keys().filter(|node| silence(survey, node) < DOUBTFUL);
        let mut loads: BTreeMap<&NodeId, u32> = candidates.map(|node| (node, 0)).collect();
        for owner in survey.owners.values() {
            loads.entry(&owner.node).and_modify(|load| *load += 1);
        }

        let mut deal = || {
            let with_room = loads.iter_mut().filter(|(node, load)| **load < survey.leases[**node].capacity);
            let (&node, load) = with_room.min_by_key(|(_, load)| **load)?;
            *load += 1;
            Some(node)
        };
        let living_owner = |region| {
            survey.owners.get(region).map(|it| &it.node).filter(|&it| survey.leases.contains_key(it))
        };
        survey
            .awake
            .iter()
            .filter(|region| living_owner(*region).or_else(&mut deal) == Some(&self.node))
            .copied()
            .collect()
    }
}

fn silence(survey: &Survey, node: &NodeId) -> Duration {
    survey.time - Time::from_micros(survey.leases[node].renewed_at_micros)
}

#[cfg(test)]
mod tests {
    use marchland_cluster_proto::{Lease, Ownership};

    use super::*;

    const NOW: Time = Time::from_micros(100_000_000);

    /// Six awake regions, the first few with `owners`. Nodes are (name, milliseconds silent, capacity).
    fn survey(nodes: &[(&str, u64, u32)], owners: &[&str]) -> Survey {
        let awake: Vec<RegionId> = (0..6).map(|x| format!("overworld.{x}.0").parse().unwrap()).collect();
        let lease =
            |silent, capacity| Lease { renewed_at_micros: NOW.micros() - silent * 1000, capacity, format: 1 };
        let ownership = |node: &&str| Ownership { node: node.to_string(), ..Ownership::default() };
        Survey {
            time: NOW,
            leases: nodes
                .iter()
                .map(|&(node, silent, capacity)| (node.into(), lease(silent, capacity)))
                .collect(),
            owners: awake.iter().copied().zip(owners.iter().map(ownership)).collect(),
            awake,
            ..Survey::default()
        }
    }

    fn claims(node: &str, survey: &Survey) -> Vec<i32> {
        Placement::new(node.into()).claims(survey).iter().map(|region| region.x).collect()
    }

    #[test]
    fn the_least_loaded_node_claims_and_the_dead_are_relieved() {
        let survey = survey(&[("a", 0, 99), ("b", 0, 99)], &["a", "a", "dead"]);
        assert_eq!((claims("a", &survey), claims("b", &survey)), (vec![0, 1, 4], vec![2, 3, 5]));
    }

    #[test]
    fn full_and_doubtful_nodes_get_nothing_new() {
        let survey =
            survey(&[("full", 0, 1), ("doubtful", 1500, 99), ("spare", 0, 3)], &["full", "doubtful"]);
        assert_eq!((claims("full", &survey), claims("spare", &survey)), (vec![0], vec![2, 3, 4]));
    }

    #[test]
    fn after_a_gap_of_its_own_a_node_gives_others_a_full_lease() {
        let survey = survey(&[("a", 0, 9), ("slow", 1900, 9), ("dead", 9000, 9)], &[]);
        let mut placement = Placement::new("a".into());
        placement.renewed(NOW - 4 * LEASE);
        for beats_ago in (0..=5).rev() {
            assert!(placement.expired(&survey).is_empty());
            placement.renewed(NOW - beats_ago * HEARTBEAT);
        }
        assert_eq!(placement.expired(&survey), ["dead"]);
    }
}
