mod keeping;
mod playing;
mod sockets;
mod starting;

use marchland_client::{Client, Login};

use crate::support::{binary::url, patiently};

async fn ready_client(port: u16, login: Login) -> Client {
    let mut client = patiently("a welcome", Client::connect(&url(port), login)).await.unwrap();
    play_until(&mut client, |session| session.is_ready()).await;
    client
}

/// `done` is asked after each message, and may act.
async fn play_until(client: &mut Client, mut done: impl FnMut(&mut marchland_client::Session) -> bool) {
    let play = async {
        while !done(client.session_mut()) {
            client.next().await.unwrap();
        }
    };
    patiently("a client", play).await;
}
