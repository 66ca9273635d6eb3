//! A [`Session`] over WebSockets, resumed whenever one of them ends.

use std::time::Duration;

use futures_util::{FutureExt, future::BoxFuture};
use marchland_protocol::{ClientMessage, Welcome};
use marchland_space::Random;
use tokio::time::{sleep, timeout};

use crate::{Changes, ClientError, Login, Session, socket::Socket};

/// The longest pause before a try at resuming doubles from the first of these to the second. The pause is
/// a random part of that, so that the clients of one gateway do not all come back at once.
const FIRST_BACK_OFF: Duration = Duration::from_millis(100);
const MAX_BACK_OFF: Duration = Duration::from_secs(3);

pub struct Client {
    link: Link,
    session: Session,
    login: Login,
    /// The gateway in use is first.
    urls: Vec<String>,
    bytes_received: u64,
}

enum Link {
    Open(Box<Socket>),
    /// Kept here, so that it goes on where it was if a call is cancelled.
    Resuming(BoxFuture<'static, Result<Resumed, ClientError>>),
    Closed,
}

struct Resumed {
    socket: Socket,
    welcome: Welcome,
    urls: Vec<String>,
    after: ClientError,
}

impl Client {
    /// Connects to a URL like `ws://127.0.0.1:7800/ws`, and returns once the server has said welcome.
    pub async fn connect(url: &str, login: Login) -> Result<Self, ClientError> {
        Self::connect_any(vec![url.to_owned()], login).await
    }

    /// Connects to the first of these gateways that takes the login, and resumes on any of them.
    pub async fn connect_any(mut urls: Vec<String>, login: Login) -> Result<Self, ClientError> {
        let mut failure = ClientError::connection("no gateway was given");
        for _ in 0..urls.len() {
            match Socket::open(&urls[0], &login.message(), login.detail).await {
                Ok((socket, welcome)) => {
                    let (link, session) = (Link::Open(Box::new(socket)), Session::new(welcome)?);
                    return Ok(Self { link, session, login, urls, bytes_received: 0 });
                }
                Err(cause) if cause.is_retryable() => failure = cause,
                Err(cause) => return Err(cause),
            }
            urls.rotate_left(1);
        }
        Err(failure)
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    /// What is done through this goes out with the next [`Self::flush`] or [`Self::next`].
    pub fn session_mut(&mut self) -> &mut Session {
        &mut self.session
    }

    /// Since the welcome, WebSocket framing included.
    pub fn bytes_received(&self) -> u64 {
        self.bytes_received
    }

    /// Sends what the session has to say, if there is a connection. Safe to cancel.
    pub async fn flush(&mut self) {
        if let Link::Open(socket) = &mut self.link {
            // If sending fails, reading tells why: the server's goodbye may be waiting.
            let _ = socket.send(|| self.session.poll_message()).await;
        }
    }

    /// Flushes, then waits for the server's next message and applies it. If the connection ends, it resumes,
    /// and says so in [`Changes::resumed_after`]. After an error the session is over. Safe to cancel.
    pub async fn next(&mut self) -> Result<Changes, ClientError> {
        self.flush().await;
        if let Link::Open(socket) = &mut self.link {
            let received = socket.receive().await.and_then(|(message, bytes)| {
                self.bytes_received += bytes;
                self.session.receive(message)
            });
            match received {
                Err(cause) if cause.is_resumable() && !self.login.resume_for.is_zero() => {
                    let hello = self.session.resume_message();
                    self.link =
                        Link::Resuming(resume(self.urls.clone(), hello, self.login.clone(), cause).boxed());
                }
                outcome => return outcome.inspect_err(|_| self.link = Link::Closed),
            }
        }
        let Link::Resuming(resuming) = &mut self.link else {
            return Err(ClientError::connection("it is closed"));
        };
        let outcome = resuming.await;
        self.link = Link::Closed;
        let Resumed { socket, welcome, urls, after } = outcome?;
        self.session.resume(welcome)?;
        (self.link, self.urls) = (Link::Open(Box::new(socket)), urls);
        Ok(Changes { resumed_after: Some(after), ..Changes::default() })
    }

    /// Waits until every command has been answered, and takes the character out of the world. Merely
    /// dropping the client lets the character linger, and may lose unanswered commands.
    pub async fn leave(&mut self) -> Result<(), ClientError> {
        while self.session.pending_commands() > 0 {
            self.next().await?;
        }
        self.flush().await;
        match std::mem::replace(&mut self.link, Link::Closed) {
            Link::Open(mut socket) => socket.close().await,
            _ => Ok(()),
        }
    }
}

/// Tries the gateways in turn, from the one after that which was in use.
async fn resume(
    mut urls: Vec<String>,
    hello: ClientMessage,
    login: Login,
    after: ClientError,
) -> Result<Resumed, ClientError> {
    // The token is random, and differs from client to client.
    let mut jitter = Random::named(0, hello.hello.as_ref().map_or("", |hello| &hello.resume_token));
    let (mut back_off, mut last_failure) = (FIRST_BACK_OFF, None);
    let tries = async {
        loop {
            sleep(back_off.mul_f32(jitter.unit())).await;
            urls.rotate_left(1);
            match Socket::open(&urls[0], &hello, login.detail).await {
                Err(cause) if cause.is_retryable() => last_failure = Some(cause),
                outcome => return outcome,
            }
            back_off = MAX_BACK_OFF.min(2 * back_off);
        }
    };
    match timeout(login.resume_for, tries).await {
        Ok(outcome) => outcome.map(|(socket, welcome)| Resumed { socket, welcome, urls, after }),
        Err(_) => Err(last_failure.unwrap_or(after)),
    }
}
