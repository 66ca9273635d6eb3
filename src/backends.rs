//! Connects services to the bus and the store. `dev` and the cluster differ only in their [`Backends`].

use std::{net::SocketAddr, sync::Arc, time::Duration};

use anyhow::{Context, Result, anyhow, ensure};
use axum::Router;
use marchland_admin::Admin;
use marchland_bus::{Bus, Network};
use marchland_clock::Clock;
use marchland_durability::{Error, Reshape, Timekeeper, WorldStore, check_ground};
use marchland_game::Game;
use marchland_gateway::{Arrivals, Auth, Gateway, PublicUrl};
use marchland_kernel::Engine;
use marchland_replay::Recorder;
use marchland_space::Label;
use marchland_store::Store;
use marchland_telemetry::{Check, Readiness};
use marchland_versions::{Refresher, Versions};
use marchland_worldgen::differences;
use marchland_zone::{ZoneNode, physics::GrpcPhysics, workers::Threads};
use tokio::{runtime::Handle, sync::watch};
use tokio_util::sync::CancellationToken;

use crate::{
    chores::Chores,
    cli::{AdminApiArgs, ClusterArgs},
    process::{Process, entropy},
    servers,
};

/// How long Redis gets to read or write a version of the game, or a page of a backup.
const BACKUP_PATIENCE: Duration = Duration::from_secs(10);

/// A process whose game has other ground than the stored world waits this many polls for a published version that
/// matches, and then exits.
const MAX_POLLS_BEHIND: u32 = 60;

pub struct Backends {
    engine: Engine,
    /// The game that the process was started with. `current_game` is the version that it runs now.
    game: Arc<Game>,
    current_game: watch::Sender<Arc<Game>>,
    network: Network,
    store: WorldStore,
    lease_store: WorldStore,
    backup_store: WorldStore,
    timekeeper: Arc<Timekeeper>,
    readiness: Readiness,
    /// `None` until the process has joined the world.
    world_id: watch::Sender<Option<u64>>,
}

impl Backends {
    /// `stores` are three connections to one store: for commits, for the lease and for backups.
    pub fn new(
        engine: Engine,
        game: Arc<Game>,
        bus: Arc<dyn Bus>,
        world: Label,
        stores: [Arc<dyn Store>; 3],
    ) -> Self {
        marchland_bus::declare_metrics();
        let [store, lease_store, backup_store] = stores.map(WorldStore::new);
        let timekeeper = Arc::new(Timekeeper::start(lease_store.clone()));
        let (network, (world_id, joined)) = (Network::new(bus, world), watch::channel(None));
        let (bus, time) = (network.clone(), Arc::clone(&timekeeper));
        let readiness = Readiness::default()
            .requiring(Check::Bus, move || bus.status())
            .requiring(Check::Store, move || time.status())
            .requiring(Check::World, move || joined.borrow().map(drop).ok_or("joining the world".into()));
        Self {
            engine,
            current_game: watch::Sender::new(Arc::clone(&game)),
            game,
            network,
            readiness,
            world_id,
            store,
            lease_store,
            backup_store,
            timekeeper,
        }
    }

    pub fn cluster(engine: Engine, game: Arc<Game>, args: &ClusterArgs) -> Result<Self> {
        let redis = || servers::redis(args);
        let stores = [redis()?, redis()?, redis()?.with_patience(BACKUP_PATIENCE)];
        Ok(Self::new(
            engine,
            game,
            Arc::new(servers::nats(args)?),
            args.world,
            stores.map(|it| Arc::new(it) as _),
        ))
    }

    pub fn admin_api(&self, args: &AdminApiArgs, process: &Process) -> Result<Router> {
        let admin = Admin {
            token: args.admin_token.as_deref().map(str::parse).transpose().context("--admin-token")?,
            trace_url: args.trace_url.clone(),
            store: self.store.clone(),
            versions: self.versions(),
            network: self.network.clone(),
            game: self.current_game.subscribe(),
            runtime: process.tick_runtime.clone(),
            whole_world: Default::default(),
        };
        Ok(admin.routes())
    }

