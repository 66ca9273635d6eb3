//! A client's connections, one after another, as a state machine. Its caller owns the sockets and the clock.

use std::{
    collections::VecDeque,
    mem::replace,
    time::{Duration, Instant},
};

use marchland_client_core::{
    BadMessage, ClientError, Dialler, Geometry, Login, SILENCE, WELCOME_TIMEOUT, http_url,
};
use marchland_protocol::ServerMessage;
use prost::Message;

use crate::{
    MlOutput, MlOutputKind,
    encoding::{Encoding, Outcome},
    messages::{Changes, Options, Status},
    play::Play,
};

/// For the results of commands, before a client leaves without them.
const LEAVE_TIMEOUT: Duration = Duration::from_secs(5);
/// A century. With no limit, a time could overflow the system's.
const MAX_SECONDS: f64 = 3.2e9;

/// One player's connection to a world. Any thread may use it, but only one at a time.
pub struct MlClient {
    pub(crate) encoding: Encoding,
    /// The caller's first time, and the instant that stands for it.
    epoch: (f64, Instant),
    now: Instant,
    dialler: Dialler,
    phase: Phase,
    /// When the phase times out.
    deadline: Instant,
    /// The id of the present WebSocket, and the last that anything has been given.
    socket: u32,
    last_id: u32,
    leaves_by: Option<Instant>,
    status: Status,
    play: Option<Play>,
    outputs: VecDeque<(MlOutputKind, u32, Vec<u8>)>,
    /// What the caller's pointer is into.
    lent: Vec<u8>,
    pub(crate) has_panicked: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Pausing,
    Connecting,
    AwaitingWelcome,
    Open,
    Closing,
    Closed,
}

impl MlClient {
    pub(crate) fn new(encoding: u32, options: &[u8], now: f64) -> Outcome<Self> {
        let (encoding, start) = (Encoding::new(encoding)?, Instant::now());
        let Options { urls, hello, resume_for } = encoding.decode("marchland.c.v1.Options", options)?;
        let mut login = Login::from(hello.unwrap_or_default());
        if let Some(seconds) = resume_for {
            login = login.resume_for(Duration::try_from_secs_f32(seconds.min(MAX_SECONDS as f32))?);
        }
        let mut client = Self {
            encoding,
            epoch: (now, start),
            now: start,
            dialler: Dialler::new(urls, login)?,
            phase: Phase::Pausing,
            deadline: start,
            socket: 0,
            last_id: 0,
            leaves_by: None,
            status: Status::Unspecified,
            play: None,
            outputs: VecDeque::new(),
            lent: Vec::new(),
            has_panicked: false,
        };
        client.advance(now)?;
        Ok(client)
    }

    /// Its time never goes back.
    pub(crate) fn advance(&mut self, now: f64) -> Outcome<Instant> {
        let seconds = Some(now - self.epoch.0)
            .filter(|it| it.abs() < MAX_SECONDS)
            .ok_or("the time is not in seconds")?;
        self.now = self.now.max(self.epoch.1 + Duration::from_secs_f64(seconds.max(0.0)));
        Ok(self.now)
    }

    /// It outlasts the connection, so that the last view can still be drawn.
    pub(crate) fn play(&mut self) -> Outcome<&mut Play> {
        Ok(self.play.as_mut().ok_or("the server has not said welcome yet")?)
    }

    pub(crate) fn takes_commands(&self) -> bool {
        self.leaves_by.is_none() && self.phase != Phase::Closed
    }

    pub(crate) fn lend(&mut self, kind: MlOutputKind, id: u32, bytes: Vec<u8>) -> MlOutput {
        self.lent = bytes;
        self.lent.push(0);
        MlOutput { kind, id, data: self.lent.as_ptr(), size: self.lent.len() - 1 }
    }

    pub(crate) fn poll(&mut self) -> MlOutput {
        if self.outputs.is_empty() {
            self.act();
        }
        match self.outputs.pop_front() {
            Some((kind, id, bytes)) => self.lend(kind, id, bytes),
            None => MlOutput { kind: MlOutputKind::None, id: 0, data: c"".as_ptr().cast(), size: 0 },
        }
    }

    pub(crate) fn connected(&mut self, socket: u32) {
        if socket == self.socket && self.phase == Phase::Connecting {
            self.order(MlOutputKind::Send, self.dialler.hello().encode_to_vec());
            self.enter(Phase::AwaitingWelcome, WELCOME_TIMEOUT);
        }
    }

