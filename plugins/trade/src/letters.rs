//! What the two sides of a trade tell each other. Letters that follow a character may overtake each other, and one
//! to the same region is answered before `send` returns. So a side always saves its state first.

use marchland_kernel::{
    players::{Notices, ReplyTo, no_such_player, refused, settle},
    prelude::*,
    protocol::{CommandResult, TradeOutcome},
    value::Value,
};
use serde::{Deserialize, Serialize};

use crate::state::{ESCROW, Offer, Trading, close, current, refund, unpack};

#[derive(Serialize, Deserialize)]
pub struct TradeLetter {
    trade: EntityId,
    /// Absent from the last word of a trade.
    sender: Option<(EntityId, String)>,
    step: Step,
}

#[derive(Serialize, Deserialize)]
enum Step {
    Proposal {
        command: u64,
        expires_at_millis: u64,
    },
    Offer(Offer),
    /// The letter holds the follower's escrow, for the leader to take in exchange for these or to send back.
    Pledge(Vec<ItemStack>),
    Ending(TradeOutcome),
}

/// The letter holds the leader's escrow if the trade is completed, and else the pledge.
#[derive(Serialize, Deserialize)]
pub struct Decision {
    trade: EntityId,
    outcome: TradeOutcome,
}

pub fn receive(actor: &mut Actor, letter: TradeLetter, parcels: Vec<Parcel>) {
    match (&letter.step, &letter.sender, current(actor).filter(|trade| trade.id == letter.trade)) {
        (&Step::Proposal { command, expires_at_millis }, Some((sender, name)), _) => {
            let trade = Trading {
                partner_name: name.clone(),
                ..Trading::new(letter.trade, *sender, expires_at_millis)
            };
            let reply_to = ReplyTo { character: *sender, command };
            match accept(actor, trade) {
                Ok(()) => settle(actor.world, reply_to, CommandResult::default(), Default::default()),
                Err(refusal) => decline(actor.world, letter.trade, reply_to, refusal),
            }
        }
        (Step::Offer(offer), Some((_, name)), Some(trade)) => {
            hear_offer(actor, Trading { partner_name: name.clone(), ..trade }, offer)
        }
        (Step::Pledge(wanted), _, Some(trade)) => judge(actor, &trade, wanted, parcels),
        (&Step::Ending(outcome), _, Some(trade)) if !trade.pledged => refund(actor, &trade, outcome),
        _ => bounce(actor.world, letter, parcels),
    }
}

/// Answers a letter that has found no trade, or no character.
pub fn bounce(world: &mut World, TradeLetter { trade, sender, step }: TradeLetter, parcels: Vec<Parcel>) {
    let Some((sender, _)) = sender else { return };
    match step {
        Step::Proposal { command, .. } => {
            decline(world, trade, ReplyTo { character: sender, command }, no_such_player())
        }
        Step::Offer(_) => end(world, trade, sender, TradeOutcome::Cancelled),
        Step::Pledge(_) => decide(world, trade, sender, TradeOutcome::Cancelled, parcels),
        Step::Ending(_) => {}
    }
}

pub fn receive_decision(actor: &mut Actor, Decision { trade: id, outcome }: Decision, parcels: Vec<Parcel>) {
    let received = parcels.iter().map(|parcel| parcel.items().clone()).collect();
    unpack(actor, id, parcels);
    current(actor).filter(|trade| trade.id == id).inspect(|trade| close(actor, trade, outcome, received));
}

pub fn ask_scripts(actor: &mut Actor, partner: EntityId) -> Result<(), Error> {
    marchland_scripts::ask(actor.world, actor.entity, "trade", || [("partner", Some(Value::Entity(partner)))])
        .map(drop)
}

pub fn propose(actor: &mut Actor, trade: &Trading, ReplyTo { command, .. }: ReplyTo) {
    actor.insert(trade.clone());
    send(actor, trade, Step::Proposal { command, expires_at_millis: trade.expires_at_millis }, Vec::new());
}

/// Saves a change to its own offer, and tells the partner as soon as that has answered the proposal.
pub fn announce_offer(actor: &mut Actor, trade: &Trading) {
    actor.insert(trade.clone());
    if trade.theirs.is_some() {
        send(actor, trade, Step::Offer(trade.own.clone()), Vec::new());
        pledge_if_agreed(actor);
    }
}

