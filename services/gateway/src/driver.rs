//! Runs the hub against the bus, the store and the clock.

use std::{collections::BTreeMap, pin::pin, sync::Arc, time::Duration};

use futures_util::{FutureExt, StreamExt, future::BoxFuture, stream::FuturesUnordered};
use marchland_bus::{Network, Received, Subscription, Topic};
use marchland_clock::{Clock, Time};
use marchland_cluster_proto::{InputBatch, TraceContext, envelope::Body, names};
use marchland_durability::{Admission, Applicant, Posted, Presence, Rejection, WorldStore};
use marchland_game::Game;
use marchland_protocol::{Error, ErrorCode};
use marchland_space::{RegionId, ZoneId};
use marchland_telemetry::{Parent, Traced, span};
use tokio::{
    sync::{mpsc, watch},
    time::timeout,
};
use tokio_util::sync::CancellationToken;
use tracing::{Instrument, Span};

use crate::{
    connection::{Arrivals, SessionId},
    hub::{Effect, Errand, Hub, replaced},
};

/// Frame pages and lines of chat that may wait for the hub. Past it the newest are dropped, and keyframes repair the gap.
const FRAME_QUEUE: usize = 8192;
/// With this many store requests under way, logins are refused. Other requests are one per session.
const MAX_ERRANDS: usize = 16_384;
/// How long logouts and goodbyes get when the gateway stops.
const STOP_TIMEOUT: Duration = Duration::from_secs(3);

/// A gateway, as its seams and settings. It reaches the outside through nothing else.
pub struct Gateway {
    /// The current version.
    pub game: watch::Receiver<Arc<Game>>,
    pub network: Network,
    pub store: WorldStore,
    pub clock: Clock,
    /// Secret: guests' tokens come from it.
    pub seed: [u8; 32],
    pub max_connections: usize,
}

/// What a request to the store came back with.
enum Answer {
    Login(SessionId, String, Result<Admission, Error>),
    Presence(SessionId, Option<Presence>),
    Nothing,
}

struct Driver {
    seams: Gateway,
    hub: Hub,
    frames: mpsc::Sender<Received>,
    subscriptions: BTreeMap<RegionId, Subscription>,
    /// For each zone that has one of those regions.
    chats: BTreeMap<ZoneId, Subscription>,
    errands: FuturesUnordered<BoxFuture<'static, Answer>>,
}

impl Gateway {
    /// Runs until `stop`, then logs everyone out and says goodbye.
    pub async fn run(self, mut arrivals: Arrivals, stop: CancellationToken) {
        let (clock, (frames, mut pages)) = (self.clock.clone(), mpsc::channel(FRAME_QUEUE));
        let (mut game, _worldwide) = (self.game.clone(), self.network.subscribe(Topic::Gateways, &frames));
        let hub =
            Hub::new(clock.now(), Arc::clone(&game.borrow_and_update()), self.seed, self.max_connections);
        let mut driver = Driver {
            seams: self,
            hub,
            frames,
            subscriptions: BTreeMap::new(),
            chats: BTreeMap::new(),
            errands: FuturesUnordered::new(),
        };

        // Kept from one round to the next: there is a round for every input of every client.
        let mut stopped = pin!(stop.cancelled());
        let (mut alarm_time, mut alarm) = (Time::default(), pin!(clock.sleep_towards(Time::default())));
        let mut events = Vec::new();
        loop {
            let mut rang = false;
            tokio::select! {
                biased;
                () = &mut stopped => break,
                () = &mut alarm => {
                    rang = true;
                    // Inputs that are already here must not miss their batch.
                    for _ in 0..arrivals.events.len() {
                        events.extend(arrivals.events.try_recv());
                    }
                }
                Some(received) = pages.recv() => driver.handle_received(received),
                Some(answer) = driver.errands.next() => driver.handle_answer(answer),
                1.. = arrivals.events.recv_many(&mut events, 256) => {}
            }
            let now = clock.now();
            events.drain(..).for_each(|(session, event)| driver.hub.handle_connection(now, session, event));
            if rang {
                if game.has_changed().unwrap_or(false) {
                    driver.hub.handle_game(Arc::clone(&game.borrow_and_update()));
                }
                driver.hub.handle_timeout(now);
            }
            driver.apply_effects();
            let next = driver.hub.poll_timeout(now);
            if std::mem::replace(&mut alarm_time, next) != next || rang {
                alarm.set(clock.sleep_towards(next));
            }
        }

        drop(arrivals.events);
        arrivals.open.close();
        let _ = timeout(STOP_TIMEOUT, driver.wind_down().then(|()| arrivals.open.wait())).await;
    }
}

