//! The zone node: it holds a lease, claims regions and runs them. Internal: no stable API.

mod balance;
mod lease;
mod meters;
mod node;
pub mod physics;
mod pulse;
mod region;
mod sweeper;
mod timing;
pub mod workers;

use std::sync::Arc;

use marchland_bus::Network;
use marchland_clock::Clock;
use marchland_durability::WorldStore;
use marchland_game::Game;
use marchland_kernel::Engine;
use marchland_replay::Recorder;
use marchland_telemetry::Readiness;
use marchland_versions::Refresher;
use tokio::{runtime::Handle, sync::watch};

pub use crate::meters::declare_metrics;
use crate::{physics::Physics, workers::Workers};

/// A zone node, as its seams and settings. It reaches the outside through nothing else.
pub struct ZoneNode {
    pub engine: Engine,
    /// The current version. Each region that runs another saves itself, and loads again.
    pub game: watch::Receiver<Arc<Game>>,
    /// Brings `game` up to date before a region loads.
    pub version_refresher: Refresher,
    pub network: Network,
    pub store: WorldStore,
    /// The same world on a connection of its own, so that no large commit delays a lease.
    pub lease_store: WorldStore,
    pub physics: Arc<dyn Physics>,
    pub clock: Clock,
    /// Where it reports whether the store takes its lease and its commits.
    pub readiness: Readiness,
    /// Where regions are driven. Kept apart from I/O and the lease, a large frame or commit cannot starve them.
    pub tick_runtime: Handle,
    pub workers: Arc<dyn Workers>,
    /// The most regions that this node takes.
    pub capacity: u32,
    /// Tells operators which process this is.
    pub address: String,
    pub recorder: Option<Arc<Recorder>>,
    /// Secret, and different from run to run: the node's id, its load tokens and its regions' rolls come from it.
    pub seed: u64,
}

impl ZoneNode {
    fn current_game(&self) -> Arc<Game> {
        Arc::clone(&self.game.borrow())
    }
}
