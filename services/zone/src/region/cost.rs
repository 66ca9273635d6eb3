use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

/// What a region's tick costs, averaged over about two seconds. The region writes it, and its node reads it.
#[derive(Clone)]
pub struct Cost {
    nanos: Arc<AtomicU64>,
}

impl Cost {
    pub fn new(micros: u32) -> Self {
        Self { nanos: Arc::new(AtomicU64::new(u64::from(micros) * 1000)) }
    }

    pub fn micros(&self) -> u64 {
        self.nanos.load(Relaxed) / 1000
    }

    pub fn record(&self, tick: Duration, tick_rate: u32) {
        let (average, window) = (self.nanos.load(Relaxed), 2 * u64::from(tick_rate));
        // One slow tick is the machine's doing or a keyframe's; a run of them still gets through.
        let sample = (tick.as_nanos() as u64).min(4 * average + 1_000_000);
        self.nanos.store((average * (window - 1) + sample) / window, Relaxed);
    }
}
