//! The store in one redb file, for a world that runs in one process.

mod cells;
pub mod read_only;

use std::{
    fs, io, iter,
    path::{Path, PathBuf},
    sync::{Arc, RwLock},
    thread,
    time::{Duration, SystemTime},
};

use async_trait::async_trait;
use marchland_clock::Time;
use marchland_telemetry::{Parent, span};
use redb::{Database, DatabaseError, ReadTransaction, ReadableDatabase, backends::InMemoryBackend};
use tokio::{
    sync::{mpsc, oneshot},
    time::Instant,
};

use crate::{Batch, Frozen, Outcome, Page, Query, Snapshot, Store, StoreError};

const FILE: &str = "world.redb";
/// Writers wait when this many batches are queued.
const WRITE_QUEUE: usize = 256;
const CACHE_BYTES: usize = 64 << 20;
/// Opening the file after a failure reads all of it, so that is tried no more often.
const REOPEN_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("the data folder {0} is in use by another marchland; stop it, or choose another with --data")]
    Locked(PathBuf),
    #[error("cannot use {0} as the data folder: {1}")]
    Folder(PathBuf, io::Error),
    #[error("cannot open {0}: {1}")]
    File(PathBuf, DatabaseError),
}

type Job = (Batch, oneshot::Sender<Result<Outcome, StoreError>>);

/// redb refuses everything after an I/O error, such as a full disk, until its file is opened again. Meanwhile this
/// holds the error.
type Shared = RwLock<Result<Database, StoreError>>;

pub struct EmbeddedStore {
    database: Arc<Shared>,
    /// Absent in memory, where there is no disk to wait for.
    writer: Option<(mpsc::Sender<Job>, thread::JoinHandle<()>)>,
    opened: (Instant, Time),
}

impl EmbeddedStore {
    pub fn open(folder: &Path) -> Result<Self, OpenError> {
        fs::create_dir_all(folder).map_err(|cause| OpenError::Folder(folder.into(), cause))?;
        let file = folder.join(FILE);
        let database = match create(&file) {
            Ok(database) => Arc::new(RwLock::new(Ok(database))),
            Err(DatabaseError::DatabaseAlreadyOpen) => return Err(OpenError::Locked(folder.into())),
            Err(cause) => return Err(OpenError::File(file, cause)),
        };
        let (jobs, queue) = mpsc::channel(WRITE_QUEUE);
        let thread = thread::spawn({
            let database = Arc::clone(&database);
            move || write_in_groups(&database, &file, queue)
        });
        let now = Time::default() + SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        Ok(Self { database, writer: Some((jobs, thread)), opened: (Instant::now(), now) })
    }

    /// A store that forgets everything, starts its clock at `now` and uses no thread of its own, so
    /// that it can run on virtual time.
    pub fn in_memory(now: Time) -> Self {
        let database =
            Database::builder().create_with_backend(InMemoryBackend::new()).expect("memory does not fail");
        Self { database: Arc::new(RwLock::new(Ok(database))), writer: None, opened: (Instant::now(), now) }
    }
}

fn create(file: &Path) -> Result<Database, DatabaseError> {
    Database::builder().set_cache_size(CACHE_BYTES).create(file)
}

fn using<T>(
    database: &Shared,
    act: impl FnOnce(&Database) -> Result<T, redb::Error>,
) -> Result<T, StoreError> {
    act(database.read().unwrap().as_ref().map_err(StoreError::clone)?).map_err(failed)
}

/// Writes all waiting batches in one transaction, so that they share an fsync.
fn write_in_groups(database: &Shared, file: &Path, mut queue: mpsc::Receiver<Job>) {
    let mut closed_at = None::<Instant>;
    while let Some(first) = queue.blocking_recv() {
        let group = iter::once(first).chain(iter::from_fn(|| queue.try_recv().ok())).take(WRITE_QUEUE);
        let (batches, replies): (Vec<_>, Vec<_>) = group.unzip();
        if closed_at.take_if(|at| at.elapsed() >= REOPEN_INTERVAL).is_some() {
            let reopened = create(file).map_err(failed);
            *database.write().unwrap() = reopened;
        }
        let outcomes = using(database, |database| cells::write(database, &batches)).unwrap_or_else(|cause| {
            *database.write().unwrap() = Err(cause.clone());
            closed_at.get_or_insert_with(Instant::now);
            vec![Err(cause); batches.len()]
        });
        for (reply, outcome) in replies.into_iter().zip(outcomes) {
            // A writer that has stopped waiting is owed nothing.
            let _ = reply.send(outcome);
        }
    }
}

fn failed(cause: impl std::fmt::Display) -> StoreError {
    StoreError(format!("the embedded store: {cause}"))
}

#[async_trait]
impl Store for EmbeddedStore {
    async fn read(&self, queries: &[Query]) -> Result<Snapshot, StoreError> {
        let answers = using(&self.database, |database| cells::read(database, queries))?;
        Ok(Snapshot { time: self.opened.1 + self.opened.0.elapsed(), answers })
    }

    async fn scan(&self, table: &str, cursor: &str) -> Result<Page, StoreError> {
        using(&self.database, |database| cells::scan(&database.begin_read()?, table, cursor))
    }

    async fn freeze(&self, _: &[&str]) -> Result<Option<Box<dyn Frozen>>, StoreError> {
        let transaction = using(&self.database, |database| Ok(database.begin_read()?))?;
        Ok(Some(Box::new((transaction, self.opened.1 + self.opened.0.elapsed()))))
    }

    async fn write(&self, batch: &Batch) -> Result<Outcome, StoreError> {
        let Some((jobs, _)) = &self.writer else {
            return using(&self.database, |database| cells::write(database, std::slice::from_ref(batch)))?
                .remove(0);
        };
        let _span = span!(Parent::Current, "write", otel.kind = "client", db.system.name = "redb");
        let (reply, outcome) = oneshot::channel();
        jobs.send((batch.clone(), reply)).await.map_err(failed)?;
        outcome.await.map_err(failed)?
    }
}

#[async_trait]
impl Frozen for (ReadTransaction, Time) {
    fn time(&self) -> Time {
        self.1
    }

    async fn scan(&mut self, table: &str, cursor: &str) -> Result<Page, StoreError> {
        // Nothing else here would give a long reader's thread to others.
        tokio::task::consume_budget().await;
        cells::scan(&self.0, table, cursor).map_err(failed)
    }

    async fn close(self: Box<Self>) {}
}

impl Drop for EmbeddedStore {
    /// Waits for the writer, so that the file is closed and unlocked when this returns.
    fn drop(&mut self) {
        if let Some((jobs, thread)) = self.writer.take() {
            drop(jobs);
            let _ = thread.join();
        }
    }
}
