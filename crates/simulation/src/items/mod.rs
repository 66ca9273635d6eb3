//! Items: making them, using them, and putting them into a character's bag.
//!
//! Whatever involves a second entity goes by letter, whether or not there is a border in between, so
//! each rule is written once.

pub mod gifts;
pub mod grants;
pub mod ground;
pub mod inventory;
pub mod ledger;
pub mod trades;
pub mod waiting;

use bevy_ecs::prelude::*;
use marchland_cluster_proto::{Reason, Settlement};
use marchland_protocol::{CommandResult, Error, ErrorCode, ItemStack, notice};
use marchland_space::Vec2;

use self::{inventory::Inventory, ledger::Parcel};
use crate::{
    entity::{NetId, Parts},
    players::{Actor, Character, commands::Outcome},
    quota,
    scripts::{records, rules},
    setting::{Dice, Setting},
    vitals::{Health, Stats},
};

/// Makes new items. `quantity` is at most one stack.
pub fn mint(world: &mut World, item: &str, quantity: u32, reason: Reason) -> Parcel {
    let mut items = ItemStack { item: item.to_owned(), quantity, ..ItemStack::default() };
    if world.resource::<Setting>().game.max_stack(item) == 1 {
        items.instance = world.resource_mut::<Dice>().0.new_id().into();
    }
    Parcel::made(items, reason)
}

/// None of an item that the game does not define.
pub fn mint_stacks(world: &mut World, item: &str, quantity: u32, reason: Reason) -> Vec<Parcel> {
    let max_stack = world.resource::<Setting>().game.max_stack(item);
    let starts = (0..if max_stack > 0 { quantity } else { 0 }).step_by(max_stack.max(1) as usize);
    starts.map(|minted| mint(world, item, max_stack.min(quantity - minted), reason)).collect()
}

pub fn grant_starting_items(actor: &mut Actor) {
    for (item, &quantity) in &actor.game().players.starting_items {
        for parcel in mint_stacks(actor.world, item, quantity, Reason::Start) {
            receive(actor.world, actor.entity, parcel, None);
        }
    }
}

pub fn take(actor: &mut Actor, slot: u32, quantity: u32, reason: Reason) -> Result<Parcel, Error> {
    let items = actor.part_mut::<Inventory>().take(slot, quantity)?;
    Ok(Parcel::out_of(ledger::keeper(actor.world, actor.entity), items, reason))
}

pub fn empty_bag(world: &mut World, entity: Entity, reason: Reason) -> Vec<Parcel> {
    let stacks = world.get_mut::<Inventory>(entity).map(|mut bag| bag.take_all()).unwrap_or_default();
    stacks.into_iter().map(|items| Parcel::out_of(ledger::keeper(world, entity), items, reason)).collect()
}

/// What does not fit waits beside a character's bag, and falls out of any other.
pub fn receive(world: &mut World, entity: Entity, mut parcel: Parcel, preferred_slot: Option<u32>) {
    let (game, keeper) = (world.resource::<Setting>().game.clone(), ledger::keeper(world, entity));
    let is_a_record = records::is_one(world.entity(entity).part::<NetId>().0);
    quota::note_stack(world, entity, inventory::weight_of(parcel.items()));
    if world.entity(entity).contains::<Character>() {
        let mut actor = Actor { world, entity };
        let room = actor.part::<Inventory>().room_for(parcel.items(), &game);
        match room {
            0 => return waiting::add(&mut actor, parcel),
            _ if room < parcel.items().quantity => {
                waiting::add(&mut actor, parcel.split_off(parcel.items().quantity - room))
            }
            _ => {}
        }
    }
    let items = parcel.hand_to(world, keeper.clone());
    let mut parts = world.entity_mut(entity);
    let mut bag = parts.entry::<Inventory>().or_default().into_mut();
    if is_a_record {
        bag.hoard(items, &game);
    } else if let Some(rest) = bag.add(items, preferred_slot, &game) {
        ground::put_down(world, entity, Parcel::out_of(keeper, rest, Reason::Spill), Vec2::ZERO);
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
    let parcel = take(actor, slot, 1, Reason::Use)?;
    let used = parcel.items().clone();
    parcel.destroy(actor.world);

    let health = actor.part_mut::<Health>().into_inner();
    health.current = (health.current + restores.health).min(health.gauge.max);
    let stats = actor.part_mut::<Stats>().into_inner();
    stats.mana = (stats.mana + restores.mana).min(game.players.mana.max);
    stats.energy = (stats.energy + restores.energy).min(game.players.energy.max);
    rules::tell(actor.world, actor.entity, "used", data);
    Ok(Outcome::Done(CommandResult { items: Some(used), ..CommandResult::default() }))
}

pub fn receive_settlement(actor: &mut Actor, settlement: Settlement) {
    let result = settlement.result.unwrap_or_default();
    let reason = if result.refusal.is_some() { Reason::Refund } else { Reason::PickUp };
    actor.notify(notice::Body::Result(result));
    if let Some(items) = settlement.enclosed {
        let parcel = Parcel::from_letter(actor.id(), items, reason);
        receive(actor.world, actor.entity, parcel, settlement.preferred_slot);
    }
}
