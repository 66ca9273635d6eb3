//! Seams that misbehave when a test says so.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicI64, AtomicU32, Ordering::Relaxed},
    },
    time::Duration,
};

use async_trait::async_trait;
use bytes::Bytes;
use futures_util::{FutureExt, StreamExt, future::BoxFuture, stream::BoxStream};
use marchland_bus::{Bus, Listener, Subscription};
use marchland_clock::Time;
use marchland_cluster_proto::{StepRequest, StepResponse};
use marchland_store::{Barrier, Batch, Frozen, Outcome, Page, Query, Snapshot, Store, StoreError, Write};
use marchland_zone::{
    physics::Physics,
    workers::{Priority, Work, Workers},
};
use tokio::{
    sync::{mpsc, watch},
    time::{sleep, sleep_until},
};

use super::replica::Replica;

pub enum Fate {
    Deliver,
    Lose,
    Delay(Duration),
    /// A message comes twice; a write is made, but reported as failed, so that it is tried again.
    Repeat,
    /// A message comes now and again later; a write is reported as failed, and made later.
    Linger(Duration),
    /// Whoever sends it panics.
    Panic,
}

type Slot<T> = Mutex<Option<Box<T>>>;
type BusRule = dyn FnMut(&str, &Bytes) -> Fate + Send;
type WriteRule = dyn FnMut(&Batch) -> Fate + Send;
type ReadRule = dyn FnMut(&[Query]) -> Duration + Send;

/// What goes wrong for the whole cluster.
#[derive(Default)]
pub struct Faults {
    bus: Slot<BusRule>,
    writes: Slot<WriteRule>,
    reads: Slot<ReadRule>,
    pub replica: Mutex<Replica>,
    /// The bug that a failover would show: the store answers before its replica has caught up.
    pub answers_do_not_wait: AtomicBool,
    physics_is_down: AtomicBool,
    physics_delay: Mutex<Duration>,
    clock_offset_millis: AtomicI64,
    hangs: AtomicU32,
}

impl Faults {
    /// `rule` gets each message's subject and payload.
    pub fn on_bus(&self, rule: impl FnMut(&str, &Bytes) -> Fate + Send + 'static) {
        *self.bus.lock().unwrap() = Some(Box::new(rule));
    }

    pub fn on_writes(&self, rule: impl FnMut(&Batch) -> Fate + Send + 'static) {
        *self.writes.lock().unwrap() = Some(Box::new(rule));
    }

    /// `rule` gets each try of each commit.
    pub fn on_commits(&self, mut rule: impl FnMut(&Batch) -> Fate + Send + 'static) {
        let of_a_region = |write: &Write| matches!(write, Write::Put(cell, count) if cell.table == "commit-counts" && count != "0");
        self.on_writes(
            move |batch| if batch.writes.iter().any(of_a_region) { rule(batch) } else { Fate::Deliver },
        );
    }

    /// `rule` says how late each read's answer comes.
    pub fn on_reads(&self, rule: impl FnMut(&[Query]) -> Duration + Send + 'static) {
        *self.reads.lock().unwrap() = Some(Box::new(rule));
    }

    pub fn set_physics_down(&self, down: bool) {
        self.physics_is_down.store(down, Relaxed);
    }

    /// Each answer then comes this long after its request.
    pub fn set_physics_delay(&self, delay: Duration) {
        *self.physics_delay.lock().unwrap() = delay;
    }

    /// For good, as when someone sets it.
    pub fn step_the_stores_clock(&self, millis: i64) {
        self.clock_offset_millis.fetch_add(millis, Relaxed);
    }

    /// This many of the next ticks or loads never end.
    pub fn hang_regions(&self, count: u32) {
        self.hangs.store(count, Relaxed);
    }

    /// `witness` gets every batch that is written, with its writer's [`Wire::process`] and its appends' numbers.
    pub fn witness(&self, witness: impl FnMut(u64, &Batch, &[u64]) + Send + 'static) {
        self.replica.lock().unwrap().witness = Some(Box::new(witness));
    }

    pub fn clear(&self) {
        (*self.bus.lock().unwrap(), *self.writes.lock().unwrap(), *self.reads.lock().unwrap()) =
            (None, None, None);
        self.set_physics_down(false);
        self.set_physics_delay(Duration::ZERO);
        self.hang_regions(0);
    }
}

