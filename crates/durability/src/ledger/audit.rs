//! Counts all that exists at one instant, and holds it against the ledger's totals of that instant.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use marchland_clock::Time;
use marchland_cluster_proto::{Keeper, KeeperKind, Letter, Record, stock::Stock};
use marchland_protocol::ItemStack;
use marchland_space::EntityId;
use marchland_store::{Fields, Query, family_of, parse_counter};

use crate::{Contents, Error, FrozenWorld, WorldStore, schema, set_aside};

/// The tables that can hold items, and the totals.
const FAMILIES: [&str; 6] =
    [schema::RECORDS, schema::OFFLINE, schema::MAILBOX, schema::SET_ASIDE, schema::MADE, schema::DESTROYED];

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
    /// It keeps 8 bytes of each instance. Only if two of those are alike does it read the world again, to see whose they are.
    pub async fn of(world: &mut FrozenWorld, mut report: impl FnMut(&Contents)) -> Result<Self, Error> {
        let (mut audit, mut digests) =
            (Self { taken_at: world.contents.taken_at, ..Self::default() }, Vec::new());
        world.rewind(|family| FAMILIES.contains(&family)).await?;
        while let Some((table, cells)) = world.next_page().await? {
            for cell in &cells {
                let total = || parse_counter(&cell.1).unwrap_or(0);
                match table.as_str() {
                    schema::MADE => audit.balance(&cell.0).made = total(),
                    schema::DESTROYED => audit.balance(&cell.0).destroyed = total(),
                    _ => {
                        let counted = each_stack(&table, cell, &mut |keeper, items| {
                            *audit.balance(&items.item).found.entry(keeper.kind()).or_default() +=
                                u64::from(items.quantity);
                            digests.extend(EntityId::try_from(&items.instance).map(digest));
                        });
                        audit.unreadable.extend(counted.err().map(|cause| cause.to_string()));
                    }
                }
            }
            report(&world.contents);
        }
        digests.sort_unstable();
        let suspects =
            BTreeSet::from_iter(digests.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0]));
        world.rewind(|family| !suspects.is_empty() && FAMILIES[..4].contains(&family)).await?;
        while let Some((table, cells)) = world.next_page().await? {
            for cell in &cells {
                let _ = each_stack(&table, cell, &mut |keeper, items| {
                    if let Some(instance) =
                        EntityId::try_from(&items.instance).ok().filter(|&it| suspects.contains(&digest(it)))
                    {
                        audit
                            .duplicates
                            .entry(instance)
                            .or_insert((items.item.clone(), Vec::new()))
                            .1
                            .push(keeper.clone());
                    }
                });
            }
            report(&world.contents);
        }
        audit.duplicates.retain(|_, (_, keepers)| keepers.len() > 1);
        Ok(audit)
    }

    pub fn is_clean(&self) -> bool {
        self.duplicates.is_empty()
            && self.unreadable.is_empty()
            && self.balances.values().all(|it| it.surplus() == 0)
    }

    fn balance(&mut self, item: &str) -> &mut Balance {
        self.balances.entry(item.into()).or_default()
    }
}

fn digest(instance: EntityId) -> u64 {
    let (high, low) = instance.0.as_u64_pair();
    high ^ low
}

fn each_stack(
    table: &str,
    cell: &(String, Bytes),
    visit: &mut impl FnMut(&Keeper, &ItemStack),
) -> Result<(), Error> {
    match family_of(table) == schema::MAILBOX
        || (table == schema::SET_ASIDE && !set_aside::is_a_record(&cell.0))
    {
        true => schema::decode::<Letter>(cell).map(|letter| letter.for_each_stack(visit)),
        false => schema::decode::<Record>(cell).map(|record| record.for_each_stack(visit)),
    }
}
