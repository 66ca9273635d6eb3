//! A client on the real SDK that keeps a record of all it was told.

use std::{collections::BTreeMap, sync::Arc, sync::Mutex};

use bytes::Bytes;
use futures_util::{sink, stream};
use marchland_client::{ClientError, Entity, Session};
use marchland_gateway::{Address, Door, Incoming, Outgoing};
use marchland_protocol::{
    ChatLine, ClientMessage, CommandResult, Error, ErrorCode, Event, EventKind, HarvestEnded, ItemStack,
    Redirect, ServerMessage, StartHarvest, command::Action, notice::Body,
};
use marchland_space::{EntityId, Intent, Land, ObjectId, Vec2, Vec3, Vec3Swizzles, ZoneId};
use prost::Message;
use tokio::sync::{Notify, mpsc, watch};
use tokio_util::task::AbortOnDropHandle;

use super::patiently;

#[derive(Default)]
pub struct History {
    pub session: Option<Session>,
    pub messages: Vec<Bytes>,
    pub notices: Vec<Body>,
    pub events: Vec<Event>,
    pub chat: Vec<ChatLine>,
    /// Every position at which each entity was shown, with the tick.
    pub trails: BTreeMap<EntityId, Vec<(u64, Vec3)>>,
    /// Each entity that left the replica, and where the player was then.
    pub vanished: Vec<(Entity, Vec3)>,
    /// Of the current connection.
    pub is_welcomed: bool,
    pub ended: Option<ClientError>,
    /// The latest, until it is followed.
    pub redirect: Option<Redirect>,
    pub moves: u32,
    withholds_acks: bool,
    follows_redirects: bool,
    /// Of the connection that the session speaks on.
    uplink: Option<mpsc::UnboundedSender<Incoming>>,
    /// Of the one before that. An SDK would have closed any other.
    trailing: Option<mpsc::UnboundedSender<Incoming>>,
}

/// Dropping it breaks the connection.
pub struct Player {
    history: Arc<Mutex<History>>,
    news: Arc<Notify>,
    connection: Connection,
    /// Those that redirects have led to.
    later: Vec<Connection>,
}

struct Connection {
    uplink: mpsc::UnboundedSender<Incoming>,
    reading: watch::Sender<bool>,
    _reader: AbortOnDropHandle<()>,
}

impl Connection {
    fn open(door: Door, address: Option<Address>, history: Arc<Mutex<History>>, news: Arc<Notify>) -> Self {
        let ((uplink, mut sent), (downlink, mut received)) = (mpsc::unbounded_channel(), mpsc::channel(1));
        let outgoing = sink::unfold(downlink, async |downlink, outgoing| {
            downlink.send(outgoing).await.map(|()| downlink)
        });
        tokio::spawn(door.serve(address, stream::poll_fn(move |context| sent.poll_recv(context)), outgoing));

        let ((reading, mut may_read), replies) = (watch::channel(true), uplink.clone());
        let reader = tokio::spawn(async move {
            while may_read.wait_for(|&reading| reading).await.is_ok()
                && let Some(outgoing) = received.recv().await
            {
                let reply = match outgoing {
                    Outgoing::Message(bytes) => {
                        history.lock().unwrap().record(bytes, &replies).map(Incoming::Message)
                    }
                    Outgoing::Ping(echo) => Some(Incoming::Pong(echo)),
                    Outgoing::Close(_) => break,
                    other => panic!("{other:?} is only for sockets"),
                };
                reply.into_iter().for_each(|reply| drop(replies.send(reply)));
                news.notify_waiters();
            }
            let mut history = history.lock().unwrap();
            if history.speaks_on(&replies) {
                history.end(ClientError::Connection("it broke".into()));
            }
            news.notify_waiters();
        });
        Self { uplink, reading, _reader: AbortOnDropHandle::new(reader) }
    }
}

