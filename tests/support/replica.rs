//! A replica that lags, for the store on virtual time. A failover undoes what it has not had yet.

use std::{collections::VecDeque, time::Duration};

use futures_util::FutureExt;
use marchland_store::{Batch, Cell, Outcome, Query, Store, StoreError, Write};
use tokio::time::Instant;

pub type Witness = dyn FnMut(u64, &Batch, &[u64]) + Send;

#[derive(Default)]
pub struct Replica {
    pub lag: Duration,
    pub failovers: u32,
    /// It is told of each write as the replica gets it.
    pub witness: Option<Box<Witness>>,
    under_way: VecDeque<Unreplicated>,
}

struct Unreplicated {
    arrives_at: Instant,
    process: u64,
    batch: Batch,
    numbers: Vec<u64>,
    undo: Batch,
}

impl Replica {
    pub fn is_in_step(&self) -> bool {
        self.lag.is_zero() && self.under_way.is_empty()
    }

    /// When it has all that the primary has now.
    pub fn caught_up_at(&self) -> Option<Instant> {
        self.under_way.back().map(|it| it.arrives_at)
    }

    /// Only a store in memory can do this, since it answers at once.
    pub fn write_ahead(
        &mut self,
        primary: &dyn Store,
        process: u64,
        batch: &Batch,
    ) -> Result<Outcome, StoreError> {
        let cells = Vec::from_iter(batch.writes.iter().map(|write| match write {
            Write::Put(cell, _)
            | Write::Delete(cell)
            | Write::MarkUnless { cell, .. }
            | Write::Add(cell, _)
            | Write::Append { counter: cell, .. } => cell.clone(),
            _ => panic!("it cannot undo {write:?}"),
        }));
        let before = at_once(primary.read(&Vec::from_iter(cells.iter().cloned().map(Query::Cell))))?.answers;
        let outcome = at_once(primary.write(batch))?;
        if let Outcome::Written(numbers) = outcome.clone() {
            let mut undo = Batch::default();
            for (cell, mut fields) in cells.into_iter().zip(before) {
                undo.writes.push(
                    fields.pop().map_or(Write::Delete(cell.clone()), |(_, value)| Write::Put(cell, value)),
                );
            }
            let appended = batch
                .writes
                .iter()
                .filter_map(|it| if let Write::Append { table, .. } = it { Some(table) } else { None });
            appended.zip(&numbers).for_each(|(table, number)| _ = undo.delete(Cell::new(table, number)));
            let arrives_at = self.caught_up_at().into_iter().fold(Instant::now() + self.lag, Instant::max);
            self.under_way.push_back(Unreplicated {
                arrives_at,
                process,
                batch: batch.clone(),
                numbers,
                undo,
            });
        }
        Ok(outcome)
    }

    pub fn catch_up(&mut self) {
        while let Some(write) = self.under_way.pop_front_if(|it| it.arrives_at <= Instant::now()) {
            self.witness.iter_mut().for_each(|witness| witness(write.process, &write.batch, &write.numbers));
        }
    }

    pub fn take_over(&mut self, primary: &dyn Store) {
        self.catch_up();
        self.under_way.drain(..).rev().for_each(|write| _ = at_once(primary.write(&write.undo)).unwrap());
        (self.lag, self.failovers) = (Duration::ZERO, self.failovers + 1);
    }
}

fn at_once<T>(future: impl Future<Output = T>) -> T {
    future.now_or_never().expect("the store is in memory")
}
