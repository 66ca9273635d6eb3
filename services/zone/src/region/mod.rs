//! The life of one region on this node. Waking, failover, a planned move, a new version of the game and the
//! reload after a panic or a hang all load it in the same way; it ends by sleeping, moving on, being halted or being fenced out.

mod lent;
mod mailbox;
mod posts;
mod probes;
mod quarantine;
mod recent_ticks;
mod retired;
mod runner;
mod script_log;
mod store_lane;
mod strips;
mod suspect_commands;
mod throttle;
mod traces;
mod vitals;

use std::{collections::BTreeMap, panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures_util::FutureExt;
use marchland_bus::{Inbox, Received, Subscription, Topic};
use marchland_clock::Time;
use marchland_cluster_proto::{
    BorderStrip, Breaker, MoveReady, MoveReason, Recall, TraceContext, envelope::Body,
};
use marchland_durability::{Error, NodeId};
use marchland_game::{Dice, Game};
use marchland_kernel::region::{LoadError, PreparedRegion, Region};
use marchland_scripts::KillSwitch;
use marchland_space::RegionId;
use marchland_telemetry::{Parent, Traced, span};
use tokio::{
    sync::{mpsc, watch},
    task::yield_now,
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

pub use self::vitals::Vitals;
use self::{
    quarantine::{Quarantine, Suspect},
    runner::{Runner, Stop},
    store_lane::StoreLane,
    suspect_commands::SuspectCommands,
};
use crate::{
    ZoneNode,
    physics::Link,
    workers::{Hung, Priority, supervise},
};

/// Messages that may wait for one tick. Past it the newest are dropped, and their senders repair the loss.
const INBOX: usize = 4096;
/// How long a node stays ready for a region that was offered, and how often it says so.
const OFFER_TIMEOUT: Duration = Duration::from_secs(2);
const READY_INTERVAL: Duration = Duration::from_millis(100);
/// From a recall until a tick whose batches should all answer it, and until one that waits no longer for those that do not.
const RECALL_TIME: Duration = Duration::from_millis(40);
const RECALL_TIMEOUT: Duration = Duration::from_millis(250);
/// The pause before a reload doubles with each crash in a row, between these.
const FIRST_BACK_OFF: Duration = Duration::from_millis(50);
const MAX_BACK_OFF: Duration = Duration::from_secs(5);

/// A load may take this many times as long as a tick, and as long again for each this many records.
const LOAD_ALLOWANCE: (u32, usize) = (3, 50_000);

/// What the node's last survey means for the region.
#[derive(Clone, Debug, Default)]
pub struct News {
    pub epoch: u64,
    pub is_ours: bool,
    /// It has no owner with a lease.
    pub is_orphaned: bool,
    /// The trace of the latest eviction.
    pub failover: Option<TraceContext>,
    /// It reveals letters whose copies were lost.
    pub mail_head: u64,
    pub destination: Option<Destination>,
    /// The node cannot reach players, and so cannot offer the region either. It saves it, and leaves it to any other.
    pub must_leave: bool,
    pub pressures: Arc<BTreeMap<String, i32>>,
    pub no_room_for_instances: bool,
    /// The size of the queue of posts for the backend.
    pub post_bytes: u64,
}

/// Where the node wants the region to go.
#[derive(Clone, Debug)]
pub struct Destination {
    pub node: NodeId,
    pub reason: MoveReason,
}

/// Why a region is loaded.
#[derive(Clone, Copy, PartialEq)]
pub enum Reason {
    Wake,
    /// Its node has gone.
    Orphaned,
    /// Its node has missed pulses, and may have gone.
    Standby,
    Offered,
    Crash,
    NewVersion,
}

impl Reason {
    fn name(self) -> &'static str {
        match self {
            Self::Wake => "wake",
            Self::Orphaned | Self::Standby => "orphaned",
            Self::Offered => "offered",
            Self::Crash => "crash",
            Self::NewVersion => "new_version",
        }
    }
}

#[derive(Debug)]
enum Ending {
    Asleep,
    Moved,
    Released,
    Halted,
    /// It is saved, so that it can be loaded with another version of the game.
    Outdated,
    Fenced,
    NotClaimed,
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Store(#[from] Error),
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error("it panicked")]
    Panic,
    #[error("it hung")]
    Hang,
}

impl From<Hung> for Failure {
    fn from(_: Hung) -> Self {
        Self::Hang
    }
}

/// All that outlasts one load.
pub struct RegionTask {
    seams: Arc<ZoneNode>,
    node: NodeId,
    id: RegionId,
    dice: Dice,
    news: watch::Receiver<News>,
    vitals: Vitals,
    halt: CancellationToken,
    inbox: mpsc::Receiver<Received>,
    sender: Inbox,
    _own_subscription: Subscription,
    /// Subscriptions to the border strips of the regions in range.
    neighbours: BTreeMap<RegionId, Subscription>,
    last_watched: Time,
    recalled_at: Option<Time>,
    /// The latest from each neighbour before a move or a new version, so that its first tick has ghosts.
    early_strips: BTreeMap<String, BorderStrip>,
    physics: Link,
    quarantine: Quarantine,
    commands: SuspectCommands,
    /// For each handler of this version that has hung, what switches it off.
    hung: BTreeMap<u32, Breaker>,
}

impl RegionTask {
    /// Subscribes at once, so that nothing sent during the load is missed.
    pub fn new(
        seams: Arc<ZoneNode>,
        node: NodeId,
        id: RegionId,
        dice: Dice,
        news: watch::Receiver<News>,
        vitals: Vitals,
        halt: CancellationToken,
    ) -> Self {
        let (sender, inbox) = Inbox::with_room_for(INBOX);
        let _own_subscription = seams.network.subscribe(Topic::Inbox(id), &sender);
        let (physics, quarantine) = (Link::new(Arc::clone(&seams.physics)), Quarantine::default());
        let mut task = Self {
            seams,
            node,
            id,
            dice,
            news,
            vitals,
            halt,
            inbox,
            sender,
            _own_subscription,
            neighbours: BTreeMap::new(),
            last_watched: Time::default(),
            recalled_at: None,
            early_strips: BTreeMap::new(),
            physics,
            quarantine,
            commands: SuspectCommands::default(),
            hung: BTreeMap::new(),
        };
        task.follow_neighbours();
        task
    }

    /// A new version of the game may have another range.
    fn follow_neighbours(&mut self) {
        let mut before = std::mem::take(&mut self.neighbours);
        for region in self.seams.current_game().regions_in_range(self.id) {
            let subscribe = || self.seams.network.subscribe(Topic::Border(region), &self.sender);
            self.neighbours.insert(region, before.remove(&region).unwrap_or_else(subscribe));
        }
    }

    /// `cause` is the trace of the move or failover that the load is part of.
    pub async fn run(mut self, mut reason: Reason, mut cause: Option<TraceContext>) {
        let mut warmed = None;
        if reason == Reason::Offered {
            let span = span!(Parent::of(&cause), "prepare for region", marchland.node = self.node);
            let Some(prepared) = self.prepare_for_move().instrument(span).await else { return };
            warmed = Some(prepared);
        } else if reason == Reason::Standby {
            let Some(prepared) = self.stand_by().await else { return };
            (warmed, cause) = (Some(prepared), self.news.borrow().failover.clone());
        }
        let mut back_off = FIRST_BACK_OFF;
        loop {
            let started = self.seams.clock.now();
            let attempt = self.load_and_serve(warmed.take(), reason, cause.take());
            let attempt = AssertUnwindSafe(attempt).catch_unwind().await;
            reason = Reason::Crash;
            match attempt.unwrap_or(Err(Failure::Panic)) {
                Ok(Ending::Outdated) => {
                    self.hung.clear();
                    (reason, self.physics) = (Reason::NewVersion, Link::new(Arc::clone(&self.seams.physics)));
                    continue;
                }
                Ok(ending) => return tracing::debug!(?ending, "unloaded"),
                Err(Failure::Store(Error::Store(cause))) => {
                    return tracing::warn!(%cause, "the region could not be claimed");
                }
                Err(cause) => tracing::error!(%cause, "the region has failed, and will be loaded again"),
            }
            metrics::counter!("marchland_region_failures_total").increment(1);
            // The next load sends its solids anew, so it needs a scene of its own.
            self.physics = Link::new(Arc::clone(&self.seams.physics));
            let ran_well = self.seams.clock.now() - started > 2 * MAX_BACK_OFF;
            back_off = if ran_well { FIRST_BACK_OFF } else { MAX_BACK_OFF.min(2 * back_off) };
            if self.halt.run_until_cancelled(sleep(back_off)).await.is_none() {
                return;
            }
        }
    }

    /// Warms terrain and physics.
    async fn warm(&mut self) -> Option<PreparedRegion> {
        let prepared = prepare(&self.seams, self.id, self.seams.current_game()).await.ok()?;
        for () in prepared.warm() {
            // Once the owner has gone, players are waiting, so the load comes first.
            if self.news.borrow().is_orphaned {
                break;
            }
            yield_now().await;
        }
        self.physics.maintain(self.seams.clock.now());
        Some(prepared)
    }

    /// Gets ready, and waits for the owner to be evicted.
    async fn stand_by(&mut self) -> Option<PreparedRegion> {
        let (prepared, mut news) = (self.warm().await?, self.news.clone());
        let is_free = async {
            while !news.borrow().is_orphaned && !news.borrow().is_ours && news.changed().await.is_ok() {}
        };
        timeout(OFFER_TIMEOUT, is_free).await.ok().map(|()| prepared)
    }

    /// Gets ready while the owner plays on, and waits for it to sign the region over.
    async fn prepare_for_move(&mut self) -> Option<PreparedRegion> {
        let prepared = self.warm().await?;

        let signed_over = async {
            while !self.news.borrow().is_ours {
                self.seams
                    .network
                    .send(Topic::Inbox(self.id), Body::MoveReady(MoveReady { node: self.node.clone() }));
                if timeout(READY_INTERVAL, self.hear_of_release()).await.is_ok() {
                    return;
                }
            }
        };
        timeout(OFFER_TIMEOUT, signed_over).await.ok().map(|()| prepared)
    }

    /// Inputs and mail that come before it are the owner's to deal with.
    async fn hear_of_release(&mut self) {
        while let Some(received) = self.inbox.recv().await {
            match received.open() {
                Some(Body::MoveReleased(released)) if released.node == self.node => return,
                Some(Body::BorderStrip(strip)) => drop(self.early_strips.insert(strip.region.clone(), strip)),
                Some(Body::InputBatch(_)) => self.last_watched = self.seams.clock.now(),
                _ => {}
            }
        }
    }

    /// `None` if another node has the region, or it should not be running.
    async fn load(
        &mut self,
        warmed: Option<PreparedRegion>,
    ) -> Result<Option<(Region, u64, StoreLane)>, Failure> {
        self.follow_neighbours();
        let (ZoneNode { store, network, .. }, game) = (&*self.seams, self.seams.current_game());
        let workers = &*self.seams.workers;
        let prepared = match warmed.filter(|prepared| prepared.game().hash == game.hash) {
            Some(prepared) => prepared,
            None => prepare(&self.seams, self.id, Arc::clone(&game)).await?,
        };
        let token = self.dice.next_u64();
        let Some((mut tenure, mut saved)) =
            store.claim(self.id, &self.node, token, game.hash.clone()).await?
        else {
            return Ok(None);
        };
        match self.quarantine.take_convicted() {
            Some(Suspect::Letter(number)) => {
                store.set_aside(self.id, number, "it crashes its region").await?
            }
            Some(Suspect::HeldFor(character)) => {
                store.set_aside_held(&mut tenure, &mut saved, character).await?
            }
            None => {}
        }

        let (epoch, records, seed) =
            (tenure.load.epoch, std::mem::take(&mut saved.records), self.dice.next_u64());
        let (allowance, cursor) =
            (LOAD_ALLOWANCE.0 + (records.len() / LOAD_ALLOWANCE.1) as u32, saved.mail_cursor);
        let loaded = supervise(
            workers,
            Priority::Normal,
            allowance,
            || None,
            move || prepared.load(records, cursor, seed),
        )
        .await?;
        if let Err(cause @ LoadError::BadEntity(key)) = &loaded {
            store.set_aside_record(&tenure, key, &cause.to_string()).await?;
        }
        let (region, lane) = (loaded?, StoreLane::new(store.clone(), network.clone(), tenure, &saved));

        tracing::debug!(epoch, game = game.hash, "loaded");
        Ok(Some((region, epoch, lane)))
    }

    async fn load_and_serve(
        &mut self,
        warmed: Option<PreparedRegion>,
        reason: Reason,
        cause: Option<TraceContext>,
    ) -> Result<Ending, Failure> {
        // An outdated version would move what stands on a later one's ground, and retire its spawners' members.
        self.seams.version_refresher.refresh().await?;
        let game = self.seams.current_game();
        if !game.has_region(self.id) {
            return self.evacuate(&game).await;
        }
        let span = span!(
            Parent::of(&cause).or(if reason == Reason::Wake { Parent::Sampled } else { Parent::Rationed }),
            "load region",
            marchland.zone = %self.id.zone,
            marchland.region = %self.id,
            marchland.epoch = tracing::field::Empty,
            marchland.node = self.node,
            marchland.reason = reason.name(),
            marchland.game = self.seams.current_game().hash,
        );
        if matches!(reason, Reason::Orphaned | Reason::Standby | Reason::Crash) {
            self.seams.network.send(Topic::Frames(self.id), Body::Recall(Recall {}));
            self.recalled_at = Some(self.seams.clock.now());
        }
        let loaded = self.load(warmed).instrument(span.clone()).await;
        let Some((region, epoch, lane)) = loaded.inspect_err(|cause| span.fail("load_failed", cause))? else {
            return Ok(Ending::NotClaimed);
        };
        let load = span.record("marchland.epoch", epoch as i64).trace();
        drop(span);

        let kill_switch = marchland_scripts::kill_switch(&region);
        let mut runner = Runner::new(self, region, epoch, lane, load);
        let outcome = AssertUnwindSafe(runner.serve()).catch_unwind().await;
        let last_applied = runner.last_letter_applied();
        let failure = match outcome {
            Ok(Ok(ending)) => return Ok(ending),
            Ok(Err(Stop::Fenced)) => {
                tracing::warn!(epoch, "another node has loaded the region");
                return Ok(Ending::Fenced);
            }
            Ok(Err(Stop::Hung)) => {
                self.note_hang(kill_switch.as_ref());
                Failure::Hang
            }
            Err(_) => Failure::Panic,
        };
        self.quarantine.note_crash(last_applied);
        self.commands.note_crash(self.seams.clock.now());
        Err(failure)
    }

    fn note_hang(&mut self, kill_switch: Option<&KillSwitch>) {
        metrics::counter!("marchland_region_hangs_total").increment(1);
        if let Some((handler, breaker)) = kill_switch.and_then(|it| it.pull(self.seams.clock.now().millis()))
        {
            tracing::error!(handler, "a script has hung its region, and is switched off for a while");
            self.hung.insert(breaker.handler, breaker);
        }
    }
}

async fn prepare(seams: &ZoneNode, id: RegionId, game: Arc<Game>) -> Result<PreparedRegion, Failure> {
    let engine = seams.engine.clone();
    let prepare = move || engine.prepare(&game, id);
    Ok(supervise(&*seams.workers, Priority::Normal, LOAD_ALLOWANCE.0, || None, prepare).await??)
}