impl Driver {
    fn handle_received(&mut self, received: Received) {
        match (received.topic, received.open()) {
            (Topic::Frames(region), Some(Body::FramePage(page))) => {
                self.hub.handle_page(self.seams.clock.now(), region, page)
            }
            (Topic::Chat(zone), Some(Body::Speech(speech))) => self.hub.handle_speech(Some(zone), speech),
            (Topic::Gateways, Some(Body::Speech(speech))) => self.hub.handle_speech(None, speech),
            _ => {}
        }
    }

    fn handle_answer(&mut self, answer: Answer) {
        let now = self.seams.clock.now();
        match answer {
            Answer::Login(session, account, admission) => {
                self.hub.handle_login(now, session, account, admission)
            }
            Answer::Presence(session, presence) => self.hub.handle_presence(now, session, presence),
            Answer::Nothing => {}
        }
    }

    fn apply_effects(&mut self) {
        for effect in self.hub.take_effects() {
            let Gateway { network, store, .. } = &self.seams;
            match effect {
                Effect::Subscribe(region) => {
                    self.subscriptions.insert(region, network.subscribe(Topic::Frames(region), &self.frames));
                    self.chats
                        .entry(region.zone)
                        .or_insert_with(|| network.subscribe(Topic::Chat(region.zone), &self.frames));
                }
                Effect::Unsubscribe(region) => {
                    self.subscriptions.remove(&region);
                    if self.subscriptions.keys().all(|other| other.zone != region.zone) {
                        self.chats.remove(&region.zone);
                    }
                }
                Effect::Send(region, batch) => send_batch(network, region, batch),
                Effect::Errand(Errand::LogIn(session, applicant, _)) if self.errands.len() >= MAX_ERRANDS => {
                    self.handle_answer(Answer::Login(session, applicant.account, Err(unavailable())));
                }
                Effect::Errand(errand) => {
                    self.errands.push(run_errand(errand, store.clone(), network.clone()).boxed())
                }
            }
        }
    }

    async fn wind_down(&mut self) {
        self.hub.close_all();
        self.apply_effects();
        while let Some(answer) = self.errands.next().await {
            self.handle_answer(answer);
            self.apply_effects();
        }
    }
}

/// One try is enough: waking and locating are asked for
/// again, and a character whose logout was lost goes stale.
async fn run_errand(errand: Errand, store: WorldStore, network: Network) -> Answer {
    match errand {
        Errand::LogIn(session, applicant, trace) => {
            let span = span!(Parent::of(&trace), "admit");
            let admission = log_in(&store, &network, &applicant, span.trace()).instrument(span).await;
            return Answer::Login(session, applicant.account, admission);
        }
        Errand::Locate(session, account, character) => {
            return Answer::Presence(session, store.presence(&account, character).await.ok());
        }
        Errand::LogOut(character, region, logout) => match store.log_out(character, region, logout).await {
            Ok(posted) => send_copies(&network, posted),
            Err(cause) => tracing::warn!(%character, %cause, "a logout may not have been saved"),
        },
        Errand::Wake(regions) if store.wake(&regions).await.is_ok() => network.nudge_nodes(&Span::none()),
        Errand::Wake(_) => {}
    }
    Answer::Nothing
}

async fn log_in(
    store: &WorldStore,
    network: &Network,
    applicant: &Applicant,
    trace: Option<TraceContext>,
) -> Result<Admission, Error> {
    let admission = store.log_in(applicant, trace).await.map_err(|cause| {
        tracing::warn!(%cause, "a login failed");
        unavailable()
    })?;
    let mut admission = admission.map_err(|rejection| match rejection {
        Rejection::NoSuchAccount => Error::new(ErrorCode::InvalidToken, "this world knows no such token"),
        Rejection::Replaced => replaced(),
    })?;
    send_copies(network, std::mem::take(&mut admission.posted));
    Ok(admission)
}

/// A traced command gets a span for its first sending only, since it is in every batch until it is saved.
fn send_batch(network: &Network, region: RegionId, mut batch: InputBatch) {
    let (topic, mut spans) = (Topic::Inbox(region), Vec::new());
    let commands = batch.players.iter_mut().flat_map(|player| &mut player.commands);
    for traced in commands.filter(|it| it.trace.is_some() && !it.resent) {
        let span = network.send_span(
            Parent::of(&traced.trace),
            topic,
            traced.command.as_ref().map_or("", names::command),
        );
        traced.trace = span.trace();
        spans.push(span);
    }
    network.send(topic, Body::InputBatch(batch));
}

fn send_copies(network: &Network, posted: Vec<Posted>) {
    posted.into_iter().for_each(|posted| network.send(Topic::Inbox(posted.region), Body::Mail(posted.mail)));
}

fn unavailable() -> Error {
    Error::new(ErrorCode::Unavailable, "the world cannot take a login just now")
}
