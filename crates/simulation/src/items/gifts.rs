//! Giving items to another player. While the answer is out, the items are inside the letter.

use bevy_ecs::prelude::*;
use bytes::Bytes;
use marchland_cluster_proto::{Gift, Letter, Reason, Settlement, letter::Body};
use marchland_protocol::{CommandResult, Error, ErrorCode, GiveItems, ItemStack, ItemsReceived, notice};
use marchland_space::{EntityId, RegionId};

use super::{inventory::Inventory, ledger::Parcel, receive, take};
use crate::{
    border::{
        ghosts,
        post::{self, settle},
    },
    figure::marks,
    players::{
        Actor,
        commands::{Outcome, refused},
        notices::Notices,
        session::Session,
    },
};

pub fn give(actor: &mut Actor, command: u64, give: GiveItems) -> Result<Outcome, Error> {
    let (region, receiver) = player_in_reach(actor, &give.target)?;
    let items = take(actor, give.slot, give.quantity, Reason::Gift)?.enclose(actor.world, receiver);
    let gift = Gift { reply_to: actor.reply_to(command), items: Some(items), from_slot: give.slot };
    post::send(actor.world, region, Letter::to_character(receiver, Body::Gift(gift)));
    Ok(Outcome::Awaiting)
}

/// Another player's character, and the region that has it.
pub fn player_in_reach(actor: &Actor, target: &Bytes) -> Result<(RegionId, EntityId), Error> {
    let seen = EntityId::try_from(target)
        .ok()
        .filter(|&id| actor.may_know_of(id))
        .and_then(|target| ghosts::sight(actor.world, target));
    let (region, seen) =
        seen.filter(|(_, seen)| seen.has(marks::CHARACTER) && seen.id != actor.id()).ok_or_else(absent)?;
    actor.check_reach(seen.position).map(|()| (region, seen.id))
}

pub fn receive_gift(actor: &mut Actor, gift: Gift) {
    let (id, items) = (actor.id(), gift.items.clone().unwrap_or_default());
    if let Err(refusal) = check_welcome(actor, &items) {
        return send_back(actor.world, id.into(), gift, refusal);
    }
    let from = gift.reply_to.as_ref().map(|giver| giver.character.clone()).unwrap_or_default();
    actor.notify(notice::Body::Received(ItemsReceived { from, items: gift.items.clone() }));
    receive(actor.world, actor.entity, Parcel::from_letter(id, items, Reason::Gift), None);
    let result = CommandResult { items: gift.items, ..CommandResult::default() };
    settle(actor.world, gift.reply_to, result, Settlement::default());
}

fn check_welcome(actor: &Actor, items: &ItemStack) -> Result<(), Error> {
    if actor.world.get::<Session>(actor.entity).is_none() {
        return Err(absent());
    }
    if !actor.part::<Inventory>().has_room_for(items, &actor.game()) {
        return Err(Error::new(ErrorCode::BagFull, "it does not fit in their bag"));
    }
    if !actor.part::<Notices>().have_room_for_others() {
        return Err(Error::new(ErrorCode::Busy, "they have many gifts still to see"));
    }
    Ok(())
}

pub fn send_back(world: &mut World, addressee: Bytes, gift: Gift, refusal: Error) {
    let giver = gift.reply_to.clone().unwrap_or_default().character;
    let enclosed =
        gift.items.map(|it| Parcel::from_letter(addressee, it, Reason::Refund).enclose(world, giver));
    let returned = Settlement { result: None, enclosed, preferred_slot: Some(gift.from_slot) };
    settle(world, gift.reply_to, refused(refusal), returned);
}

pub fn absent() -> Error {
    Error::new(ErrorCode::NoSuchTarget, "no such player is nearby")
}
