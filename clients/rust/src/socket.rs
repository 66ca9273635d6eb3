//! One WebSocket connection.

use std::{future::poll_fn, time::Duration};

use futures_util::{SinkExt, StreamExt};
use marchland_protocol::{ClientMessage, Error, SUBPROTOCOL, ServerMessage, Update, Welcome};
use prost::Message as _;
use tokio::{
    net::TcpStream,
    time::{Instant, timeout, timeout_at},
};
use tokio_tungstenite::{
    MaybeTlsStream, WebSocketStream, connect_async_with_config,
    tungstenite::{ClientRequestBuilder, Message, protocol::WebSocketConfig},
};

use crate::{BadMessage, ClientError, Detail};

/// The library clears its whole buffer for every read, and its default is 128 KiB.
const READ_BUFFER_BYTES: usize = 8 << 10;
/// A gateway sends a message every tick, so after this long without one it is gone.
const SILENCE: Duration = Duration::from_secs(4);
/// A little longer than a gateway itself waits for a login.
const WELCOME_TIMEOUT: Duration = Duration::from_secs(20);

pub struct Socket {
    stream: WebSocketStream<MaybeTlsStream<TcpStream>>,
    detail: Detail,
    heard_at: Instant,
}

impl Socket {
    /// Says `hello`, and waits for the welcome.
    pub async fn open(
        url: &str,
        hello: &ClientMessage,
        detail: Detail,
    ) -> Result<(Self, Welcome), ClientError> {
        let request = ClientRequestBuilder::new(url.parse().map_err(ClientError::connection)?)
            .with_sub_protocol(SUBPROTOCOL);
        let config = WebSocketConfig::default().read_buffer_size(READ_BUFFER_BYTES).write_buffer_size(0);
        let connected =
            timeout(SILENCE, connect_async_with_config(request, Some(config), true)).await.map_err(silent)?;
        let mut socket =
            Self { stream: connected.map_err(ClientError::connection)?.0, detail, heard_at: Instant::now() };
        socket.send(|| Some(hello.clone())).await?;
        match timeout(WELCOME_TIMEOUT, socket.read()).await.map_err(silent)??.0 {
            ServerMessage { welcome: Some(welcome), .. } => Ok((socket, welcome)),
            ServerMessage { goodbye: Some(reason), .. } => Err(ClientError::Goodbye(reason)),
            _ => Err(BadMessage::Undecodable("the first message is no welcome".into()).into()),
        }
    }

    /// Asks for the message only once it can be taken, so that cancelling loses none.
    pub async fn send(&mut self, message: impl FnOnce() -> Option<ClientMessage>) -> Result<(), ClientError> {
        let send = async {
            poll_fn(|context| self.stream.poll_ready_unpin(context)).await?;
            if let Some(message) = message() {
                self.stream.start_send_unpin(Message::binary(message.encode_to_vec()))?;
            }
            self.stream.flush().await
        };
        timeout_at(self.heard_at + SILENCE, send).await.map_err(silent)?.map_err(ClientError::connection)
    }

    /// The next message, and its size on the wire. Safe to cancel.
    pub async fn receive(&mut self) -> Result<(ServerMessage, u64), ClientError> {
        timeout_at(self.heard_at + SILENCE, self.read()).await.map_err(silent)?
    }

    pub async fn close(&mut self) -> Result<(), ClientError> {
        self.stream.close(None).await.map_err(ClientError::connection)?;
        while self.receive().await.is_ok() {}
        Ok(())
    }

    async fn read(&mut self) -> Result<(ServerMessage, u64), ClientError> {
        loop {
            let message = self
                .stream
                .next()
                .await
                .ok_or_else(|| ClientError::connection("it was closed"))?
                .map_err(ClientError::connection)?;
            let Message::Binary(bytes) = message else { continue };
            self.heard_at = Instant::now();
            let size = bytes.len() as u64;
            let header = match size {
                ..126 => 2,
                126..65_536 => 4,
                _ => 10,
            };
            let decoded =
                match self.detail {
                    Detail::Full => ServerMessage::decode(bytes),
                    Detail::PrivateOnly => {
                        PrivatePart::decode(bytes).map(|PrivatePart { welcome, update, goodbye }| {
                            ServerMessage { welcome, update, goodbye, ..Default::default() }
                        })
                    }
                };
            return Ok((decoded.map_err(|cause| BadMessage::Undecodable(cause.to_string()))?, header + size));
        }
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

fn silent(_: tokio::time::error::Elapsed) -> ClientError {
    ClientError::connection("the gateway is silent")
}
