//! Watches every write to the store. After each one, every entity must be in exactly one place, every item
//! and every member of a spawner must still exist once, each hen that has died must have left one feather,
//! the ledger's totals must be right, and only a region's latest loader may have written it.
//!
//! It counts by itself, to be a check on the product's own audit too.

use std::{
    collections::{BTreeMap, BTreeSet},
    hash::{DefaultHasher, Hash, Hasher},
};

use bytes::Bytes;
use marchland_cluster_proto::{
    EntityRecord, Grant, GrantReceipt, Letter, Record, letter::Body, stock::is_shared_record,
};
use marchland_protocol::{EntityKind, ItemStack};
use marchland_space::EntityId;
use marchland_store::{Batch, Cell, Write};
use marchland_value::codec;
use prost::Message;

use serde::Deserialize;

use super::{BERRIES_PER_BUSH, market::is_a_ware};
use crate::support::games::component;

/// How much there is of each item and kind of entity.
type Stock = BTreeMap<String, i64>;

#[derive(Default)]
pub struct Auditor {
    cells: BTreeMap<(String, String), Contents>,
    /// By region.
    loaders: BTreeMap<String, u64>,
    stock: Option<Stock>,
    /// By the ledger: what was made, less what was destroyed.
    totals: Stock,
    /// Every one that has ever been stored.
    hens: BTreeSet<Bytes>,
    violation: Option<String>,
    digest: DefaultHasher,
}

/// These three are the spawners' own, as they are stored.
#[derive(Deserialize)]
struct Slot {
    spawner: String,
    member: u32,
    #[serde(rename = "placement")]
    _placement: u32,
    #[serde(rename = "prop")]
    _prop: String,
    #[serde(rename = "shape")]
    _shape: u32,
}

#[derive(Deserialize)]
struct Vacancy {
    slot: Slot,
}

#[derive(Deserialize)]
struct Spawning {
    vacancies: Vec<Vacancy>,
}

#[derive(Default)]
struct Contents {
    entities: Vec<Bytes>,
    stock: Vec<(String, i64)>,
    items: Vec<ItemStack>,
    hens: Vec<Bytes>,
    /// A shared record has a helm or a bid.
    is_at_auction: bool,
}

impl Auditor {
    /// From now on, the stock must not change.
    pub fn take_stock(&mut self) {
        self.stock = Some(self.count());
    }

    /// The first, if there has been one.
    pub fn violation(&self) -> Option<&str> {
        self.violation.as_deref()
    }

    pub fn has_open_auctions(&self) -> bool {
        self.cells.values().any(|contents| contents.is_at_auction)
    }

    /// A helm's instance id for each mark that it has, in order.
    pub fn engravings(&self) -> Vec<String> {
        let mut all = Vec::from_iter(self.cells.values().flat_map(|it| &it.items).flat_map(|items| {
            let marks = items.metadata.get("marks").map_or(0, |marks| marks.parse().unwrap());
            (0..marks).map(|_| EntityId::try_from(&items.instance).unwrap().to_string())
        }));
        all.sort();
        all
    }

    pub fn digest(&self) -> u64 {
        self.digest.finish()
    }

    pub fn witness(&mut self, process: u64, batch: &Batch, numbers: &[u64]) {
        let (mut numbers, mut has_changed) = (numbers.iter(), false);
        for write in &batch.writes {
            let (cell, value) = match write {
                Write::Put(cell, value) => (cell.clone(), Some(value)),
                Write::Delete(cell) => (cell.clone(), None),
                Write::MarkUnless { .. } => continue,
                Write::Clear(_) | Write::Rename { .. } => unreachable!("only an import does that"),
                Write::Add(cell, _) if !["made", "destroyed"].contains(&cell.table.as_str()) => continue,
                Write::Add(Cell { table, field }, amount) => {
                    *self.totals.entry(field.clone()).or_default() +=
                        amount * if table == "made" { 1 } else { -1 };
                    has_changed = true;
                    continue;
                }
                Write::Append { table, value, .. } => {
                    (Cell::new(table, numbers.next().unwrap()), Some(value))
                }
            };
            (process, &cell.table, &cell.field, value).hash(&mut self.digest);
            has_changed |= self.apply(process, cell, value.cloned().unwrap_or_default());
        }
        if has_changed {
            self.check();
        }
    }

