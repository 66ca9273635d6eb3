//! Wires each service to its seams. `dev` and the cluster differ only in their [`Backends`].

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use marchland_bus::{Bus, NatsBus, Network};
use marchland_clock::Clock;
use marchland_durability::{Timekeeper, WorldStore};
use marchland_game::Game;
use marchland_gateway::{Gateway, door, serve_websockets};
use marchland_space::Label;
use marchland_store::{RedisStore, Store};
use marchland_telemetry::Readiness;
use marchland_zone::{ZoneNode, physics::GrpcPhysics};
use tokio::{net::TcpListener, runtime::Handle};
use tokio_util::sync::CancellationToken;

use crate::{
    cli::{Auth, ClusterArgs, GatewayArgs, PhysicsArgs, ZoneArgs},
    process::{Process, entropy, listen, load_game, log_address},
};

pub async fn gateway(args: GatewayArgs, process: Process) -> Result<()> {
    let Auth::Guest = args.auth;
    let listener = listen(&args.listen, "--listen").await?;
    let admin = listen(&args.admin_listen, "--admin-listen").await?;
    let backends = Backends::cluster(load_game(&args.game)?, &args.cluster)?;
    let readiness = process.serve_admin(admin, backends.readiness());
    backends.run_gateway(listener, readiness, process.stop).await
}

pub async fn zone(args: ZoneArgs, process: Process) -> Result<()> {
    let physics = GrpcPhysics::new(&args.physics).context("--physics")?;
    let admin = listen(&args.admin_listen, "--admin-listen").await?;
    let backends = Backends::cluster(load_game(&args.game)?, &args.cluster)?;
    process.serve_admin(admin, backends.readiness());
    backends.run_zone(physics, args.max_regions, process.tick_runtime, process.stop).await
}

pub async fn physics(args: PhysicsArgs, process: Process) -> Result<()> {
    let listener = listen(&args.listen, "--listen").await?;
    process.serve_admin(listen(&args.admin_listen, "--admin-listen").await?, Readiness::default());
    log_address("serving physics", &listener);
    Ok(marchland_physics::serve(listener, process.stop).await?)
}

pub struct Backends {
    game: Arc<Game>,
    network: Network,
    store: WorldStore,
    lease_store: WorldStore,
    timekeeper: Arc<Timekeeper>,
}

impl Backends {
    /// The second store is the same as the first, but kept free of commits.
    pub fn new(game: Arc<Game>, bus: Arc<dyn Bus>, world: Label, stores: [Arc<dyn Store>; 2]) -> Self {
        let [store, lease_store] = stores.map(WorldStore::new);
        let timekeeper = Arc::new(Timekeeper::start(lease_store.clone()));
        Self { game, network: Network::new(bus, world), store, lease_store, timekeeper }
    }

    fn cluster(game: Arc<Game>, args: &ClusterArgs) -> Result<Self> {
        let redis = || RedisStore::new(&args.redis, args.world).map(Arc::new).context("--redis");
        let stores: [Arc<dyn Store>; 2] = [redis()?, redis()?];
        Ok(Self::new(game, Arc::new(NatsBus::new(&args.nats).context("--nats")?), args.world, stores))
    }

    pub fn readiness(&self) -> Readiness {
        let (network, timekeeper) = (self.network.clone(), Arc::clone(&self.timekeeper));
        Readiness::default().requiring(move || network.status()).requiring(move || timekeeper.status())
    }

    /// Waits for the store. `None` if told to stop first.
    pub async fn clock(&self, stop: &CancellationToken) -> Option<Clock> {
        stop.run_until_cancelled(self.timekeeper.clock()).await
    }

    pub async fn run_gateway(
        &self,
        listener: TcpListener,
        readiness: Readiness,
        stop: CancellationToken,
    ) -> Result<()> {
        log_address("serving clients", &listener);
        let (door, arrivals) = door();
        tokio::spawn(serve_websockets(listener, door, move || readiness.status().is_ok()));
        let Some(clock) = self.clock(&stop).await else { return Ok(()) };
        let Self { game, network, store, .. } = self;
        let gateway = Gateway {
            game: Arc::clone(game),
            network: network.clone(),
            store: store.clone(),
            clock,
            seed: entropy()?,
        };
        // As a task, it shares a thread with the connections that it wakes.
        Ok(tokio::spawn(gateway.run(arrivals, stop)).await?)
    }

    pub async fn run_zone(
        &self,
        physics: GrpcPhysics,
        capacity: u32,
        tick_runtime: Handle,
        stop: CancellationToken,
    ) -> Result<()> {
        let Some(clock) = self.clock(&stop).await else { return Ok(()) };
        let node = ZoneNode {
            game: Arc::clone(&self.game),
            network: self.network.clone(),
            store: self.store.clone(),
            lease_store: self.lease_store.clone(),
            physics: Arc::new(physics),
            clock,
            tick_runtime,
            capacity,
            seed: u64::from_le_bytes(entropy()?),
        };
        let saved = tokio::spawn(node.run(stop)).await?;
        ensure!(saved, "the store is away, so regions stay as their last commits left them");
        Ok(())
    }
}
