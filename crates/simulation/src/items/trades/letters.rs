//! What the two sides of a trade tell each other. Letters that follow a character may overtake each other, and one
//! to the same region is answered before `write` returns. So a side always saves its state first.

use bevy_ecs::prelude::*;
use bytes::Bytes;
use marchland_cluster_proto::{
    Pledge, Reason, ReplyTo, Settlement, Stance, TradeLetter, Verdict, letter::Body, trade_letter::Step,
};
use marchland_protocol::{CommandResult, Error, ErrorCode, ItemStack, TradeOutcome};
use marchland_scripting::Value;
use marchland_space::EntityId;

use super::{Trading, close, current, keep, noting, out_of_escrow, refund, unpack};
use crate::{
    border::post,
    items::{gifts, ledger::Parcel},
    players::{Actor, Character, commands::refused, notices::Notices, session::Session},
    scripts::rules,
};

pub fn receive(actor: &mut Actor, mut letter: TradeLetter) {
    let sender = letter.sender.clone().unwrap_or_default();
    let trade = current(actor).filter(|trade| trade.id == letter.trade);
    let trade = trade.map(|trade| Trading { partner_region: sender.region.clone(), ..trade });
    match (letter.step.clone(), trade) {
        (Some(Step::Proposal(expires_at_millis)), _) => match accept(actor, &letter, expires_at_millis) {
            Ok(()) => {
                post::settle(actor.world, letter.sender, CommandResult::default(), Settlement::default())
            }
            Err(refusal) => decline(actor.world, &letter, refusal),
        },
        (Some(Step::Stance(stance)), Some(trade)) => {
            let partner_name = std::mem::take(&mut letter.sender_name);
            hear_stance(actor, Trading { partner_name, ..trade }, stance);
        }
        (Some(Step::Pledge(pledge)), Some(trade)) => judge(actor, &trade, &letter, pledge),
        (Some(Step::Verdict(verdict)), trade) => hear_verdict(actor, &letter.trade, trade, verdict),
        (Some(Step::Ending(outcome)), Some(trade)) if !trade.pledged => {
            refund(actor, &trade, outcome.try_into().unwrap_or_default());
        }
        _ => {
            let own_id = actor.id().into();
            bounce(actor.world, own_id, letter);
        }
    }
}

/// Answers a letter that has found no trade, or no character.
pub fn bounce(world: &mut World, addressee: Bytes, letter: TradeLetter) {
    match &letter.step {
        Some(Step::Proposal(_)) => decline(world, &letter, gifts::absent()),
        Some(Step::Stance(_)) => answer(world, &letter, Step::Ending(TradeOutcome::Cancelled.into())),
        Some(Step::Pledge(pledge)) => {
            return_pledge(world, addressee, &letter, pledge, TradeOutcome::Cancelled)
        }
        _ => {}
    }
}

pub(super) fn ask_scripts(actor: &mut Actor, partner: EntityId) -> Result<(), Error> {
    rules::ask(actor.world, actor.entity, "trade", || [("partner", Some(Value::Entity(partner)))]).map(drop)
}

pub(super) fn propose(actor: &mut Actor, trade: &Trading, command: u64) {
    send(actor, trade, command, Step::Proposal(trade.expires_at_millis));
}

/// Saves a change to its own stance, and tells the partner as soon as that has answered the proposal.
pub(super) fn announce(actor: &mut Actor, trade: &Trading) {
    keep(actor, trade);
    if trade.theirs.is_some() {
        write(actor, trade, Step::Stance(trade.own.clone()));
        pledge_if_agreed(actor);
    }
}

pub(super) fn write(actor: &mut Actor, trade: &Trading, step: Step) {
    send(actor, trade, 0, step);
}

fn send(actor: &mut Actor, trade: &Trading, command: u64, step: Step) {
    let letter = TradeLetter {
        trade: trade.id.clone(),
        sender: actor.reply_to(command),
        sender_name: actor.part::<Character>().name.clone(),
        step: Some(step),
    };
    let partner =
        ReplyTo { character: trade.partner.clone(), region: trade.partner_region.clone(), command: 0 };
    post::reply(actor.world, partner, Body::Trade(letter));
}

/// For the last word of a trade, which needs no sender.
fn answer(world: &mut World, asked: &TradeLetter, step: Step) {
    let letter = TradeLetter { trade: asked.trade.clone(), step: Some(step), ..TradeLetter::default() };
    post::reply(world, asked.sender.clone().unwrap_or_default(), Body::Trade(letter));
}