/// What goes wrong for one process.
#[derive(Clone, Copy, Default)]
pub struct Trouble {
    /// All that it sends and is sent waits. To everyone else, that is a paused process.
    pub paused: bool,
    pub cut_from_bus: bool,
    pub cut_from_store: bool,
    /// The store answers its reads, as a replica does.
    pub refused_writes: bool,
    pub clock_skew_millis: i64,
}

/// One process's connections.
#[derive(Default)]
pub struct Wire {
    pub process: u64,
    trouble: watch::Sender<Trouble>,
    held: Mutex<Vec<Box<dyn FnOnce() + Send>>>,
    barrier: Barrier,
}

impl Wire {
    pub fn new(process: u64) -> Self {
        Self { process, ..Self::default() }
    }

    pub fn set(&self, trouble: Trouble) {
        self.trouble.send_replace(trouble);
        let held = if trouble.paused { Vec::new() } else { std::mem::take(&mut *self.held.lock().unwrap()) };
        held.into_iter().for_each(|carry| carry());
    }

    fn carry(&self, message: impl FnOnce() + Send + 'static) {
        let trouble = *self.trouble.borrow();
        match trouble {
            Trouble { cut_from_bus: true, .. } => {}
            Trouble { paused: true, .. } => self.held.lock().unwrap().push(Box::new(message)),
            _ => message(),
        }
    }

    /// Call on a request's way there, and on its way back.
    async fn pass_store_traffic(&self) -> Result<Trouble, StoreError> {
        loop {
            let trouble = *self.trouble.borrow();
            match trouble {
                // Not `wait_for`, which wakes its waiters in a random order.
                Trouble { paused: true, .. } => sleep(Duration::from_millis(10)).await,
                Trouble { cut_from_store: true, .. } => return Err(StoreError("unreachable".into())),
                _ => return Ok(trouble),
            }
        }
    }
}

pub struct Faulty<T: ?Sized> {
    pub inner: Arc<T>,
    pub faults: Arc<Faults>,
    pub wire: Arc<Wire>,
}

impl Bus for Faulty<dyn Bus> {
    fn publish(&self, subject: &str, payload: Bytes) {
        let fate =
            self.faults.bus.lock().unwrap().as_mut().map_or(Fate::Deliver, |rule| rule(subject, &payload));
        let (bus, subject) = (Arc::clone(&self.inner), subject.to_owned());
        let deliver = move || bus.publish(&subject, payload);
        let (now, later) = match fate {
            Fate::Deliver => (1, None),
            Fate::Lose => (0, None),
            Fate::Delay(delay) => (0, Some(delay)),
            Fate::Repeat => (2, None),
            Fate::Linger(delay) => (1, Some(delay)),
            Fate::Panic => panic!("as the test has asked"),
        };
        (0..now).for_each(|_| self.wire.carry(deliver.clone()));
        if let Some(delay) = later {
            let wire = Arc::clone(&self.wire);
            tokio::spawn(async move {
                sleep(delay).await;
                wire.carry(deliver);
            });
        }
    }

    fn subscribe(&self, subject: &str, listener: Listener) -> Subscription {
        let wire = Arc::clone(&self.wire);
        let listen = move |payload| {
            let listener = Arc::clone(&listener);
            wire.carry(move || listener(payload));
        };
        self.inner.subscribe(subject, Arc::new(listen))
    }

    fn status(&self) -> Result<(), String> {
        if self.wire.trouble.borrow().cut_from_bus { Err("unreachable".into()) } else { self.inner.status() }
    }
}

#[async_trait]
impl Store for Faulty<dyn Store> {
    async fn read(&self, queries: &[Query]) -> Result<Snapshot, StoreError> {
        let skew = self.wire.pass_store_traffic().await?.clock_skew_millis;
        let delay = self.faults.reads.lock().unwrap().as_mut().map(|rule| rule(queries));
        let mut snapshot = self.inner.read(queries).await?;
        await_replica(&self.faults, &self.wire).await?;
        // A process's clock is set by a read of the anchor and the floor alone.
        let is_for_its_clock = matches!(queries, [Query::Cell(cell), _] if cell.field == "clock");
        let offset = self.faults.clock_offset_millis.load(Relaxed) + if is_for_its_clock { skew } else { 0 };
        snapshot.time = Time::from_micros(snapshot.time.micros().saturating_add_signed(offset * 1000));
        if let Some(delay) = delay.filter(|delay| !delay.is_zero()) {
            sleep(delay).await;
        }
        self.wire.pass_store_traffic().await.map(|_| snapshot)
    }

