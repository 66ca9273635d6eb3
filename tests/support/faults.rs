//! A bus and a store that misbehave when a test says so.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use async_trait::async_trait;
use bytes::Bytes;
use marchland_bus::{Bus, Listener, Subscription};
use marchland_store::{Batch, Outcome, Query, Snapshot, Store, StoreError, Write};
use tokio::time::sleep;

pub enum Fate {
    Deliver,
    Lose,
    Delay(Duration),
    /// A message comes twice; a write is made, but reported as failed, so that it is tried again.
    Repeat,
}

type BusRule = Box<dyn FnMut(&str, &Bytes) -> Fate + Send>;
type StoreRule = Box<dyn FnMut(&Batch) -> Fate + Send>;
type ReadRule = Box<dyn FnMut(&[Query]) -> Duration + Send>;

#[derive(Default)]
pub struct Faults {
    bus: Mutex<Option<BusRule>>,
    store: Mutex<Option<StoreRule>>,
    reads: Mutex<Option<ReadRule>>,
}

impl Faults {
    /// `rule` gets each message's subject and payload.
    pub fn on_bus(&self, rule: impl FnMut(&str, &Bytes) -> Fate + Send + 'static) {
        *self.bus.lock().unwrap() = Some(Box::new(rule));
    }

    /// `rule` gets each try of each commit.
    pub fn on_commits(&self, mut rule: impl FnMut(&Batch) -> Fate + Send + 'static) {
        let of_a_region = |write: &Write| matches!(write, Write::Put(cell, count) if cell.table == "commit-counts" && count != "0");
        let rule = move |batch: &Batch| {
            if batch.writes.iter().any(of_a_region) { rule(batch) } else { Fate::Deliver }
        };
        *self.store.lock().unwrap() = Some(Box::new(rule));
    }

    /// `rule` says how late each read's answer comes.
    pub fn on_reads(&self, rule: impl FnMut(&[Query]) -> Duration + Send + 'static) {
        *self.reads.lock().unwrap() = Some(Box::new(rule));
    }

    pub fn clear(&self) {
        *self.reads.lock().unwrap() = None;
        (*self.bus.lock().unwrap(), *self.store.lock().unwrap()) = (None, None);
    }
}

pub struct Faulty<T: ?Sized>(pub Arc<T>, pub Arc<Faults>);

impl Bus for Faulty<dyn Bus> {
    fn publish(&self, subject: &str, payload: Bytes) {
        let fate = self.1.bus.lock().unwrap().as_mut().map_or(Fate::Deliver, |rule| rule(subject, &payload));
        match fate {
            Fate::Deliver => self.0.publish(subject, payload),
            Fate::Lose => {}
            Fate::Repeat => (0..2).for_each(|_| self.0.publish(subject, payload.clone())),
            Fate::Delay(delay) => {
                let (bus, subject) = (Arc::clone(&self.0), subject.to_owned());
                tokio::spawn(async move {
                    sleep(delay).await;
                    bus.publish(&subject, payload);
                });
            }
        }
    }

    fn subscribe(&self, subject: &str, listener: Listener) -> Subscription {
        self.0.subscribe(subject, listener)
    }

    fn status(&self) -> Result<(), String> {
        self.0.status()
    }
}

#[async_trait]
impl Store for Faulty<dyn Store> {
    async fn read(&self, queries: &[Query]) -> Result<Snapshot, StoreError> {
        let delay =
            self.1.reads.lock().unwrap().as_mut().map(|rule| rule(queries)).filter(|it| !it.is_zero());
        let answer = self.0.read(queries).await;
        if let Some(delay) = delay {
            sleep(delay).await;
        }
        answer
    }

    async fn write(&self, batch: &Batch) -> Result<Outcome, StoreError> {
        let fate = self.1.store.lock().unwrap().as_mut().map_or(Fate::Deliver, |rule| rule(batch));
        let timed_out = Err(StoreError("timed out".into()));
        match fate {
            Fate::Deliver => self.0.write(batch).await,
            Fate::Lose => timed_out,
            Fate::Repeat => self.0.write(batch).await.and(timed_out),
            Fate::Delay(delay) => {
                sleep(delay).await;
                self.0.write(batch).await
            }
        }
    }
}
