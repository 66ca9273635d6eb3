//! The line that a server prints for the harness after each tick.

use std::fmt;

/// Totals since the start.
#[derive(Default)]
pub struct Progress {
    /// One for each client in each tick.
    pub frames: usize,
    /// One for each entity that a client saw in a tick.
    pub updates: usize,
    pub inputs: usize,
    /// Only from a server without sockets. Otherwise the clients count them.
    pub bytes: usize,
}

impl fmt::Display for Progress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { frames, updates, inputs, bytes } = self;
        write!(formatter, "{frames} {updates} {inputs} {bytes}")
    }
}
