//! Trades between two characters, who may be on different nodes.
//!
//! Each keeps its own offer in escrow, and a copy of the other's. Once both have confirmed, the one with the higher
//! id *pledges* its escrow: it sends that to the other, the *leader*, who alone decides. The leader takes the pledge
//! and sends its own escrow back in one commit, or returns the pledge. So either side can end a trade by itself
//! at any time, except one that has pledged, and that is sure to get a verdict.

pub mod commands;
pub mod letters;

use bevy_ecs::prelude::*;
use bytes::Bytes;
use marchland_cluster_proto::{Keeper, KeeperKind, Reason, Stance, TradeRecord, trade_letter::Step};
use marchland_protocol::{self as protocol, ItemStack, TradeEnded, TradeOutcome, notice};
use marchland_space::EntityId;

use super::ledger::{self, Parcel};
use crate::{
    entity::NetId,
    players::{Actor, session::Session, timers::Timers},
    setting::Tick,
};

/// One whose invitation has come to nothing waits this long, or it could keep another from trading with anyone else.
const VAIN_INVITATION_SECONDS: f32 = 10.0;

#[derive(Component, Clone)]
#[component(storage = "SparseSet")]
pub struct Trading {
    id: Bytes,
    partner: Bytes,
    partner_name: String,
    partner_region: String,
    own: Stance,
    /// Absent until the partner has answered the proposal.
    theirs: Option<Stance>,
    expires_at_millis: u64,
    /// The items of `own` are then only a copy.
    pledged: bool,
    proposed: bool,
}

impl Trading {
    pub fn from_record(record: TradeRecord) -> Self {
        let TradeRecord {
            id,
            partner,
            partner_name,
            partner_region,
            own,
            theirs,
            expires_at_millis,
            pledged,
            proposed,
        } = record;
        let own = own.unwrap_or_default();
        Self { id, partner, partner_name, partner_region, own, theirs, expires_at_millis, pledged, proposed }
    }

    pub fn to_record(&self) -> TradeRecord {
        let Self {
            id,
            partner,
            partner_name,
            partner_region,
            own,
            theirs,
            expires_at_millis,
            pledged,
            proposed,
        } = self.clone();
        TradeRecord {
            id,
            partner,
            partner_name,
            partner_region,
            own: Some(own),
            theirs,
            expires_at_millis,
            pledged,
            proposed,
        }
    }

    /// As its player sees it.
    pub fn to_message(&self) -> protocol::Trade {
        protocol::Trade {
            id: self.id.clone(),
            partner: self.partner.clone(),
            partner_name: self.partner_name.clone(),
            own: self.own.items.clone(),
            theirs: self.their_items().to_vec(),
            revision: self.revision(),
            confirmed: self.has_confirmed(),
            partner_confirmed: self.has_partner_confirmed(),
            expires_micros: self.expires_at_millis * 1000,
        }
    }

    fn their_items(&self) -> &[ItemStack] {
        self.theirs.as_ref().map_or(&[], |theirs| &theirs.items)
    }

    fn revision(&self) -> u64 {
        u64::from(self.own.version) + self.theirs.as_ref().map_or(0, |theirs| theirs.version.into())
    }

    fn has_confirmed(&self) -> bool {
        self.theirs.as_ref().is_some_and(|theirs| self.own.confirms == Some(theirs.version))
    }

    fn has_partner_confirmed(&self) -> bool {
        self.theirs.as_ref().is_some_and(|theirs| theirs.confirms == Some(self.own.version))
    }
}

/// Those that have timed out, and those whose players have gone.
pub fn end_lapsed_trades(world: &mut World, traders: &mut QueryState<(&NetId, &Trading, Option<&Session>)>) {
    let now = world.resource::<Tick>().millis;
    let lapse = |(id, trade, session): (&NetId, &Trading, Option<&Session>)| match session {
        Some(Session(session)) if !session.closed => {
            (trade.expires_at_millis <= now).then_some((id.0, TradeOutcome::TimedOut))
        }
        _ => Some((id.0, TradeOutcome::Disconnected)),
    };
    let mut lapsed = Vec::from_iter(traders.iter(world).filter_map(lapse));
    lapsed.sort();
    for (id, outcome) in lapsed {
        Actor::find(world, id).into_iter().for_each(|mut actor| call_off(&mut actor, outcome));
    }
}

/// Ends its trade for both sides, if it has one and has not pledged.
pub fn call_off(actor: &mut Actor, outcome: TradeOutcome) {
    if let Some(trade) = current(actor).filter(|trade| !trade.pledged) {
        refund(actor, &trade, outcome);
        letters::write(actor, &trade, Step::Ending(outcome.into()));
    }
}

fn current(actor: &Actor) -> Option<Trading> {
    actor.world.get(actor.entity).cloned()
}

fn keep(actor: &mut Actor, trade: &Trading) {
    actor.world.entity_mut(actor.entity).insert(trade.clone());
}

fn refund(actor: &mut Actor, trade: &Trading, outcome: TradeOutcome) {
    let was_ignored = trade.theirs.as_ref().is_none_or(|theirs| theirs.version == 0);
    if trade.proposed && was_ignored && outcome == TradeOutcome::Cancelled {
        actor.part_mut::<Timers>().0.trade_cooldown = VAIN_INVITATION_SECONDS;
    }
    let parcels = out_of_escrow(actor, trade.own.items.clone(), Reason::Refund);
    unpack(actor, &trade.id, parcels);
    close(actor, trade, outcome, Vec::new());
}

fn close(actor: &mut Actor, trade: &Trading, outcome: TradeOutcome, received: Vec<ItemStack>) {
    actor.world.entity_mut(actor.entity).remove::<Trading>();
    let (id, partner) = (trade.id.clone(), trade.partner.clone());
    let mut ended = TradeEnded { id, partner, outcome: outcome.into(), ..TradeEnded::default() };
    if outcome == TradeOutcome::Completed {
        (ended.given, ended.received) = (trade.own.items.clone(), received);
    }
    actor.notify(notice::Body::TradeEnded(ended));
}

fn escrow(actor: &Actor) -> Keeper {
    ledger::keeper(actor.world, actor.entity).with_kind(KeeperKind::Escrow)
}

fn out_of_escrow(actor: &Actor, stacks: Vec<ItemStack>, reason: Reason) -> Vec<Parcel> {
    stacks.into_iter().map(|items| Parcel::out_of(escrow(actor), items, reason)).collect()
}

fn unpack(actor: &mut Actor, trade: &Bytes, parcels: Vec<Parcel>) {
    let entity = actor.entity;
    noting(actor.world, trade, |world| {
        parcels.into_iter().for_each(|parcel| super::receive(world, entity, parcel, None));
    });
}

fn noting<T>(world: &mut World, trade: &Bytes, act: impl FnOnce(&mut World) -> T) -> T {
    ledger::noting(world, EntityId::try_from(trade).map(|id| id.to_string()).unwrap_or_default(), act)
}
