//! Finds every item that exists in what is stored. Copies, as in notices or of a partner's offer, do not count.

use bytes::Bytes;
use marchland_protocol::ItemStack;

use crate::{
    EntityRecord, Keeper, KeeperKind, Letter, Point, PropRecord, Record, entity_record::Role, letter::Body,
    task, trade_letter::Step,
};

pub trait Stock {
    fn for_each_stack(&self, visit: &mut impl FnMut(&Keeper, &ItemStack));
}

impl Keeper {
    pub fn new(kind: KeeperKind, id: impl Into<Bytes>, name: &str) -> Self {
        Self { kind: kind.into(), id: id.into(), name: name.into(), position: None }
    }

    pub fn letter_to(addressee: impl Into<Bytes>) -> Self {
        Self::new(KeeperKind::Letter, addressee, "")
    }

    pub fn of_prop(id: Bytes, prop: &PropRecord) -> Self {
        match is_shared_record(&id) {
            true => Self::new(KeeperKind::Record, id, &format!("{}/{}", prop.class, prop.key)),
            false => Self::new(KeeperKind::Chest, id, &prop.class),
        }
    }

    /// Another place of the same entity's.
    #[must_use]
    pub fn with_kind(&self, kind: KeeperKind) -> Self {
        Self { kind: kind.into(), ..self.clone() }
    }
}

impl Stock for Record {
    fn for_each_stack(&self, visit: &mut impl FnMut(&Keeper, &ItemStack)) {
        self.entities.iter().for_each(|entity| entity.for_each_stack(visit));
        self.held.iter().for_each(|letter| letter.for_each_stack(visit));
    }
}

impl Stock for EntityRecord {
    fn for_each_stack(&self, visit: &mut impl FnMut(&Keeper, &ItemStack)) {
        let keeper = |kind, name: &str| Keeper::new(kind, self.id.clone(), name);
        let bag = match &self.role {
            Some(Role::Character(character)) => {
                let escrow = character.trade.iter().filter(|it| !it.pledged).flat_map(|it| &it.own);
                for items in escrow.flat_map(|stance| &stance.items) {
                    visit(&keeper(KeeperKind::Escrow, &character.name), items);
                }
                keeper(KeeperKind::Bag, &character.name)
            }
            Some(Role::GroundItem(item)) => {
                let position = self.position.map(|it| Point { x: it.x, z: it.z });
                let ground = Keeper { position, ..keeper(KeeperKind::Ground, "") };
                item.stack.iter().for_each(|items| visit(&ground, items));
                ground
            }
            Some(Role::Npc(npc)) => keeper(KeeperKind::Npc, &npc.archetype),
            Some(Role::Prop(prop)) => Keeper::of_prop(self.id.clone(), prop),
            _ => keeper(KeeperKind::Chest, ""),
        };
        if let Some(inventory) = &self.inventory {
            inventory.slots.iter().flat_map(|slot| &slot.stack).for_each(|items| visit(&bag, items));
            inventory.waiting.iter().for_each(|items| visit(&bag.with_kind(KeeperKind::Waiting), items));
        }
        self.family.iter().for_each(|member| member.for_each_stack(visit));
    }
}

impl Stock for Letter {
    fn for_each_stack(&self, visit: &mut impl FnMut(&Keeper, &ItemStack)) {
        let mut enclosed = |addressee: &Bytes, stacks: &[ItemStack]| {
            stacks.iter().for_each(|items| visit(&Keeper::letter_to(addressee.clone()), items));
        };
        match &self.body {
            Some(Body::Arrival(entity)) => entity.for_each_stack(visit),
            Some(Body::Gift(gift)) => enclosed(&self.addressee, gift.items.as_slice()),
            Some(Body::Settlement(settlement)) => enclosed(&self.addressee, settlement.enclosed.as_slice()),
            Some(Body::HarvestEnded(ended)) => enclosed(&self.addressee, ended.items.as_slice()),
            Some(Body::Trade(trade)) => match &trade.step {
                Some(Step::Pledge(pledge)) => enclosed(&self.addressee, &pledge.enclosed),
                Some(Step::Verdict(verdict)) => enclosed(&self.addressee, &verdict.enclosed),
                _ => {}
            },
            Some(Body::Order(order)) => {
                for task in &order.tasks {
                    if let Some(task::Kind::Deliver(items)) = &task.kind {
                        enclosed(&order.target, std::slice::from_ref(items));
                    }
                }
            }
            _ => {}
        }
    }
}

/// Their ids are UUIDs of version 8. All others are of version 4.
pub fn is_shared_record(id: &[u8]) -> bool {
    id.get(6).is_some_and(|byte| byte >> 4 == 8)
}
