//! Stops a flood at its own connection, before it takes up the queue that all share.

use bytes::Bytes;
use marchland_clock::Time;
use marchland_game::COMMAND_WINDOW;
use marchland_protocol::{ClientMessage, Error, ErrorCode};

use crate::{Address, Incoming, Limits, limits::Bucket, outlet::Outlet};

/// What the hub hears of a connection.
#[expect(clippy::large_enum_variant, reason = "nearly all are messages")]
pub enum Event {
    /// With the address that the connection counts against, if any.
    Opened(Outlet, Option<Address>),
    Message(ClientMessage),
    Ping(Bytes),
    Pong(u64),
    Refused(Error),
    Left,
    Broken,
}

pub struct FloodGuard {
    messages: Bucket,
    inputs: Bucket,
}

impl FloodGuard {
    pub fn new(limits: &Limits, tick_rate: u32) -> Self {
        let limits = limits.for_a_client(tick_rate);
        Self {
            messages: Bucket::per_second(limits.messages_per_second),
            inputs: Bucket::per_second(limits.inputs_per_second),
        }
    }

    pub fn pass(&mut self, now: Time, incoming: Incoming) -> Option<Event> {
        self.check(now, incoming).unwrap_or_else(|refusal| Some(Event::Refused(refusal)))
    }

    fn check(&mut self, now: Time, incoming: Incoming) -> Result<Option<Event>, Error> {
        take(&mut self.messages, now, 1, "messages")?;
        Ok(match incoming {
            Incoming::Message(message) if message.commands.len() > COMMAND_WINDOW => {
                return Err(window_is_full());
            }
            Incoming::Message(message) => {
                take(&mut self.inputs, now, message.inputs.len(), "inputs")?;
                Some(Event::Message(message))
            }
            Incoming::Unreadable(cause) => return Err(malformed(cause)),
            Incoming::Ping(echo) => Some(Event::Ping(echo)),
            Incoming::Pong(echo) => Some(Event::Pong(echo)),
            Incoming::Noise => None,
            Incoming::Leave => Some(Event::Left),
            Incoming::Interrupted => Some(Event::Broken),
        })
    }
}

/// `what` is counted, in the plural.
pub fn take(bucket: &mut Bucket, now: Time, count: usize, what: &str) -> Result<(), Error> {
    bucket.take(now, count).map_err(|wait| {
        let rule = format!("a client may send {} {what} a second", bucket.per_second);
        Error::new(ErrorCode::LimitExceeded, rule).retry_in(wait)
    })
}

pub fn window_is_full() -> Error {
    Error::new(ErrorCode::LimitExceeded, format!("at most {COMMAND_WINDOW} commands may await their results"))
}

pub fn malformed(cause: impl ToString) -> Error {
    Error::new(ErrorCode::Malformed, cause.to_string())
}
