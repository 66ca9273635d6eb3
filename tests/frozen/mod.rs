//! What releases have left behind, which every later one must open and play. Nothing in a `v*` folder is ever
//! changed or made again: if a test here fails, the code has broken a promise.

mod conversation;
mod conversion;
mod messages;
mod surface;
mod worlds;

use std::{fs, path::PathBuf};

use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::support::{binary::Running, servers::free_ports};

const ADMIN_TOKEN: &str = "correct-horse-battery";

fn v1(file: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/frozen/v1", file].iter().collect()
}

fn read(file: &str) -> String {
    fs::read_to_string(v1(file)).unwrap()
}

/// `marchland dev` with version 1's game.
struct Dev {
    port: u16,
    _process: Running,
    _data: TempDir,
}

impl Dev {
    async fn on_the_saved_world() -> Self {
        let data = TempDir::new().unwrap();
        fs::copy(v1("world.redb"), data.path().join("world.redb")).unwrap();
        Self::on(data).await
    }

    async fn on_an_empty_world() -> Self {
        Self::on(TempDir::new().unwrap()).await
    }

    async fn on(data: TempDir) -> Self {
        let (port, game) = (free_ports(2), v1("game"));
        let settings = [("MARCHLAND_GAME", game.to_str().unwrap()), ("MARCHLAND_ADMIN_TOKEN", ADMIN_TOKEN)];
        Self { port, _process: Running::dev_with(port, data.path(), "", &settings).await, _data: data }
    }
}

#[test]
fn the_files_are_as_they_were_released() {
    let sums = read("SHA256SUMS");
    assert!(sums.contains("world.redb"));
    for (sum, file) in sums.lines().map(|line| line.split_once("  ").unwrap()) {
        assert_eq!(hex::encode(Sha256::digest(fs::read(v1(file)).unwrap())), sum, "{file}");
    }
}