    pub(crate) fn received(&mut self, socket: u32, bytes: &[u8]) {
        if socket == self.socket && matches!(self.phase, Phase::AwaitingWelcome | Phase::Open) {
            match self.apply(bytes) {
                Ok(changes) => {
                    self.enter(Phase::Open, SILENCE);
                    self.tell(self.play.as_ref().map_or(self.status, Play::status), changes);
                }
                Err(cause) => self.fail(cause),
            }
        }
    }

    pub(crate) fn disconnected(&mut self, socket: u32, cause: ClientError) {
        match self.phase {
            _ if socket != self.socket => {}
            Phase::Pausing | Phase::Closed => {}
            Phase::Closing => self.close(None),
            _ => self.fail(cause),
        }
    }

    pub(crate) fn leave(&mut self) {
        self.leaves_by.get_or_insert(self.now + LEAVE_TIMEOUT);
    }

    /// Does what is due.
    fn act(&mut self) {
        let (now, is_late) = (self.now, self.now >= self.deadline);
        let is_answered = self.play.as_ref().is_none_or(|play| play.scene.pending_commands() == 0);
        let leaves = self.leaves_by.is_some_and(|time| is_answered || now >= time);
        match (self.phase, &mut self.play) {
            (Phase::Closed, _) => {}
            (Phase::Closing, _) if is_late => self.close(None),
            (Phase::Closing, _) => {}
            (Phase::Open, Some(play)) if !is_late => {
                if let Some(message) = play.scene.poll_message(now) {
                    self.order(MlOutputKind::Send, message.encode_to_vec());
                } else if leaves {
                    self.order(MlOutputKind::Close, Vec::new());
                    self.enter(Phase::Closing, SILENCE);
                } else if let Some(model) = play.begin_fetch(now, self.last_id + 1) {
                    self.last_id += 1;
                    let url = Geometry::url(self.dialler.url(), model);
                    self.outputs.push_back((MlOutputKind::Fetch, self.last_id, url.into()));
                }
            }
            _ if leaves => self.close(None),
            (Phase::Pausing, _) if is_late => {
                self.last_id += 1;
                self.socket = self.last_id;
                self.order(MlOutputKind::Connect, self.dialler.url().into());
                self.enter(Phase::Connecting, SILENCE);
            }
            _ if is_late => self.fail(ClientError::connection("the gateway is silent")),
            _ => {}
        }
    }

    fn apply(&mut self, bytes: &[u8]) -> Result<Changes, ClientError> {
        let message = ServerMessage::decode(bytes).map_err(BadMessage::from)?;
        if let (Phase::Open, Some(play)) = (self.phase, &mut self.play) {
            return play.receive(self.now, message);
        }
        message.goodbye.map_or(Ok(()), |reason| Err(ClientError::Goodbye(reason)))?;
        let welcome = message
            .welcome
            .ok_or_else(|| BadMessage::Undecodable("the first message is no welcome".into()))?;
        let is_first = self.play.is_none();
        match &mut self.play {
            Some(play) => play.scene.resume(self.now, welcome.clone())?,
            None => self.play = Some(Play::new(self.now, welcome.clone())?),
        }
        self.dialler.welcomed(&welcome);
        let assets_url = http_url(self.dialler.url(), "assets/");
        Ok(Changes { welcome: is_first.then_some(welcome), assets_url, ..Changes::default() })
    }

    fn fail(&mut self, cause: ClientError) {
        match self.dialler.failed(self.now, cause.clone()) {
            Ok(pause) => {
                self.order(MlOutputKind::Abort, Vec::new());
                if replace(&mut self.phase, Phase::Pausing) == Phase::Open {
                    self.tell(
                        Status::Resuming,
                        Changes { failure: Some(cause.into()), ..Changes::default() },
                    );
                }
                self.deadline = self.now + pause;
            }
            Err(cause) => self.close(Some(cause)),
        }
    }

    fn close(&mut self, cause: Option<ClientError>) {
        if replace(&mut self.phase, Phase::Closed) != Phase::Pausing {
            self.order(MlOutputKind::Abort, Vec::new());
        }
        self.tell(Status::Closed, Changes { failure: cause.map(Into::into), ..Changes::default() });
    }

    fn enter(&mut self, phase: Phase, patience: Duration) {
        (self.phase, self.deadline) = (phase, self.now + patience.min(self.dialler.time_left(self.now)));
    }

    fn order(&mut self, kind: MlOutputKind, data: Vec<u8>) {
        self.outputs.push_back((kind, self.socket, data));
    }

    fn tell(&mut self, status: Status, mut changes: Changes) {
        if replace(&mut self.status, status) != status || changes.failure.is_some() {
            changes.set_status(status);
        }
        if changes != Changes::default() {
            self.outputs.push_back((
                MlOutputKind::Changes,
                0,
                self.encoding.encode("marchland.c.v1.Changes", &changes),
            ));
        }
    }
}
