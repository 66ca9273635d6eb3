//! Commits, mailboxes, the ledger, leases and accounts, written once above the store seam. Internal: no stable API.

mod accounts;
mod backup;
mod characters;
mod commits;
mod grants;
mod identity;
mod leases;
mod ledger;
mod mail;
mod names;
mod releases;
mod roster;
mod sanctions;
mod schema;
mod set_aside;
mod tenure;
mod timekeeper;

use std::{sync::Arc, time::Duration};

use marchland_clock::Time;
use marchland_cluster_proto::FORMAT;
use marchland_store::{Fields, Query, Store, StoreError};
use tokio::time::{Instant, sleep_until};

pub use crate::{
    accounts::{Admission, Applicant, Holder, Presence, Visit, replaced},
    backup::{BackupError, BackupFile, Contents},
    characters::StoredCharacter,
    commits::{Committed, Fenced},
    leases::{NodeId, Survey},
    ledger::{Audit, Balance, History, HistoryQuery, Retention},
    mail::Posted,
    names::Name,
    roster::{Recruit, RosterChange},
    sanctions::{Penalty, Term},
    set_aside::SetAside,
    tenure::{Saved, Tenure},
    timekeeper::Timekeeper,
};

/// The pause before asking again when the store has not answered.
const RETRY: Duration = Duration::from_millis(100);
const POLL_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("the stored {what} cannot be read: {cause}")]
    Unreadable { what: String, cause: String },
    #[error("the stored {what} has format {found}, and this version reads {FORMAT}")]
    Format { what: String, found: u32 },
    #[error("its zone nodes run at {running} ticks a second, and this game has tick_rate = {wanted}")]
    OtherTickRate { running: u32, wanted: u32 },
    #[error("the stored world was made with {key} = {stored}, and this game has {wanted}")]
    OtherWorld { key: String, stored: String, wanted: String },
}

/// The store has answered, and this is what the client is told.
pub type Verdict<T> = Result<T, marchland_protocol::Error>;

/// Everything that one world keeps.
#[derive(Clone)]
pub struct WorldStore {
    store: Arc<dyn Store>,
    opened: Instant,
}

impl WorldStore {
    pub fn new(store: Arc<dyn Store>) -> Self {
        Self { store, opened: Instant::now() }
    }

    /// Whatever a process polls the store for, it does at the same moments. Waking up is most of what that costs.
    pub async fn next_poll(&self) {
        let polls = self.opened.elapsed().div_duration_f64(POLL_INTERVAL) as u32;
        sleep_until(self.opened + POLL_INTERVAL * (polls + 1)).await;
    }

    /// By the store's own clock.
    pub async fn now(&self) -> Result<Time, Error> {
        Ok(self.store.read(&[]).await?.time)
    }

    async fn read<const N: usize>(&self, queries: [Query; N]) -> Result<[Fields; N], Error> {
        let mut answers = self.store.read(&queries).await?.answers.into_iter();
        Ok(queries.map(|_| answers.next().unwrap_or_default()))
    }
}

/// Repeats `attempt` until the store answers. Dropping the future is the way to give up.
async fn persistently<T, F: Future<Output = Result<T, StoreError>>>(mut attempt: impl FnMut() -> F) -> T {
    let mut reported = false;
    loop {
        match attempt().await {
            Ok(answer) => return answer,
            Err(cause) if !reported => tracing::warn!(%cause, "retrying until the store answers"),
            Err(_) => {}
        }
        reported = true;
        tokio::time::sleep(RETRY).await;
    }
}
