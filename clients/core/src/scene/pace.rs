//! Keeps a client within its gateway's limits, however often a game calls. Times are in seconds.

use marchland_protocol::Limits;

/// Of each limit. The rest is for a line that delivers a backlog at once.
const SHARE: f64 = 0.75;
/// What this long allows may go at once.
const BURST: f64 = 0.5;

#[derive(Debug, Default)]
pub struct Pace {
    /// When all that has been sent is paid for.
    paid_at: f64,
}

impl Pace {
    /// When the next message may go, unless that is now.
    pub fn pause_until(&self, now: f64) -> Option<f64> {
        Some(self.paid_at - BURST).filter(|&time| time > now)
    }

    pub fn note_sent(&mut self, now: f64, bytes: usize, limits: &Limits) {
        let cost = |count: usize, rate: u32| count as f64 / (SHARE * f64::from(rate.max(1)));
        self.paid_at = self.paid_at.max(now)
            + cost(1, limits.messages_per_second).max(cost(bytes, limits.bytes_per_second));
    }
}
