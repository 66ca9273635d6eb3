//! usage: floor PORT CLIENTS VISIBLE
//!
//! A WebSocket server that only reads each input and writes one prebuilt frame per client per tick.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use futures_util::{SinkExt, StreamExt};
use peers::{Fallible, LIFETIME, PATCH, Progress, TICK, argument};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::watch,
    time::{self, MissedTickBehavior},
};
use tokio_tungstenite::{
    WebSocketStream, accept_async_with_config,
    tungstenite::{Message, protocol::WebSocketConfig},
};

const BYTES_PER_UPDATE: usize = 6;
const READ_BUFFER_BYTES: usize = 256;

static FRAMES: AtomicUsize = AtomicUsize::new(0);
static INPUTS: AtomicUsize = AtomicUsize::new(0);

type Socket = WebSocketStream<TcpStream>;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Fallible {
    let server = serve(argument(1, "PORT"), argument(2, "CLIENTS"), argument(3, "VISIBLE"));
    time::timeout(LIFETIME, server).await.unwrap_or(Ok(()))
}

/// Ticks begin once every client has joined.
async fn serve(port: u16, clients: usize, visible: usize) -> Fallible {
    let listener = TcpListener::bind(("127.0.0.1", port)).await?;
    let frame: &'static [u8] = vec![PATCH; BYTES_PER_UPDATE * visible].leak();
    let (ticks, _) = watch::channel(());
    println!("ready");

    for _ in 0..clients {
        let socket = accept(&listener).await?;
        tokio::spawn(serve_client(socket, ticks.subscribe(), frame));
    }

    let mut timer = time::interval(TICK);
    timer.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        timer.tick().await;
        let frames = FRAMES.load(Relaxed);
        let progress = Progress { frames, updates: frames * visible, inputs: INPUTS.load(Relaxed), bytes: 0 };
        println!("{progress}");
        ticks.send_replace(());
    }
}

async fn accept(listener: &TcpListener) -> Fallible<Socket> {
    let (stream, _) = listener.accept().await?;
    stream.set_nodelay(true)?;
    let config = WebSocketConfig::default().read_buffer_size(READ_BUFFER_BYTES).write_buffer_size(0);
    Ok(accept_async_with_config(stream, Some(config)).await?)
}

async fn serve_client(mut socket: Socket, mut ticks: watch::Receiver<()>, frame: &'static [u8]) {
    loop {
        tokio::select! {
            input = socket.next() => {
                let Some(Ok(_)) = input else { return };
                INPUTS.fetch_add(1, Relaxed);
            }
            Ok(()) = ticks.changed() => {
                let Ok(()) = socket.send(Message::binary(frame)).await else { return };
                FRAMES.fetch_add(1, Relaxed);
            }
        }
    }
}
