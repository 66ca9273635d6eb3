//! A region's dealings with the store, which run beside its ticks: one commit and one fetch at a time.

use std::{future::pending, time::Duration};

use futures_util::{FutureExt, future::BoxFuture};
use marchland_bus::{Network, Topic};
use marchland_cluster_proto::{Commit, Mail, Speech, TickInput, Whereabouts, envelope::Body};
use marchland_durability::{Committed, Fenced, Saved, Tenure, WorldStore};
use marchland_space::RegionId;
use metrics::{Histogram, histogram};
use tokio::time::Instant;
use tracing::Instrument;

use super::{mailbox::Mailbox, traces::CommitSpans};

/// A commit that has taken this long means that the store is away.
const AWAY_AFTER: Duration = Duration::from_secs(1);
/// And after this long, it is more than one slow sync.
const UNSAVED_AFTER: Duration = Duration::from_secs(3);

pub struct StoreLane {
    store: WorldStore,
    network: Network,
    region: RegionId,
    pub mailbox: Mailbox,
    /// Lent to the commit in flight.
    pub tenure: Option<Tenure>,
    commit: Option<BoxFuture<'static, Result<(Tenure, Committed), Fenced>>>,
    commit_started: Instant,
    commit_spans: Option<CommitSpans>,
    /// What is to be said once that has landed.
    speeches: Vec<Speech>,
    commit_seconds: Histogram,
    /// The answers that came with a commit that has landed since the last tick.
    landed: Option<Vec<Whereabouts>>,
    fetch: Option<BoxFuture<'static, Vec<Mail>>>,
}

impl StoreLane {
    pub fn new(store: WorldStore, network: Network, tenure: Tenure, saved: &Saved) -> Self {
        Self {
            store,
            network,
            region: tenure.region,
            mailbox: Mailbox::new(saved.mail_cursor, saved.mail_head),
            tenure: Some(tenure),
            commit: None,
            commit_started: Instant::now(),
            commit_spans: None,
            speeches: Vec::new(),
            commit_seconds: histogram!("marchland_commit_seconds"),
            landed: None,
            fetch: None,
        }
    }

    pub fn is_committing(&self) -> bool {
        self.commit.is_some()
    }

    pub fn is_stuck(&self) -> bool {
        self.is_committing() && self.commit_started.elapsed() >= UNSAVED_AFTER
    }

    /// Whether the next tick will learn where to send letters that the region holds.
    pub fn has_found_addressees(&self) -> bool {
        self.landed.as_ref().is_some_and(|found| !found.is_empty())
    }

    /// Fills in what a tick hears of its commits.
    pub fn brief(&mut self, input: &mut TickInput) {
        (input.landed, input.found) = (self.landed.is_some(), self.landed.take().unwrap_or_default());
        input.committing = self.is_committing();
        input.store_away = input.committing && self.commit_started.elapsed() >= AWAY_AFTER;
    }

    pub fn start_commit(&mut self, mut commit: Commit, spans: CommitSpans) {
        self.speeches = std::mem::take(&mut commit.speeches);
        let mut tenure = self.tenure.take().expect("a region cuts no commit while one is in flight");
        let store = self.store.clone();
        let commit =
            async move { store.commit(&mut tenure, commit).await.map(|committed| (tenure, committed)) };
        self.commit = Some(commit.instrument(spans.commit.clone()).boxed());
        (self.commit_started, self.commit_spans) = (Instant::now(), Some(spans));
    }

    pub fn fetch_missing_mail(&mut self) {
        if let (None, Some(numbers)) = (&self.fetch, self.mailbox.missing()) {
            let (store, region) = (self.store.clone(), self.region);
            // The next tick asks again, and the timekeeper reports an absent store.
            self.fetch =
                Some(async move { store.fetch_mail(region, numbers).await.unwrap_or_default() }.boxed());
        }
    }

    /// Waits until the commit or the fetch has ended; for ever, if there is neither. Safe to cancel.
    pub async fn progress(&mut self) -> Result<(), Fenced> {
        tokio::select! {
            biased;
            landed = outcome(&mut self.commit) => self.land(landed?),
            mail = outcome(&mut self.fetch) => mail.into_iter().for_each(|mail| self.mailbox.receive(mail)),
        }
        Ok(())
    }

    /// Safe to cancel.
    pub async fn finish_commit(&mut self) -> Result<(), Fenced> {
        while self.is_committing() {
            self.progress().await?;
        }
        Ok(())
    }

    /// Only now may the commit's letters be seen by anyone.
    fn land(&mut self, (tenure, committed): (Tenure, Committed)) {
        for posted in committed.posted {
            self.network.send(Topic::Inbox(posted.region), Body::Mail(posted.mail));
        }
        for speech in self.speeches.drain(..) {
            let topic = if speech.worldwide { Topic::Gateways } else { Topic::Chat(self.region.zone) };
            self.network.send(topic, Body::Speech(speech));
        }
        self.commit_seconds.record(self.commit_started.elapsed());
        (self.landed, self.tenure, self.commit_spans) = (Some(committed.found), Some(tenure), None);
    }
}

/// Waits for the job in `slot` and empties it; waits for ever if it is empty. Safe to cancel.
async fn outcome<T>(slot: &mut Option<BoxFuture<'static, T>>) -> T {
    let Some(job) = slot else { return pending().await };
    let outcome = job.await;
    *slot = None;
    outcome
}
