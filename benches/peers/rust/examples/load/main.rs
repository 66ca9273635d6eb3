//! usage: load PORT CLIENTS READ_BUFFER_BYTES MATCHMAKE
//!
//! Clients for the floor and, if MATCHMAKE is `true`, for Colyseus. Once all have joined, it prints their
//! totals twice a tick: frames, bytes and lost connections.

mod client;
mod matchmaker;

use std::sync::atomic::Ordering::Relaxed;

use peers::{Fallible, LIFETIME, Steering, TICK, argument};
use tokio::time::{self, Instant, MissedTickBehavior};

use crate::client::{BYTES, DROPPED, FRAMES};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Fallible {
    let load = run(
        argument(1, "PORT"),
        argument(2, "CLIENTS"),
        argument(3, "READ_BUFFER_BYTES"),
        argument(4, "MATCHMAKE"),
    );
    time::timeout(LIFETIME, load).await.unwrap_or(Ok(()))
}

async fn run(port: u16, clients: usize, read_buffer_bytes: usize, matchmake: bool) -> Fallible {
    let start = Instant::now();
    for index in 0..clients {
        let path = if matchmake { matchmaker::reserve_seat(port).await? } else { String::new() };
        let socket = client::connect(port, &path, read_buffer_bytes).await?;
        // Inputs are spread evenly over the tick, as those of independent clients are.
        let phase = TICK * index as u32 / clients as u32;
        let mut input_timer = time::interval_at(start + phase, TICK);
        input_timer.set_missed_tick_behavior(MissedTickBehavior::Skip);
        tokio::spawn(client::play(socket, input_timer, Steering::new(index)));
    }
    loop {
        time::sleep(TICK / 2).await;
        println!("{} {} {}", FRAMES.load(Relaxed), BYTES.load(Relaxed), DROPPED.load(Relaxed));
    }
}