/// Ends its trade for both sides, if it has one and has not pledged.
pub fn call_off(actor: &mut Actor, outcome: TradeOutcome) {
    if let Some(trade) = current(actor).filter(|trade| !trade.pledged) {
        refund(actor, &trade, outcome);
        end(actor.world, trade.id, trade.partner, outcome);
    }
}

fn send(actor: &mut Actor, trade: &Trading, step: Step, parcels: Vec<Parcel>) {
    let letter =
        TradeLetter { trade: trade.id, sender: Some((actor.id(), actor.expect::<Name>().0.clone())), step };
    items::noting(actor.world, trade.id.to_string(), |world| {
        mail::send_items(world, trade.partner, &letter, parcels)
    });
}

fn end(world: &mut World, trade: EntityId, partner: EntityId, outcome: TradeOutcome) {
    mail::send(world, partner, &TradeLetter { trade, sender: None, step: Step::Ending(outcome) });
}

fn decide(
    world: &mut World,
    trade: EntityId,
    follower: EntityId,
    outcome: TradeOutcome,
    parcels: Vec<Parcel>,
) {
    let reason = if outcome == TradeOutcome::Completed { Reason::Trade } else { Reason::Refund };
    let parcels = parcels.into_iter().map(|parcel| parcel.because(reason)).collect();
    items::noting(world, trade.to_string(), |world| {
        mail::send_items(world, follower, &Decision { trade, outcome }, parcels)
    });
}

fn accept(actor: &mut Actor, trade: Trading) -> Result<(), Error> {
    if actor.get::<Session>().is_none_or(|session| session.0.closed) {
        return Err(no_such_player());
    }
    if current(actor).is_some() || !actor.expect::<Notices>().have_room_for_others() {
        return Err(Error::new(ErrorCode::Busy, "they are busy with another trade"));
    }
    ask_scripts(actor, trade.partner)?;
    announce_offer(actor, &Trading { theirs: Some(Offer::default()), ..trade });
    Ok(())
}

fn decline(world: &mut World, trade: EntityId, reply_to: ReplyTo, refusal: Error) {
    end(world, trade, reply_to.character, TradeOutcome::Refused);
    settle(world, reply_to, refused(refusal), Default::default());
}

fn hear_offer(actor: &mut Actor, mut trade: Trading, offer: &Offer) {
    let order = |offer: &Offer| (offer.version, offer.confirms);
    if trade.pledged || trade.theirs.as_ref().is_some_and(|known| order(known) >= order(offer)) {
        return;
    }
    let is_the_first = trade.theirs.replace(offer.clone()).is_none();
    if is_the_first && trade.own.version > 0 {
        return announce_offer(actor, &trade);
    }
    actor.insert(trade);
    pledge_if_agreed(actor);
}

fn pledge_if_agreed(actor: &mut Actor) {
    let is_agreed =
        |trade: &Trading| trade.has_confirmed() && trade.has_partner_confirmed() && !trade.pledged;
    let Some(trade) = current(actor).filter(|trade| is_agreed(trade) && actor.id() > trade.partner) else {
        return;
    };
    actor.insert(Trading { pledged: true, ..trade.clone() });
    let parcels = items::take_all(actor.world, actor.entity, ESCROW, Reason::Trade);
    send(actor, &trade, Step::Pledge(trade.their_items().to_vec()), parcels);
}

fn judge(actor: &mut Actor, trade: &Trading, wanted: &[ItemStack], pledge: Vec<Parcel>) {
    if !trade.has_confirmed()
        || !pledge.iter().map(Parcel::items).eq(trade.their_items())
        || wanted != trade.own.items
    {
        refund(actor, trade, TradeOutcome::Changed);
        return decide(actor.world, trade.id, trade.partner, TradeOutcome::Changed, pledge);
    }
    let own = items::take_all(actor.world, actor.entity, ESCROW, Reason::Trade);
    receive_decision(actor, Decision { trade: trade.id, outcome: TradeOutcome::Completed }, pledge);
    decide(actor.world, trade.id, trade.partner, TradeOutcome::Completed, own);
}
