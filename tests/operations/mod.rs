mod admin;
mod authoring;
mod backups;
mod bots;
mod credentials;
mod edge;
mod exporting;
mod help;
mod keeping;
mod metrics;
mod page;
mod playing;
mod recordings;
mod sdk;
mod sockets;
mod starting;
mod tokens;
mod traces;

use std::fs;

use tempfile::TempDir;

use crate::support::binary::{play_until, ready_client};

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
