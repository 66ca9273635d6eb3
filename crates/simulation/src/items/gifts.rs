//! Giving items to another player. While the answer is out, the items are inside the letter.

use bevy_ecs::prelude::*;
use marchland_cluster_proto::{Gift, Letter, Settlement, letter::Body};
use marchland_protocol::{CommandResult, Error, ErrorCode, GiveItems, ItemsReceived, notice};
use marchland_space::EntityId;

use super::{inventory::Inventory, receive};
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
    let seen = EntityId::try_from(&give.target).ok().and_then(|target| ghosts::sight(actor.world, target));
    let (owner, seen) =
        seen.filter(|(_, seen)| seen.has(marks::CHARACTER) && seen.id != actor.id()).ok_or_else(absent)?;
    actor.check_reach(seen.position)?;
    let items = actor.part_mut::<Inventory>().take(give.slot, give.quantity)?;
    let gift = Gift { reply_to: actor.reply_to(command), items: Some(items), from_slot: give.slot };
    post::send(actor.world, owner, Letter::to_character(seen.id, Body::Gift(gift)));
    Ok(Outcome::Awaiting)
}

pub fn receive_gift(actor: &mut Actor, gift: Gift) {
    let items = gift.items.clone().unwrap_or_default();
    if actor.world.get::<Session>(actor.entity).is_none() {
        return bounce(actor.world, gift);
    }
    if !actor.part::<Inventory>().has_room_for(&items, &actor.game()) {
        return send_back(actor.world, gift, Error::new(ErrorCode::BagFull, "it does not fit in their bag"));
    }
    if !actor.part::<Notices>().have_room_for_others() {
        return send_back(
            actor.world,
            gift,
            Error::new(ErrorCode::Busy, "they have many gifts still to see"),
        );
    }
    let from = gift.reply_to.as_ref().map(|giver| giver.character.clone()).unwrap_or_default();
    actor.notify(notice::Body::Received(ItemsReceived { from, items: gift.items.clone() }));
    receive(actor, items, None);
    let result = CommandResult { items: gift.items, ..CommandResult::default() };
    settle(actor.world, gift.reply_to, result, Settlement::default());
}

/// Returns a gift that found nobody to take it.
pub fn bounce(world: &mut World, gift: Gift) {
    send_back(world, gift, absent());
}

fn send_back(world: &mut World, gift: Gift, refusal: Error) {
    let returned = Settlement { result: None, enclosed: gift.items, preferred_slot: Some(gift.from_slot) };
    settle(world, gift.reply_to, refused(refusal), returned);
}

fn absent() -> Error {
    Error::new(ErrorCode::NoSuchTarget, "no such player is nearby")
}
