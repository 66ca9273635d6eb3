//! One character's side of a trade.

use marchland_kernel::{
    items::ContainerId,
    prelude::*,
    proto::KeeperKind,
    protocol::{self, Catalogue, TradeEnded, TradeOutcome, notice},
};
use serde::{Deserialize, Serialize};

pub const ESCROW: ContainerId = ContainerId { name: "escrow", kind: KeeperKind::Escrow };
/// The name of a cooldown.
pub const INVITATION: &str = "trade";
/// One whose invitation is turned down waits this long, or it could keep another from trading with anyone else.
const INVITATION_SECONDS: f32 = 10.0;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TradeRules {
    /// How long a trade stays open.
    pub timeout: f32,
    /// How many stacks each side can offer.
    pub slots: u32,
}

impl Default for TradeRules {
    fn default() -> Self {
        Self { timeout: 120.0, slots: 12 }
    }
}

impl Table for TradeRules {
    fn check(&self, check: &mut Checker) {
        check.within("timeout", self.timeout, 1.0..=3600.0);
        check.within("slots", self.slots, 1..=64);
    }

    fn describe(&self, _: &str, catalogue: &mut Catalogue) {
        catalogue.trade_slots = self.slots;
    }
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(storage = "SparseSet")]
pub struct Trading {
    pub(crate) id: EntityId,
    pub(crate) partner: EntityId,
    pub(crate) partner_name: String,
    /// Its items are a copy of the escrow.
    pub(crate) own: Offer,
    /// Absent until the partner has answered the proposal.
    pub(crate) theirs: Option<Offer>,
    pub(crate) expires_at_millis: u64,
    /// The escrow has gone to the partner, and only a decision can end the trade.
    pub(crate) pledged: bool,
    /// This side has opened it.
    pub(crate) proposed: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Offer {
    pub items: Vec<ItemStack>,
    /// Rises with each change to them.
    pub version: u32,
    /// The other side's version that this side has agreed to.
    pub confirms: Option<u32>,
}

impl Trading {
    pub(crate) fn new(id: EntityId, partner: EntityId, expires_at_millis: u64) -> Self {
        let (partner_name, own, theirs) = Default::default();
        Self { id, partner, partner_name, own, theirs, expires_at_millis, pledged: false, proposed: false }
    }

    /// As its player sees it.
    pub fn to_message(&self) -> protocol::Trade {
        protocol::Trade {
            id: self.id.into(),
            partner: self.partner.into(),
            partner_name: self.partner_name.clone(),
            own: self.own.items.clone(),
            theirs: self.their_items().to_vec(),
            revision: self.revision(),
            confirmed: self.has_confirmed(),
            partner_confirmed: self.has_partner_confirmed(),
            expires_micros: self.expires_at_millis * 1000,
        }
    }

    pub(crate) fn their_items(&self) -> &[ItemStack] {
        self.theirs.as_ref().map_or(&[], |theirs| &theirs.items)
    }

    pub(crate) fn revision(&self) -> u64 {
        u64::from(self.own.version) + self.theirs.as_ref().map_or(0, |theirs| theirs.version.into())
    }

    pub(crate) fn has_confirmed(&self) -> bool {
        self.theirs.as_ref().is_some_and(|theirs| self.own.confirms == Some(theirs.version))
    }

    pub(crate) fn has_partner_confirmed(&self) -> bool {
        self.theirs.as_ref().is_some_and(|theirs| theirs.confirms == Some(self.own.version))
    }
}

pub fn current(actor: &Actor) -> Option<Trading> {
    actor.get().cloned()
}

pub fn refund(actor: &mut Actor, trade: &Trading, outcome: TradeOutcome) {
    let was_ignored = trade.theirs.as_ref().is_none_or(|theirs| theirs.version == 0);
    if trade.proposed && was_ignored && outcome == TradeOutcome::Cancelled {
        actor.expect_mut::<Cooldowns>().set(INVITATION, INVITATION_SECONDS);
    }
    let parcels = items::take_all(actor.world, actor.entity, ESCROW, Reason::Refund);
    unpack(actor, trade.id, parcels);
    close(actor, trade, outcome, Vec::new());
}

pub fn close(actor: &mut Actor, trade: &Trading, outcome: TradeOutcome, received: Vec<ItemStack>) {
    actor.world.entity_mut(actor.entity).remove::<Trading>();
    let mut ended = TradeEnded {
        id: trade.id.into(),
        partner: trade.partner.into(),
        outcome: outcome.into(),
        ..TradeEnded::default()
    };
    if outcome == TradeOutcome::Completed {
        (ended.given, ended.received) = (trade.own.items.clone(), received);
    }
    actor.notify(notice::Body::TradeEnded(ended));
}

pub fn unpack(actor: &mut Actor, trade: EntityId, parcels: Vec<Parcel>) {
    let entity = actor.entity;
    items::noting(actor.world, trade.to_string(), |world| {
        parcels.into_iter().for_each(|it| items::receive(world, entity, it))
    });
}
