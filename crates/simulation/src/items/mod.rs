//! Items: making them, using them, and putting them into a character's bag.
//!
//! Whatever involves a second entity goes by letter, whether or not there is a border in between, so
//! each rule is written once.

pub mod gifts;
pub mod ground;
pub mod inventory;

use bevy_ecs::prelude::*;
use marchland_cluster_proto::Settlement;
use marchland_protocol::{CommandResult, Error, ErrorCode, ItemStack, ItemsSpilled, notice};
use marchland_space::{EntityId, Vec2};

use self::inventory::Inventory;
use crate::{
    players::{Actor, commands::Outcome},
    scripts::rules,
    setting::{Dice, Setting},
    vitals::{Health, Stats},
};

/// Makes new items. `quantity` is at most one stack.
pub fn mint(world: &mut World, item: &str, quantity: u32) -> ItemStack {
    let mut items = ItemStack { item: item.to_owned(), quantity, ..ItemStack::default() };
    if world.resource::<Setting>().game.max_stack(item) == 1 {
        items.instance = EntityId::random(&mut world.resource_mut::<Dice>().0).into();
    }
    items
}

/// None of an item that the game does not define.
pub fn mint_stacks(world: &mut World, item: &str, quantity: u32) -> Vec<ItemStack> {
    let max_stack = world.resource::<Setting>().game.max_stack(item);
    let starts = (0..if max_stack > 0 { quantity } else { 0 }).step_by(max_stack.max(1) as usize);
    starts.map(|minted| mint(world, item, max_stack.min(quantity - minted))).collect()
}

pub fn grant_starting_items(actor: &mut Actor) {
    for (item, &quantity) in &actor.game().players.starting_items {
        mint_stacks(actor.world, item, quantity).into_iter().for_each(|items| receive(actor, items, None));
    }
}

/// What does not fit falls to the ground.
pub fn receive(actor: &mut Actor, items: ItemStack, preferred_slot: Option<u32>) {
    let game = actor.game();
    if let Some(rest) = actor.part_mut::<Inventory>().add(items, preferred_slot, &game) {
        let ground_item = ground::put_down(actor.world, actor.entity, rest.clone(), Vec2::ZERO).into();
        actor.notify(notice::Body::Spilled(ItemsSpilled { ground_item, items: Some(rest) }));
    }
}

pub fn use_one(actor: &mut Actor, slot: u32) -> Result<Outcome, Error> {
    let game = actor.game();
    let item = actor.part::<Inventory>().stack(slot)?.item.clone();
    let kind = game.items.get(&item).filter(|kind| kind.is_usable());
    let restores = kind
        .ok_or_else(|| Error::new(ErrorCode::NotUsable, "that item has no use"))?
        .restores
        .unwrap_or_default();
    let data = || [("item", Some(item.as_str().into()))];
    rules::ask(actor.world, actor.entity, "use", data)?;
    // A behaviour may have taken it.
    actor
        .part::<Inventory>()
        .stack(slot)
        .ok()
        .filter(|stack| stack.item == item)
        .ok_or_else(|| Error::new(ErrorCode::InvalidSlot, "the item has gone"))?;
    let used = actor.part_mut::<Inventory>().take(slot, 1)?;

    let health = actor.part_mut::<Health>().into_inner();
    health.current = (health.current + restores.health).min(health.gauge.max);
    let stats = actor.part_mut::<Stats>().into_inner();
    stats.mana = (stats.mana + restores.mana).min(game.players.mana.max);
    stats.energy = (stats.energy + restores.energy).min(game.players.energy.max);
    rules::tell(actor.world, actor.entity, "used", data);
    Ok(Outcome::Done(CommandResult { items: Some(used), ..CommandResult::default() }))
}

pub fn receive_settlement(actor: &mut Actor, settlement: Settlement) {
    actor.notify(notice::Body::Result(settlement.result.unwrap_or_default()));
    if let Some(items) = settlement.enclosed {
        receive(actor, items, settlement.preferred_slot);
    }
}
