//! The hub's end of a connection. It never waits, and tells how far behind the client is.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use bytes::Bytes;
use marchland_protocol::{Error, ServerMessage};
use prost::Message;
use tokio::sync::mpsc;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::Outgoing;

/// With this much unsent, a client gets nothing new. That is what bounds the queue.
const MAX_BACKLOG_BYTES: usize = 256 << 10;
/// What a queued message costs apart from its bytes.
const OVERHEAD_BYTES: usize = 64;

pub struct Outlet {
    queue: mpsc::UnboundedSender<Outgoing>,
    backlog: Arc<AtomicUsize>,
    _closed: DropGuard,
}

/// The connection's end.
pub struct Drain {
    pub queue: mpsc::UnboundedReceiver<Outgoing>,
    backlog: Arc<AtomicUsize>,
    /// The hub has let go of the session, whether or not the queue has been sent.
    pub closed: CancellationToken,
}

pub fn outlet() -> (Outlet, Drain) {
    let (sender, queue) = mpsc::unbounded_channel();
    let (backlog, closed) = (Arc::default(), CancellationToken::new());
    let outlet =
        Outlet { queue: sender, backlog: Arc::clone(&backlog), _closed: closed.clone().drop_guard() };
    (outlet, Drain { queue, backlog, closed })
}

impl Outlet {
    pub fn is_full(&self) -> bool {
        self.backlog.load(Relaxed) > MAX_BACKLOG_BYTES
    }

    /// If the connection is gone, the hub is about to hear of it.
    pub fn send(&self, message: Bytes) {
        self.backlog.fetch_add(message.len() + OVERHEAD_BYTES, Relaxed);
        let _ = self.queue.send(Outgoing::Message(message));
    }

    /// Only one is unanswered at a time, so these need no bound.
    pub fn ping(&self, echo: u64) {
        let _ = self.queue.send(Outgoing::Ping(echo));
    }

    pub fn tell(&self, message: ServerMessage) {
        self.send(message.encode_to_vec().into());
    }

    pub fn close(self, reason: Error) {
        let _ = self.queue.send(Outgoing::Close(reason));
    }
}

impl Drain {
    pub fn sent(&self, bytes: usize) {
        self.backlog.fetch_sub(bytes + OVERHEAD_BYTES, Relaxed);
    }
}
