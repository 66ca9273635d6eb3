//! Where a receiver's messages wait. It is bounded in messages and in bytes; past either, the newest is dropped.

use std::sync::Arc;

use bytes::Bytes;
use marchland_cluster_proto::{Envelope, FORMAT, TraceContext, envelope::Body};
use prost::Message;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore, mpsc},
    time::Instant,
};

use crate::{Topic, count_dropped};

/// As much as one process may have queued for the bus.
const MAX_BYTES: usize = 32 << 20;

#[derive(Clone)]
pub struct Inbox {
    messages: mpsc::Sender<Received>,
    room: Arc<Semaphore>,
}

impl Inbox {
    pub fn with_room_for(messages: usize) -> (Self, mpsc::Receiver<Received>) {
        let (messages, receiver) = mpsc::channel(messages);
        (Self { messages, room: Arc::new(Semaphore::new(MAX_BYTES)) }, receiver)
    }

    pub(crate) fn deliver(&self, topic: Topic, payload: Bytes) {
        let room = Arc::clone(&self.room).try_acquire_many_owned(payload.len() as u32).ok();
        let received = room.map(|_room| Received { topic, arrived: Instant::now(), payload, _room });
        if received.and_then(|it| self.messages.try_send(it).ok()).is_none() && !self.messages.is_closed() {
            count_dropped("inbox_full");
        }
    }
}

/// A message that is still encoded, so that its receiver pays for decoding rather than the bus.
#[derive(Debug)]
pub struct Received {
    pub topic: Topic,
    pub arrived: Instant,
    payload: Bytes,
    _room: OwnedSemaphorePermit,
}

impl Received {
    /// `None`, and counted, if it is not a message that this version can read.
    pub fn open(self) -> Option<Body> {
        Some(self.open_with_trace()?.0)
    }

    pub fn open_with_trace(self) -> Option<(Body, Option<TraceContext>)> {
        // Mostly from a slice, so that fields are copied: an id that is kept would otherwise keep a whole read buffer.
        // A strip is large, has eight readers, and lasts a tick.
        let decoded = match self.topic {
            Topic::Border(_) => Envelope::decode(self.payload),
            _ => Envelope::decode(&self.payload[..]),
        };
        let envelope = decoded.ok().filter(|envelope| envelope.format == FORMAT);
        let contents = envelope.and_then(|envelope| Some((envelope.body?, envelope.trace)));
        if contents.is_none() {
            count_dropped("unreadable");
        }
        contents
    }
}
