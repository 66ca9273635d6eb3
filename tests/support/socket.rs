//! A bare WebSocket, for what no SDK would send.

use futures_util::{SinkExt, StreamExt};
use marchland_client::Login;
use marchland_protocol::{ClientMessage, SUBPROTOCOL, ServerMessage};
use prost::Message as _;
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_tungstenite::{
    MaybeTlsStream, WebSocketStream, connect_async,
    tungstenite::{ClientRequestBuilder, Error, Message},
};

use super::{binary::url, patiently};

pub struct Socket(pub WebSocketStream<MaybeTlsStream<TcpStream>>);

impl Socket {
    /// The error is the status that the upgrade was refused with.
    pub async fn open(url: &str, headers: &[(&str, &str)]) -> Result<Self, u16> {
        let request = ClientRequestBuilder::new(url.parse().unwrap());
        match connect_async(headers.iter().fold(request, |it, &(name, value)| it.with_header(name, value)))
            .await
        {
            Ok((socket, _)) => Ok(Self(socket)),
            Err(Error::Http(response)) => Err(response.status().into()),
            Err(other) => panic!("{other}"),
        }
    }

    pub async fn logged_in(port: u16, protocol: &str) -> Self {
        let mut socket = Self::open(&url(port), &[("Sec-WebSocket-Protocol", protocol)]).await.unwrap();
        let hello = match protocol {
            SUBPROTOCOL => binary(Login::guest("").message()),
            _ => text(json!({ "hello": {} })),
        };
        socket.0.send(hello).await.unwrap();
        socket.find("/welcome").await;
        socket
    }

    /// Reads until a message has something at `pointer`, whichever its encoding.
    pub async fn find(&mut self, pointer: &str) -> Value {
        loop {
            let message = match patiently(pointer, self.0.next()).await.unwrap().unwrap() {
                Message::Ping(_) => continue,
                Message::Text(text) => serde_json::from_str(&text).unwrap(),
                other => serde_json::to_value(ServerMessage::decode(other.into_data()).unwrap()).unwrap(),
            };
            if let Some(found) = Value::pointer(&message, pointer) {
                return found.clone();
            }
            assert!(message.get("goodbye").is_none(), "waiting for {pointer}: {message}");
        }
    }
}

pub fn binary(message: ClientMessage) -> Message {
    Message::binary(message.encode_to_vec())
}

pub fn text(message: Value) -> Message {
    Message::text(message.to_string())
}
