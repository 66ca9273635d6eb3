//! A [`Session`] over WebSockets, driven by its caller.

use crate::{
    Changes, ClientError, Login, Session, Traffic,
    link::{Arrival, Link},
};

/// For those who want a loop of their own, and neither prediction nor interpolation: bots, say. It has no
/// task and no lock, and does nothing between calls.
pub struct Connection {
    link: Link,
    session: Session,
}

impl Connection {
    /// Connects to a URL like `ws://127.0.0.1:7800/ws`, and returns once the server has said welcome.
    pub async fn connect(url: &str, login: Login) -> Result<Self, ClientError> {
        Self::connect_any(vec![url.to_owned()], login).await
    }

    /// Connects to the first of these gateways that takes the login, and resumes on any of them.
    pub async fn connect_any(urls: Vec<String>, login: Login) -> Result<Self, ClientError> {
        let (link, welcome) = Link::open(urls, login).await?;
        Ok(Self { link, session: Session::new(welcome)? })
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    /// What is done through this goes out with the next [`Self::flush`] or [`Self::next`].
    pub fn session_mut(&mut self) -> &mut Session {
        &mut self.session
    }

    pub fn traffic(&self) -> Traffic {
        self.link.traffic
    }

    /// Sends what the session has to say, if there is a connection. Safe to cancel.
    pub async fn flush(&mut self) {
        self.link.send(|| self.session.poll_message()).await;
    }

    /// Flushes, then waits for the server's next message and applies it. If the connection ends, it resumes,
    /// and says so in [`Changes::resumed_after`]. After an error the session is over. Safe to cancel.
    pub async fn next(&mut self) -> Result<Changes, ClientError> {
        self.flush().await;
        self.link.download(self.session.missing_geometry());
        let outcome = loop {
            match self.link.receive().await? {
                Arrival::Message(message) => break self.session.receive(message),
                Arrival::Trailing(message) => break self.session.receive_trailing(message),
                Arrival::Moved(welcome) => {
                    break self.session.move_to(welcome).map(|()| Changes::default()).map_err(Into::into);
                }
                Arrival::Geometry(geometry) => self.session.add_geometry(geometry),
                Arrival::Interrupted => {}
                Arrival::Resumed { welcome, after } => {
                    let mut changes = Changes::default();
                    changes.resumed_after = after;
                    break self.session.resume(welcome).map(|()| changes).map_err(Into::into);
                }
            }
        };
        outcome.inspect_err(|_| self.link.abandon())
    }

    /// Waits until every command has been answered, and takes the character out of the world. Merely
    /// dropping the connection lets the character linger, and may lose unanswered commands.
    pub async fn leave(&mut self) -> Result<(), ClientError> {
        while self.session.pending_commands() > 0 {
            self.next().await?;
        }
        self.flush().await;
        self.link.close().await
    }
}
