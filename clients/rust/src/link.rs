//! One WebSocket after another, for as long as a session can be resumed.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::{FutureExt, future::BoxFuture};
use marchland_protocol::{ClientMessage, ServerMessage, Welcome};
use tokio::time::{sleep, timeout};

use crate::{
    ClientError, Detail, Dialler, Geometry, Login,
    downloads::Downloads,
    socket::{Socket, silent},
};

pub struct Link {
    state: State,
    pub dialler: Dialler,
    detail: Detail,
    downloads: Downloads,
    pub traffic: Traffic,
}

/// Bytes since the first welcome.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Traffic {
    /// WebSocket framing included.
    pub received: u64,
    pub sent: u64,
}

enum State {
    Open(Box<Socket>),
    /// Kept here, so that it goes on where it was if a call is cancelled.
    Resuming(BoxFuture<'static, Result<Connected, ClientError>>),
    Closed,
}

#[expect(clippy::large_enum_variant, reason = "nearly all are messages, and none is stored")]
pub enum Arrival {
    Message(ServerMessage),
    Geometry(Arc<Geometry>),
    Interrupted,
    Resumed { welcome: Welcome, after: Option<ClientError> },
}

type Connected = (Dialler, Socket, Welcome);

impl Link {
    /// Connects to the first of these gateways that takes the login.
    pub async fn open(urls: Vec<String>, login: Login) -> Result<(Self, Welcome), ClientError> {
        let detail = login.detail;
        let (mut dialler, socket, welcome) =
            connect(Dialler::new(urls, login)?, Duration::ZERO, detail).await?;
        dialler.welcomed(&welcome);
        let (state, (downloads, traffic)) = (State::Open(Box::new(socket)), Default::default());
        Ok((Self { state, dialler, detail, downloads, traffic }, welcome))
    }

    /// Asks for the message only if it can be taken. Safe to cancel.
    pub async fn send(&mut self, message: impl FnOnce() -> Option<ClientMessage>) {
        if let State::Open(socket) = &mut self.state {
            // If sending fails, reading tells why: the server's goodbye may be waiting.
            self.traffic.sent += socket.send(message).await.unwrap_or(0);
        }
    }

    pub fn download(&mut self, models: impl Iterator<Item = u64>) {
        self.downloads.want(self.dialler.url(), models);
    }

    /// After an error the link is closed. Safe to cancel.
    pub async fn receive(&mut self) -> Result<Arrival, ClientError> {
        let arrival = match &mut self.state {
            State::Open(socket) => match tokio::select! {
                biased;
                geometry = self.downloads.next() => return Ok(Arrival::Geometry(geometry)),
                received = socket.receive() => received,
            } {
                Ok((message, bytes)) => {
                    self.traffic.received += bytes;
                    Ok(Arrival::Message(message))
                }
                Err(cause) => self.dialler.failed(Instant::now(), cause).map(|pause| {
                    self.state = State::Resuming(connect(self.dialler.clone(), pause, self.detail).boxed());
                    Arrival::Interrupted
                }),
            },
            State::Resuming(tries) => tries.await.map(|(dialler, socket, welcome)| {
                (self.state, self.dialler) = (State::Open(Box::new(socket)), dialler);
                Arrival::Resumed { after: self.dialler.welcomed(&welcome), welcome }
            }),
            State::Closed => Err(ClientError::Closed),
        };
        arrival.inspect_err(|_| self.abandon())
    }

    /// Breaks the connection, so that the character lingers.
    pub fn abandon(&mut self) {
        self.state = State::Closed;
    }

    pub async fn close(&mut self) -> Result<(), ClientError> {
        match std::mem::replace(&mut self.state, State::Closed) {
            State::Open(mut socket) => socket.close().await,
            State::Resuming(_) => Err(ClientError::connection("it was resuming, so the character lingers")),
            State::Closed => Ok(()),
        }
    }
}

async fn connect(
    mut dialler: Dialler,
    mut pause: Duration,
    detail: Detail,
) -> Result<Connected, ClientError> {
    loop {
        sleep(pause).await;
        let (hello, time_left) = (dialler.hello(), dialler.time_left(Instant::now()));
        match timeout(time_left, Socket::open(dialler.url(), &hello, detail)).await.map_err(silent).flatten()
        {
            Ok((socket, welcome)) => return Ok((dialler, socket, welcome)),
            Err(cause) => pause = dialler.failed(Instant::now(), cause)?,
        }
    }
}
