//! Feeds a loaded region its ticks and carries out what they return. A tick never waits for the store
//! or the bus: commits and fetches run beside it, and their results are inputs to a later tick.

use std::{future::pending, sync::Arc, time::Duration};

use futures_util::{FutureExt, future::BoxFuture};
use marchland_bus::{Received, Topic};
use marchland_clock::{TickRate, Time};
use marchland_cluster_proto::{BorderStrip, Commit, Mail, envelope::Body};
use marchland_durability::{Committed, Fenced, Tenure};
use marchland_replication::paginate;
use marchland_simulation::{Region, TickInput, TickOutput};
use marchland_space::RegionId;
use tokio::{
    sync::{mpsc, watch},
    time::Instant,
};
use tokio_util::sync::CancellationToken;

use super::{News, mailbox::Mailbox, meters::Meters};
use crate::{ZoneNode, physics::Link};

/// A late region makes up this many ticks and skips the rest, so that overload cannot spiral.
const CATCH_UP_TICKS: u64 = 3;
/// Gateways that watch say so every second.
const WATCH_TIMEOUT: Duration = Duration::from_secs(3);
/// The share of a tick that physics gets to answer in.
const PHYSICS_SHARE: f32 = 0.2;

#[derive(Debug)]
pub enum Ending {
    Asleep,
    Stopped,
    Fenced,
}

pub struct Runner {
    seams: Arc<ZoneNode>,
    id: RegionId,
    epoch: u64,
    rate: TickRate,
    region: Region,
    last_tick: u64,
    frames_sent: u64,
    /// What has come for the next tick.
    input: TickInput,
    loaded_at: Time,
    last_watched: Time,
    inbox: mpsc::Receiver<Received>,
    news: watch::Receiver<News>,
    mailbox: Mailbox,
    physics: Link,
    /// Lent to the commit in flight.
    tenure: Option<Tenure>,
    commit: Option<BoxFuture<'static, Result<(Tenure, Committed), Fenced>>>,
    fetch: Option<BoxFuture<'static, Vec<Mail>>>,
    meters: Meters,
}

impl Runner {
    pub fn new(
        seams: Arc<ZoneNode>,
        region: Region,
        tenure: Tenure,
        mailbox: Mailbox,
        inbox: mpsc::Receiver<Received>,
        news: watch::Receiver<News>,
    ) -> Self {
        let (rate, now) = (TickRate(seams.game.tick_rate), seams.clock.now());
        Self {
            id: tenure.region,
            epoch: tenure.load.epoch,
            rate,
            last_tick: rate.tick_at(now),
            frames_sent: 0,
            input: TickInput { keyframe: true, ..TickInput::default() },
            loaded_at: now,
            last_watched: Time::default(),
            inbox,
            news,
            mailbox,
            physics: Link::new(Arc::clone(&seams.physics)),
            tenure: Some(tenure),
            commit: None,
            fetch: None,
            meters: Meters::new(&region.census()),
            region,
            seams,
        }
    }

    pub async fn run(mut self, stop: CancellationToken) -> Ending {
        self.serve(stop).await.unwrap_or_else(|Fenced| {
            tracing::warn!(epoch = self.epoch, "another node has loaded the region");
            Ending::Fenced
        })
    }

    async fn serve(&mut self, stop: CancellationToken) -> Result<Ending, Fenced> {
        let clock = self.seams.clock.clone();
        self.fetch_missing_mail();
        loop {
            let tick = self.rate.next_tick(self.last_tick, clock.now(), CATCH_UP_TICKS);
            tokio::select! {
                biased;
                landed = outcome(&mut self.commit) => self.land(landed?),
                mail = outcome(&mut self.fetch) => mail.into_iter().for_each(|mail| self.mailbox.receive(mail)),
                () = stop.cancelled() => return self.save_and_stop(tick).await,
                () = clock.sleep_towards(self.rate.start_of(tick)) => {
                    if clock.now() >= self.rate.start_of(tick) {
                        self.tick(tick).await?;
                        if self.try_to_sleep().await {
                            return Ok(Ending::Asleep);
                        }
                    }
                }
            }
        }
    }

    async fn tick(&mut self, tick: u64) -> Result<(), Fenced> {
        let (started, now) = (Instant::now(), self.seams.clock.now());
        self.gather(now)?;
        let input = TickInput {
            tick,
            mail: self.mailbox.take_next(),
            watched: now - self.last_watched < WATCH_TIMEOUT,
            empty_scene: self.physics.maintain(now),
            ..std::mem::take(&mut self.input)
        };
        let mut response = None;
        if let Some(request) = self.region.begin(input) {
            response = self.physics.ask(request, self.rate.period().mul_f32(PHYSICS_SHARE)).await;
            if response.is_some() { &self.meters.physics_answers } else { &self.meters.physics_misses }
                .increment(1);
        }
        let output = self.region.finish(response);
        self.publish(output);
        self.fetch_missing_mail();

        self.meters.skipped_ticks.increment(tick.saturating_sub(self.last_tick + 1));
        self.meters.count_entities(&self.region.census());
        self.meters.tick_seconds.record(started.elapsed());
        self.last_tick = tick;
        // A region that is behind never sleeps, and must still let others on this thread run.
        tokio::task::yield_now().await;
        Ok(())
    }

