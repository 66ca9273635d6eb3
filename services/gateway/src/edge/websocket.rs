//! A WebSocket as a connection, in protobuf or JSON.

use std::{future::ready, ops::RangeInclusive};

use futures_util::{StreamExt, sink};
use hyper::upgrade::{Parts, Upgraded};
use hyper_util::rt::TokioIo;
use marchland_protocol::{SUBPROTOCOL, SUBPROTOCOL_JSON};
use tokio::io::{self, AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio_tungstenite::tungstenite::{Error, Message, error::ProtocolError};

use super::{reading::messages, socket::Socket};
use crate::{
    Address, Door, Incoming, Outgoing, encoding,
    frames::{self, BINARY, CLOSE, PING, PONG, TEXT},
    writer::Writer,
};

/// A close frame's code is this plus the `ErrorCode`: the range that WebSocket leaves to applications.
const CLOSE_CODE_BASE: u16 = 4000;
const NORMAL_CLOSE: u16 = 1000;
/// WebSocket's own codes for anything else. A proxy that reloads sends one of them, and its client will be back.
const ABNORMAL_CLOSES: RangeInclusive<u16> = 1001..=2999;

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Protobuf,
    Json,
}

impl Encoding {
    pub async fn serve(self, door: Door, address: Option<Address>, upgraded: Upgraded) {
        match upgraded.downcast::<TokioIo<Socket>>() {
            Ok(Parts { io, read_buf, .. }) => {
                let (early, writer) = (Vec::from(&read_buf[..]), io.inner().writer.clone());
                drop(read_buf);
                // Translating into JSON is slow, and so is left to the connection's own task.
                let shortcut = (self == Self::Protobuf).then(|| writer.clone());
                self.serve_halves(door, address, (early, io.into_inner(), writer), shortcut).await;
            }
            Err(encrypted) => {
                let (reader, writer) = io::split(TokioIo::new(encrypted));
                Box::pin(self.serve_halves(door, address, (Vec::new(), reader, writer), None)).await;
            }
        }
    }

    /// `early` came with the request.
    async fn serve_halves(
        self,
        door: Door,
        address: Option<Address>,
        (early, reader, writer): (Vec<u8>, impl AsyncRead + Unpin + Send + 'static, impl AsyncWrite + Unpin),
        shortcut: Option<Writer>,
    ) {
        let incoming =
            messages(early, reader, door.limits.message_bytes).filter_map(move |it| ready(self.read(it)));
        let outgoing = sink::unfold(writer, |mut writer, outgoing| async move {
            let is_last = matches!(outgoing, Outgoing::Close(_));
            self.write(&mut writer, outgoing).await?;
            // TLS ends with `close_notify`, or its peer must take the end for an attack.
            if is_last { writer.shutdown().await } else { writer.flush().await }.map(|()| writer)
        });
        door.serve_with(address, incoming, outgoing, shortcut).await;
    }

    fn read(self, message: Result<Message, Error>) -> Option<Incoming> {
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
            (Ok(Message::Close(Some(close))), _) if u16::from(close.code) == CLOSE_CODE_BASE => return None,
            (Ok(Message::Close(Some(close))), _) if ABNORMAL_CLOSES.contains(&close.code.into()) => {
                Incoming::Interrupted
            }
            (Ok(Message::Close(_)), _) => Incoming::Leave,
            (Ok(Message::Pong(echo)), _) => {
                echo[..].try_into().map_or(Incoming::Noise, |echo| Incoming::Pong(u64::from_be_bytes(echo)))
            }
            (Ok(Message::Ping(echo)), _) => Incoming::Ping(echo),
            (Err(Error::Protocol(ProtocolError::ResetWithoutClosingHandshake)), _) => return None,
            (Err(cause @ (Error::Capacity(_) | Error::Protocol(_) | Error::Utf8(_))), _) => {
                Incoming::unreadable(cause)
            }
            (Ok(Message::Frame(_)) | Err(_), _) => return None,
        })
    }

    async fn write(self, socket: &mut (impl AsyncWrite + Unpin), outgoing: Outgoing) -> io::Result<()> {
        let (opcode, payload) = match (outgoing, self) {
            (Outgoing::Rest(bytes), _) => return socket.write_all(&bytes).await,
            (Outgoing::Message(bytes), Self::Protobuf) => (BINARY, bytes),
            (Outgoing::Message(bytes), Self::Json) => (TEXT, encoding::to_json(bytes).await?.into()),
            (Outgoing::Ping(echo), _) => (PING, echo.to_be_bytes().to_vec().into()),
            (Outgoing::Pong(echo), _) => (PONG, echo),
            (Outgoing::Close(reason), _) => {
                let (code, name) = reason
                    .map_or((NORMAL_CLOSE, ""), |it| (CLOSE_CODE_BASE + it.code as u16, it.code().name()));
                (CLOSE, [&code.to_be_bytes(), name.as_bytes()].concat().into())
            }
        };
        frames::write(socket, opcode, &payload).await
    }
}
