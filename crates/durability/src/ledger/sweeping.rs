//! Bounds the ledger's books. Any number of nodes may sweep at once.

use std::time::Duration;

use marchland_cluster_proto::LedgerEntry;
use marchland_store::{Batch, Cell, Outcome, Query};

use super::{BOOKS, indexes};
use crate::{Error, WorldStore, schema};

/// Small enough that no commit waits long behind it.
const ENTRIES_PER_BATCH: u64 = 128;

/// For each book.
#[derive(Clone, Copy)]
pub struct Retention {
    pub age: Duration,
    pub entries: u64,
}

impl WorldStore {
    pub async fn sweep_ledger(&self, retention: Retention) -> Result<(), Error> {
        for book in BOOKS {
            while self.sweep_oldest(book, retention).await? {}
        }
        Ok(())
    }

    /// Returns whether there may be more to do.
    async fn sweep_oldest(&self, book: &str, retention: Retention) -> Result<bool, Error> {
        let [head, seen_tail] =
            self.read([schema::ledger_head(book), schema::ledger_tail(book)].map(Query::Cell)).await?;
        let (head, tail): (u64, u64) =
            (schema::text(&head)?.unwrap_or(0), schema::text(&seen_tail)?.unwrap_or(0));
        let numbers = tail + 1..=head.min(tail + ENTRIES_PER_BATCH);
        let order =
            Vec::from_iter(numbers.clone().map(|number| Cell::new(schema::ledger_order(book), number)));
        let snapshot = self.store.read(&Vec::from_iter(order.iter().cloned().map(Query::Cell))).await?;

        let first_kept =
            format!("{:013}", snapshot.time.millis().saturating_sub(retention.age.as_millis() as u64));
        let keys =
            snapshot.answers.iter().map(|key| schema::text::<String>(key).ok().flatten().unwrap_or_default());
        let due = numbers
            .zip(keys)
            .take_while(|(number, key)| number + retention.entries <= head || *key < first_kept);
        let due = Vec::from_iter(due.map(|(_, key)| key));
        if due.is_empty() {
            return Ok(false);
        }

        let entries = self
            .store
            .read(&Vec::from_iter(due.iter().map(|key| Query::Cell(schema::ledger_entry(key)))))
            .await?;
        let mut batch = Batch::default();
        batch.expect(schema::ledger_tail(book), schema::raw(&seen_tail));
        batch.put(schema::ledger_tail(book), (tail + due.len() as u64).to_string());
        for ((key, place), entry) in due.iter().zip(order).zip(&entries.answers) {
            // One that cannot be read must not keep all later ones for ever.
            let entry: LedgerEntry = schema::message(entry).ok().flatten().unwrap_or_default();
            indexes(key, &entry)
                .chain([schema::ledger_entry(key), place])
                .for_each(|cell| _ = batch.delete(cell));
        }
        let is_swept = matches!(self.store.write(&batch).await?, Outcome::Written(_));
        Ok(is_swept && due.len() as u64 == ENTRIES_PER_BATCH)
    }
}
