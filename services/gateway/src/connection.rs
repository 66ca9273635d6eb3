//! The client-connection seam: a stream of what a client says, and a sink for what it is told.

use std::{
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use bytes::Bytes;
use futures_util::{Sink, SinkExt, Stream, StreamExt, future::join};
use marchland_protocol::{ClientMessage, Error, ErrorCode, ServerMessage};
use prost::Message;
use tokio::{sync::mpsc, time::sleep};
use tokio_util::task::TaskTracker;

use crate::outlet::{Drain, Outlet, outlet};

/// When the hub is this far behind, connections stop reading and TCP slows their clients down.
const EVENT_QUEUE: usize = 4096;
/// How long a closed session's client gets to take its last messages.
const CLOSE_GRACE: Duration = Duration::from_secs(2);

pub type SessionId = u64;

/// The stream just ends if the connection breaks.
#[derive(Debug)]
pub enum Incoming {
    Message(ClientMessage),
    /// With the cause.
    Unreadable(String),
    /// The client closed the connection on purpose.
    Leave,
}

#[derive(Debug)]
pub enum Outgoing {
    /// An encoded `ServerMessage`.
    Message(Bytes),
    Close(Error),
}

pub enum Event {
    Opened(Outlet),
    Received(Incoming),
    Broken,
}

/// The way in for connections of any kind.
#[derive(Clone)]
pub struct Door {
    events: mpsc::Sender<(SessionId, Event)>,
    sessions: Arc<AtomicU64>,
    open: TaskTracker,
}

/// What comes through a [`Door`], for a [`Gateway`](crate::Gateway) to serve.
pub struct Arrivals {
    pub(crate) events: mpsc::Receiver<(SessionId, Event)>,
    pub(crate) open: TaskTracker,
}

pub fn door() -> (Door, Arrivals) {
    let ((sender, events), open) = (mpsc::channel(EVENT_QUEUE), TaskTracker::new());
    (Door { events: sender, sessions: Arc::default(), open: open.clone() }, Arrivals { events, open })
}

impl Door {
    /// Serves one connection until it ends.
    pub async fn serve(self, incoming: impl Stream<Item = Incoming>, outgoing: impl Sink<Outgoing>) {
        let (_open, session) = (self.open.token(), self.sessions.fetch_add(1, Relaxed));
        // This fails only once the gateway has stopped, and then the outlet is dropped too.
        let report = async |event| drop(self.events.send((session, event)).await);
        let (outlet, drain) = outlet();
        let closed = drain.closed.clone();
        report(Event::Opened(outlet)).await;

        let read = async {
            let mut incoming = pin!(incoming);
            while let Some(incoming) = incoming.next().await {
                report(Event::Received(incoming)).await;
            }
            report(Event::Broken).await;
        };
        let write = async {
            if write(drain, outgoing).await.is_none() {
                report(Event::Broken).await;
            }
        };
        let abandon = async {
            closed.cancelled().await;
            sleep(CLOSE_GRACE).await;
        };
        // Reading goes on after the last write: a socket closed with unread data is reset, and a reset
        // can take the goodbye with it.
        tokio::select! {
            biased;
            _ = join(read, write) => {}
            () = abandon => {}
        }
    }
}

/// `None` if the connection broke first.
async fn write(mut drain: Drain, outgoing: impl Sink<Outgoing>) -> Option<()> {
    let mut outgoing = pin!(outgoing);
    while let Some(next) = drain.queue.recv().await {
        match &next {
            Outgoing::Message(message) => {
                let bytes = message.len();
                outgoing.send(next).await.ok()?;
                drain.sent(bytes);
            }
            Outgoing::Close(reason) => {
                let goodbye = ServerMessage { goodbye: Some(reason.clone()), ..ServerMessage::default() };
                outgoing.send(Outgoing::Message(goodbye.encode_to_vec().into())).await.ok()?;
                outgoing.send(next).await.ok()?;
            }
        }
    }
    outgoing.close().await.ok()
}

pub fn malformed(cause: impl ToString) -> Error {
    Error::new(ErrorCode::Malformed, cause.to_string())
}
