//! How much one client may ask, and the bucket that counts it.

use std::time::Duration;

use marchland_clock::Time;

/// A rate can be exceeded for a moment, by what it would have allowed in this long. That covers a line that
/// delivers its backlog all at once.
const BURST: Duration = Duration::from_secs(5);

/// The command line describes each.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub connections: u32,
    pub connections_per_address: u32,
    pub logins_per_minute: u32,
    pub guests_per_hour: u32,
    pub message_bytes: u32,
    pub bytes_per_second: u32,
    /// When `None`, these two follow from the tick rate.
    pub messages_per_second: Option<u32>,
    pub inputs_per_second: Option<u32>,
    pub commands_per_second: u32,
    pub value_bytes: u32,
    pub value_depth: u32,
    pub login_timeout: Duration,
    pub idle_timeout: Duration,
    pub resume_lifetime: Duration,
}

impl Limits {
    pub const DEFAULT: Self = Self {
        connections: 20_000,
        connections_per_address: 100,
        logins_per_minute: 300,
        guests_per_hour: 600,
        message_bytes: 32 << 10,
        bytes_per_second: 64 << 10,
        messages_per_second: None,
        inputs_per_second: None,
        commands_per_second: 50,
        value_bytes: marchland_protocol::MAX_VALUE_BYTES as u32,
        value_depth: marchland_protocol::MAX_VALUE_DEPTH as u32,
        login_timeout: Duration::from_secs(15),
        idle_timeout: Duration::from_secs(15),
        resume_lifetime: Duration::from_hours(24),
    };

    /// As a welcome has them.
    pub(crate) fn for_a_client(&self, tick_rate: u32) -> marchland_protocol::Limits {
        marchland_protocol::Limits {
            messages_per_second: self.messages_per_second.unwrap_or(60 + 3 * tick_rate),
            inputs_per_second: self.inputs_per_second.unwrap_or(5 * tick_rate),
            bytes_per_second: self.bytes_per_second,
            commands_per_second: self.commands_per_second,
            value_bytes: self.value_bytes,
            value_depth: self.value_depth,
            idle_timeout: self.idle_timeout.as_secs_f32(),
        }
    }
}

/// A token bucket. All that it keeps is when it will be full again.
#[derive(Clone, Copy)]
pub struct Bucket {
    pub per_second: f64,
    depth: Duration,
    full_at: Time,
}

impl Bucket {
    pub fn per_second(rate: u32) -> Self {
        Self { per_second: rate.into(), depth: BURST, full_at: Time::default() }
    }

    /// All of them can be taken at once.
    pub fn per(period: Duration, count: u32) -> Self {
        Self { per_second: f64::from(count) / period.as_secs_f64(), depth: period, full_at: Time::default() }
    }

    /// Takes nothing if there is too little, and says how long until there is enough.
    pub fn take(&mut self, now: Time, count: usize) -> Result<(), Duration> {
        let mut after = *self;
        match after.borrow(now, count) {
            Duration::ZERO => *self = after,
            wait => return Err(wait),
        }
        Ok(())
    }

    /// Takes it all the same, and says how long until that is paid back.
    pub fn borrow(&mut self, now: Time, count: usize) -> Duration {
        self.full_at = self.full_at.max(now) + Duration::from_secs_f64(count as f64 / self.per_second);
        (self.full_at - now).saturating_sub(self.depth)
    }

    pub fn is_full(&self, now: Time) -> bool {
        self.full_at <= now
    }
}

/// A clock for buckets that no other process needs to agree with.
#[derive(Clone, Copy)]
pub struct Age(tokio::time::Instant);

impl Age {
    pub fn start() -> Self {
        Self(tokio::time::Instant::now())
    }

    pub fn now(self) -> Time {
        Time::default() + self.0.elapsed()
    }
}
