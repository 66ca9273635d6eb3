//! One WebSocket after another, for as long as a session can be resumed.

use std::{sync::Arc, time::Duration};

use futures_util::{FutureExt, future::BoxFuture};
use marchland_protocol::{ClientMessage, ServerMessage, Welcome};
use marchland_space::Random;
use tokio::time::{sleep, timeout};

use crate::{ClientError, Geometry, Login, downloads::Downloads, login::resume_message, socket::Socket};

/// The longest pause before a try at resuming doubles from the first of these to the second. The pause is
/// a random part of that, so that the clients of one gateway do not all come back at once.
const FIRST_BACK_OFF: Duration = Duration::from_millis(100);
const MAX_BACK_OFF: Duration = Duration::from_secs(3);

pub struct Link {
    state: State,
    login: Login,
    /// The gateway in use is first.
    urls: Vec<String>,
    resume_token: String,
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
    Resuming(BoxFuture<'static, Result<Resumed, ClientError>>),
    Closed,
}

#[expect(clippy::large_enum_variant, reason = "nearly all are messages, and none is stored")]
pub enum Arrival {
    Message(ServerMessage),
    Geometry(Arc<Geometry>),
    Interrupted,
    Resumed { welcome: Welcome, after: ClientError },
}

struct Resumed {
    socket: Socket,
    welcome: Welcome,
    urls: Vec<String>,
    after: ClientError,
}

impl Link {
    /// Connects to the first of these gateways that takes the login.
    pub async fn open(mut urls: Vec<String>, login: Login) -> Result<(Self, Welcome), ClientError> {
        let mut failure = ClientError::connection("no gateway was given");
        for _ in 0..urls.len() {
            match Socket::open(&urls[0], &login.message(), login.detail).await {
                Ok((socket, welcome)) => {
                    let (state, resume_token) = (State::Open(Box::new(socket)), welcome.resume_token.clone());
                    return Ok((
                        Self {
                            state,
                            login,
                            urls,
                            resume_token,
                            downloads: Downloads::default(),
                            traffic: Traffic::default(),
                        },
                        welcome,
                    ));
                }
                Err(cause) if cause.is_retryable() => failure = cause,
                Err(cause) => return Err(cause),
            }
            urls.rotate_left(1);
        }
        Err(failure)
    }

    /// Asks for the message only if it can be taken. Safe to cancel.
    pub async fn send(&mut self, message: impl FnOnce() -> Option<ClientMessage>) {
        if let State::Open(socket) = &mut self.state {
            // If sending fails, reading tells why: the server's goodbye may be waiting.
            self.traffic.sent += socket.send(message).await.unwrap_or(0);
        }
    }

    pub fn download(&mut self, models: impl Iterator<Item = u64>) {
        self.downloads.want(&self.urls[0], models);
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
                Err(cause) if cause.is_resumable() && !self.login.resume_for.is_zero() => {
                    let tries =
                        resume(self.urls.clone(), self.resume_token.clone(), self.login.clone(), cause);
                    self.state = State::Resuming(tries.boxed());
                    Ok(Arrival::Interrupted)
                }
                Err(cause) => Err(cause),
            },
            State::Resuming(tries) => tries.await.map(|Resumed { socket, welcome, urls, after }| {
                (self.state, self.urls) = (State::Open(Box::new(socket)), urls);
                self.resume_token.clone_from(&welcome.resume_token);
                Arrival::Resumed { welcome, after }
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

/// Tries the gateways in turn, from the one after that which was in use.
async fn resume(
    mut urls: Vec<String>,
    token: String,
    login: Login,
    after: ClientError,
) -> Result<Resumed, ClientError> {
    // The token is random, and differs from client to client.
    let (mut jitter, hello) = (Random::named(0, &token), resume_message(token));
    let (mut back_off, mut last_failure) = (FIRST_BACK_OFF, after.clone());
    let tries = async {
        loop {
            // One gateway's advice says nothing of the next.
            let advised = last_failure.retry_after().filter(|_| urls.len() == 1).unwrap_or_default();
            sleep(advised.saturating_add(back_off.mul_f32(jitter.unit()))).await;
            urls.rotate_left(1);
            match Socket::open(&urls[0], &hello, login.detail).await {
                Err(cause) if cause.is_retryable() => last_failure = cause,
                outcome => return outcome,
            }
            back_off = MAX_BACK_OFF.min(2 * back_off);
        }
    };
    match timeout(login.resume_for, tries).await {
        Ok(outcome) => outcome.map(|(socket, welcome)| Resumed { socket, welcome, urls, after }),
        Err(_) => Err(last_failure),
    }
}
