//! Moves the items that a scope has asked to be moved.

use bevy_ecs::prelude::*;
use marchland_cluster_proto::{Reason, Take};
use marchland_protocol::ItemStack;

use crate::{
    items::{
        self, ground,
        inventory::Inventory,
        ledger::{self, Parcel},
    },
    output::saving,
};

/// What is due to each bag. It goes in last, so that an item which is given and then taken cannot first
/// spill, and so that what is taken makes room.
#[derive(Default)]
pub struct Deliveries(Vec<(Entity, Parcel)>);

impl Deliveries {
    pub fn add(&mut self, entity: Entity, parcel: Parcel) {
        self.0.push((entity, parcel));
    }

    /// `wanted` may be more than a stack holds.
    pub fn mint(&mut self, world: &mut World, entity: Entity, wanted: &ItemStack) {
        let parcels = items::mint_stacks(world, &wanted.item, wanted.quantity, Reason::Script);
        self.0.extend(parcels.into_iter().map(|it| (entity, it.with_metadata(wanted.metadata.clone()))));
    }

    /// From the bag first.
    pub fn take(
        &mut self,
        world: &mut World,
        entity: Entity,
        Take { item, quantity, .. }: &Take,
    ) -> Vec<Parcel> {
        let keeper = ledger::keeper(world, entity);
        let held = world.get_mut::<Inventory>(entity).map(|mut bag| bag.take_any(item, *quantity));
        let held =
            held.into_iter().flatten().map(|items| Parcel::out_of(keeper.clone(), items, Reason::Script));
        let mut taken = Vec::from_iter(held);
        let mut lacking = quantity - taken.iter().map(|parcel| parcel.items().quantity).sum::<u32>();
        for (_, due) in
            self.0.iter_mut().filter(|(holder, due)| *holder == entity && due.items().item == *item)
        {
            if lacking == 0 {
                break;
            }
            let part = due.split_off(lacking);
            lacking -= part.items().quantity;
            taken.extend((part.items().quantity > 0).then_some(part));
        }
        saving::touch(world, entity);
        taken
    }

    pub fn complete(self, world: &mut World) {
        for (entity, parcel) in self.0.into_iter().filter(|(_, parcel)| parcel.items().quantity > 0) {
            saving::touch(world, entity);
            items::receive(world, entity, parcel, None);
        }
    }
}

/// Leaves what a destroyed entity held on the ground.
pub fn spill(world: &mut World, entity: Entity) {
    let stacks = items::empty_bag(world, entity, Reason::Spill);
    ground::scatter(world, entity, stacks);
}
