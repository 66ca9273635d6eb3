//! The cluster's typed messages on top of a bus.

use std::sync::Arc;

use bytes::Bytes;
use marchland_cluster_proto::{Envelope, FORMAT, Nudge, envelope::Body};
use marchland_space::{Label, RegionId, ZoneId};
use prost::Message;
use tokio::sync::mpsc;

use crate::{Bus, Subscription, count_dropped};

/// Topics name regions, not nodes, so moving a region re-routes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// What a region tells gateways.
    Frames(RegionId),
    /// What a region tells its neighbours.
    Border(RegionId),
    /// Inputs and mail for a region.
    Inbox(RegionId),
    /// What is said aloud in a zone, for gateways.
    Chat(ZoneId),
    /// Every zone node.
    Nodes,
}

/// One world's share of a bus.
#[derive(Clone)]
pub struct Network {
    bus: Arc<dyn Bus>,
    world: Label,
}

impl Network {
    pub fn new(bus: Arc<dyn Bus>, world: Label) -> Self {
        Self { bus, world }
    }

    pub fn send(&self, topic: Topic, body: Body) {
        let envelope = Envelope { format: FORMAT, trace: None, body: Some(body) };
        self.bus.publish(&self.subject(topic), envelope.encode_to_vec().into());
    }

    /// A full inbox drops the newest message.
    pub fn subscribe(&self, topic: Topic, inbox: &mpsc::Sender<Received>) -> Subscription {
        let inbox = inbox.clone();
        let deliver = move |payload| {
            if let Err(mpsc::error::TrySendError::Full(_)) = inbox.try_send(Received { topic, payload }) {
                count_dropped("inbox_full");
            }
        };
        self.bus.subscribe(&self.subject(topic), Arc::new(deliver))
    }

    /// Asks zone nodes to look for unowned regions now, rather than at their next heartbeat.
    pub fn nudge_nodes(&self) {
        self.send(Topic::Nodes, Body::Nudge(Nudge {}));
    }

    pub fn status(&self) -> Result<(), String> {
        self.bus.status()
    }

    fn subject(&self, topic: Topic) -> String {
        let world = self.world;
        match topic {
            Topic::Frames(region) => format!("{world}.frames.{region}"),
            Topic::Border(region) => format!("{world}.border.{region}"),
            Topic::Inbox(region) => format!("{world}.inbox.{region}"),
            Topic::Chat(zone) => format!("{world}.chat.{zone}"),
            Topic::Nodes => format!("{world}.nodes"),
        }
    }
}

/// A message that is still encoded, so that its receiver pays for decoding rather than the bus.
#[derive(Debug)]
pub struct Received {
    pub topic: Topic,
    payload: Bytes,
}

impl Received {
    /// `None`, and counted, if it is not a message that this version can read.
    pub fn open(self) -> Option<Body> {
        let envelope = Envelope::decode(self.payload).ok().filter(|envelope| envelope.format == FORMAT);
        let body = envelope.and_then(|envelope| envelope.body);
        if body.is_none() {
            count_dropped("unreadable");
        }
        body
    }
}
