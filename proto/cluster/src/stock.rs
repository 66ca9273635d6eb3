//! Finds every item that exists in what is stored: in a container, or in a letter. Anything else is a copy.

use bytes::Bytes;
use marchland_protocol::{EntityKind, ItemStack};

use crate::{EntityRecord, Keeper, KeeperKind, Letter, Point, Record, letter::Body};

pub trait Stock {
    fn for_each_stack(&self, visit: &mut impl FnMut(&Keeper, &ItemStack));
}

impl Keeper {
    pub fn letter_to(addressee: impl Into<Bytes>) -> Self {
        Self { kind: KeeperKind::Letter.into(), id: addressee.into(), ..Self::default() }
    }
}

impl EntityRecord {
    /// What the ledger calls one of its containers.
    pub fn keeper(&self, container: KeeperKind) -> Keeper {
        let keeper =
            |kind: KeeperKind, name| Keeper { kind: kind.into(), id: self.id.clone(), name, position: None };
        let bag = match self.kind() {
            EntityKind::Player => keeper(KeeperKind::Bag, self.name.clone()),
            EntityKind::Npc | EntityKind::Enemy | EntityKind::Boss => {
                keeper(KeeperKind::Npc, self.class.clone())
            }
            _ if is_shared_record(&self.id) => {
                keeper(KeeperKind::Record, format!("{}/{}", self.class, self.name))
            }
            _ => keeper(KeeperKind::Chest, self.class.clone()),
        };
        match container {
            KeeperKind::Unspecified => bag,
            KeeperKind::Ground => Keeper {
                position: self.position.map(|it| Point { x: it.x, z: it.z }),
                ..keeper(container, String::new())
            },
            other => keeper(other, bag.name),
        }
    }
}

impl Stock for Record {
    fn for_each_stack(&self, visit: &mut impl FnMut(&Keeper, &ItemStack)) {
        self.entities.iter().for_each(|entity| entity.for_each_stack(visit));
        self.held.iter().chain(&self.unknown_letters).for_each(|letter| letter.for_each_stack(visit));
    }
}

impl Stock for EntityRecord {
    fn for_each_stack(&self, visit: &mut impl FnMut(&Keeper, &ItemStack)) {
        for container in self.containers.values() {
            let keeper = self.keeper(container.kind());
            container.slots.values().for_each(|items| visit(&keeper, items));
        }
        self.family.iter().for_each(|member| member.for_each_stack(visit));
    }
}

impl Stock for Letter {
    fn for_each_stack(&self, visit: &mut impl FnMut(&Keeper, &ItemStack)) {
        self.items.iter().for_each(|items| visit(&Keeper::letter_to(self.addressee.clone()), items));
        if let Some(Body::Arrival(entity)) = &self.body {
            entity.for_each_stack(visit);
        }
    }
}

/// Their ids are UUIDs of version 8. All others are of version 4.
pub fn is_shared_record(id: &[u8]) -> bool {
    id.get(6).is_some_and(|byte| byte >> 4 == 8)
}
