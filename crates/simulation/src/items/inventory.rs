//! A bag of slots. Every operation either succeeds or changes nothing.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use marchland_game::Game;
use marchland_protocol::{self as protocol, Error, ErrorCode, InventorySlot, ItemStack};

#[derive(Component, Clone, Default)]
pub struct Inventory {
    /// Those that are not empty. If the game shrinks bags, stacks past the new end stay until moved.
    slots: BTreeMap<u32, ItemStack>,
    /// What does not fit yet. Only characters have any.
    pub waiting: Vec<ItemStack>,
    /// Made by the first `hoard` after any other change, so that the next ones need not search.
    openings: Option<Openings>,
}

/// Where a bag of any size has room.
#[derive(Clone)]
struct Openings {
    /// The slot of a stack that is not full, by its item and metadata.
    partial: BTreeMap<(String, BTreeMap<String, String>), u32>,
    /// No slot before it is empty.
    first_empty: u32,
}

impl Inventory {
    pub fn from_message(message: protocol::Inventory) -> Self {
        let slots = message.slots.into_iter().filter_map(|slot| Some((slot.index, slot.stack?)));
        Self { slots: slots.collect(), waiting: message.waiting, openings: None }
    }

    pub fn to_message(&self) -> protocol::Inventory {
        let slots =
            self.slots.iter().map(|(&index, stack)| InventorySlot { index, stack: Some(stack.clone()) });
        protocol::Inventory { slots: slots.collect(), waiting: self.waiting.clone(), trade: None }
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty() && self.waiting.is_empty()
    }

    pub fn weight(&self) -> usize {
        self.slots.values().chain(&self.waiting).map(weight_of).sum()
    }

    pub fn stack(&self, slot: u32) -> Result<&ItemStack, Error> {
        self.slots.get(&slot).ok_or_else(|| invalid_slot(slot, "is empty"))
    }

    pub fn stacks(&self) -> impl Iterator<Item = &ItemStack> {
        self.slots.values()
    }

    pub fn take(&mut self, slot: u32, quantity: u32) -> Result<ItemStack, Error> {
        let stack = self.stack(slot)?.clone();
        self.openings = None;
        match stack.quantity.checked_sub(quantity).filter(|_| quantity > 0) {
            Some(0) => self.slots.remove(&slot),
            Some(left) => self.slots.insert(slot, ItemStack { quantity: left, ..stack.clone() }),
            None => {
                let message = format!("the quantity must be from 1 to {}", stack.quantity);
                return Err(Error::new(ErrorCode::InvalidQuantity, message));
            }
        };
        Ok(ItemStack { quantity, ..stack })
    }

    pub fn count(&self, item: &str) -> u64 {
        self.slots.values().filter(|stack| stack.item == item).map(|stack| u64::from(stack.quantity)).sum()
    }

