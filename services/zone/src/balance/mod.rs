//! Which node should run which region, by measured tick cost. Every node reasons alike from a survey;
//! when they disagree, the store lets only one claim through.

use std::collections::BTreeMap;

use marchland_cluster_proto::Lease;
use marchland_durability::{NodeId, Survey};
use marchland_space::RegionId;

use crate::lease::is_fresh;

/// What a region costs apart from its tick, in microseconds. It also spreads idle regions by number.
const OVERHEAD: u64 = 200;
/// A gap to the lightest node of less than one part in this many of a node's load is noise.
const NOISE: u64 = 4;
/// A region that moves costs at most this many tenths of the gap. Half would even the two out; any
/// more than this, and a little noise would send it back.
const MAX_TENTHS_OF_GAP: u64 = 6;

/// How many regions a node counts as having room for, if it sets no lower limit.
const MAX_ROOM: u32 = 1024;

/// The nodes that can be counted on, and what each carries.
pub struct Loads<'a> {
    nodes: BTreeMap<&'a NodeId, Load>,
    /// The guess for a region whose cost is not known.
    typical: u64,
}

struct Load {
    micros: u64,
    room: u32,
}

impl<'a> Loads<'a> {
    pub fn of(survey: &'a Survey) -> Self {
        let fresh = survey.leases.iter().filter(|(_, lease)| is_fresh(survey, lease));
        let load = |(node, lease): (&'a NodeId, &Lease)| {
            let count = survey.region_counts.get(node).copied().unwrap_or(0);
            let room = lease.capacity.saturating_sub(count as u32);
            (node, Load { micros: lease.tick_micros + count * OVERHEAD, room })
        };
        let total: u64 = survey.leases.values().map(|lease| lease.tick_micros).sum();
        Self {
            nodes: fresh.map(load).collect(),
            typical: total / survey.region_counts.values().sum::<u64>().max(1),
        }
    }

    /// Gives a region to the least loaded node that has room.
    pub fn deal(&mut self, tick_micros: Option<u64>) -> Option<&'a NodeId> {
        let node = self.lightest()?;
        self.nodes.get_mut(node)?.add(tick_micros.unwrap_or(self.typical));
        Some(node)
    }

    /// The one of `node`'s `movable` regions whose move would even things out best, and where to. A node
    /// with one hot region keeps it, and sheds the others.
    pub fn shed(
        &self,
        node: &NodeId,
        movable: impl Iterator<Item = (RegionId, u64)>,
    ) -> Option<(RegionId, &'a NodeId)> {
        let (own, target) = (self.nodes.get(node)?.micros, self.lightest()?);
        let gap = own.checked_sub(self.nodes[target].micros).filter(|gap| gap * NOISE > own)?;
        let helpful =
            movable.filter(|(_, tick_micros)| (tick_micros + OVERHEAD) * 10 <= gap * MAX_TENTHS_OF_GAP);
        helpful.max_by_key(|&(_, tick_micros)| tick_micros).map(|(region, _)| (region, target))
    }

    pub fn has_room(&self, node: &NodeId) -> bool {
        self.nodes.get(node).is_some_and(|load| load.room > 0)
    }

    fn lightest(&self) -> Option<&'a NodeId> {
        self.nodes
            .iter()
            .filter(|(_, load)| load.room > 0)
            .min_by_key(|(_, load)| load.micros)
            .map(|(&node, _)| node)
    }
}

impl Load {
    fn add(&mut self, tick_micros: u64) {
        (self.micros, self.room) = (self.micros + tick_micros + OVERHEAD, self.room.saturating_sub(1));
    }
}

/// Scripts can open instances without end, so those get no more than three quarters of all room.
pub fn has_room_for_instances(survey: &Survey) -> bool {
    let room: u64 = survey.leases.values().map(|lease| u64::from(lease.capacity.min(MAX_ROOM))).sum();
    let running: u64 = survey.leases.values().map(|lease| u64::from(lease.instances)).sum();
    let waiting = survey.waiting().filter(|region| region.zone.instance != 0).count() as u64;
    4 * (running + waiting) <= 3 * room
}

/// Who should be running each awake region: its owner if that has a lease, and else the least loaded node.
pub fn assign(survey: &Survey) -> impl Iterator<Item = (RegionId, &NodeId)> {
    let mut loads = Loads::of(survey);
    survey.awake.iter().filter_map(move |region| {
        let owner =
            survey.owners.get(region).map(|it| &it.node).filter(|&node| survey.leases.contains_key(node));
        Some((*region, owner.or_else(|| loads.deal(None))?))
    })
}

#[cfg(test)]
mod tests;