impl Player {
    pub fn connect(door: Door, address: Option<Address>) -> Self {
        let (history, news) = (Arc::<Mutex<History>>::default(), Arc::default());
        let connection = Connection::open(door, address, Arc::clone(&history), Arc::clone(&news));
        history.lock().unwrap().uplink = Some(connection.uplink.clone());
        Self { connection, later: Vec::new(), history, news }
    }

    /// Breaks the old connection, if it still stands.
    pub fn resume(&mut self, door: Door) {
        self.connection = Connection::open(door, None, Arc::clone(&self.history), Arc::clone(&self.news));
        self.later.clear();
        let mut history = self.history.lock().unwrap();
        (history.ended, history.is_welcomed, history.uplink) =
            (None, false, Some(self.connection.uplink.clone()));
        history.send(Incoming::Message(history.resume_message()));
    }

    /// From its next resume on.
    pub fn accept_redirects(&self) {
        self.history.lock().unwrap().follows_redirects = true;
    }

    /// If it has had one, it resumes at the door with that URL while it plays on.
    pub fn follow_redirect(&mut self, door_at: impl FnOnce(&str) -> Door) {
        let mut history = self.history.lock().unwrap();
        if let Some(Redirect { url, .. }) = history.redirect.take().filter(|_| history.is_welcomed) {
            let next =
                Connection::open(door_at(&url), None, Arc::clone(&self.history), Arc::clone(&self.news));
            let _ = next.uplink.send(Incoming::Message(history.resume_message()));
            self.later.push(next);
        }
    }

    pub fn send(&self, message: ClientMessage) {
        self.history(|history| history.send(Incoming::Message(message)));
    }

    pub fn break_connection(&self) {
        self.history(|history| history.send(Incoming::Interrupted));
    }

    pub fn leave(self) {
        self.history(|history| history.send(Incoming::Leave));
    }

    pub fn stop_acknowledging(&self) {
        self.history.lock().unwrap().withholds_acks = true;
    }

    pub fn set_reading(&self, reading: bool) {
        self.connection.reading.send_replace(reading);
    }

    pub fn history<T>(&self, look: impl FnOnce(&History) -> T) -> T {
        look(&self.history.lock().unwrap())
    }

    /// Whatever `act` makes the session say is sent at once.
    pub fn session<T>(&self, act: impl FnOnce(&mut Session) -> T) -> T {
        let mut history = self.history.lock().unwrap();
        let is_welcomed = history.is_welcomed;
        let session = history.session.as_mut().expect("welcomed");
        let outcome = act(session);
        is_welcomed
            .then(|| session.poll_message())
            .flatten()
            .into_iter()
            .for_each(|message| history.send(Incoming::Message(message)));
        outcome
    }

    /// Looks again after each message.
    pub async fn find<T>(&self, what: &str, mut look: impl FnMut(&History) -> Option<T>) -> T {
        let search = async {
            loop {
                let news = self.news.notified();
                if let Some(found) = self.history(&mut look) {
                    return found;
                }
                self.history(|history| {
                    assert!(history.ended.is_none(), "waiting for {what}: {:?}", history.ended)
                });
                news.await;
            }
        };
        patiently(what, search).await
    }

    pub async fn until(&self, what: &str, mut holds: impl FnMut(&Session) -> bool) {
        self.find(what, |history| history.session.as_ref().is_some_and(&mut holds).then_some(())).await;
    }

    /// Waits until the server's tick has gone on by this many.
    pub async fn ticks(&self, count: u64) {
        let target = self.tick() + count;
        self.until("more ticks", |session| session.tick() >= target).await;
    }

    pub async fn goodbye(&self) -> ErrorCode {
        self.reason_for_goodbye().await.code()
    }

    pub async fn reason_for_goodbye(&self) -> Error {
        let reason = |history: &History| match &history.ended {
            Some(ClientError::Goodbye(reason)) => Some(reason.clone()),
            _ => None,
        };
        self.find("a goodbye", reason).await
    }

    pub fn id(&self) -> EntityId {
        self.session(|session| session.character())
    }

    pub fn token(&self) -> String {
        self.session(|session| session.welcome().token.clone())
    }

