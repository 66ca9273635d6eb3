//! The loop between a [`Client`](super::Client)'s scene and its link.

use std::{collections::BTreeMap, sync::Arc, time::Instant};

use marchland_protocol::{
    CommandResult, Error, ErrorCode, HarvestEnded, Notice, StartHarvest, command::Action, notice::Body,
};
use marchland_space::{EntityId, ObjectId, Vec3};
use tokio::{
    select,
    sync::{mpsc, oneshot, watch},
    time::sleep_until,
};

use super::{Shared, Status};
use crate::{
    Changes, ClientError, Scene, Session,
    link::{Arrival, Link},
};

pub type Answer<T> = oneshot::Sender<Result<T, Error>>;

pub enum Request {
    Command(Action, Answer<CommandResult>),
    Harvest(ObjectId, Answer<HarvestEnded>),
    Report(EntityId, Vec3, f32),
    Inspect(bool),
    Leave,
}

pub fn too_many() -> Error {
    Error::new(ErrorCode::LimitExceeded, "too many commands are waiting")
}

enum Asker {
    Command(Answer<CommandResult>),
    Harvest(ObjectId, Answer<HarvestEnded>),
}

pub struct Task {
    link: Link,
    shared: Arc<Shared>,
    requests: mpsc::Receiver<Request>,
    status: watch::Sender<Status>,
    /// By command number.
    askers: BTreeMap<u64, Asker>,
    /// Several, because one harvest may begin while the last one's yield is still crossing a border.
    harvesters: Vec<(ObjectId, Answer<HarvestEnded>)>,
    is_interrupted: bool,
    is_leaving: bool,
}

impl Task {
    pub fn new(
        link: Link,
        shared: Arc<Shared>,
        requests: mpsc::Receiver<Request>,
        status: watch::Sender<Status>,
    ) -> Self {
        let askers = BTreeMap::new();
        Self {
            link,
            shared,
            requests,
            status,
            askers,
            harvesters: Vec::new(),
            is_interrupted: false,
            is_leaving: false,
        }
    }

    /// Those who still wait learn of the end when their channels are dropped, and find its cause in the status.
    pub async fn run(mut self) {
        let cause = self.play().await.err().unwrap_or(ClientError::Closed);
        self.announce(Status::Closed(cause), &Changes::default());
    }

    async fn play(&mut self) -> Result<(), ClientError> {
        loop {
            self.link.send(|| self.shared.scene.write().poll_message(Instant::now())).await;
            *self.shared.traffic.lock() = self.link.traffic;
            if self.is_leaving && self.askers.is_empty() {
                return self.link.close().await;
            }

            let input_due = {
                let scene = self.shared.scene.read();
                self.link.download(scene.missing_geometry());
                scene.poll_timeout().filter(|_| !self.is_interrupted)
            };
            select! {
                arrival = self.link.receive() => self.handle_arrival(arrival?)?,
                request = self.requests.recv(), if !self.is_leaving => match request {
                    Some(request) => self.handle_request(request),
                    None => return Ok(()),
                },
                () = self.shared.steered.notified() => {}
                () = sleep_until(input_due.unwrap_or_else(Instant::now).into()), if input_due.is_some() => {}
            }
        }
    }

    fn handle_request(&mut self, request: Request) {
        let (mut scene, is_full) =
            (self.shared.scene.write(), self.askers.len() >= Session::MAX_PENDING_COMMANDS);
        match request {
            Request::Command(_, answer) if is_full => drop(answer.send(Err(too_many()))),
            Request::Harvest(_, answer) if is_full => drop(answer.send(Err(too_many()))),
            Request::Command(action, answer) => {
                let action = scene.expecting(action);
                self.askers.insert(scene.command(action), Asker::Command(answer));
            }
            Request::Harvest(object, answer) => {
                let start = Action::StartHarvest(StartHarvest { object: Some(object.into()) });
                self.askers.insert(scene.command(start), Asker::Harvest(object, answer));
            }
            Request::Report(entity, position, yaw) => scene.report(entity, position, yaw),
            Request::Inspect(on) => scene.inspect(on),
            Request::Leave => self.is_leaving = true,
        }
    }

    fn handle_arrival(&mut self, arrival: Arrival) -> Result<(), ClientError> {
        let (now, shared) = (Instant::now(), Arc::clone(&self.shared));
        let mut scene = shared.scene.write();
        self.is_interrupted = matches!(arrival, Arrival::Interrupted);
        let changes = match arrival {
            Arrival::Message(message) => scene.receive(now, message)?,
            Arrival::Trailing(message) => scene.receive_trailing(now, message)?,
            Arrival::Moved(welcome) => {
                self.link.dialler.url().clone_into(&mut shared.gateway.lock());
                return Ok(scene.move_to(welcome)?);
            }
            Arrival::Geometry(geometry) => {
                scene.add_geometry(geometry);
                return Ok(());
            }
            Arrival::Interrupted => Changes::default(),
            Arrival::Resumed { welcome, after } => {
                scene.resume(now, welcome)?;
                let mut changes = Changes::default();
                changes.resumed_after = after;
                self.link.dialler.url().clone_into(&mut shared.gateway.lock());
                changes
            }
        };
        changes.notices.iter().for_each(|notice| self.answer(notice));
        if changes.tick.is_some() && self.is_harvesting() {
            scene.keep_harvesting();
        }
        let status = self.status_of(&scene);
        drop(scene);
        self.announce(status, &changes);
        Ok(())
    }

    #[allow(clippy::field_reassign_with_default, reason = "without `internal`, messages are non-exhaustive")]
    fn answer(&mut self, notice: &Notice) {
        match &notice.body {
            Some(Body::Result(result)) => match (self.askers.remove(&result.command), result.refusal.clone())
            {
                (Some(Asker::Command(answer)), refusal) => {
                    drop(answer.send(refusal.map_or_else(|| Ok(result.clone()), Err)));
                }
                (Some(Asker::Harvest(_, answer)), Some(refusal)) => drop(answer.send(Err(refusal))),
                (Some(Asker::Harvest(object, answer)), None) => self.harvesters.push((object, answer)),
                (None, _) => {}
            },
            Some(Body::HarvestEnded(ended)) => {
                let object = ended.object.map(ObjectId::from);
                if let Some((_, answer)) = self.harvesters.extract_if(.., |it| Some(it.0) == object).next() {
                    drop(answer.send(Ok(ended.clone())));
                }
            }
            // The end of a harvest may have been among them.
            Some(Body::Missed(_)) => {
                for (object, answer) in self.harvesters.drain(..) {
                    let mut ended = HarvestEnded::default();
                    ended.object = Some(object.into());
                    drop(answer.send(Ok(ended)));
                }
            }
            _ => {}
        }
    }

    /// A harvest begins before its result is saved, and needs its heartbeat from then on.
    fn is_harvesting(&self) -> bool {
        let starting = self.askers.values().filter_map(|asker| match asker {
            Asker::Harvest(_, answer) => Some(answer),
            Asker::Command(_) => None,
        });
        starting.chain(self.harvesters.iter().map(|(_, answer)| answer)).any(|answer| !answer.is_closed())
    }

    fn status_of(&self, scene: &Scene) -> Status {
        match () {
            () if self.is_interrupted || scene.is_catching_up() => Status::Resuming,
            () if scene.is_ready() => Status::Ready,
            () => Status::Loading,
        }
    }

    fn announce(&self, status: Status, changes: &Changes) {
        self.status.send_replace(status);
        self.shared.listeners.call(&self.shared.scene.read(), changes);
    }
}
