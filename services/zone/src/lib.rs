//! The zone node: it holds a lease, claims regions and runs them. Internal: no stable API.

mod balance;
mod lease;
mod meters;
mod node;
pub mod physics;
mod region;
mod sweeper;

use std::sync::Arc;

use marchland_bus::Network;
use marchland_clock::Clock;
use marchland_durability::WorldStore;
use marchland_game::Game;
use marchland_replay::Recorder;
use tokio::{runtime::Handle, sync::watch};

pub use crate::meters::declare_metrics;
use crate::physics::Physics;

/// A zone node, as its seams and settings. It reaches the outside through nothing else.
pub struct ZoneNode {
    /// The current version. Each region that runs another saves itself, and loads again.
    pub game: watch::Receiver<Arc<Game>>,
    pub network: Network,
    pub store: WorldStore,
    /// The same world on a connection of its own, so that no large commit delays a lease.
    pub lease_store: WorldStore,
    pub physics: Arc<dyn Physics>,
    pub clock: Clock,
    /// Where regions tick. Kept apart from I/O and the lease, a heavy tick cannot starve them.
    pub tick_runtime: Handle,
    /// The most regions that this node takes.
    pub capacity: u32,
    /// Tells operators which process this is.
    pub address: String,
    pub recorder: Option<Arc<Recorder>>,
    /// Must differ from run to run: the node's id and its load tokens come from it.
    pub seed: u64,
}

impl ZoneNode {
    fn current_game(&self) -> Arc<Game> {
        Arc::clone(&self.game.borrow())
    }
}