    async fn scan(&self, table: &str, cursor: &str) -> Result<Page, StoreError> {
        self.wire.pass_store_traffic().await?;
        let page = self.inner.scan(table, cursor).await?;
        await_replica(&self.faults, &self.wire).await?;
        self.wire.pass_store_traffic().await.map(|_| page)
    }

    async fn freeze(&self, families: &[&str]) -> Result<Option<Box<dyn Frozen>>, StoreError> {
        self.wire.pass_store_traffic().await?;
        self.inner.freeze(families).await
    }

    async fn write(&self, batch: &Batch) -> Result<Outcome, StoreError> {
        if self.wire.pass_store_traffic().await?.refused_writes {
            return Err(StoreError("READONLY".into()));
        }
        let fate = self.faults.writes.lock().unwrap().as_mut().map_or(Fate::Deliver, |rule| rule(batch));
        let timed_out = Err(StoreError("timed out".into()));
        // As a task, a write that is under way lands even if its writer crashes.
        let land_after = |delay| {
            let (store, faults, wire, batch) =
                (Arc::clone(&self.inner), Arc::clone(&self.faults), Arc::clone(&self.wire), batch.clone());
            tokio::spawn(async move {
                sleep(delay).await;
                land(&*store, &faults, &wire, &batch).await
            })
        };
        let outcome = match fate {
            Fate::Deliver => land(&*self.inner, &self.faults, &self.wire, batch).await,
            Fate::Lose => timed_out,
            Fate::Repeat => land(&*self.inner, &self.faults, &self.wire, batch).await.and(timed_out),
            Fate::Delay(delay) => land_after(delay).await.unwrap_or(timed_out),
            Fate::Linger(delay) => {
                land_after(delay);
                timed_out
            }
            Fate::Panic => panic!("as the test has asked"),
        };
        self.wire.pass_store_traffic().await.and(outcome)
    }
}

async fn land(
    store: &dyn Store,
    faults: &Arc<Faults>,
    wire: &Wire,
    batch: &Batch,
) -> Result<Outcome, StoreError> {
    if !faults.replica.lock().unwrap().is_in_step() {
        let outcome = faults.replica.lock().unwrap().write_ahead(store, wire.process, batch)?;
        return await_replica(faults, wire).await.map(|()| outcome);
    }
    let outcome = store.write(batch).await?;
    if let (Outcome::Written(numbers), Some(witness)) =
        (&outcome, &mut faults.replica.lock().unwrap().witness)
    {
        witness(wire.process, batch, numbers);
    }
    Ok(outcome)
}

/// As the store on Redis does, whose link a failover breaks.
async fn await_replica(faults: &Arc<Faults>, wire: &Wire) -> Result<(), StoreError> {
    let replica = || faults.replica.lock().unwrap();
    replica().catch_up();
    let failovers = replica().failovers;
    if replica().caught_up_at().is_none() || faults.answers_do_not_wait.load(Relaxed) {
        return Ok(());
    }
    let faults = Arc::clone(faults);
    let wait = async move || {
        let caught_up_at = faults.replica.lock().unwrap().caught_up_at();
        if let Some(time) = caught_up_at {
            sleep_until(time).await;
        }
        faults.replica.lock().unwrap().catch_up();
        Ok(())
    };
    wire.barrier.pass(wait).await?;
    (replica().failovers == failovers).then_some(()).ok_or(StoreError("the primary is gone".into()))
}

impl Physics for Faulty<dyn Physics> {
    fn open(&self, requests: mpsc::Receiver<StepRequest>) -> BoxStream<'static, StepResponse> {
        let (faults, delay) = (Arc::clone(&self.faults), *self.faults.physics_delay.lock().unwrap());
        let responses = self
            .inner
            .open(requests)
            .take_while(move |_| std::future::ready(!faults.physics_is_down.load(Relaxed)));
        if delay.is_zero() {
            return responses.boxed();
        }
        // A task, so that an answer is under way also while nobody waits for it.
        let (sender, mut late) = mpsc::unbounded_channel();
        tokio::spawn(responses.for_each(move |response| {
            let sender = sender.clone();
            tokio::spawn(sleep(delay).map(move |()| sender.send(response)));
            std::future::ready(())
        }));
        futures_util::stream::poll_fn(move |context| late.poll_recv(context)).boxed()
    }
}

impl Workers for Faulty<dyn Workers> {
    fn start(&self, priority: Priority, work: Work) -> BoxFuture<'_, ()> {
        let hangs = self.faults.hangs.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_ok();
        self.inner.start(priority, if hangs { Box::new(|| ()) } else { work })
    }
}
