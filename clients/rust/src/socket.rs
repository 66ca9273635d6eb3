//! One WebSocket connection.

use std::{future::poll_fn, pin::Pin};

use futures_util::{SinkExt, StreamExt};
use marchland_protocol::{ClientMessage, Error, Pong, Redirect, SUBPROTOCOL, ServerMessage, Update, Welcome};
use prost::Message as _;
use tokio::{
    net::TcpStream,
    time::{Instant, Sleep, sleep, timeout, timeout_at},
};
use tokio_tungstenite::{
    MaybeTlsStream, WebSocketStream, connect_async_with_config,
    tungstenite::{self, ClientRequestBuilder, Message, http::StatusCode, protocol::WebSocketConfig},
};

use crate::{BadMessage, ClientError, Detail, SILENCE, WELCOME_TIMEOUT};

/// The library clears its whole buffer for every read, and its default is 128 KiB.
const READ_BUFFER_BYTES: usize = 2 << 10;
/// In every frame from a client.
const MASK_BYTES: u64 = 4;

pub struct Socket {
    stream: Stream,
    detail: Detail,
    heard_at: Instant,
    /// No later than the end of the silence. Moving it for every message would cost more than reading one.
    alarm: Pin<Box<Sleep>>,
}

type Stream = WebSocketStream<MaybeTlsStream<TcpStream>>;

impl Socket {
    /// Connects, says the first message, and waits for its answer.
    pub async fn ask(
        url: &str,
        first: &ClientMessage,
        detail: Detail,
    ) -> Result<(Self, ServerMessage), ClientError> {
        let address = url.parse().map_err(|cause| ClientError::connection(format!("{url:?}: {cause}")))?;
        if url.starts_with("wss:") {
            choose_cryptography();
        }
        let request = ClientRequestBuilder::new(address).with_sub_protocol(SUBPROTOCOL);
        let config = WebSocketConfig::default().read_buffer_size(READ_BUFFER_BYTES).write_buffer_size(0);
        let connected =
            timeout(SILENCE, connect_async_with_config(request, Some(config), true)).await.map_err(silent)?;
        let (stream, alarm) = (connected.map_err(refused)?.0, Box::pin(sleep(SILENCE)));
        let mut socket = Self { stream, detail, heard_at: Instant::now(), alarm };
        socket.send(|| Some(first.clone())).await?;
        let (answer, _) =
            timeout(WELCOME_TIMEOUT, read(&mut socket.stream, detail)).await.map_err(silent)??;
        socket.heard_at = Instant::now();
        Ok((socket, answer))
    }

    /// Asks for the message only once it can be taken, so that cancelling loses none. Returns its size.
    pub async fn send(
        &mut self,
        message: impl FnOnce() -> Option<ClientMessage>,
    ) -> Result<u64, ClientError> {
        let send = async {
            poll_fn(|context| self.stream.poll_ready_unpin(context)).await?;
            let mut size = 0;
            if let Some(bytes) = message().map(|message| message.encode_to_vec()) {
                size = framed(bytes.len()) + MASK_BYTES;
                self.stream.start_send_unpin(Message::binary(bytes))?;
            }
            self.stream.flush().await.map(|()| size)
        };
        timeout_at(self.heard_at + SILENCE, send).await.map_err(silent)?.map_err(ClientError::connection)
    }

    /// The next message, and its size on the wire. A goodbye is an error. Safe to cancel.
    pub async fn receive(&mut self) -> Result<(ServerMessage, u64), ClientError> {
        loop {
            tokio::select! {
                biased;
                message = read(&mut self.stream, self.detail) => {
                    self.heard_at = Instant::now();
                    return message;
                }
                () = &mut self.alarm => match self.heard_at + SILENCE {
                    deadline if deadline <= self.alarm.deadline() => return Err(silent(())),
                    deadline => self.alarm.as_mut().reset(deadline),
                },
            }
        }
    }

    pub async fn close(&mut self) -> Result<(), ClientError> {
        self.stream.close(None).await.map_err(ClientError::connection)?;
        while self.receive().await.is_ok() {}
        Ok(())
    }
}

async fn read(stream: &mut Stream, detail: Detail) -> Result<(ServerMessage, u64), ClientError> {
    loop {
        let message = stream.next().await.ok_or_else(|| ClientError::connection("it was closed"))?;
        let Message::Binary(bytes) = message.map_err(ClientError::connection)? else { continue };
        let size = framed(bytes.len());
        let decoded = match detail {
            Detail::PrivateOnly => PrivatePart::decode(bytes).map(ServerMessage::from),
            _ => ServerMessage::decode(bytes),
        };
        let mut message = decoded.map_err(BadMessage::from)?;
        return message
            .goodbye
            .take()
            .map_or(Ok((message, size)), |reason| Err(ClientError::Goodbye(reason)));
    }
}

/// rustls panics if a program has two providers and has chosen neither. A choice that it has made stands.
#[allow(deprecated, reason = "the other provider is a large C library")]
pub fn choose_cryptography() {
    let _ = rustls::crypto::ring::default_provider().install_default();
}

fn framed(payload: usize) -> u64 {
    let header = match payload {
        ..126 => 2,
        126..65_536 => 4,
        _ => 10,
    };
    header + payload as u64
}

/// `ServerMessage` without its view, whose bytes are then skipped.
#[derive(prost::Message)]
struct PrivatePart {
    #[prost(message, tag = "1")]
    welcome: Option<Welcome>,
    #[prost(message, tag = "2")]
    update: Option<Update>,
    #[prost(message, tag = "4")]
    pong: Option<Pong>,
    #[prost(message, tag = "5")]
    goodbye: Option<Error>,
    #[prost(message, tag = "7")]
    redirect: Option<Redirect>,
}

impl From<PrivatePart> for ServerMessage {
    fn from(PrivatePart { welcome, update, pong, goodbye, redirect }: PrivatePart) -> Self {
        let mut message = Self::default();
        (message.welcome, message.update, message.pong, message.goodbye) = (welcome, update, pong, goodbye);
        message.redirect = redirect;
        message
    }
}

fn refused(cause: tungstenite::Error) -> ClientError {
    match cause {
        tungstenite::Error::Http(response) if response.status() == StatusCode::BAD_REQUEST => {
            let explanation = response.into_body().unwrap_or_default();
            ClientError::WrongVersion(String::from_utf8_lossy(&explanation).trim().to_owned())
        }
        other => ClientError::connection(other),
    }
}

pub fn silent<T>(_timed_out: T) -> ClientError {
    ClientError::connection("the gateway is silent")
}
