//! Writes down where items go. The lines join the commit that holds what they tell of.
//!
//! Items that have been made or taken out of anything are a [`Parcel`], and the only way to get at them again
//! writes the line. So a rule cannot forget to.

use std::{
    collections::BTreeMap,
    mem::{replace, take},
};

use bevy_ecs::prelude::*;
use bytes::Bytes;
use marchland_cluster_proto::{Keeper, KeeperKind, LedgerLine, Reason, names, stock::Stock};
use marchland_protocol::ItemStack;
use marchland_space::{EntityId, Vec3, Vec3Swizzles};

use crate::{
    causes,
    entity::{NetId, Parts, Prop},
    items::ground::GroundItem,
    movement::Placement,
    npcs::Npc,
    players::Character,
    points::point_message,
    setting::Tick,
};

/// How many lines back the other half of a move is looked for. Past it, the move takes two lines.
const LOOK_BACK: usize = 256;

#[derive(Resource, Default)]
pub struct Ledger {
    lines: Vec<LedgerLine>,
    /// Of whatever is being applied just now.
    pub note: String,
}

/// Items between two keepers.
#[must_use = "the items would vanish without a line in the ledger"]
pub struct Parcel {
    items: ItemStack,
    from: Option<Keeper>,
    reason: Reason,
}

impl Parcel {
    pub fn made(items: ItemStack, reason: Reason) -> Self {
        Self { items, from: None, reason }
    }

    pub fn out_of(keeper: Keeper, items: ItemStack, reason: Reason) -> Self {
        Self { items, from: Some(keeper), reason }
    }

    pub fn from_letter(addressee: impl Into<Bytes>, items: ItemStack, reason: Reason) -> Self {
        Self::out_of(Keeper::letter_to(addressee), items, reason)
    }

    /// Only for items that are being made.
    pub fn with_metadata(self, metadata: BTreeMap<String, String>) -> Self {
        Self { items: ItemStack { metadata, ..self.items }, ..self }
    }

    pub fn items(&self) -> &ItemStack {
        &self.items
    }

    /// As many as it has, up to `quantity`.
    pub fn split_off(&mut self, quantity: u32) -> Self {
        let quantity = quantity.min(self.items.quantity);
        self.items.quantity -= quantity;
        Self { items: ItemStack { quantity, ..self.items.clone() }, from: self.from.clone(), ..*self }
    }

    /// The caller puts what this returns where it has said.
    #[must_use]
    pub fn hand_to(self, world: &mut World, keeper: Keeper) -> ItemStack {
        self.write_line(world, Some(keeper))
    }

    #[must_use]
    pub fn enclose(self, world: &mut World, addressee: impl Into<Bytes>) -> ItemStack {
        self.hand_to(world, Keeper::letter_to(addressee))
    }

    pub fn destroy(self, world: &mut World) {
        self.write_line(world, None);
    }

    fn write_line(self, world: &mut World, to: Option<Keeper>) -> ItemStack {
        let (&Tick { number, millis, .. }, trace) = (world.resource(), causes::current(world));
        let mut ledger = world.resource_mut::<Ledger>();
        let line = LedgerLine {
            tick: number,
            at_millis: millis,
            from: self.from,
            to,
            items: Some(self.items.clone()),
            reason: self.reason.into(),
            note: ledger.note.clone(),
            trace_id: trace.as_ref().map(names::trace_id).unwrap_or_default().into(),
            // The store numbers them.
            place: 0,
        };
        ledger.push(line);
        self.items
    }
}

impl Ledger {
    /// Those that a load has written belong to its first tick.
    pub fn take_lines(&mut self, tick: u64, millis: u64) -> Vec<LedgerLine> {
        for line in self.lines.iter_mut().take_while(|line| line.tick == 0) {
            (line.tick, line.at_millis) = (tick, millis);
        }
        take(&mut self.lines)
    }

    /// A letter that is delivered on the spot is left out, and so is a move that ends where it began.
    fn push(&mut self, mut line: LedgerLine) {
        if let Some(letter) = line.from.as_ref().filter(|from| from.kind() == KeeperKind::Letter) {
            let this_tick = self.lines.iter().rev().take(LOOK_BACK).take_while(|it| it.tick == line.tick);
            let encloses = |it: &LedgerLine| it.to.as_ref() == Some(letter) && it.items == line.items;
            if let Some(age) = this_tick.into_iter().position(encloses) {
                line = LedgerLine { to: line.to, ..self.lines.remove(self.lines.len() - 1 - age) };
            }
        }
        if line.from != line.to {
            self.lines.push(line);
        }
    }
}

/// The lines that `act` writes say which script, trade or grant it is.
pub fn noting<T>(world: &mut World, note: String, act: impl FnOnce(&mut World) -> T) -> T {
    let outer = replace(&mut world.resource_mut::<Ledger>().note, note);
    let outcome = act(world);
    world.resource_mut::<Ledger>().note = outer;
    outcome
}

/// Destroys all that something holds which is about to be no more.
pub fn write_off(world: &mut World, stock: &impl Stock, reason: Reason) {
    stock.for_each_stack(&mut |keeper, items| {
        Parcel::out_of(keeper.clone(), items.clone(), reason).destroy(world);
    });
}

/// An entity's bag, or the entity itself if it lies on the ground.
pub fn keeper(world: &World, entity: Entity) -> Keeper {
    let parts = world.entity(entity);
    let id = parts.part::<NetId>().0;
    if parts.contains::<GroundItem>() {
        return ground_at(id, parts.part::<Placement>().position);
    }
    match (parts.get::<Character>(), parts.get::<Npc>(), parts.get::<Prop>()) {
        (Some(character), ..) => Keeper::new(KeeperKind::Bag, id, &character.name),
        (_, Some(npc), _) => Keeper::new(KeeperKind::Npc, id, &npc.calling.archetype),
        (.., Some(Prop(prop))) => Keeper::of_prop(id.into(), prop),
        _ => Keeper::new(KeeperKind::Chest, id, ""),
    }
}

pub fn ground_at(id: EntityId, position: Vec3) -> Keeper {
    Keeper { position: point_message(position.xz()), ..Keeper::new(KeeperKind::Ground, id, "") }
}
