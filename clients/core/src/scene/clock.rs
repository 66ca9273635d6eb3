//! The server's clock, as pings show it. Times are in seconds.

use std::collections::VecDeque;

use marchland_protocol::Pong;

const PING_INTERVAL: f64 = 1.0;
const PINGS_KEPT: usize = 8;
pub const MICROS: f64 = 1e6;

#[derive(Debug)]
pub struct ServerClock {
    /// What to add to the local time.
    offset: f64,
    pinged_at: f64,
    /// Each one's round trip, and the offset that it suggests.
    pongs: VecDeque<(f64, f64)>,
}

impl ServerClock {
    pub fn new(now: f64, server_micros: u64) -> Self {
        Self { offset: server_micros as f64 / MICROS - now, pinged_at: f64::MIN, pongs: VecDeque::new() }
    }

    /// The echo of a ping, if one is due.
    pub fn poll_ping(&mut self, now: f64) -> Option<u64> {
        (now - self.pinged_at >= PING_INTERVAL).then(|| {
            self.pinged_at = now;
            (now * MICROS) as u64
        })
    }

    /// The fastest ping waited least in queues, so it is the most nearly symmetric.
    pub fn handle_pong(&mut self, now: f64, pong: Pong) {
        let round_trip = (now - pong.echo as f64 / MICROS).max(0.0);
        if self.pongs.len() == PINGS_KEPT {
            self.pongs.pop_front();
        }
        self.pongs.push_back((round_trip, pong.time_micros as f64 / MICROS + round_trip / 2.0 - now));
        let fastest = self.pongs.iter().min_by(|a, b| a.0.total_cmp(&b.0));
        self.offset = fastest.map_or(self.offset, |&(_, offset)| offset);
    }

    pub fn server_time(&self, now: f64) -> f64 {
        now + self.offset
    }

    pub fn round_trip(&self) -> Option<f64> {
        self.pongs.back().map(|&(round_trip, _)| round_trip)
    }
}