    /// The process's services switch to any game that is sent on this channel.
    pub fn current_game(&self) -> watch::Sender<Arc<Game>> {
        self.current_game.clone()
    }

    pub fn world_id(&self) -> watch::Receiver<Option<u64>> {
        self.world_id.subscribe()
    }

    pub fn versions(&self) -> Versions {
        Versions {
            engine: self.engine.clone(),
            base: Arc::clone(&self.game),
            store: self.backup_store.clone(),
        }
    }

    pub fn readiness(&self) -> Readiness {
        self.readiness.clone()
    }

    /// Waits until the store takes writes, and checks that it holds this game's world, and for a gateway the accounts
    /// of its `auth`. `None` if told to stop first.
    pub async fn join_world(
        self,
        auth: Option<&Auth>,
        reshape: Reshape,
        stop: &CancellationToken,
    ) -> Result<Option<World>> {
        let join = async {
            let fresh_incarnation = u64::from_le_bytes(entropy()?);
            loop {
                let clock = self.timekeeper.clock().await;
                let joined = async {
                    self.store.check_tick_rate(self.game.tick_rate).await?;
                    self.store.migrate(|world| check_ground(world, &self.game, reshape).map(drop)).await?;
                    // It fails on a later format, whose versions could not be read.
                    self.store.identity().await?;
                    // A version that has been published over this game may have reshaped the world.
                    let following =
                        self.versions().follow(self.lease_store.clone(), self.current_game()).await;
                    let current = Arc::clone(&self.current_game.borrow());
                    let incarnation = self.store.found_or_join(&current, reshape, fresh_incarnation).await?;
                    self.store.agree_on_plugins(&self.engine.plugin_names()).await?;
                    if let Some(auth) = auth {
                        auth.join(&self.store).await?;
                        self.store.index_lookalikes().await?;
                        self.store.index_record_keys().await?;
                    }
                    let id = self.store.identity().await?.unwrap_or_default().id();
                    self.store.probe_writes().await.map(|()| (id, incarnation, following))
                };
                match joined.await {
                    Ok((id, incarnation, (refresher, following))) => {
                        tokio::spawn(following);
                        return Ok((clock, id, incarnation, refresher));
                    }
                    Err(Error::Store(cause)) => self.readiness.report(Check::Writes, Err(cause)),
                    Err(cause) => return Err(with_advice(&cause)),
                }
                self.store.next_poll().await;
            }
        };
        let Some((clock, id, incarnation, version_refresher)) =
            stop.run_until_cancelled(join).await.transpose()?
        else {
            return Ok(None);
        };
        self.readiness.report::<Error>(Check::Writes, Ok(()));
        self.world_id.send_replace(Some(id));
        Ok(Some(World { backends: self, clock, incarnation, version_refresher }))
    }
}

/// Backends that are known to hold the right world.
pub struct World {
    pub backends: Backends,
    clock: Clock,
    incarnation: u64,
    version_refresher: Refresher,
}

pub struct ZoneParts {
    pub physics: GrpcPhysics,
    pub capacity: u32,
    pub admin_address: SocketAddr,
    pub recorder: Option<Arc<Recorder>>,
    pub tick_runtime: Handle,
}

impl World {
    pub fn start(&self, chores: Chores) -> Result<()> {
        chores.start(&self.backends.backup_store, &self.backends.network)
    }

    /// Cuts `service` short if the store stops holding this world, in this format, with these plugins and on this ground. All that it has in memory, from epochs
    /// to command numbers, would then be wrong.
    pub async fn guard(&self, service: impl Future<Output = Result<()>>) -> Result<()> {
        tokio::select! {
            biased;
            outcome = service => outcome,
            cause = self.until_replaced() => Err(cause),
        }
    }

