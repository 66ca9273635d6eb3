//! WebSockets at `/ws`, in protobuf or JSON.

use std::{error::Error as _, future::ready};

use axum::{
    Router,
    extract::{
        State, WebSocketUpgrade,
        ws::{CloseFrame, Message, WebSocket},
    },
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};
use futures_util::{SinkExt, StreamExt};
use marchland_protocol::{ClientMessage, SUBPROTOCOL, SUBPROTOCOL_JSON, ServerMessage};
use prost::Message as _;
use tokio_tungstenite::tungstenite::{Error as SocketError, error::ProtocolError};

use crate::{Door, Incoming, Outgoing, http::Readiness};

pub const SUBPROTOCOLS: [&str; 2] = [SUBPROTOCOL, SUBPROTOCOL_JSON];

/// Several times the largest message that a real client sends.
const MAX_MESSAGE_BYTES: usize = 32 << 10;
/// Every connection has one, and most messages are a few dozen bytes.
const READ_BUFFER_BYTES: usize = 512;
/// A close frame's code is this plus the `ErrorCode`: the range that WebSocket leaves to applications.
const CLOSE_CODE_BASE: u16 = 4000;

pub fn routes(door: Door, is_ready: Readiness) -> Router {
    Router::new().route("/ws", get(upgrade)).with_state((door, is_ready))
}

async fn upgrade(
    State((door, is_ready)): State<(Door, Readiness)>,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Response {
    if !is_ready() {
        return (StatusCode::SERVICE_UNAVAILABLE, [(header::RETRY_AFTER, "1")], "the world is not ready\n")
            .into_response();
    }
    let upgrade = upgrade
        .protocols(SUBPROTOCOLS)
        .max_message_size(MAX_MESSAGE_BYTES)
        .max_frame_size(MAX_MESSAGE_BYTES)
        .read_buffer_size(READ_BUFFER_BYTES)
        .write_buffer_size(0);
    let encoding = match upgrade.selected_protocol() {
        Some(protocol) if protocol == SUBPROTOCOL_JSON => Encoding::Json,
        None if headers.contains_key(header::SEC_WEBSOCKET_PROTOCOL) => {
            let known = format!("this server speaks the subprotocols {SUBPROTOCOL} and {SUBPROTOCOL_JSON}\n");
            return (StatusCode::BAD_REQUEST, known).into_response();
        }
        _ => Encoding::Protobuf,
    };
    upgrade.on_upgrade(move |socket| serve(door, socket, encoding))
}

async fn serve(door: Door, socket: WebSocket, encoding: Encoding) {
    let (sink, stream) = socket.split();
    let incoming = stream.filter_map(move |message| ready(encoding.read(message)));
    door.serve(incoming, sink.with(move |outgoing| ready(encoding.write(outgoing)))).await;
}

#[derive(Clone, Copy)]
enum Encoding {
    Protobuf,
    Json,
}

impl Encoding {
    fn read(self, message: Result<Message, axum::Error>) -> Option<Incoming> {
        let decoded = match (message, self) {
            (Ok(Message::Binary(bytes)), Self::Protobuf) => {
                ClientMessage::decode(bytes).map_err(|it| it.to_string())
            }
            (Ok(Message::Text(text)), Self::Json) => serde_json::from_str(&text).map_err(|it| it.to_string()),
            (Ok(Message::Text(_)), Self::Protobuf) => {
                Err(format!("text needs the subprotocol {SUBPROTOCOL_JSON}"))
            }
            (Ok(Message::Binary(_)), Self::Json) => {
                Err(format!("binary needs the subprotocol {SUBPROTOCOL}"))
            }
            // A browser cannot give up a connection without a close frame.
            (Ok(Message::Close(Some(CloseFrame { code: CLOSE_CODE_BASE, .. }))), _) => return None,
            (Ok(Message::Close(_)), _) => return Some(Incoming::Leave),
            (Ok(Message::Ping(_) | Message::Pong(_)), _) => return None,
            (Err(error), _) => match error.source()?.downcast_ref()? {
                SocketError::Protocol(ProtocolError::ResetWithoutClosingHandshake) => return None,
                cause @ (SocketError::Capacity(_) | SocketError::Protocol(_) | SocketError::Utf8(_)) => {
                    Err(cause.to_string())
                }
                _ => return None,
            },
        };
        Some(decoded.map_or_else(Incoming::Unreadable, Incoming::Message))
    }

    fn write(self, outgoing: Outgoing) -> Result<Message, axum::Error> {
        Ok(match (outgoing, self) {
            (Outgoing::Message(bytes), Self::Protobuf) => Message::Binary(bytes),
            // Blocks are shared as protobuf, so JSON costs a translation for each client.
            (Outgoing::Message(bytes), Self::Json) => {
                let message = ServerMessage::decode(bytes).map_err(axum::Error::new)?;
                Message::text(serde_json::to_string(&message).map_err(axum::Error::new)?)
            }
            (Outgoing::Close(reason), _) => Message::Close(Some(CloseFrame {
                code: CLOSE_CODE_BASE + reason.code as u16,
                reason: reason.code().name().into(),
            })),
        })
    }
}
