//! Items for which a character has no room wait beside its bag, and move in as soon as there is room.

use std::mem::take;

use bevy_ecs::prelude::*;
use marchland_cluster_proto::{KeeperKind, Reason};

use super::{
    inventory::Inventory,
    ledger::{self, Parcel},
};
use crate::{entity::NetId, players::Actor};

pub(super) fn add(actor: &mut Actor, parcel: Parcel) {
    let keeper = ledger::keeper(actor.world, actor.entity).with_kind(KeeperKind::Waiting);
    let items = parcel.hand_to(actor.world, keeper);
    actor.part_mut::<Inventory>().waiting.push(items);
}

pub fn stow_waiting_items(
    world: &mut World,
    changed: &mut QueryState<(&NetId, &Inventory), Changed<Inventory>>,
) {
    let waiting = changed.iter(world).filter(|(_, bag)| !bag.waiting.is_empty());
    let mut characters = Vec::from_iter(waiting.map(|(id, _)| id.0));
    characters.sort();
    for id in characters {
        Actor::find(world, id).into_iter().for_each(|mut actor| stow(&mut actor));
    }
}

fn stow(actor: &mut Actor) {
    let keeper = ledger::keeper(actor.world, actor.entity).with_kind(KeeperKind::Waiting);
    for mut items in take(&mut actor.part_mut::<Inventory>().waiting) {
        let room = actor.part::<Inventory>().room_for(&items, &actor.game());
        if room > 0 {
            let part = Parcel::out_of(keeper.clone(), items.clone(), Reason::Room).split_off(room);
            super::receive(actor.world, actor.entity, part, None);
            items.quantity -= room;
        }
        actor.part_mut::<Inventory>().waiting.extend((items.quantity > 0).then_some(items));
    }
}
