//! Moves the items that a scope has asked to be moved.

use bevy_ecs::prelude::*;
use marchland_cluster_proto::Take;
use marchland_protocol::ItemStack;
use marchland_space::Vec2;

use crate::{
    items::{self, ground, inventory::Inventory},
    output::saving,
    players::{Actor, Character},
    setting::Setting,
};

/// What is due to each bag. It goes in last, so that an item which is given and then taken cannot first
/// spill, and so that what is taken makes room.
#[derive(Default)]
pub struct Deliveries(Vec<(Entity, ItemStack)>);

impl Deliveries {
    pub fn add(&mut self, entity: Entity, items: ItemStack) {
        self.0.push((entity, items));
    }

    pub fn mint(&mut self, world: &mut World, entity: Entity, item: &str, quantity: u32) {
        self.0.extend(items::mint_stacks(world, item, quantity).into_iter().map(|items| (entity, items)));
    }

    /// From the bag first.
    pub fn take(
        &mut self,
        world: &mut World,
        entity: Entity,
        Take { item, quantity, .. }: &Take,
    ) -> Vec<ItemStack> {
        let mut taken = world
            .get_mut::<Inventory>(entity)
            .map(|mut bag| bag.take_any(item, *quantity))
            .unwrap_or_default();
        let mut lacking = quantity - taken.iter().map(|items| items.quantity).sum::<u32>();
        for (_, due) in self.0.iter_mut().filter(|(holder, due)| *holder == entity && due.item == *item) {
            let quantity = due.quantity.min(lacking);
            (due.quantity, lacking) = (due.quantity - quantity, lacking - quantity);
            taken.extend((quantity > 0).then(|| ItemStack { quantity, ..due.clone() }));
        }
        saving::touch(world, entity);
        taken
    }

    /// What does not fit falls to the ground.
    pub fn complete(self, world: &mut World) {
        for (entity, items) in self.0.into_iter().filter(|(_, items)| items.quantity > 0) {
            saving::touch(world, entity);
            if world.entity(entity).contains::<Character>() {
                items::receive(&mut Actor { world, entity }, items, None);
                continue;
            }
            let game = world.resource::<Setting>().game.clone();
            let rest =
                world.entity_mut(entity).entry::<Inventory>().or_default().get_mut().add(items, None, &game);
            rest.into_iter().for_each(|rest| _ = ground::put_down(world, entity, rest, Vec2::ZERO));
        }
    }
}

/// Leaves what a destroyed entity held on the ground.
pub fn spill(world: &mut World, entity: Entity) {
    let stacks = world.get_mut::<Inventory>(entity).map(|mut bag| bag.take_all());
    ground::scatter(world, entity, stacks.unwrap_or_default());
}
