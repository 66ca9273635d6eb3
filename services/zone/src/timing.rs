//! Where the time of one tick went.

use std::time::Duration;

use marchland_clock::{Lap, Stopwatch};
use tokio::time::Instant;

/// The node's own phases, beside the region's five: the wait for physics, and publishing what came out.
pub const PHYSICS: &str = "physics";
pub const OUTPUT: &str = "output";

pub struct Timing {
    pub tick: u64,
    /// How many were given up just before it.
    pub skipped: u64,
    /// By how much its start missed its time.
    pub late: Duration,
    pub period: Duration,
    pub started: Instant,
    pub laps: Vec<Lap>,
}

/// A phase, or a step within one.
pub struct Stretch<'a> {
    pub name: &'static str,
    pub started: Instant,
    pub ended: Instant,
    laps: &'a [Lap],
}

impl Timing {
    /// As if this tick had just run.
    pub fn after(tick: u64, period: Duration) -> Self {
        Self { tick, skipped: 0, late: Duration::ZERO, period, started: Instant::now(), laps: Vec::new() }
    }

    pub fn start(&mut self, tick: u64, late: Duration, stopwatch: &Stopwatch) {
        self.skipped = tick.saturating_sub(self.tick + 1);
        (self.tick, self.late, self.started) = (tick, late, Instant::now());
        stopwatch.start(std::mem::take(&mut self.laps));
    }

    /// Time in which it waited for a worker makes it late, and not slow.
    pub fn note_wait(&mut self, wait: Duration) {
        (self.started, self.late) = (self.started + wait, self.late + wait);
    }

    pub fn ended(&self) -> Instant {
        self.laps.last().map_or(self.started, |lap| lap.ended)
    }

    pub fn duration(&self) -> Duration {
        self.ended() - self.started
    }

    /// What it cost this node.
    pub fn busy(&self) -> Duration {
        self.phases().filter(|phase| phase.name != PHYSICS).map(|phase| phase.duration()).sum()
    }

    /// Whether it was slow itself or had to wait for others, its players felt it.
    pub fn has_overrun(&self) -> bool {
        self.late + self.duration() > self.period
    }

    pub fn phases(&self) -> impl Iterator<Item = Stretch<'_>> {
        stretches(self.started, self.laps.chunk_by(|a, b| a.phase == b.phase), |lap| lap.phase)
    }
}

impl Stretch<'_> {
    pub fn duration(&self) -> Duration {
        self.ended - self.started
    }

    pub fn steps(&self) -> impl Iterator<Item = Stretch<'_>> {
        stretches(self.started, self.laps.chunks(1), |lap| lap.step)
    }
}

fn stretches<'a>(
    started: Instant,
    groups: impl Iterator<Item = &'a [Lap]>,
    name: fn(&Lap) -> &'static str,
) -> impl Iterator<Item = Stretch<'a>> {
    groups.scan(started, move |started, laps| {
        let last = laps.last()?;
        Some(Stretch {
            name: name(last),
            started: std::mem::replace(started, last.ended),
            ended: last.ended,
            laps,
        })
    })
}
