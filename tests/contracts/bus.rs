use std::sync::Arc;

use bytes::Bytes;
use marchland_bus::{Bus, Inbox, LocalBus, MAX_PAYLOAD, NatsBus, Network, Subscription, Topic};
use marchland_cluster_proto::{Mail, envelope::Body};
use tokio::sync::mpsc;

use crate::support::{
    eventually, patiently,
    servers::{Server, free_ports},
};

/// Two ends of one bus.
type Ends = [Arc<dyn Bus>; 2];

macro_rules! on_both_buses {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            use super::*;

            #[tokio::test]
            async fn local() {
                let bus = LocalBus::default();
                $test([Arc::new(bus.clone()), Arc::new(bus)]).await;
            }

            #[tokio::test]
            async fn nats() {
                let server = Server::nats(free_ports(1)).await;
                let ends: Ends = [(); 2].map(|()| Arc::new(NatsBus::new(&server.url, Default::default()).unwrap()) as _);
                eventually("NATS", async || ends[0].status().and(ends[1].status()).ok()).await;
                $test(ends).await;
            }
        }
    )*};
}

struct Ear {
    heard: mpsc::UnboundedReceiver<Bytes>,
    subscription: Option<Subscription>,
}

impl Ear {
    /// Returns once the subscription is known to be in force.
    async fn new(bus: &Arc<dyn Bus>, subject: &str) -> Self {
        let (sender, heard) = mpsc::unbounded_channel();
        let subscription = Some(bus.subscribe(subject, Arc::new(move |payload| drop(sender.send(payload)))));
        let mut ear = Self { heard, subscription };
        bus.publish(subject, "echo".into());
        assert_eq!(ear.next().await.unwrap(), "echo");
        ear
    }

    /// `None` once the bus has let go of the listener.
    async fn next(&mut self) -> Option<Bytes> {
        patiently("a message", self.heard.recv()).await
    }
}

async fn every_listener_of_a_subject_hears_its_messages_in_order([here, there]: Ends) {
    let (mut near, mut other) = (Ear::new(&here, "w.a").await, Ear::new(&here, "w.a.b").await);
    let mut far = Ear::new(&there, "w.a").await;
    assert_eq!(near.next().await.unwrap(), "echo");
    (0..500).for_each(|number| here.publish("w.a", number.to_string().into()));
    here.publish("w.a.b", Bytes::new());
    for number in 0..500 {
        assert_eq!(
            [near.next().await.unwrap(), far.next().await.unwrap()],
            [number.to_string(), number.to_string()]
        );
    }
    assert_eq!(other.next().await.unwrap(), "");
}

async fn one_listener_leaving_does_not_deafen_another([here, there]: Ends) {
    let (mut leaver, mut stayer) = (Ear::new(&there, "w.a").await, Ear::new(&there, "w.a").await);
    assert_eq!(leaver.next().await.unwrap(), "echo");
    leaver.subscription = None;
    // By now the other end has dealt with the unsubscription.
    Ear::new(&there, "w.later").await;
    here.publish("w.a", "after".into());
    assert_eq!((stayer.next().await, leaver.next().await), (Some("after".into()), None));

    drop(stayer);
    Ear::new(&there, "w.a").await;
}

async fn the_largest_message_passes_and_a_larger_one_harms_nothing([here, there]: Ends) {
    let mut ear = Ear::new(&there, "w.a").await;
    [MAX_PAYLOAD + 1, 4 * MAX_PAYLOAD, MAX_PAYLOAD]
        .into_iter()
        .for_each(|bytes| here.publish("w.a", vec![1; bytes].into()));
    assert_eq!(ear.next().await.unwrap().len(), MAX_PAYLOAD);
}

async fn worlds_do_not_hear_each_other_and_garbage_is_passed_over([bus, _]: Ends) {
    let [east, west] = ["east", "west"].map(|world| Network::new(Arc::clone(&bus), world.parse().unwrap()));
    let (topic, (sender, mut inbox)) =
        (Topic::Inbox("overworld.-1.0".parse().unwrap()), Inbox::with_room_for(8));
    let mail = |number| Body::Mail(Mail { number, letter: None });
    let _subscription = east.subscribe(topic, &sender);
    west.send(topic, mail(1));
    bus.publish("east.inbox.overworld.-1.0", "garbage".into());
    east.send(topic, mail(2));
    for expected in [None, Some(mail(2))] {
        assert_eq!(patiently("a message", inbox.recv()).await.unwrap().open(), expected);
    }
}

on_both_buses!(
    every_listener_of_a_subject_hears_its_messages_in_order,
    one_listener_leaving_does_not_deafen_another,
    the_largest_message_passes_and_a_larger_one_harms_nothing,
    worlds_do_not_hear_each_other_and_garbage_is_passed_over,
);
