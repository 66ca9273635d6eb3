//! A [`Session`] over a WebSocket.

use std::future::poll_fn;

use futures_util::{SinkExt, StreamExt};
use marchland_protocol::{ClientMessage, Error, Hello, SUBPROTOCOL, ServerMessage, Update, Welcome};
use prost::Message as _;
use tokio::net::TcpStream;
use tokio_tungstenite::{
    MaybeTlsStream, WebSocketStream, connect_async_with_config,
    tungstenite::{ClientRequestBuilder, Message, protocol::WebSocketConfig},
};

use crate::{BadMessage, Changes, ClientError, Session};

/// The library clears its whole buffer for every read, and its default is 128 KiB.
const READ_BUFFER_BYTES: usize = 8 << 10;

type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

/// Who logs in.
#[derive(Clone)]
pub struct Login {
    hello: Hello,
    detail: Detail,
}

/// How much of each message a client decodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Detail {
    Full,
    /// The replica stays empty. For load generators.
    PrivateOnly,
}

impl Login {
    /// A new guest with a new character.
    pub fn guest(name: impl Into<String>) -> Self {
        Self { hello: Hello { name: name.into(), ..Hello::default() }, detail: Detail::Full }
    }

    /// The character that an earlier welcome's token stands for.
    pub fn token(token: impl Into<String>) -> Self {
        Self { hello: Hello { token: token.into(), ..Hello::default() }, detail: Detail::Full }
    }

    /// The class of a new character.
    #[must_use]
    pub fn class(mut self, class: impl Into<String>) -> Self {
        self.hello.class = class.into();
        self
    }

    #[must_use]
    pub fn detail(self, detail: Detail) -> Self {
        Self { detail, ..self }
    }

    /// The first message of a connection, for those who bring their own transport.
    pub fn message(&self) -> ClientMessage {
        ClientMessage { hello: Some(self.hello.clone()), ..ClientMessage::default() }
    }
}

pub struct Client {
    socket: Socket,
    session: Session,
    detail: Detail,
    bytes_received: u64,
}

impl Client {
    /// Connects to a URL like `ws://127.0.0.1:7800/ws`, and returns once the server has said welcome.
    pub async fn connect(url: &str, login: Login) -> Result<Self, ClientError> {
        let request = ClientRequestBuilder::new(url.parse().map_err(failed)?).with_sub_protocol(SUBPROTOCOL);
        let config = WebSocketConfig::default().read_buffer_size(READ_BUFFER_BYTES).write_buffer_size(0);
        let (mut socket, _) = connect_async_with_config(request, Some(config), true).await.map_err(failed)?;
        socket.send(Message::binary(login.message().encode_to_vec())).await.map_err(failed)?;
        loop {
            let (message, bytes_received) = read(&mut socket, login.detail).await?;
            if let Some(reason) = message.goodbye {
                return Err(ClientError::Goodbye(reason));
            }
            if let Some(welcome) = message.welcome {
                return Ok(Self {
                    socket,
                    session: Session::new(welcome)?,
                    detail: login.detail,
                    bytes_received,
                });
            }
        }
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    /// What is done through this goes out with the next [`Self::flush`] or [`Self::next`].
    pub fn session_mut(&mut self) -> &mut Session {
        &mut self.session
    }

    /// WebSocket framing included.
    pub fn bytes_received(&self) -> u64 {
        self.bytes_received
    }

    /// Sends what the session has to say. Safe to cancel.
    pub async fn flush(&mut self) -> Result<(), ClientError> {
        poll_fn(|context| self.socket.poll_ready_unpin(context)).await.map_err(failed)?;
        if let Some(message) = self.session.poll_message() {
            self.socket.start_send_unpin(Message::binary(message.encode_to_vec())).map_err(failed)?;
        }
        self.socket.flush().await.map_err(failed)
    }

    /// Flushes, then waits for the server's next message and applies it. Safe to cancel.
    pub async fn next(&mut self) -> Result<Changes, ClientError> {
        // If sending fails, reading tells why: the server's goodbye may be waiting.
        let _ = self.flush().await;
        let (message, bytes) = read(&mut self.socket, self.detail).await?;
        self.bytes_received += bytes;
        self.session.receive(message)
    }

    /// Waits until every command has been answered, and takes the character out of the world. Merely
    /// dropping the client lets the character linger, and may lose unanswered commands.
    pub async fn leave(&mut self) -> Result<(), ClientError> {
        while self.session.pending_commands() > 0 {
            self.next().await?;
        }
        self.flush().await?;
        self.socket.close(None).await.map_err(failed)?;
        while let Some(Ok(_)) = self.socket.next().await {}
        Ok(())
    }
}

/// `ServerMessage` without its view, whose bytes are then skipped.
#[derive(prost::Message)]
struct PrivatePart {
    #[prost(message, tag = "1")]
    welcome: Option<Welcome>,
    #[prost(message, tag = "2")]
    update: Option<Update>,
    #[prost(message, tag = "5")]
    goodbye: Option<Error>,
}

/// The next message, and its size on the wire.
async fn read(socket: &mut Socket, detail: Detail) -> Result<(ServerMessage, u64), ClientError> {
    loop {
        let message = socket.next().await.ok_or_else(|| failed("it was closed"))?.map_err(failed)?;
        let Message::Binary(bytes) = message else { continue };
        let size = bytes.len() as u64;
        let header = match size {
            ..126 => 2,
            126..65_536 => 4,
            _ => 10,
        };
        let decoded = match detail {
            Detail::Full => ServerMessage::decode(bytes),
            Detail::PrivateOnly => {
                PrivatePart::decode(bytes).map(|PrivatePart { welcome, update, goodbye }| ServerMessage {
                    welcome,
                    update,
                    goodbye,
                    ..Default::default()
                })
            }
        };
        return Ok((decoded.map_err(|cause| BadMessage::Undecodable(cause.to_string()))?, header + size));
    }
}

fn failed(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> ClientError {
    ClientError::Connection(cause.into())
}