fn accept(actor: &mut Actor, proposal: &TradeLetter, expires_at_millis: u64) -> Result<(), Error> {
    let sender = proposal.sender.clone().unwrap_or_default();
    if actor.world.get::<Session>(actor.entity).is_none_or(|session| session.0.closed) {
        return Err(gifts::absent());
    }
    if current(actor).is_some() || !actor.part::<Notices>().have_room_for_others() {
        return Err(Error::new(ErrorCode::Busy, "they are busy with another trade"));
    }
    ask_scripts(actor, EntityId::try_from(&sender.character).map_err(|_| gifts::absent())?)?;
    let trade = Trading {
        id: proposal.trade.clone(),
        partner: sender.character,
        partner_name: proposal.sender_name.clone(),
        partner_region: sender.region,
        own: Stance::default(),
        theirs: Some(Stance::default()),
        expires_at_millis,
        pledged: false,
        proposed: false,
    };
    announce(actor, &trade);
    Ok(())
}

fn decline(world: &mut World, proposal: &TradeLetter, refusal: Error) {
    answer(world, proposal, Step::Ending(TradeOutcome::Refused.into()));
    post::settle(world, proposal.sender.clone(), refused(refusal), Settlement::default());
}

fn hear_stance(actor: &mut Actor, mut trade: Trading, stance: Stance) {
    let order = |stance: &Stance| (stance.version, stance.confirms);
    if trade.pledged || trade.theirs.as_ref().is_some_and(|known| order(known) >= order(&stance)) {
        return;
    }
    let is_the_first = trade.theirs.replace(stance).is_none();
    if is_the_first && trade.own.version > 0 {
        return announce(actor, &trade);
    }
    keep(actor, &trade);
    pledge_if_agreed(actor);
}

fn pledge_if_agreed(actor: &mut Actor) {
    let is_follower = |trade: &Trading| Bytes::from(actor.id()) > trade.partner;
    let is_agreed =
        |trade: &Trading| trade.has_confirmed() && trade.has_partner_confirmed() && !trade.pledged;
    let Some(trade) = current(actor).filter(is_agreed).filter(is_follower) else { return };
    keep(actor, &Trading { pledged: true, ..trade.clone() });
    let pledge = Pledge { enclosed: enclose_escrow(actor, &trade), wanted: trade.their_items().to_vec() };
    write(actor, &trade, Step::Pledge(pledge));
}

fn judge(actor: &mut Actor, trade: &Trading, letter: &TradeLetter, pledge: Pledge) {
    if !trade.has_confirmed() || pledge.enclosed != trade.their_items() || pledge.wanted != trade.own.items {
        refund(actor, trade, TradeOutcome::Changed);
        let own_id = actor.id().into();
        return return_pledge(actor.world, own_id, letter, &pledge, TradeOutcome::Changed);
    }
    let completed = |enclosed| Verdict { outcome: TradeOutcome::Completed.into(), enclosed };
    let own = enclose_escrow(actor, trade);
    hear_verdict(actor, &trade.id, Some(trade.clone()), completed(pledge.enclosed));
    answer(actor.world, letter, Step::Verdict(completed(own)));
}

fn return_pledge(
    world: &mut World,
    leader: Bytes,
    letter: &TradeLetter,
    pledge: &Pledge,
    outcome: TradeOutcome,
) {
    let follower = letter.sender.clone().unwrap_or_default().character;
    let parcels =
        pledge.enclosed.iter().map(|it| Parcel::from_letter(leader.clone(), it.clone(), Reason::Refund));
    let enclosed = enclose(world, &letter.trade, parcels.collect(), &follower);
    answer(world, letter, Step::Verdict(Verdict { outcome: outcome.into(), enclosed }));
}

fn hear_verdict(actor: &mut Actor, id: &Bytes, trade: Option<Trading>, verdict: Verdict) {
    let reason = if verdict.outcome() == TradeOutcome::Completed { Reason::Trade } else { Reason::Refund };
    let parcels = verdict.enclosed.iter().map(|items| Parcel::from_letter(actor.id(), items.clone(), reason));
    let parcels = parcels.collect();
    unpack(actor, id, parcels);
    if let Some(trade) = trade {
        close(actor, &trade, verdict.outcome(), verdict.enclosed);
    }
}

fn enclose_escrow(actor: &mut Actor, trade: &Trading) -> Vec<ItemStack> {
    let parcels = out_of_escrow(actor, trade.own.items.clone(), Reason::Trade);
    enclose(actor.world, &trade.id, parcels, &trade.partner)
}

fn enclose(world: &mut World, trade: &Bytes, parcels: Vec<Parcel>, addressee: &Bytes) -> Vec<ItemStack> {
    noting(world, trade, |world| parcels.into_iter().map(|it| it.enclose(world, addressee.clone())).collect())
}
