//! Counts all that exists at one instant, and holds it against the ledger's totals of that instant.

use std::collections::BTreeMap;

use bytes::Bytes;
use marchland_clock::Time;
use marchland_cluster_proto::{Keeper, KeeperKind, Letter, Record, stock::Stock};
use marchland_space::EntityId;
use marchland_store::{Fields, Query, parse_counter};

use crate::{
    BackupFile, Error, WorldStore,
    schema::{self, Stored},
    set_aside,
};

#[derive(Debug, Default)]
pub struct Audit {
    pub taken_at: Time,
    /// By item.
    pub balances: BTreeMap<String, Balance>,
    /// Each instance that exists more than once, with its item and where.
    pub duplicates: BTreeMap<EntityId, (String, Vec<Keeper>)>,
    /// What could not be counted, and why.
    pub unreadable: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Balance {
    pub made: u64,
    pub destroyed: u64,
    pub found: BTreeMap<KeeperKind, u64>,
}

impl Balance {
    /// How many more exist than should.
    pub fn surplus(&self) -> i64 {
        (self.found.values().sum::<u64>() + self.destroyed).wrapping_sub(self.made).cast_signed()
    }
}

impl WorldStore {
    /// How many of each item exist, by the ledger's totals.
    pub async fn stock(&self) -> Result<BTreeMap<String, u64>, Error> {
        let [made, destroyed] =
            self.read([schema::MADE, schema::DESTROYED].map(|it| Query::Table(it.into()))).await?;
        let counts =
            |table: Fields| table.into_iter().map(|(item, count)| (item, parse_counter(&count).unwrap_or(0)));
        let mut stock = BTreeMap::from_iter(counts(made));
        counts(destroyed)
            .for_each(|(item, count)| _ = stock.entry(item).and_modify(|it| *it = it.saturating_sub(count)));
        Ok(stock)
    }
}

impl Audit {
    pub fn of(BackupFile(world): &BackupFile) -> Self {
        let mut audit = Self { taken_at: Time::from_micros(world.taken_at_micros), ..Self::default() };
        for (table, cells) in &world.tables {
            for cell in cells.fields.iter().map(|(field, value)| (field.clone(), value.clone())) {
                match table.split(':').next().unwrap_or_default() {
                    schema::RECORDS | schema::OFFLINE => audit.count::<Record>(&cell),
                    schema::SET_ASIDE if set_aside::is_a_record(&cell.0) => audit.count::<Record>(&cell),
                    schema::MAILBOX | schema::SET_ASIDE => audit.count::<Letter>(&cell),
                    schema::MADE => audit.balance(&cell.0).made = parse_counter(&cell.1).unwrap_or(0),
                    schema::DESTROYED => {
                        audit.balance(&cell.0).destroyed = parse_counter(&cell.1).unwrap_or(0)
                    }
                    _ => break,
                }
            }
        }
        audit.duplicates.retain(|_, (_, keepers)| keepers.len() > 1);
        audit
    }

    pub fn is_clean(&self) -> bool {
        self.duplicates.is_empty()
            && self.unreadable.is_empty()
            && self.balances.values().all(|it| it.surplus() == 0)
    }

    fn balance(&mut self, item: &str) -> &mut Balance {
        self.balances.entry(item.into()).or_default()
    }

    fn count<T: Stored + Stock>(&mut self, cell: &(String, Bytes)) {
        let stock = match schema::decode::<T>(cell) {
            Ok(stock) => stock,
            Err(cause) => return self.unreadable.push(cause.to_string()),
        };
        stock.for_each_stack(&mut |keeper, items| {
            *self.balance(&items.item).found.entry(keeper.kind()).or_default() += u64::from(items.quantity);
            if let Ok(instance) = EntityId::try_from(&items.instance) {
                let (_, keepers) =
                    self.duplicates.entry(instance).or_insert_with(|| (items.item.clone(), Vec::new()));
                keepers.push(keeper.clone());
            }
        });
    }
}
