//! Reads WebSocket messages. Tungstenite's async wrapper would add two wakers on the heap to each, and a lock.

use std::{
    io::{self, ErrorKind::WouldBlock, Read, Write},
    pin::Pin,
    task::{Context, Poll},
};

use futures_util::{Stream, stream};
use tokio::io::{AsyncRead, ReadBuf};
use tokio_tungstenite::tungstenite::{
    Error, Message,
    protocol::{Role, WebSocketConfig, WebSocketContext},
};

/// Every connection has one, and most messages are a few dozen bytes.
const READ_BUFFER_BYTES: usize = 256;

/// Ends after its first error. `early` is what has been read from the socket already.
pub fn messages(
    early: Vec<u8>,
    mut socket: impl AsyncRead + Unpin,
    max_bytes: u32,
) -> impl Stream<Item = Result<Message, Error>> {
    let most = Some(max_bytes as usize);
    let config = WebSocketConfig::default()
        .max_message_size(most)
        .max_frame_size(most)
        .read_buffer_size(READ_BUFFER_BYTES);
    let mut open = Some(WebSocketContext::from_partially_read(early, Role::Server, Some(config)));
    stream::poll_fn(move |context| match open.as_mut().map(|it| it.read(&mut Polled(&mut socket, context))) {
        Some(Err(Error::Io(cause))) if cause.kind() == WouldBlock => Poll::Pending,
        next => {
            open.take_if(|_| matches!(next, Some(Err(_))));
            Poll::Ready(next)
        }
    })
}

struct Polled<'a, 'waker, S>(&'a mut S, &'a mut Context<'waker>);

impl<S: AsyncRead + Unpin> Read for Polled<'_, '_, S> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let mut buffer = ReadBuf::new(bytes);
        match Pin::new(&mut self.0).poll_read(self.1, &mut buffer) {
            Poll::Ready(outcome) => outcome.map(|()| buffer.filled().len()),
            Poll::Pending => Err(WouldBlock.into()),
        }
    }
}

/// Tungstenite's own answers go nowhere, since they could land in the middle of a frame.
impl<S> Write for Polled<'_, '_, S> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
