//! The cluster's typed messages on top of a bus.

use std::sync::Arc;

use marchland_cluster_proto::{Envelope, FORMAT, Nudge, TraceContext, envelope::Body};
use marchland_space::Label;
use marchland_telemetry::{Parent, Traced, span};
use prost::Message;
use tracing::Span;

use crate::{Bus, Inbox, Subscription, Topic};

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
        self.publish(topic, body, None);
    }

    /// Like [`Self::send`], and the receiver continues the trace of `cause`.
    pub fn send_for(&self, cause: &Span, topic: Topic, body: Body) {
        let span = self.send_span(Parent::of(&cause.trace()), topic, "message");
        self.publish(topic, body, span.trace());
    }

    /// The span of sending one thing, for messages that carry their traces inside them.
    pub fn send_span(&self, parent: Parent, topic: Topic, what: &str) -> Span {
        span!(
            parent,
            "send",
            otel.name = format!("send {what}"),
            otel.kind = "producer",
            messaging.system = self.system(),
            messaging.operation.name = "send",
            "messaging.operation.type" = "send",
            messaging.destination.name = self.subject(topic),
        )
    }

    pub fn subscribe(&self, topic: Topic, inbox: &Inbox) -> Subscription {
        let inbox = inbox.clone();
        self.bus.subscribe(&self.subject(topic), Arc::new(move |payload| inbox.deliver(topic, payload)))
    }

    /// Asks zone nodes to look for unowned regions now, rather than at their next heartbeat.
    pub fn nudge_nodes(&self, cause: &Span) {
        self.send_for(cause, Topic::Nodes, Body::Nudge(Nudge {}));
    }

    pub fn status(&self) -> Result<(), String> {
        self.bus.status()
    }

    pub fn system(&self) -> &'static str {
        self.bus.system()
    }

    fn publish(&self, topic: Topic, body: Body, trace: Option<TraceContext>) {
        let envelope = Envelope { format: FORMAT, trace, body: Some(body) };
        let (subject, payload) = (self.subject(topic), envelope.encode_to_vec().into());
        match topic {
            // A node's regions all tick at the same moment.
            Topic::Frames(_) | Topic::PrivateFrames(..) | Topic::Border(_) => {
                self.bus.publish_soon(&subject, payload)
            }
            _ => self.bus.publish(&subject, payload),
        }
    }

    pub fn subject(&self, topic: Topic) -> String {
        let world = self.world;
        match topic {
            Topic::Frames(region) => format!("{world}.frames.{region}"),
            Topic::PrivateFrames(region, gateway) => format!("{world}.frames.{gateway:016x}.{region}"),
            Topic::Border(region) => format!("{world}.border.{region}"),
            Topic::Inbox(region) => format!("{world}.inbox.{region}"),
            Topic::Chat(zone) => format!("{world}.chat.{zone}"),
            Topic::Gateways => format!("{world}.gateways"),
            Topic::Relief => format!("{world}.relief"),
            Topic::Areas => format!("{world}.areas"),
            Topic::Nodes => format!("{world}.nodes"),
            Topic::Pulses => format!("{world}.pulses"),
            Topic::Answers(asker) => format!("{world}.answers.{asker:016x}"),
        }
    }
}
