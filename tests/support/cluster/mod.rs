//! Two gateways and two zone nodes, the real ones, in this process.

mod admin;
mod players;
mod processes;

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use futures_util::{StreamExt, stream::BoxStream};
use marchland_bus::{Bus, LocalBus, NatsAccess, NatsBus};
use marchland_clock::Time;
use marchland_cluster_proto::{StepRequest, StepResponse};
use marchland_durability::Reshape;
use marchland_game::Game;
use marchland_gateway::Limits;
use marchland_kernel::Engine;
use marchland_physics::Scene;
use marchland_replay::Recorder;
use marchland_store::{EmbeddedStore, RedisStore, Store};
use marchland_zone::physics::{GrpcPhysics, Physics};
use tokio::{runtime::Handle, sync::mpsc};

pub use self::admin::{Operator, export};
use self::processes::Process;
use super::{
    backend::Backend,
    faults::{Faults, Faulty, Wire},
    games::ENGINE,
    servers::{PhysicsServer, Server, free_ports},
};

/// What a cluster stands on.
#[derive(Clone, Copy)]
pub enum Rig {
    /// Everything in memory, with its clock starting here. Needs a paused runtime.
    Virtual(Time),
    /// NATS, Redis and gRPC.
    Real,
}

pub const VIRTUAL: Rig = Rig::Virtual(Time::from_micros(1_800_000_000_000_000));

/// Makes two tests of each `async fn(Rig)`.
#[macro_export]
macro_rules! on_both_rigs {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[tokio::test(start_paused = true)]
            async fn on_virtual_time() {
                super::$test($crate::support::cluster::VIRTUAL).await;
            }

            #[tokio::test]
            async fn on_real_servers() {
                super::$test($crate::support::cluster::Rig::Real).await;
            }
        }
    )*};
}

/// Gives each service a connection of its own.
type BusMaker = Box<dyn Fn() -> Arc<dyn Bus>>;

#[derive(Clone, Copy, PartialEq)]
pub enum Service {
    Zone,
    Gateway,
}

pub struct Cluster {
    engine: Engine,
    pub game: Arc<Game>,
    /// For the gateways that start from now on.
    pub limits: Limits,
    pub faults: Arc<Faults>,
    /// Free of faults.
    pub store: Arc<dyn Store>,
    /// NATS and Redis, on the real rig.
    pub servers: Vec<Server>,
    /// For the zone nodes that start from now on.
    pub recorder: Option<Arc<Recorder>>,
    pub tick_runtime: Handle,
    /// Two, on the real rig. Dropping one ends it, as a crash would.
    pub physics_servers: Vec<PhysicsServer>,
    bus: BusMaker,
    physics: Arc<dyn Physics>,
    backend: Option<Arc<Backend>>,

    processes: BTreeMap<u64, Process>,
    connections: AtomicU64,
    counter: AtomicU64,
}

impl Rig {
    pub async fn start(self, game: Game) -> Cluster {
        self.start_with(game, Limits::DEFAULT).await
    }

    pub async fn start_with(self, game: Game, limits: Limits) -> Cluster {
        self.start_on(ENGINE.clone(), game, limits).await
    }

    pub async fn start_on(self, engine: Engine, game: Game, limits: Limits) -> Cluster {
        let (bus, now) =
            (LocalBus::default(), if let Self::Virtual(now) = self { now } else { Time::default() });
        let mut cluster = Cluster {
            engine,
            game: Arc::new(game),
            limits,
            faults: Arc::default(),
            store: Arc::new(EmbeddedStore::in_memory(now)),
            servers: Vec::new(),
            bus: Box::new(move || Arc::new(bus.clone())),
            physics: Arc::new(LocalPhysics),
            physics_servers: Vec::new(),
            recorder: None,
            tick_runtime: Handle::current(),
            backend: None,
            processes: BTreeMap::new(),
            connections: AtomicU64::new(0),
            counter: AtomicU64::new(0),
        };
        if let Self::Real = self {
            cluster.use_real_servers().await;
        }
        cluster.world().found_or_join(&cluster.game, Reshape::Refused, 1).await.unwrap();
        cluster.world().agree_on_plugins(&cluster.engine.plugin_names()).await.unwrap();
        for service in [Service::Zone, Service::Zone, Service::Gateway, Service::Gateway] {
            cluster.start(service);
        }
        // So that regions are dealt to both from the start.
        cluster.until_every_node_has_a_lease().await;
        cluster
    }
}

impl Cluster {
    async fn use_real_servers(&mut self) {
        let (nats, redis) = (Server::nats(free_ports(1)).await, Server::redis(free_ports(1)).await);
        let url = nats.url.clone();
        self.physics_servers = vec![PhysicsServer::start(), PhysicsServer::start()];
        self.physics = Arc::new(
            GrpcPhysics::new(&Vec::from_iter(self.physics_servers.iter().map(|it| it.address.clone())))
                .unwrap(),
        );
        self.store = Arc::new(RedisStore::new(&redis.url, "test".parse().unwrap()).unwrap());
        self.bus = Box::new(move || Arc::new(NatsBus::new(&url, NatsAccess::default()).unwrap()));
        self.servers = vec![nats, redis];
    }

    pub fn faulty<T: ?Sized>(&self, inner: &Arc<T>, wire: &Arc<Wire>) -> Faulty<T> {
        Faulty { inner: Arc::clone(inner), faults: Arc::clone(&self.faults), wire: Arc::clone(wire) }
    }

    fn next_number(&self) -> u64 {
        self.counter.fetch_add(1, Relaxed)
    }
}

/// Rapier without gRPC, whose sockets would not follow virtual time.
struct LocalPhysics;

impl Physics for LocalPhysics {
    fn open(&self, mut requests: mpsc::Receiver<StepRequest>) -> BoxStream<'static, StepResponse> {
        let mut scene = Scene::default();
        let requests = futures_util::stream::poll_fn(move |context| requests.poll_recv(context));
        requests.map(move |request| scene.step(request).unwrap()).boxed()
    }
}
