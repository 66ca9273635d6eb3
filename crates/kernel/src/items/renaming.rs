//! Gives items the id that the game now has for them, as they enter a region. The ledger has them destroyed and made
//! again, so it balances for each id, whichever have yet to be loaded.

use bevy_ecs::prelude::*;
use marchland_cluster_proto::{EntityRecord, Keeper, Letter, Reason};
use marchland_protocol::ItemStack;

use super::Parcel;
use crate::context::RegionInfo;

pub(crate) fn rename_held(world: &mut World, record: &mut EntityRecord) {
    let mut containers = std::mem::take(&mut record.containers);
    for container in containers.values_mut() {
        let kind = container.kind();
        container.slots.values_mut().for_each(|stack| rename(world, stack, || record.keeper(kind)));
    }
    record.containers = containers;
}

pub(crate) fn rename_enclosed(world: &mut World, letter: &mut Letter) {
    letter
        .items
        .iter_mut()
        .for_each(|stack| rename(world, stack, || Keeper::letter_to(letter.addressee.clone())));
}

fn rename(world: &mut World, stack: &mut ItemStack, keeper: impl Fn() -> Keeper) {
    if let Some(item) = world.resource::<RegionInfo>().game.renames.get("items", &stack.item) {
        let renamed = Parcel::made(ItemStack { item: item.into(), ..stack.clone() }, Reason::Rename);
        Parcel::out_of(keeper(), stack.clone(), Reason::Rename).destroy(world);
        *stack = renamed.hand_to(world, keeper());
    }
}
