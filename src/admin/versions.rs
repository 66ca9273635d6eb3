//! Publishing a game, and rolling it back.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use marchland_admin::{
    Method,
    routes::game::{GameStatus, Upload},
};
use marchland_kernel::Engine;

use super::{
    Operator,
    table::{facts, table},
};

/// Regions switch within a second, unless the store is away.
const SWITCH_TIMEOUT: Duration = Duration::from_secs(30);
const SWITCH_POLL_INTERVAL: Duration = Duration::from_millis(100);

impl Operator {
    pub fn publish(&self, engine: &Engine, folder: &Path) -> Result<()> {
        let upload = Upload::of(&engine.load_game(folder)?.files);
        self.await_switch(self.client.call(Method::PUT, &["game"], &[]).with_json(&upload).json()?)
    }

    pub fn roll_back(&self) -> Result<()> {
        self.await_switch(self.client.call(Method::POST, &["game", "rollback"], &[]).json()?)
    }

    pub fn versions(&self) -> Result<()> {
        let describe = |GameStatus { current, history, regions }: &GameStatus| {
            let rows = regions.iter().map(|it| [it.region.clone(), it.node.clone(), it.game.clone()]);
            let versions = facts([("current", Some(current.clone())), ("history", Some(history.join(" ")))]);
            format!("{versions}\n{}", table(["REGION", "NODE", "GAME"], rows))
        };
        self.show(self.get(&["game"]), describe).map(drop)
    }

    fn await_switch(&self, mut status: GameStatus) -> Result<()> {
        let deadline = Instant::now() + SWITCH_TIMEOUT;
        while let behind @ 1.. = status.regions.iter().filter(|it| it.game != status.current).count() {
            ensure!(
                Instant::now() < deadline,
                "version {} is current, but {behind} regions still run another; see `marchland admin versions`, and their nodes' logs",
                status.current
            );
            std::thread::sleep(SWITCH_POLL_INTERVAL);
            status = self.get(&["game"]).json()?;
        }
        eprintln!(
            "Version {} is current, and all {} running regions have it.",
            status.current,
            status.regions.len()
        );
        if self.wants_json { self.versions() } else { Ok(()) }
    }
}
