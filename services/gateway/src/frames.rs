//! Writes WebSocket frames. Tungstenite would copy each into a buffer of the connection's own, which never shrinks.

use std::io::IoSlice;

use arrayvec::ArrayVec;
use bytes::{Buf, Bytes};
use socket2::SockRef;
use tokio::io::{self, AsyncWrite, AsyncWriteExt};
use tokio_tungstenite::tungstenite::protocol::frame::{
    FrameHeader,
    coding::{Control, Data, OpCode},
};

use crate::writer::Writer;

pub const BINARY: OpCode = OpCode::Data(Data::Binary);
pub const TEXT: OpCode = OpCode::Data(Data::Text);
pub const PING: OpCode = OpCode::Control(Control::Ping);
pub const PONG: OpCode = OpCode::Control(Control::Pong);
pub const CLOSE: OpCode = OpCode::Control(Control::Close);

pub async fn write(socket: &mut (impl AsyncWrite + Unpin), opcode: OpCode, payload: &[u8]) -> io::Result<()> {
    socket.write_all_buf(&mut Buf::chain(&header(opcode, payload)[..], payload)).await
}

impl Writer {
    /// For the hub, which so saves a copy, and waking the connection's task.
    ///
    /// Returns the bytes that the socket did not take, if any. They must be the next that it is given.
    pub fn write_now(&self, message: &[u8], ping: Option<u64>) -> Option<Bytes> {
        let echo = ping.unwrap_or_default().to_be_bytes();
        let headers = [header(BINARY, message), header(PING, &echo)];
        let mut slices = [&headers[0], message, &headers[1], &echo].map(IoSlice::new);
        let mut slices = &mut slices[..if ping.is_some() { 4 } else { 2 }];
        // A broken socket takes nothing, and its task then finds out why.
        let written = SockRef::from((*self.0).as_ref()).send_vectored(slices).unwrap_or(0);
        IoSlice::advance_slices(&mut slices, written);
        (!slices.is_empty()).then(|| Vec::from_iter(slices.iter().map(|slice| &**slice)).concat().into())
    }
}

fn header(opcode: OpCode, payload: &[u8]) -> ArrayVec<u8, 10> {
    let mut bytes = ArrayVec::new();
    let header = FrameHeader { opcode, ..FrameHeader::default() };
    header.format(payload.len() as u64, &mut bytes).expect("a header with no mask has at most 10 bytes");
    bytes
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use futures_util::StreamExt;
    use tokio::net::{TcpListener, TcpStream};
    use tokio_tungstenite::{
        WebSocketStream,
        tungstenite::{Message, protocol::Role},
    };

    use super::*;

    #[tokio::test]
    async fn what_a_full_socket_does_not_take_completes_the_frames_later() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        let (_reader, writer) = listener.accept().await.unwrap().0.into_split();
        let (shortcut, message) = (Writer(Arc::new(writer)), Vec::from_iter((0..99_999).map(|it| it as u8)));
        let (last, rest) =
            (0..).find_map(|echo| Some((echo, shortcut.write_now(&message, Some(echo))?))).unwrap();

        let mut writer = Arc::into_inner(shortcut.0).unwrap();
        tokio::spawn(async move { writer.write_all(&rest).await.map(|()| writer.forget()) });
        let mut client =
            WebSocketStream::from_raw_socket(io::join(client, io::sink()), Role::Client, None).await;
        for echo in 0..=last {
            for expected in
                [Message::binary(message.clone()), Message::Ping(echo.to_be_bytes().to_vec().into())]
            {
                assert!(client.next().await.unwrap().unwrap() == expected);
            }
        }
    }
}