    /// As many as there are, up to `quantity`, from the first slots that have any.
    pub fn take_any(&mut self, item: &str, mut quantity: u32) -> Vec<ItemStack> {
        let slots = Vec::from_iter(
            self.slots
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
        self.openings = None;
        std::mem::take(&mut self.slots).into_values().collect()
    }

    pub fn item_count(&self) -> u64 {
        self.slots.values().map(|stack| u64::from(stack.quantity)).sum()
    }

    pub fn has_room_for(&self, items: &ItemStack, game: &Game) -> bool {
        self.room_for(items, game) == items.quantity
    }

    /// How many of them would fit.
    pub fn room_for(&self, items: &ItemStack, game: &Game) -> u32 {
        let room = (0..game.players.inventory_slots).map(|slot| self.room_in(slot, items, game));
        room.fold(0, u32::saturating_add).min(items.quantity)
    }

    pub fn has_room_for_all(&self, stacks: &[ItemStack], game: &Game) -> bool {
        let mut trial = self.clone();
        stacks.iter().all(|items| trial.add(items.clone(), None, game).is_none())
    }

    /// Fills the preferred slot, then stacks of the same item, then empty slots. Returns what is left.
    #[must_use]
    pub fn add(&mut self, mut items: ItemStack, preferred: Option<u32>, game: &Game) -> Option<ItemStack> {
        let slots = 0..game.players.inventory_slots;
        let (used, empty): (Vec<_>, Vec<_>) = slots.clone().partition(|slot| self.slots.contains_key(slot));
        for slot in preferred.into_iter().filter(|slot| slots.contains(slot)).chain(used).chain(empty) {
            self.pour(slot, &mut items, game);
        }
        (items.quantity > 0).then_some(items)
    }

    /// Into a bag that has as many slots as it needs.
    pub fn hoard(&mut self, mut items: ItemStack, game: &Game) {
        let key = |stack: &ItemStack| (stack.item.clone(), stack.metadata.clone());
        let is_partial =
            |stack: &ItemStack| stack.instance.is_empty() && stack.quantity < game.max_stack(&stack.item);
        let mut openings = self.openings.take().unwrap_or_else(|| {
            let partial = self.slots.iter().rev().filter(|(_, stack)| is_partial(stack));
            Openings { partial: partial.map(|(&slot, stack)| (key(stack), slot)).collect(), first_empty: 0 }
        });
        while items.quantity > 0 {
            let slot = openings.partial.remove(&key(&items)).unwrap_or_else(|| {
                while self.slots.contains_key(&openings.first_empty) {
                    openings.first_empty += 1;
                }
                openings.first_empty
            });
            self.pour(slot, &mut items, game);
            if items.quantity == 0 && is_partial(&self.slots[&slot]) {
                openings.partial.insert(key(&items), slot);
            }
        }
        self.openings = Some(openings);
    }

    /// Moves as many as the slot takes.
    fn pour(&mut self, slot: u32, items: &mut ItemStack, game: &Game) {
        let moved = items.quantity.min(self.room_in(slot, items, game));
        if moved > 0 {
            self.slots.entry(slot).or_insert_with(|| ItemStack { quantity: 0, ..items.clone() }).quantity +=
                moved;
            items.quantity -= moved;
        }
    }

    pub fn swap(&mut self, from: u32, to: u32, game: &Game) -> Result<(), Error> {
        self.check_pair(from, to, game)?;
        let (moved, displaced) = (self.slots.remove(&from), self.slots.remove(&to));
        self.slots
            .extend(moved.map(|stack| (to, stack)).into_iter().chain(displaced.map(|stack| (from, stack))));
        Ok(())
    }

    pub fn split(&mut self, from: u32, to: u32, quantity: u32, game: &Game) -> Result<(), Error> {
        self.check_pair(from, to, game)?;
        if self.slots.contains_key(&to) {
            return Err(invalid_slot(to, "is not empty"));
        }
        let part = self.take(from, quantity)?;
        self.slots.insert(to, part);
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
        self.slots.insert(to, ItemStack { quantity: target.quantity + moved, ..target });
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
        match self.slots.get(&slot) {
            // A stack that the game no longer defines, or now limits, still fits whole.
            None => max_stack.max(items.quantity),
            Some(stack) if are_alike(stack, items) => max_stack.saturating_sub(stack.quantity),
            Some(_) => 0,
        }
    }
}

/// About as many bytes as a stack of these takes.
pub fn weight_of(items: &ItemStack) -> usize {
    48 + items.item.len() + items.metadata.iter().map(|(key, text)| 8 + key.len() + text.len()).sum::<usize>()
}

fn are_alike(a: &ItemStack, b: &ItemStack) -> bool {
    a.item == b.item && a.metadata == b.metadata && a.instance.is_empty() && b.instance.is_empty()
}

fn invalid_slot(slot: u32, complaint: &str) -> Error {
    Error::new(ErrorCode::InvalidSlot, format!("slot {slot} {complaint}"))
}
