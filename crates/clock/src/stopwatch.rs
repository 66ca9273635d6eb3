use std::sync::{Arc, Mutex};

use tokio::time::Instant;

/// One step of a tick. It began when the one before it ended.
#[derive(Clone, Copy, Debug)]
pub struct Lap {
    pub phase: &'static str,
    pub step: &'static str,
    pub ended: Instant,
}

/// Notes when each step of a tick ends. It tells the steps nothing, so they stay free of time. Clones are
/// the same stopwatch.
#[derive(Clone, Default)]
pub struct Stopwatch(Arc<Mutex<Option<Vec<Lap>>>>);

impl Stopwatch {
    /// Reuses `laps`, from an earlier [`Self::stop`].
    pub fn start(&self, mut laps: Vec<Lap>) {
        laps.clear();
        *self.0.lock().unwrap() = Some(laps);
    }

    /// Does nothing unless it has been started.
    pub fn lap(&self, phase: &'static str, step: &'static str) {
        if let Some(laps) = &mut *self.0.lock().unwrap() {
            laps.push(Lap { phase, step, ended: Instant::now() });
        }
    }

    pub fn stop(&self) -> Vec<Lap> {
        self.0.lock().unwrap().take().unwrap_or_default()
    }
}
