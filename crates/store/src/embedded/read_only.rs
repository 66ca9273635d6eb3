//! Opening a redb file for writing changes its bytes. This looks into one, and leaves them as they are.

use std::{fs::File, io, path::Path};

use async_trait::async_trait;
use marchland_clock::Time;
use redb::{Database, DatabaseError, ReadOnlyDatabase, ReadableDatabase, backends::FileBackend};

use super::{FILE, cells, failed};
use crate::{Batch, Frozen, Outcome, Page, Query, Snapshot, Store, StoreError};

pub struct ReadOnlyStore(Box<dyn ReadableDatabase + Send + Sync>);

impl ReadOnlyStore {
    /// `None` if the file is not there, is in use, or cannot be read.
    pub fn open(folder: &Path) -> Option<Self> {
        match ReadOnlyDatabase::open(folder.join(FILE)) {
            Ok(database) => Some(Self(Box::new(database))),
            Err(DatabaseError::RepairAborted) => Some(Self(Box::new(repaired_copy(folder)?))),
            Err(_) => None,
        }
    }
}

/// A file that a crash has left cannot be read until it is repaired.
fn repaired_copy(folder: &Path) -> Option<Database> {
    let mut copy = tempfile::tempfile_in(folder).ok()?;
    io::copy(&mut File::open(folder.join(FILE)).ok()?, &mut copy).ok()?;
    Database::builder().create_with_backend(FileBackend::new(copy)).ok()
}

#[async_trait]
impl Store for ReadOnlyStore {
    async fn read(&self, queries: &[Query]) -> Result<Snapshot, StoreError> {
        Ok(Snapshot { time: Time::default(), answers: cells::read(&*self.0, queries).map_err(failed)? })
    }

    async fn scan(&self, table: &str, cursor: &str) -> Result<Page, StoreError> {
        cells::scan(&self.0.begin_read().map_err(failed)?, table, cursor).map_err(failed)
    }

    async fn freeze(&self, _: &[&str]) -> Result<Option<Box<dyn Frozen>>, StoreError> {
        Ok(Some(Box::new((self.0.begin_read().map_err(failed)?, Time::default()))))
    }

    async fn write(&self, _: &Batch) -> Result<Outcome, StoreError> {
        Err(failed("it is open for reading only"))
    }
}
