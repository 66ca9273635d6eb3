//! How a region is doing. The region writes it, and its node reads it.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

#[derive(Clone)]
pub struct Vitals {
    tick_nanos: Arc<AtomicU64>,
    is_unsaved: Arc<AtomicBool>,
}

impl Vitals {
    pub fn new(tick_micros: u32) -> Self {
        Self {
            tick_nanos: Arc::new(AtomicU64::new(u64::from(tick_micros) * 1000)),
            is_unsaved: Arc::default(),
        }
    }

    /// What a tick costs, averaged over about two seconds.
    pub fn tick_micros(&self) -> u64 {
        self.tick_nanos.load(Relaxed) / 1000
    }

    pub fn record_tick(&self, tick: Duration, tick_rate: u32) {
        let (average, window) = (self.tick_nanos.load(Relaxed), 2 * u64::from(tick_rate));
        // One slow tick is the machine's doing or a keyframe's; a run of them still gets through.
        let sample = (tick.as_nanos() as u64).min(4 * average + 1_000_000);
        self.tick_nanos.store((average * (window - 1) + sample) / window, Relaxed);
    }

    /// Whether its commit has been refused or unanswered for so long that the node is not ready.
    pub fn is_unsaved(&self) -> bool {
        self.is_unsaved.load(Relaxed)
    }

    pub fn set_unsaved(&self, is_unsaved: bool) {
        self.is_unsaved.store(is_unsaved, Relaxed);
    }
}
