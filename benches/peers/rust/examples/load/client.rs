//! One client, which sends its inputs and counts state frames without decoding them.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use futures_util::{SinkExt, StreamExt};
use peers::{Fallible, PATCH, Steering};
use tokio::{net::TcpStream, time::Interval};
use tokio_tungstenite::{
    WebSocketStream, client_async_with_config,
    tungstenite::{Message, protocol::WebSocketConfig},
};

/// Colyseus's code for a welcome, and for the answer to it.
const JOIN: u8 = 10;
/// Colyseus's code for a message of raw bytes, and the type that the room gives to inputs.
const INPUT_HEADER: [u8; 2] = [17, 0];

pub static FRAMES: AtomicUsize = AtomicUsize::new(0);
pub static BYTES: AtomicUsize = AtomicUsize::new(0);
pub static DROPPED: AtomicUsize = AtomicUsize::new(0);

pub type Socket = WebSocketStream<TcpStream>;

pub async fn connect(port: u16, path: &str, read_buffer_bytes: usize) -> Fallible<Socket> {
    let stream = TcpStream::connect(("127.0.0.1", port)).await?;
    stream.set_nodelay(true)?;
    let url = format!("ws://127.0.0.1:{port}/{path}");
    let config = WebSocketConfig::default().read_buffer_size(read_buffer_bytes).write_buffer_size(0);
    let (socket, _) = client_async_with_config(url, stream, Some(config)).await?;
    Ok(socket)
}

/// Inputs begin with the first state frame. Returns when the connection is lost.
pub async fn play(mut socket: Socket, mut input_timer: Interval, mut steering: Steering) {
    let mut playing = false;
    loop {
        let outgoing = tokio::select! {
            incoming = socket.next() => match incoming {
                Some(Ok(Message::Binary(payload))) if payload[0] == JOIN => vec![JOIN],
                Some(Ok(Message::Binary(payload))) if payload[0] == PATCH => {
                    count_frame(payload.len());
                    playing = true;
                    continue;
                }
                Some(Ok(_)) => continue,
                _ => break,
            },
            _ = input_timer.tick(), if playing => [INPUT_HEADER, steering.next_heading().to_bytes()].concat(),
        };
        if socket.send(Message::binary(outgoing)).await.is_err() {
            break;
        }
    }
    DROPPED.fetch_add(1, Relaxed);
}

fn count_frame(payload_bytes: usize) {
    let websocket_header_bytes = match payload_bytes {
        ..126 => 2,
        126..65_536 => 4,
        _ => 10,
    };
    BYTES.fetch_add(websocket_header_bytes + payload_bytes, Relaxed);
    FRAMES.fetch_add(1, Relaxed);
}
