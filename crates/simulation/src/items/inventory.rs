//! A bag of slots. Every operation either succeeds or changes nothing.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use marchland_game::Game;
use marchland_protocol::{self as protocol, Error, ErrorCode, InventorySlot, ItemStack};

/// The slots that are not empty. If the game shrinks bags, stacks past the new end stay until moved.
#[derive(Component, Default)]
pub struct Inventory(BTreeMap<u32, ItemStack>);

impl Inventory {
    pub fn from_message(message: protocol::Inventory) -> Self {
        Self(message.slots.into_iter().filter_map(|slot| Some((slot.index, slot.stack?))).collect())
    }

    pub fn to_message(&self) -> protocol::Inventory {
        let slots = self.0.iter().map(|(&index, stack)| InventorySlot { index, stack: Some(stack.clone()) });
        protocol::Inventory { slots: slots.collect() }
    }

    pub fn stack(&self, slot: u32) -> Result<&ItemStack, Error> {
        self.0.get(&slot).ok_or_else(|| invalid_slot(slot, "is empty"))
    }

    pub fn take(&mut self, slot: u32, quantity: u32) -> Result<ItemStack, Error> {
        let stack = self.stack(slot)?.clone();
        match stack.quantity.checked_sub(quantity).filter(|_| quantity > 0) {
            Some(0) => self.0.remove(&slot),
            Some(left) => self.0.insert(slot, ItemStack { quantity: left, ..stack.clone() }),
            None => {
                let message = format!("the quantity must be from 1 to {}", stack.quantity);
                return Err(Error::new(ErrorCode::InvalidQuantity, message));
            }
        };
        Ok(ItemStack { quantity, ..stack })
    }

    pub fn count(&self, item: &str) -> u64 {
        self.0.values().filter(|stack| stack.item == item).map(|stack| u64::from(stack.quantity)).sum()
    }

    /// As many as there are, up to `quantity`, from the first slots that have any.
    pub fn take_any(&mut self, item: &str, mut quantity: u32) -> Vec<ItemStack> {
        let slots = Vec::from_iter(
            self.0
                .iter()
                .filter(|(_, stack)| stack.item == item)
                .map(|(&slot, stack)| (slot, stack.quantity)),
        );
        let take = |(slot, held): (u32, u32)| {
            self.take(slot, held.min(quantity)).ok().inspect(|taken| quantity -= taken.quantity)
        };
        slots.into_iter().filter_map(take).collect()
    }

    pub fn take_all(&mut self) -> Vec<ItemStack> {
        std::mem::take(&mut self.0).into_values().collect()
    }

    pub fn item_count(&self) -> u64 {
        self.0.values().map(|stack| u64::from(stack.quantity)).sum()
    }

    pub fn has_room_for(&self, items: &ItemStack, game: &Game) -> bool {
        let room = (0..game.players.inventory_slots).map(|slot| u64::from(self.room_in(slot, items, game)));
        room.sum::<u64>() >= items.quantity.into()
    }

    /// Fills the preferred slot, then stacks of the same item, then empty slots. Returns what is left.
    #[must_use]
    pub fn add(&mut self, mut items: ItemStack, preferred: Option<u32>, game: &Game) -> Option<ItemStack> {
        let slots = 0..game.players.inventory_slots;
        let (used, empty): (Vec<_>, Vec<_>) = slots.clone().partition(|slot| self.0.contains_key(slot));
        for slot in preferred.into_iter().filter(|slot| slots.contains(slot)).chain(used).chain(empty) {
            let moved = items.quantity.min(self.room_in(slot, &items, game));
            if moved > 0 {
                self.0.entry(slot).or_insert_with(|| ItemStack { quantity: 0, ..items.clone() }).quantity +=
                    moved;
                items.quantity -= moved;
            }
        }
        (items.quantity > 0).then_some(items)
    }

    pub fn swap(&mut self, from: u32, to: u32, game: &Game) -> Result<(), Error> {
        self.check_pair(from, to, game)?;
        let (moved, displaced) = (self.0.remove(&from), self.0.remove(&to));
        self.0.extend(moved.map(|stack| (to, stack)).into_iter().chain(displaced.map(|stack| (from, stack))));
        Ok(())
    }

    pub fn split(&mut self, from: u32, to: u32, quantity: u32, game: &Game) -> Result<(), Error> {
        self.check_pair(from, to, game)?;
        if self.0.contains_key(&to) {
            return Err(invalid_slot(to, "is not empty"));
        }
        let part = self.take(from, quantity)?;
        self.0.insert(to, part);
        Ok(())
    }

    pub fn merge(&mut self, from: u32, to: u32, game: &Game) -> Result<(), Error> {
        self.check_pair(from, to, game)?;
        let (source, target) = (self.stack(from)?, self.stack(to)?.clone());
        let moved = source.quantity.min(self.room_in(to, source, game));
        if moved == 0 {
            return Err(invalid_slot(to, "is full, or holds something else"));
        }
        self.take(from, moved)?;
        self.0.insert(to, ItemStack { quantity: target.quantity + moved, ..target });
        Ok(())
    }

    fn check_pair(&self, from: u32, to: u32, game: &Game) -> Result<(), Error> {
        self.stack(from)?;
        match to {
            _ if to >= game.players.inventory_slots => Err(invalid_slot(to, "does not exist")),
            _ if to == from => Err(invalid_slot(to, "is both source and target")),
            _ => Ok(()),
        }
    }

    fn room_in(&self, slot: u32, items: &ItemStack, game: &Game) -> u32 {
        let max_stack = game.max_stack(&items.item);
        match self.0.get(&slot) {
            // A stack that the game no longer defines, or now limits, still fits whole.
            None => max_stack.max(items.quantity),
            Some(stack) if are_alike(stack, items) => max_stack.saturating_sub(stack.quantity),
            Some(_) => 0,
        }
    }
}

fn are_alike(a: &ItemStack, b: &ItemStack) -> bool {
    a.item == b.item && a.metadata == b.metadata && a.instance.is_empty() && b.instance.is_empty()
}

fn invalid_slot(slot: u32, complaint: &str) -> Error {
    Error::new(ErrorCode::InvalidSlot, format!("slot {slot} {complaint}"))
}
