//! A client's connections, one after another and during a redirect two at once, as a state machine. Its caller owns the sockets and the clock.

use std::{
    collections::VecDeque,
    mem::replace,
    time::{Duration, Instant},
};

use marchland_client_core::{
    BadMessage, ClientError, Dialler, Geometry, Login, SILENCE, WELCOME_TIMEOUT, http_url, welcome_in,
};
use marchland_protocol::{Redirect, ServerMessage};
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
    second: Option<Second>,
    leaves_by: Option<Instant>,
    status: Status,
    play: Option<Play>,
    outputs: VecDeque<(MlOutputKind, u32, Vec<u8>)>,
    /// What the caller's pointer is into.
    lent: Vec<u8>,
    pub(crate) has_panicked: bool,
}

/// The other WebSocket of a redirect: the new one until its welcome, and then the old until the new has sent the whole view.
struct Second {
    socket: u32,
    /// Of the new one, with when that times out.
    dialling: Option<(Dialler, Instant)>,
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
            second: None,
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
        } else if let Some((dialler, deadline)) =
            self.second.as_mut().filter(|it| it.socket == socket).and_then(|it| it.dialling.as_mut())
        {
            self.outputs.push_back((MlOutputKind::Send, socket, dialler.hello().encode_to_vec()));
            *deadline = self.now + WELCOME_TIMEOUT;
        }
    }

    pub(crate) fn received(&mut self, socket: u32, bytes: &[u8]) {
        if socket == self.socket && matches!(self.phase, Phase::AwaitingWelcome | Phase::Open) {
            self.apply(bytes).unwrap_or_else(|cause| self.fail(cause));
        } else if self.is_second(socket) && self.apply_second(bytes).is_err() {
            self.drop_second();
        }
    }

    pub(crate) fn disconnected(&mut self, socket: u32, cause: ClientError) {
        match self.phase {
            _ if self.is_second(socket) => self.drop_second(),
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
        let dialling_until =
            self.second.as_ref().and_then(|it| it.dialling.as_ref()).map(|&(_, deadline)| deadline);
        if dialling_until.is_some_and(|deadline| now >= deadline) {
            self.drop_second();
        }
        // The session may be the other gateway's already, and only that could then end it.
        let leaves =
            self.leaves_by.is_some_and(|time| (is_answered && dialling_until.is_none()) || now >= time);
        match (self.phase, &mut self.play) {
            (Phase::Closed, _) => {}
            (Phase::Closing, _) if is_late => self.close(None),
            (Phase::Closing, _) => {}
            (Phase::Open, Some(play)) if !is_late => {
                if let Some(message) = play.scene.poll_message(now) {
                    self.order(MlOutputKind::Send, message.encode_to_vec());
                } else if leaves {
                    self.drop_second();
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

    fn apply(&mut self, bytes: &[u8]) -> Result<(), ClientError> {
        let mut message = ServerMessage::decode(bytes).map_err(BadMessage::from)?;
        let changes = match (self.phase, &mut self.play, message.redirect.take()) {
            (Phase::Open, Some(play), redirect) => {
                let is_ready = message.update.as_ref().is_some_and(|update| update.ready);
                let changes = play.receive(self.now, message)?;
                if is_ready && self.second.as_ref().is_some_and(|second| second.dialling.is_none()) {
                    self.drop_second();
                }
                redirect.into_iter().for_each(|redirect| self.follow(redirect));
                changes
            }
            (_, _, Some(redirect)) => {
                self.dialler.redirected(redirect)?;
                self.order(MlOutputKind::Abort, Vec::new());
                self.enter(Phase::Pausing, Duration::ZERO);
                return Ok(());
            }
            (_, play, None) => {
                let (mut welcome, is_first) = (welcome_in(message)?, play.is_none());
                match play {
                    Some(play) => play.scene.resume(self.now, welcome.clone())?,
                    None => *play = Some(Play::new(self.now, welcome.clone())?),
                }
                self.dialler.welcomed(&mut welcome);
                Changes { welcome: is_first.then_some(welcome), ..self.new_connection() }
            }
        };
        self.enter(Phase::Open, SILENCE);
        self.tell(self.play.as_ref().map_or(self.status, Play::status), changes);
        Ok(())
    }

    fn follow(&mut self, redirect: Redirect) {
        if let Some(dialler) = self.dialler.branch(redirect).filter(|_| self.second.is_none()) {
            self.last_id += 1;
            self.outputs.push_back((MlOutputKind::Connect, self.last_id, dialler.url().into()));
            self.second =
                Some(Second { socket: self.last_id, dialling: Some((dialler, self.now + SILENCE)) });
        }
    }

    fn apply_second(&mut self, bytes: &[u8]) -> Result<(), ClientError> {
        let message = ServerMessage::decode(bytes).map_err(BadMessage::from)?;
        let (Some(second), Some(play)) = (&mut self.second, &mut self.play) else { return Ok(()) };
        let changes = match second.dialling.take() {
            Some((dialler, _)) => {
                play.scene.move_to(welcome_in(message)?)?;
                (second.socket, self.dialler) = (replace(&mut self.socket, second.socket), dialler);
                self.new_connection()
            }
            None => play.receive_trailing(self.now, message)?,
        };
        self.tell(self.play.as_ref().map_or(self.status, Play::status), changes);
        Ok(())
    }

    fn new_connection(&self) -> Changes {
        Changes { assets_url: http_url(self.dialler.url(), "assets/"), ..Changes::default() }
    }

    fn is_second(&self, socket: u32) -> bool {
        self.second.as_ref().is_some_and(|second| second.socket == socket)
    }

    fn drop_second(&mut self) {
        self.outputs
            .extend(self.second.take().map(|second| (MlOutputKind::Abort, second.socket, Vec::new())));
    }

    fn fail(&mut self, cause: ClientError) {
        self.drop_second();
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
        self.drop_second();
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
