mod admin;
mod authoring;
mod backups;
mod credentials;
mod edge;
mod exporting;
mod keeping;
mod metrics;
mod page;
mod playing;
mod sdk;
mod sockets;
mod starting;
mod tokens;
mod traces;

use std::fs;

use marchland_client::{Connection, Login};
use tempfile::TempDir;

use crate::support::{binary::url, patiently};

const DEFAULT_GAME: &str = include_str!("../../crates/game/default/game.toml");

fn game_folder(text: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("game.toml"), text).unwrap();
    fs::create_dir(folder.path().join("maps")).unwrap();
    fs::write(
        folder.path().join("maps/crypt.png"),
        include_bytes!("../../crates/game/default/maps/crypt.png"),
    )
    .unwrap();
    folder
}

async fn ready_client(port: u16, login: Login) -> Connection {
    let mut client = patiently("a welcome", Connection::connect(&url(port), login)).await.unwrap();
    play_until(&mut client, |session| session.is_ready()).await;
    client
}

/// `done` is asked after each message, and may act.
async fn play_until(client: &mut Connection, mut done: impl FnMut(&mut marchland_client::Session) -> bool) {
    let play = async {
        while !done(client.session_mut()) {
            client.next().await.unwrap();
        }
    };
    patiently("a client", play).await;
}
