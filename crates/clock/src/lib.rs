//! The cluster's clock: the store's time, carried forward by a monotonic clock. Internal: no stable API.
//!
//! It reads only tokio's clock, so a paused runtime puts a whole cluster on virtual time.

mod stopwatch;
mod time;

use std::{
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering::Relaxed},
    },
    time::Duration,
};

use tokio::time::Instant;

pub use crate::{
    stopwatch::{Lap, Stopwatch},
    time::{TickRate, Time},
};

/// The store's time, read at some moment between two instants.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub asked: Instant,
    pub time: Time,
    pub answered: Instant,
}

#[derive(Clone, Debug)]
pub struct Clock {
    origin: Instant,
    /// The cluster's time at `origin`, in microseconds.
    offset: Arc<AtomicI64>,
}

impl Clock {
    pub fn new(reading: Reading) -> Self {
        let halfway = (reading.answered - reading.asked).as_micros() as i64 / 2;
        Self {
            origin: reading.asked,
            offset: Arc::new(AtomicI64::new(reading.time.micros() as i64 - halfway)),
        }
    }

    /// Moves the clock just enough to agree with `reading`. A slow reading allows a wide range, and so
    /// does no harm.
    pub fn correct(&self, reading: Reading) {
        let offset_if_read_at = |instant| reading.time.micros() as i64 - self.micros_until(instant);
        let (least, most) = (offset_if_read_at(reading.answered), offset_if_read_at(reading.asked));
        self.offset.store(self.offset.load(Relaxed).max(least).min(most), Relaxed);
    }

    pub fn now(&self) -> Time {
        self.at(Instant::now())
    }

    /// Returns after a second at most, in case the clock is set back meanwhile.
    pub async fn sleep_towards(&self, time: Time) {
        let remaining = time - self.now();
        if !remaining.is_zero() {
            tokio::time::sleep(remaining.min(Duration::from_secs(1))).await;
        }
    }

    pub fn at(&self, instant: Instant) -> Time {
        Time::from_micros((self.offset.load(Relaxed) + self.micros_until(instant)).max(0) as u64)
    }

    fn micros_until(&self, instant: Instant) -> i64 {
        (instant - self.origin).as_micros() as i64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A reading of `millis` that took `round_trip` milliseconds and has just come back.
    async fn read(millis: u64, round_trip: u64) -> Reading {
        let asked = Instant::now();
        tokio::time::advance(Duration::from_millis(round_trip)).await;
        Reading { asked, time: Time::from_micros(millis * 1000), answered: Instant::now() }
    }

    #[tokio::test(start_paused = true)]
    async fn quick_readings_correct_the_clock_and_slow_ones_leave_it() {
        let clock = Clock::new(read(5_000, 100).await);
        assert_eq!(clock.now().millis(), 5_050);
        clock.correct(read(5_090, 2).await);
        assert_eq!(clock.now().millis(), 5_090);
        clock.correct(read(5_100, 900).await);
        assert_eq!(clock.now().millis(), 5_990);
    }
}
