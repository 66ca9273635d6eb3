use std::{
    ops::{Add, Sub},
    time::Duration,
};

const MICROS_PER_SECOND: u128 = 1_000_000;

/// A moment on the cluster's clock. Subtraction stops at zero, because the clock can be set back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(u64);

impl Time {
    pub const fn from_micros(micros: u64) -> Self {
        Self(micros)
    }

    pub const fn micros(self) -> u64 {
        self.0
    }

    pub const fn millis(self) -> u64 {
        self.0 / 1000
    }
}

impl Add<Duration> for Time {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(duration.as_micros() as u64))
    }
}

impl Sub<Duration> for Time {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        Self(self.0.saturating_sub(duration.as_micros() as u64))
    }
}

impl Sub for Time {
    type Output = Duration;

    fn sub(self, earlier: Self) -> Duration {
        Duration::from_micros(self.0.saturating_sub(earlier.0))
    }
}

/// Ticks per second. Ticks count from the clock's zero, so every process numbers them alike.
#[derive(Clone, Copy, Debug)]
pub struct TickRate(pub u32);

impl TickRate {
    pub fn period(self) -> Duration {
        Duration::from_secs(1) / self.0
    }

    pub fn tick_at(self, time: Time) -> u64 {
        (u128::from(time.0) * u128::from(self.0) / MICROS_PER_SECOND) as u64
    }

    pub fn start_of(self, tick: u64) -> Time {
        Time((u128::from(tick) * MICROS_PER_SECOND).div_ceil(self.0.into()) as u64)
    }

    /// The tick to run after `last`. At most `backlog` missed ticks are made up; older ones are
    /// skipped. If the clock was set back by more than a second, ticks follow it.
    pub fn next_tick(self, last: u64, now: Time, backlog: u64) -> u64 {
        let current = self.tick_at(now);
        if last > current + u64::from(self.0) {
            current + 1
        } else {
            (last + 1).max(current.saturating_sub(backlog))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tick_starts_at_the_first_moment_that_has_its_number() {
        for (rate, tick) in [(10, 1 << 16), (30, 1 << 32), (60, 107_000_000_001)] {
            let start = TickRate(rate).start_of(tick);
            assert_eq!(TickRate(rate).tick_at(start), tick);
            assert_eq!(TickRate(rate).tick_at(start - Duration::from_micros(1)), tick - 1);
        }
    }

    #[test]
    fn catching_up_is_bounded_in_both_directions() {
        let (rate, now) = (TickRate(10), TickRate(10).start_of(1000));
        assert_eq!(
            [1000, 998, 500, 1003, 9000].map(|last| rate.next_tick(last, now, 3)),
            [1001, 999, 997, 1004, 1001]
        );
    }
}