    pub fn tick(&self) -> u64 {
        self.session(|session| session.tick())
    }

    pub fn position(&self) -> Vec3 {
        self.session(|session| session.position())
    }

    pub fn handoffs(&self) -> u32 {
        self.session(|session| session.own().handoffs)
    }

    pub fn bag(&self) -> BTreeMap<u32, ItemStack> {
        self.session(|session| session.inventory().clone())
    }

    pub fn count(&self, item: &str) -> u32 {
        self.bag().values().filter(|stack| stack.item == item).map(|stack| stack.quantity).sum()
    }

    pub fn sees(&self, id: EntityId) -> Option<Entity> {
        self.session(|session| session.replica().entity(id).cloned())
    }

    /// Waits until an entity with this asset is in view.
    pub async fn spot(&self, asset: &str) -> EntityId {
        let first = |session: &Session| {
            session.replica().entities().find(|it| it.description.asset == asset).map(|it| it.id)
        };
        self.find(asset, |history| first(history.session.as_ref()?)).await
    }

    pub fn zone(&self) -> ZoneId {
        self.session(|session| session.replica().layout().zone)
    }

    /// Waits until this many more events of this kind have happened to `subject`, and returns the last.
    pub async fn witness(&self, kind: EventKind, subject: EntityId, count: usize) -> Event {
        let seen = self.history(|history| history.events.len());
        let is_wanted = |event: &&Event| event.kind() == kind && event.subject == subject.0.as_bytes()[..];
        self.find(kind.as_str_name(), |history| {
            history.events[seen..].iter().filter(is_wanted).nth(count - 1).cloned()
        })
        .await
    }

    /// Walks that way until it is in another zone, and waits for the whole view of that.
    pub async fn walk_through_portal(&self, x: f32, z: f32) {
        let zone = self.zone();
        let walk = async {
            while self.zone() == zone {
                // Waits for each step, so that none is left over to be taken on the other side.
                self.hold(Intent::walk(Vec2::new(x, z) - self.position().xz()), 1).await;
            }
        };
        patiently("a portal", walk).await;
        self.until("the next zone", Session::is_ready).await;
    }

    /// Waits until the entity is shown within a quantum of `position`.
    pub async fn until_seen_at(&self, id: EntityId, position: Vec3) {
        let is_there = |entity: &Entity| entity.position().distance(position) < 0.02;
        self.until("an entity in its place", |session| session.replica().entity(id).is_some_and(is_there))
            .await;
    }

    pub fn has_lost_sight_of(&self, id: EntityId) -> bool {
        self.history(|history| history.vanished.iter().any(|(entity, _)| entity.id == id))
    }

    pub fn trail_of(&self, id: EntityId) -> Vec<(u64, Vec3)> {
        self.history(|history| history.trails[&id].clone())
    }

    /// Sends one input a tick, and waits until the last is acknowledged.
    pub async fn hold(&self, intent: Intent, steps: u32) {
        let mut last = 0;
        for _ in 0..steps {
            last = self.session(|session| session.step(intent));
            self.ticks(1).await;
        }
        self.until("the last step", |session| session.own().input_ack >= last).await;
    }

    /// Takes exactly the steps that lead there over open ground.
    pub async fn walk_to(&self, x: f32, z: f32) {
        let way = Vec2::new(x, z) - self.position().xz();
        let stride = self.session(|session| session.own().move_speed / session.welcome().tick_rate as f32);
        let steps = (way.length() / stride).ceil().max(1.0);
        self.hold(Intent::walk(way / steps / stride), steps as u32).await;
    }

    pub fn issue(&self, action: Action) -> u64 {
        self.session(|session| session.command(action))
    }

    pub async fn result_of(&self, command: u64) -> Result<CommandResult, ErrorCode> {
        let answers = |notice: &Body| match notice {
            Body::Result(result) if result.command == command => Some(result.clone()),
            _ => None,
        };
        let result = self.find("a result", |history| history.notices.iter().find_map(answers)).await;
        result.refusal.as_ref().map(|refusal| refusal.code()).map_or(Ok(result), Err)
    }

