//! What a player can do about a trade.

use std::time::Duration;

use marchland_kernel::{
    items::{BAG, WAITING},
    players::{Outcome, ReplyTo},
    prelude::*,
    protocol::{AddToTrade, CancelTrade, ConfirmTrade, OpenTrade, TakeFromTrade, TradeOutcome},
};

use crate::{
    letters,
    state::{ESCROW, INVITATION, TradeRules, Trading, current, unpack},
};

pub fn open(actor: &mut Actor, reply_to: ReplyTo, open: OpenTrade) -> Result<Outcome, Error> {
    if current(actor).is_some() {
        return Err(Error::new(ErrorCode::Busy, "a trade is open already"));
    }
    let wait = Duration::from_secs_f32(actor.expect::<Cooldowns>().left(INVITATION));
    if !wait.is_zero() {
        let advice =
            format!("wait {:.0} s before you invite someone to trade again", wait.as_secs_f32().ceil());
        return Err(Error::new(ErrorCode::CoolingDown, advice).retry_in(wait));
    }
    let partner = actor.player_in_reach(&open.target)?;
    letters::ask_scripts(actor, partner)?;
    let expires_at_millis =
        actor.world.resource::<Tick>().millis_in(actor.world.resource::<Config<TradeRules>>().timeout);
    let trade = Trading::new(actor.world.resource_mut::<Dice>().0.new_id(), partner, expires_at_millis);
    letters::propose(actor, &Trading { proposed: true, ..trade }, reply_to);
    Ok(Outcome::Awaiting)
}

pub fn add(actor: &mut Actor, _: ReplyTo, AddToTrade { slot, quantity }: AddToTrade) -> Result<(), Error> {
    let (mut trade, slots, entity) =
        (negotiable(actor)?, actor.world.resource::<Config<TradeRules>>().slots, actor.entity);
    if trade.own.items.len() >= slots as usize {
        return Err(Error::new(ErrorCode::TradeFull, format!("an offer has at most {slots} stacks")));
    }
    // Or one trade after another would make the bag as large as its player likes.
    if !actor.expect::<Containers>().slots(WAITING).is_empty() {
        return Err(Error::new(ErrorCode::BagFull, "items wait for room in the bag: make some first"));
    }
    let parcel = items::take(actor.world, entity, (BAG, slot), quantity, Reason::Trade)?;
    trade.own.items.push(parcel.items().clone());
    items::noting(actor.world, trade.id.to_string(), |world| items::store(world, entity, ESCROW, parcel));
    revise(actor, trade);
    Ok(())
}

pub fn take_back(actor: &mut Actor, _: ReplyTo, TakeFromTrade { index }: TakeFromTrade) -> Result<(), Error> {
    let (mut trade, held) = (negotiable(actor)?, actor.expect::<Containers>());
    let Some((&slot, items)) = held.slots(ESCROW).iter().nth(index as usize) else {
        return Err(Error::new(ErrorCode::InvalidSlot, format!("the offer has no stack {index}")));
    };
    if !held.has_room_for(items, &actor.game()) {
        return Err(Error::new(ErrorCode::BagFull, "it does not fit in the bag"));
    }
    let quantity = trade.own.items.remove(index as usize).quantity;
    let parcel = items::take(actor.world, actor.entity, (ESCROW, slot), quantity, Reason::Refund)?;
    unpack(actor, trade.id, vec![parcel]);
    revise(actor, trade);
    Ok(())
}

pub fn confirm(actor: &mut Actor, _: ReplyTo, ConfirmTrade { revision }: ConfirmTrade) -> Result<(), Error> {
    let mut trade = negotiable(actor)?;
    let Some(theirs) = trade.theirs.as_ref().filter(|_| trade.revision() == revision) else {
        return Err(Error::new(ErrorCode::TradeChanged, "the offers are not those that were confirmed"));
    };
    if !actor.expect::<Containers>().has_room_for_all(&theirs.items, &actor.game()) {
        return Err(Error::new(ErrorCode::BagFull, "their offer does not fit in the bag"));
    }
    trade.own.confirms = Some(theirs.version);
    letters::announce_offer(actor, &trade);
    Ok(())
}

pub fn cancel(actor: &mut Actor, _: ReplyTo, _: CancelTrade) -> Result<(), Error> {
    negotiable(actor).map(|_| letters::call_off(actor, TradeOutcome::Cancelled))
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
    letters::announce_offer(actor, &trade);
}
