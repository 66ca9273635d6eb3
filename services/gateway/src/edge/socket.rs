//! A TCP connection that is counted while it lives, and read no faster than its limit.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    io,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
};

use parking_lot::Mutex;
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::{TcpStream, tcp::OwnedReadHalf},
    time::{Sleep, sleep},
};

use crate::{
    Address, Limits,
    limits::{Age, Bucket},
    meters,
    writer::Writer,
};

/// Beyond the limit on sessions, for pages that are loading and clients that are being told why they cannot stay.
const SPARE_SOCKETS: u32 = 4096;
const SPARE_SOCKETS_PER_ADDRESS: u32 = 32;

/// The backstop behind the hub's limits, for sockets that never get that far. It closes with no reason given.
pub struct SocketLimiter {
    most: u32,
    most_per_address: u32,
    counts: Arc<Mutex<Counts>>,
}

#[derive(Default)]
struct Counts {
    total: u32,
    by_address: BTreeMap<Address, u32>,
}

pub struct SocketPermit(Arc<Mutex<Counts>>, Option<Address>);

impl SocketLimiter {
    pub fn new(limits: &Limits) -> Self {
        Self {
            most: limits.connections.saturating_add(SPARE_SOCKETS),
            most_per_address: limits
                .connections_per_address
                .saturating_mul(2)
                .saturating_add(SPARE_SOCKETS_PER_ADDRESS),
            counts: Arc::default(),
        }
    }

    pub fn acquire(&self, address: Option<Address>) -> Option<SocketPermit> {
        let mut counts = self.counts.lock();
        let is_crowded = address.is_some_and(|it| counts.by_address.get(&it) == Some(&self.most_per_address));
        if is_crowded || counts.total == self.most {
            meters::count_refused_socket(if is_crowded { "address" } else { "full" });
            return None;
        }
        counts.total += 1;
        address.into_iter().for_each(|address| *counts.by_address.entry(address).or_default() += 1);
        Some(SocketPermit(Arc::clone(&self.counts), address))
    }
}

impl Drop for SocketPermit {
    fn drop(&mut self) {
        let mut counts = self.0.lock();
        counts.total -= 1;
        match self.1.map(|address| counts.by_address.entry(address)) {
            Some(Entry::Occupied(count)) if *count.get() == 1 => _ = count.remove(),
            Some(Entry::Occupied(count)) => *count.into_mut() -= 1,
            _ => {}
        }
    }
}

pub struct Socket {
    reader: OwnedReadHalf,
    pub writer: Writer,
    bytes: Bucket,
    age: Age,
    pause: Option<Pin<Box<Sleep>>>,
    _permit: SocketPermit,
}

impl Socket {
    pub fn new(stream: TcpStream, permit: SocketPermit, limits: &Limits) -> Self {
        let _ = stream.set_nodelay(true);
        let (reader, writer) = stream.into_split();
        Self {
            reader,
            writer: Writer(Arc::new(writer)),
            bytes: Bucket::per_second(limits.bytes_per_second),
            age: Age::start(),
            pause: None,
            _permit: permit,
        }
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        if let Some(pause) = &mut self.pause {
            ready!(pause.as_mut().poll(context));
            self.pause = None;
        }
        let before = buffer.filled().len();
        ready!(Pin::new(&mut self.reader).poll_read(context, buffer))?;
        let now = self.age.now();
        let debt = self.bytes.borrow(now, buffer.filled().len() - before);
        self.pause = (!debt.is_zero()).then(|| Box::pin(sleep(debt)));
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Socket {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.writer).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.writer).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.writer).poll_shutdown(context)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_address_cannot_take_every_socket_and_gets_its_seats_back() {
        let limiter =
            SocketLimiter::new(&Limits { connections: 4, connections_per_address: 1, ..Limits::DEFAULT });
        let [one, other] = ["203.0.113.1", "203.0.113.2"].map(|ip| Address::of(ip.parse().unwrap(), &[]));
        let fill = |address| Vec::from_iter(std::iter::from_fn(|| limiter.acquire(address)));
        let seats = [one, other, None].map(fill);
        assert_eq!(seats.each_ref().map(Vec::len), [34, 34, 4100 - 68]);
        drop(seats);
        assert_eq!(fill(one).len(), 34);
        assert!(limiter.counts.lock().by_address.is_empty());
    }
}