    pub async fn command(&self, action: Action) -> Result<CommandResult, ErrorCode> {
        self.result_of(self.issue(action)).await
    }

    pub async fn start_harvest(&self, object: ObjectId) -> Result<CommandResult, ErrorCode> {
        self.command(Action::StartHarvest(StartHarvest { object: Some(object.into()) })).await
    }

    /// How each harvest so far has ended.
    pub fn harvests(&self) -> Vec<HarvestEnded> {
        let ending =
            |notice: &Body| if let Body::HarvestEnded(ended) = notice { Some(ended.clone()) } else { None };
        self.history(|history| history.notices.iter().filter_map(ending).collect())
    }

    /// Keeps up the heartbeat until the harvest ends.
    pub async fn harvest(&self, object: ObjectId) -> Result<HarvestEnded, ErrorCode> {
        let before = self.harvests().len();
        self.start_harvest(object).await?;
        let toil = async {
            while self.harvests().len() == before {
                self.session(Session::keep_harvesting);
                self.ticks(1).await;
            }
        };
        patiently("a harvest", toil).await;
        Ok(self.harvests().remove(before))
    }
}

impl History {
    fn end(&mut self, cause: ClientError) {
        self.is_welcomed = false;
        self.ended.get_or_insert(cause);
    }

    fn send(&self, incoming: Incoming) {
        let _ = self.uplink.as_ref().unwrap().send(incoming);
    }

    fn speaks_on(&self, uplink: &mpsc::UnboundedSender<Incoming>) -> bool {
        self.uplink.as_ref().is_some_and(|own| own.same_channel(uplink))
    }

    fn resume_message(&self) -> ClientMessage {
        let mut message = self.session.as_ref().unwrap().resume_message();
        message.hello.as_mut().unwrap().follows_redirects = self.follows_redirects;
        message
    }

    /// Returns what the session says in reply.
    fn record(&mut self, bytes: Bytes, uplink: &mpsc::UnboundedSender<Incoming>) -> Option<ClientMessage> {
        let (mut message, is_current) =
            (ServerMessage::decode(bytes.clone()).unwrap(), self.speaks_on(uplink));
        self.messages.push(bytes);
        self.is_welcomed |= message.welcome.is_some() && is_current;
        self.redirect = message.redirect.take().or(self.redirect.take());
        match (message.welcome.take(), &mut self.session) {
            (Some(welcome), Some(session)) if !is_current => {
                session.move_to(welcome).unwrap();
                (self.trailing, self.moves) = (self.uplink.replace(uplink.clone()), self.moves + 1);
                return None;
            }
            (Some(welcome), Some(session)) => session.resume(welcome).unwrap(),
            (Some(welcome), None) => self.session = Some(Session::new(welcome).unwrap()),
            (None, _) => {
                let goodbye = message.goodbye.take().filter(|_| is_current);
                goodbye.into_iter().for_each(|reason| self.end(ClientError::Goodbye(reason)))
            }
        }
        let is_open = is_current || self.trailing.as_ref().is_some_and(|it| it.same_channel(uplink));
        let session = self.session.as_mut().filter(|_| self.is_welcomed && is_open)?;
        let received = if is_current { session.receive(message) } else { session.receive_trailing(message) };
        let changes = received.map_err(|cause| self.end(cause)).ok()?;
        let session = self.session.as_mut()?;
        for &id in changes.view.entered.iter().chain(&changes.view.updated) {
            self.trails
                .entry(id)
                .or_default()
                .push((session.tick(), session.replica().entity(id).unwrap().position()));
        }
        self.vanished.extend(changes.view.left.into_iter().map(|entity| (entity, session.position())));
        self.events.extend(changes.view.events);
        self.chat.extend(changes.chat);
        self.notices.extend(changes.notices.into_iter().filter_map(|notice| notice.body));
        is_current.then(|| session.poll_message())?.filter(|_| !self.withholds_acks)
    }
}