    /// Reads all that has come since the last tick. Nothing needs to wake the region in between.
    fn gather(&mut self, now: Time) -> Result<(), Fenced> {
        let news = *self.news.borrow();
        if news.epoch > self.epoch {
            return Err(Fenced);
        }
        self.mailbox.learn_head(news.mail_head);
        for _ in 0..self.inbox.len() {
            let Ok(received) = self.inbox.try_recv() else { break };
            match (received.topic, received.open()) {
                (Topic::Border(neighbour), Some(Body::BorderStrip(strip))) => {
                    self.input.strips.push((neighbour, strip))
                }
                (_, Some(Body::Mail(mail))) => self.mailbox.receive(mail),
                (_, Some(Body::InputBatch(batch))) => {
                    self.last_watched = now;
                    self.input.keyframe |= batch.wants_keyframe;
                    self.input.players.extend(batch.players);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn publish(&mut self, TickOutput { frame, strip, commit }: TickOutput) {
        let network = &self.seams.network;
        self.frames_sent += 1;
        paginate(&frame, self.epoch, self.frames_sent)
            .for_each(|page| network.send(Topic::Frames(self.id), Body::FramePage(page)));
        if let Some(strip) = strip {
            network
                .send(Topic::Border(self.id), Body::BorderStrip(BorderStrip { epoch: self.epoch, ..strip }));
        }
        if let Some(commit) = commit {
            self.start_commit(commit);
        }
        self.meters.handoffs.increment(frame.handoffs.len() as u64);
        self.meters.keyframes.increment(frame.keyframe.into());
    }

    fn start_commit(&mut self, commit: Commit) {
        let mut tenure = self.tenure.take().expect("a region cuts no commit while one is in flight");
        let (store, seconds, started) =
            (self.seams.store.clone(), self.meters.commit_seconds.clone(), Instant::now());
        let commit = async move {
            let committed = store.commit(&mut tenure, commit).await?;
            seconds.record(started.elapsed());
            Ok((tenure, committed))
        };
        self.commit = Some(commit.boxed());
    }

    /// Only now may the commit's letters be seen by anyone.
    fn land(&mut self, (tenure, committed): (Tenure, Committed)) {
        for posted in committed.posted {
            self.seams.network.send(Topic::Inbox(posted.region), Body::Mail(posted.mail));
        }
        (self.tenure, self.input.committed) = (Some(tenure), Some(committed.found));
    }

    fn fetch_missing_mail(&mut self) {
        if let (None, Some(numbers)) = (&self.fetch, self.mailbox.missing()) {
            let (store, id) = (self.seams.store.clone(), self.id);
            let fetch = async move {
                let mail = store.fetch_mail(id, numbers).await;
                mail.inspect_err(|cause| tracing::warn!(%cause, "mail could not be fetched"))
                    .unwrap_or_default()
            };
            self.fetch = Some(fetch.boxed());
        }
    }

    /// This does wait for the store, but with nobody in the region and nobody looking.
    async fn try_to_sleep(&mut self) -> bool {
        let unseen = self.seams.clock.now() - self.last_watched.max(self.loaded_at);
        // Twice the timeout: NPCs stop at the first, and their last poses are saved before the second.
        let idle = unseen > 2 * WATCH_TIMEOUT && self.mailbox.depth() == 0 && self.region.may_sleep();
        let Some(tenure) = self.tenure.take_if(|_| idle) else { return false };
        self.tenure = self.seams.store.sleep(tenure).await;
        self.tenure.is_none()
    }

    /// Runs one last tick, early, whose commit holds every pose.
    async fn save_and_stop(&mut self, tick: u64) -> Result<Ending, Fenced> {
        self.finish_commit().await?;
        self.input.save_everything = true;
        self.tick(tick).await?;
        self.finish_commit().await?;
        Ok(Ending::Stopped)
    }

    async fn finish_commit(&mut self) -> Result<(), Fenced> {
        if let Some(commit) = self.commit.take() {
            self.land(commit.await?);
        }
        Ok(())
    }
}

/// Waits for the job in `slot` and empties it; waits for ever if it is empty. Safe to cancel.
async fn outcome<T>(slot: &mut Option<BoxFuture<'static, T>>) -> T {
    let Some(job) = slot else { return pending().await };
    let outcome = job.await;
    *slot = None;
    outcome
}
