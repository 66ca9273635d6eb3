//! Messages that have been composed, and wait for their turn at the sockets.
//!
//! A write to a socket pushes the hub's code and data out of the caches, so taking turns with it client by client is
//! much slower than doing some dozens of each at a time.

use std::ops::Range;

use tracing::Span;

use crate::outlet::Outlet;

/// Few enough to stay in the second-level cache.
const BATCH_BYTES: usize = 128 << 10;

pub struct Dispatch<'a> {
    bytes: &'a mut Vec<u8>,
    /// Each with its part of `bytes`, and its ping.
    messages: Vec<(&'a Outlet, Range<usize>, Option<u64>)>,
    spans: Vec<Span>,
    bytes_sent: usize,
}

impl<'a> Dispatch<'a> {
    /// `bytes` is lent, so that it is allocated once.
    pub fn new(bytes: &'a mut Vec<u8>) -> Self {
        Self { bytes, messages: Vec::new(), spans: Vec::new(), bytes_sent: 0 }
    }

    /// `write` appends the message. Returns its size.
    pub fn add(&mut self, outlet: &'a Outlet, ping: Option<u64>, write: impl FnOnce(&mut Vec<u8>)) -> usize {
        if self.bytes.len() >= BATCH_BYTES {
            self.send();
        }
        let start = self.bytes.len();
        write(self.bytes);
        self.messages.push((outlet, start..self.bytes.len(), ping));
        self.bytes.len() - start
    }

    /// They end once the last message has been written.
    pub fn hold(&mut self, spans: impl IntoIterator<Item = Span>) {
        self.spans.extend(spans);
    }

    /// Returns how many bytes have been sent in all.
    pub fn finish(mut self) -> usize {
        self.send();
        self.bytes_sent
    }

    fn send(&mut self) {
        self.messages.drain(..).for_each(|(outlet, part, ping)| outlet.send(&self.bytes[part], ping));
        self.spans.clear();
        self.bytes_sent += self.bytes.len();
        self.bytes.clear();
    }
}
