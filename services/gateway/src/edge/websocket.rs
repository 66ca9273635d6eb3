//! WebSockets at `/ws`, in protobuf or JSON.

use std::{error::Error as _, future::ready, sync::Arc};

use axum::{
    Extension,
    extract::{
        State, WebSocketUpgrade,
        ws::{CloseFrame, Message, WebSocket},
    },
    http::{HeaderMap, StatusCode, Uri, header},
    response::{IntoResponse, Response},
};
use futures_util::{SinkExt, StreamExt};
use marchland_protocol::{SUBPROTOCOL, SUBPROTOCOL_JSON};
use tokio_tungstenite::tungstenite::{Error as SocketError, error::ProtocolError};

use super::{Address, Edge, Peer, origin};
use crate::{Door, Incoming, Outgoing, encoding, meters};

pub const SUBPROTOCOLS: [&str; 2] = [SUBPROTOCOL, SUBPROTOCOL_JSON];

/// Every connection has one, and most messages are a few dozen bytes.
const READ_BUFFER_BYTES: usize = 512;
/// A close frame's code is this plus the `ErrorCode`: the range that WebSocket leaves to applications.
const CLOSE_CODE_BASE: u16 = 4000;

pub async fn upgrade(
    State(edge): State<Arc<Edge>>,
    Extension(Peer(peer)): Extension<Peer>,
    uri: Uri,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Response {
    if !origin::is_allowed(&headers, &edge.allowed_origins) {
        meters::count_refused_socket("origin");
        return (StatusCode::FORBIDDEN, "this origin is not among the gateway's --allowed-origins\n")
            .into_response();
    }
    if uri.query().is_some_and(|query| query.contains("token=")) {
        return (StatusCode::BAD_REQUEST, "proxies log URLs: send the token in the hello\n").into_response();
    }
    if !(edge.is_ready)() {
        return (StatusCode::SERVICE_UNAVAILABLE, [(header::RETRY_AFTER, "1")], "the world is not ready\n")
            .into_response();
    }
    let (door, address) = (edge.door.clone(), Address::of_request(peer, &headers, &edge.trusted_proxies));
    let upgrade = upgrade
        .protocols(SUBPROTOCOLS)
        .max_message_size(door.limits.message_bytes as usize)
        .max_frame_size(door.limits.message_bytes as usize)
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
    upgrade.on_upgrade(move |socket| serve(door, address, socket, encoding))
}

async fn serve(door: Door, address: Option<Address>, socket: WebSocket, encoding: Encoding) {
    let (sink, stream) = socket.split();
    let incoming = stream.filter_map(move |message| ready(encoding.read(message)));
    door.serve(address, incoming, sink.with(move |outgoing| ready(encoding.write(outgoing)))).await;
}

#[derive(Clone, Copy)]
enum Encoding {
    Protobuf,
    Json,
}

impl Encoding {
    fn read(self, message: Result<Message, axum::Error>) -> Option<Incoming> {
        Some(match (message, self) {
            (Ok(Message::Binary(bytes)), Self::Protobuf) => Incoming::from_protobuf(bytes),
            (Ok(Message::Text(text)), Self::Json) => Incoming::from_json(text.as_bytes()),
            (Ok(Message::Text(_)), Self::Protobuf) => {
                Incoming::unreadable(format!("text needs the subprotocol {SUBPROTOCOL_JSON}"))
            }
            (Ok(Message::Binary(_)), Self::Json) => {
                Incoming::unreadable(format!("binary needs the subprotocol {SUBPROTOCOL}"))
            }
            // A browser cannot give up a connection without a close frame.
            (Ok(Message::Close(Some(CloseFrame { code: CLOSE_CODE_BASE, .. }))), _) => return None,
            (Ok(Message::Close(_)), _) => Incoming::Leave,
            (Ok(Message::Pong(echo)), _) => {
                echo[..].try_into().map_or(Incoming::Noise, |echo| Incoming::Pong(u64::from_be_bytes(echo)))
            }
            (Ok(Message::Ping(_)), _) => Incoming::Noise,
            (Err(error), _) => match error.source()?.downcast_ref()? {
                SocketError::Protocol(ProtocolError::ResetWithoutClosingHandshake) => return None,
                cause @ (SocketError::Capacity(_) | SocketError::Protocol(_) | SocketError::Utf8(_)) => {
                    Incoming::unreadable(cause)
                }
                _ => return None,
            },
        })
    }

    fn write(self, outgoing: Outgoing) -> Result<Message, axum::Error> {
        Ok(match (outgoing, self) {
            (Outgoing::Message(bytes), Self::Protobuf) => Message::Binary(bytes),
            (Outgoing::Message(bytes), Self::Json) => Message::text(encoding::to_json(bytes)?),
            (Outgoing::Ping(echo), _) => Message::Ping(echo.to_be_bytes().to_vec().into()),
            (Outgoing::Close(reason), _) => Message::Close(Some(CloseFrame {
                code: CLOSE_CODE_BASE + reason.code as u16,
                reason: reason.code().name().into(),
            })),
        })
    }
}
