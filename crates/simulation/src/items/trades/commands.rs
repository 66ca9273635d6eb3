//! What a player can do about a trade.

use std::time::Duration;

use marchland_cluster_proto::{Reason, Stance};
use marchland_protocol::{AddToTrade, Error, ErrorCode, OpenTrade, TradeOutcome};

use super::{Trading, call_off, current, escrow, keep, letters, noting, out_of_escrow, unpack};
use crate::{
    items::{self, gifts, inventory::Inventory},
    players::{Actor, commands::Outcome, timers::Timers},
    setting::{Dice, Tick},
};

pub fn open(actor: &mut Actor, command: u64, open: &OpenTrade) -> Result<Outcome, Error> {
    if current(actor).is_some() {
        return Err(Error::new(ErrorCode::Busy, "a trade is open already"));
    }
    let wait = Duration::from_secs_f32(actor.part::<Timers>().0.trade_cooldown);
    if !wait.is_zero() {
        return Err(Error::new(ErrorCode::CoolingDown, "the last invitation has only just come to nothing")
            .retry_in(wait));
    }
    let (region, partner) = gifts::player_in_reach(actor, &open.target)?;
    letters::ask_scripts(actor, partner)?;
    let trade = Trading {
        id: actor.world.resource_mut::<Dice>().0.new_id().into(),
        partner: partner.into(),
        partner_name: String::new(),
        partner_region: region.to_string(),
        own: Stance::default(),
        theirs: None,
        expires_at_millis: actor.world.resource::<Tick>().millis_in(actor.game().trade.timeout),
        pledged: false,
        proposed: true,
    };
    keep(actor, &trade);
    letters::propose(actor, &trade, command);
    Ok(Outcome::Awaiting)
}

pub fn add(actor: &mut Actor, AddToTrade { slot, quantity }: AddToTrade) -> Result<(), Error> {
    let (mut trade, slots) = (negotiable(actor)?, actor.game().trade.slots);
    if trade.own.items.len() >= slots as usize {
        return Err(Error::new(ErrorCode::TradeFull, format!("an offer has at most {slots} stacks")));
    }
    // Or one trade after another would make the bag as large as its player likes.
    if !actor.part::<Inventory>().waiting.is_empty() {
        return Err(Error::new(ErrorCode::BagFull, "items wait for room in the bag: make some first"));
    }
    let (parcel, escrow) = (items::take(actor, slot, quantity, Reason::Trade)?, escrow(actor));
    trade.own.items.push(noting(actor.world, &trade.id, |world| parcel.hand_to(world, escrow)));
    revise(actor, trade);
    Ok(())
}

pub fn take_back(actor: &mut Actor, index: u32) -> Result<(), Error> {
    let mut trade = negotiable(actor)?;
    let Some(items) = trade.own.items.get(index as usize) else {
        return Err(Error::new(ErrorCode::InvalidSlot, format!("the offer has no stack {index}")));
    };
    if !actor.part::<Inventory>().has_room_for(items, &actor.game()) {
        return Err(Error::new(ErrorCode::BagFull, "it does not fit in the bag"));
    }
    let parcels = out_of_escrow(actor, vec![trade.own.items.remove(index as usize)], Reason::Refund);
    unpack(actor, &trade.id, parcels);
    revise(actor, trade);
    Ok(())
}

pub fn confirm(actor: &mut Actor, revision: u64) -> Result<(), Error> {
    let mut trade = negotiable(actor)?;
    let Some(theirs) = trade.theirs.as_ref().filter(|_| trade.revision() == revision) else {
        return Err(Error::new(ErrorCode::TradeChanged, "the offers are not those that were confirmed"));
    };
    if !actor.part::<Inventory>().has_room_for_all(&theirs.items, &actor.game()) {
        return Err(Error::new(ErrorCode::BagFull, "their offer does not fit in the bag"));
    }
    trade.own.confirms = Some(theirs.version);
    letters::announce(actor, &trade);
    Ok(())
}

pub fn cancel(actor: &mut Actor) -> Result<(), Error> {
    negotiable(actor).map(|_| call_off(actor, TradeOutcome::Cancelled))
}

fn negotiable(actor: &Actor) -> Result<Trading, Error> {
    match current(actor) {
        None => Err(Error::new(ErrorCode::NotTrading, "no trade is open")),
        Some(trade) if trade.pledged => {
            Err(Error::new(ErrorCode::Busy, "both have confirmed, and it is being settled"))
        }
        Some(trade) => Ok(trade),
    }
}

fn revise(actor: &mut Actor, mut trade: Trading) {
    (trade.own.version, trade.own.confirms) = (trade.own.version + 1, None);
    letters::announce(actor, &trade);
}
