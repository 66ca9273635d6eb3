//! Opening a redb file for writing changes its bytes. This looks into one, and leaves them as they are.

use std::path::Path;

use async_trait::async_trait;
use marchland_clock::Time;
use redb::ReadOnlyDatabase;

use super::{FILE, cells, failed};
use crate::{Batch, Outcome, Query, Snapshot, Store, StoreError};

pub struct ReadOnlyStore(ReadOnlyDatabase);

impl ReadOnlyStore {
    /// `None` if the file is not there, is in use, or must first be recovered after a crash.
    pub fn open(folder: &Path) -> Option<Self> {
        ReadOnlyDatabase::open(folder.join(FILE)).ok().map(Self)
    }
}

#[async_trait]
impl Store for ReadOnlyStore {
    async fn read(&self, queries: &[Query]) -> Result<Snapshot, StoreError> {
        Ok(Snapshot { time: Time::default(), answers: cells::read(&self.0, queries).map_err(failed)? })
    }

    async fn write(&self, _: &Batch) -> Result<Outcome, StoreError> {
        Err(failed("it is open for reading only"))
    }
}
