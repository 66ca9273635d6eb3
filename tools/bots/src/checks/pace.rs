//! How promptly inputs are acknowledged.

use std::{collections::VecDeque, time::Duration};

use tokio::time::Instant;

/// Minutes of silence. Past it the oldest input is forgotten; the stall still counts in full.
const MAX_UNACKNOWLEDGED: usize = 8192;

#[derive(Default)]
pub struct Pace {
    unacknowledged: VecDeque<(u64, Instant)>,
    last_progress: Option<Instant>,
}

impl Pace {
    pub fn sent(&mut self, now: Instant, sequence: u64) {
        self.last_progress.get_or_insert(now);
        if self.unacknowledged.len() == MAX_UNACKNOWLEDGED {
            self.unacknowledged.pop_front();
        }
        self.unacknowledged.push_back((sequence, now));
    }

    /// How long it has been since the last new acknowledgement.
    pub fn stall(&self, now: Instant) -> Duration {
        self.last_progress.map_or(Duration::ZERO, |last| now - last)
    }

    /// How long each newly acknowledged input took.
    pub fn acknowledged(&mut self, now: Instant, input_ack: u64) -> impl Iterator<Item = Duration> {
        let count = self.unacknowledged.partition_point(|&(sequence, _)| sequence <= input_ack);
        if count > 0 {
            self.last_progress = Some(now);
        }
        self.unacknowledged.drain(..count).map(move |(_, sent)| now - sent)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_acknowledgement_does_not_end_a_stall() {
        let (start, mut pace) = (Instant::now(), Pace::default());
        let at = |millis| start + Duration::from_millis(millis);
        (1..=3).for_each(|sequence| pace.sent(at(sequence * 100), sequence));
        assert_eq!(Vec::from_iter(pace.acknowledged(at(350), 2).map(|took| took.as_millis())), [250, 150]);
        assert_eq!(pace.acknowledged(at(900), 2).count(), 0);
        assert_eq!(pace.stall(at(1000)).as_millis(), 650);
    }
}