    async fn until_replaced(&self) -> anyhow::Error {
        let (store, plugins) = (&self.backends.lease_store, self.backends.engine.plugin_names());
        let mut polls_behind = 0;
        loop {
            match store.identity().await {
                Ok(Some(world)) if world.incarnation == self.incarnation => {
                    if [store, &self.backends.store, &self.backends.backup_store]
                        .iter()
                        .any(|it| it.has_gone_back())
                    {
                        tracing::error!("the store has gone back in time, and has lost writes");
                        // Every process, this one included, exits when it next polls and finds a new incarnation.
                        let _ = store.reincarnate(self.incarnation.wrapping_add(1)).await;
                    }
                    self.backends.world_id.send_replace(Some(world.id()));
                    if let Err(cause) = marchland_durability::check_plugins(&world, &plugins) {
                        return with_advice(&cause);
                    }
                    // Services that lack a new zone go on while they are replaced one by one.
                    let changes = differences(&world.fingerprint, &self.backends.current_game.borrow());
                    let change = changes.into_iter().find(|it| !it.removes_zone());
                    polls_behind = if change.is_some() { polls_behind + 1 } else { 0 };
                    if let Some(change) = change.filter(|_| polls_behind > MAX_POLLS_BEHIND) {
                        return anyhow!(
                            "the world has been reshaped: {change}; start again with the game that it runs"
                        );
                    }
                }
                Ok(_) => return anyhow!("the store has lost data, or holds another world; start again"),
                Err(cause @ Error::Format { .. }) => return with_advice(&cause),
                Err(_) => {}
            }
            store.next_poll().await;
        }
    }

    pub async fn run_gateway(
        &self,
        (auth, arrivals): (Auth, Arrivals),
        public_url: Option<PublicUrl>,
        stop: CancellationToken,
    ) -> Result<()> {
        let Backends { current_game, network, store, .. } = &self.backends;
        let gateway = Gateway {
            game: current_game.subscribe(),
            network: network.clone(),
            store: store.clone(),
            clock: self.clock.clone(),
            readiness: self.backends.readiness(),
            auth,
            public_url,
            seed: entropy()?,
        };
        // As a task, it shares a thread with the connections that it wakes.
        Ok(tokio::spawn(gateway.run(arrivals, stop)).await?)
    }

    pub async fn run_zone(&self, parts: ZoneParts, stop: CancellationToken) -> Result<()> {
        let Backends { current_game, network, store, lease_store, .. } = &self.backends;
        let node = ZoneNode {
            engine: self.backends.engine.clone(),
            game: current_game.subscribe(),
            version_refresher: self.version_refresher.clone(),
            network: network.clone(),
            store: store.clone(),
            lease_store: lease_store.clone(),
            physics: Arc::new(parts.physics),
            clock: self.clock.clone(),
            readiness: self.backends.readiness(),
            tick_runtime: parts.tick_runtime,
            workers: Arc::new(Threads::default()),
            capacity: parts.capacity,
            address: for_people(parts.admin_address),
            recorder: parts.recorder,
            seed: u64::from_le_bytes(entropy()?),
        };
        let saved = tokio::spawn(node.run(stop)).await?;
        ensure!(saved, "the store is away, so regions stay as their last commits left them");
        Ok(())
    }
}

/// Adds what the operator should do to an error about a store that this process cannot use, and has not written to.
pub fn with_advice(cause: &Error) -> anyhow::Error {
    let advice = match cause {
        Error::OtherWorld(_) => {
            "run the game that it was made with, change its ground with --reshape, or start anew with --world or --data"
        }
        Error::ReshapeWhileRunning => {
            "first stop every gateway and zone node. Unless the size of regions changes, `marchland admin publish --reshape` needs no stop"
        }
        Error::OldNode(_) => "first stop every gateway and zone node",
        Error::OtherTickRate { .. } | Error::OtherPlugins(_) => {
            "to change it, first stop every gateway and zone node"
        }
        Error::OtherIssuer { .. } => {
            "if each player keeps the same `sub`, name the earlier issuer with --jwt-replaces; if not, give --jwt-separate-accounts"
        }
        Error::Format { .. } => "run the version of Marchland that wrote it, or a later one",
        _ => "restore a backup",
    };
    anyhow!("{cause}; {advice}")
}

/// The address to show operators. A wildcard is replaced by the host name, which in a container names the container or
/// the pod.
fn for_people(address: SocketAddr) -> String {
    let host = std::env::var("HOSTNAME").ok().filter(|_| address.ip().is_unspecified());
    host.map_or_else(|| address.to_string(), |host| format!("{host}:{}", address.port()))
}