    /// Returns whether the cell can hold entities or items.
    fn apply(&mut self, process: u64, Cell { table, field }: Cell, value: Bytes) -> bool {
        let mut contents = Contents::default();
        match table.split_once(':').unwrap_or((&table, "")) {
            ("loads", _) => {
                self.loaders.insert(field, process);
                return false;
            }
            ("mailbox", _) => contents.add_letter(Letter::decode(value).unwrap()),
            ("grants", _) => contents.add_promise(GrantReceipt::decode(value).unwrap().grant.unwrap(), -1),
            (kind @ ("records" | "offline"), region) => {
                if kind == "records" && self.loaders[region] != process {
                    self.violation.get_or_insert(format!("{region} was written by a node that has lost it"));
                }
                let record = Record::decode(value).unwrap();
                for entity in record.entities {
                    // A page has some of its entity's items, and no more.
                    if field.contains('#') {
                        contents.add_containers(&entity)
                    } else {
                        contents.add_entity(entity)
                    }
                }
                let spawning =
                    record.resources.get("spawners").map(|it| codec::decode::<Spawning>(it).unwrap());
                spawning
                    .into_iter()
                    .flat_map(|it| it.vacancies)
                    .for_each(|it| contents.add_member(Some(it.slot)));
                record.held.into_iter().for_each(|letter| contents.add_letter(letter));
            }
            _ => return false,
        }
        self.hens.extend(contents.hens.iter().cloned());
        match contents.entities.is_empty() && contents.stock.is_empty() {
            true => self.cells.remove(&(table, field)),
            false => self.cells.insert((table, field), contents),
        };
        true
    }

    fn check(&mut self) {
        let mut seen = BTreeSet::new();
        if let Some(twice) = self.cells.values().flat_map(|it| &it.entities).find(|&id| !seen.insert(id)) {
            self.violation.get_or_insert(format!("entity {} is in two places", hex::encode(twice)));
        }
        let found = self.count();
        if let Some(stock) = self.stock.as_ref().filter(|&stock| *stock != found) {
            self.violation.get_or_insert(format!("the store holds {found:?}, and held {stock:?}"));
        }
        let mut missing = self.totals.clone();
        for items in self.cells.values().flat_map(|contents| &contents.items) {
            *missing.entry(items.item.clone()).or_default() -= i64::from(items.quantity);
        }
        if missing.values().any(|&amount| amount != 0) {
            self.violation.get_or_insert(format!("the ledger's totals are off by {missing:?}"));
        }
    }

    fn count(&self) -> Stock {
        let mut stock = Stock::from([("feather".into(), -(self.hens.len() as i64))]);
        for (thing, amount) in self.cells.values().flat_map(|contents| &contents.stock) {
            *stock.entry(thing.clone()).or_default() += amount;
        }
        stock.retain(|_, amount| *amount != 0);
        stock
    }
}

impl Contents {
    fn add_entity(&mut self, entity: EntityRecord) {
        self.entities.push(entity.id.clone());
        self.add_member(component(&entity, "spawner"));
        self.add_containers(&entity);
        match entity.kind() {
            EntityKind::Player => self.stock.push(("characters".into(), 1)),
            EntityKind::Object if entity.components.contains_key("depleted") => {
                self.stock.push(("berries".into(), -i64::from(BERRIES_PER_BUSH)))
            }
            _ if entity.class == "hen" => {
                self.hens.push(entity.id.clone());
                // A living hen still has its feather.
                self.stock
                    .push(("feather".into(), (component::<f32>(&entity, "health").unwrap() > 0.0).into()));
            }
            _ => {}
        }
        entity.family.into_iter().for_each(|member| self.add_entity(member));
    }

    fn add_containers(&mut self, entity: &EntityRecord) {
        let stacks = || entity.containers.values().flat_map(|it| it.slots.values());
        self.is_at_auction |= is_shared_record(&entity.id) && stacks().any(is_a_ware);
        self.add_items(stacks().cloned());
    }

    fn add_letter(&mut self, letter: Letter) {
        self.add_items(letter.items);
        match letter.body {
            Some(Body::Arrival(entity)) => self.add_entity(*entity),
            Some(Body::Grant(grant)) => self.add_promise(grant, 1),
            Some(Body::Plugin(it)) if it.name == "vacancy" => {
                self.add_member(Some(codec::decode::<Vacancy>(&it.data).unwrap().slot))
            }
            _ => {}
        }
    }

    /// The rats come and go with their instances.
    fn add_member(&mut self, slot: Option<Slot>) {
        self.stock.extend(
            slot.filter(|it| it.spawner != "rats").map(|it| (format!("{} {}", it.spawner, it.member), 1)),
        );
    }

    /// A grant's receipt cancels its letter, and later its items.
    fn add_promise(&mut self, grant: Grant, sign: i64) {
        self.stock.extend(grant.items.into_iter().map(|it| (it.item, sign * i64::from(it.quantity))));
    }

    fn add_items(&mut self, stacks: impl IntoIterator<Item = ItemStack>) {
        for items in stacks {
            self.stock.push((items.item.clone() + &hex::encode(&items.instance), items.quantity.into()));
            self.items.push(items);
        }
    }
}
