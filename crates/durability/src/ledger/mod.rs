//! The ledger in the store: totals, which are kept for good, and two books of entries, which are swept.

mod audit;
mod history;
mod sweeping;

use std::collections::{BTreeMap, BTreeSet};

use marchland_cluster_proto::{FORMAT, LedgerEntry, LedgerLine, Reason};
use marchland_space::EntityId;
use marchland_store::{Batch, Cell};
use prost::Message;

pub use self::{
    audit::{Audit, Balance},
    history::{History, HistoryQuery},
    sweeping::Retention,
};
use crate::{Tenure, schema};

/// Each has its own retention, so that a busy hour of harvesting does not push out the story of a sword.
const BOOKS: [&str; 2] = ["common", "precious"];

/// Call it after the batch's letters, whose numbers must come first.
pub(crate) fn write(batch: &mut Batch, tenure: &Tenure, lines: Vec<LedgerLine>) {
    let mut totals = BTreeMap::<_, u64>::new();
    for (line, items) in lines.iter().filter_map(|line| Some((line, line.items.as_ref()?))) {
        let tables =
            [line.from.is_none().then_some(schema::MADE), line.to.is_none().then_some(schema::DESTROYED)];
        for table in tables.into_iter().flatten() {
            *totals.entry((table, &items.item)).or_default() += u64::from(items.quantity);
        }
    }
    totals.into_iter().for_each(|((table, item), amount)| _ = batch.add(Cell::new(table, item), amount));

    let (precious, common): (Vec<_>, Vec<_>) = lines.into_iter().partition(is_precious);
    for (book, lines) in BOOKS.into_iter().zip([common, precious]) {
        let Some(millis) = lines.last().map(|line| line.at_millis) else { continue };
        let Tenure { region, load, commits, .. } = tenure;
        let key = format!("{millis:013}.{region}.{}.{commits}.{book}", load.epoch);
        let entry = LedgerEntry { format: FORMAT, region: region.to_string(), lines };
        indexes(&key, &entry).for_each(|cell| _ = batch.put(cell, ""));
        batch.put(schema::ledger_entry(&key), entry.encode_to_vec());
        batch.append(schema::ledger_head(book), schema::ledger_order(book), key);
    }
}

fn is_precious(line: &LedgerLine) -> bool {
    matches!(line.reason(), Reason::Trade | Reason::Grant)
        || line.items.iter().any(|it| !it.instance.is_empty())
}

/// Its keepers, and its item if that has an id.
fn subjects(line: &LedgerLine) -> impl Iterator<Item = EntityId> {
    let keepers = line.from.iter().chain(&line.to).map(|keeper| &keeper.id);
    keepers.chain(line.items.iter().map(|items| &items.instance)).flat_map(EntityId::try_from)
}

fn indexes(key: &str, entry: &LedgerEntry) -> impl Iterator<Item = Cell> {
    let subjects = BTreeSet::from_iter(entry.lines.iter().flat_map(subjects));
    subjects.into_iter().map(move |subject| Cell::new(schema::history(subject), key))
}
