//! Which of a node's regions should go elsewhere, and which offered ones it takes.

use std::{collections::BTreeMap, time::Duration};

use marchland_cluster_proto::{MoveOffer, MoveOrder, MoveReason, TraceContext, node_order::Order};
use marchland_durability::Survey;
use marchland_space::RegionId;
use tokio::time::Instant;

use super::{HostedRegion, Node};
use crate::{
    balance::Loads,
    region::{Destination, Reason},
};

/// After a node has gained or lost a region, every lease shows that within this time.
const CALM: Duration = Duration::from_secs(1);
/// How long a region stays before it may be shed: until its cost is known, or, if it was shed to here,
/// long enough that nothing can swing to and fro.
const STAY_AFTER_LOAD: Duration = Duration::from_secs(3);
const STAY_AFTER_SHED: Duration = Duration::from_secs(30);
/// An operator who has put it here had a reason.
const STAY_AFTER_ORDER: Duration = Duration::from_secs(600);
/// An ordered move that has not happened by then is called off.
const ORDER_TIMEOUT: Duration = Duration::from_secs(3);

/// How long a region that has come by this offer, or by none, is left where it is.
pub fn stay_after(offer: Option<&MoveOffer>) -> Duration {
    match offer.map(MoveOffer::reason) {
        Some(MoveReason::Balance) => STAY_AFTER_SHED,
        Some(MoveReason::Order) => STAY_AFTER_ORDER,
        _ => STAY_AFTER_LOAD,
    }
}

impl Node {
    pub(super) fn plan_moves(&mut self, survey: &Survey) -> BTreeMap<RegionId, Destination> {
        let (loads, now) = (Loads::of(survey), Instant::now());
        let mut moves = if self.is_giving_up() { self.plan_drain(loads) } else { self.plan_shedding(&loads) };
        if let Some(deadline) = &mut self.drain_deadline
            && (moves.is_empty() || self.seams.network.status().is_err())
        {
            *deadline = now;
        }
        for (&region, hosted) in &self.regions {
            if let Some((node, _)) = hosted.ordered_to.clone().filter(|&(_, deadline)| now < deadline) {
                moves.insert(region, Destination { node, reason: MoveReason::Order });
            }
        }
        moves
    }

    fn plan_shedding(&self, loads: &Loads) -> BTreeMap<RegionId, Destination> {
        let now = Instant::now();
        let is_calm = now >= self.changed_at + CALM;
        let movable = self.regions.iter().filter(|(_, hosted)| is_calm && now >= hosted.movable_from);
        let shed =
            loads.shed(&self.id, movable.map(|(&region, hosted)| (region, hosted.vitals.tick_micros())));
        shed.map(|(region, node)| (region, Destination { node: node.clone(), reason: MoveReason::Balance }))
            .into_iter()
            .collect()
    }

    fn plan_drain(&self, mut loads: Loads) -> BTreeMap<RegionId, Destination> {
        let reason = MoveReason::Drain;
        let deal = |(&region, hosted): (_, &HostedRegion)| {
            // A move that is under way keeps its destination for as long as that takes regions.
            let planned = hosted
                .news
                .borrow()
                .destination
                .clone()
                .filter(|it| it.reason == reason && loads.has_room(&it.node));
            let dealt = loads.deal(Some(hosted.vitals.tick_micros()))?;
            Some((region, planned.unwrap_or_else(|| Destination { node: dealt.clone(), reason })))
        };
        self.regions.iter().filter_map(deal).collect()
    }

    pub(super) fn obey(&mut self, order: Order) {
        match order {
            Order::Drain(drain) => self.is_cordoned = drain,
            Order::Relocate(MoveOrder { region, to }) => {
                if let Some(hosted) = region.parse().ok().and_then(|region| self.regions.get_mut(&region)) {
                    hosted.ordered_to = Some((to, Instant::now() + ORDER_TIMEOUT));
                }
            }
        }
    }

    /// Takes shed regions one at a time, or every node would give it one before they saw its load rise.
    pub(super) fn consider(&mut self, offer: &MoveOffer, cause: Option<TraceContext>) {
        self.forget_ended_regions();
        let has_room = self.regions.len() < self.capacity() as usize;
        if let Ok(region) = offer.region.parse()
            && has_room
            && !self.regions.contains_key(&region)
            && (offer.reason() != MoveReason::Balance || self.changed_at.elapsed() >= CALM)
        {
            self.start(region, Some(offer), Reason::Offered, cause);
        }
    }
}
