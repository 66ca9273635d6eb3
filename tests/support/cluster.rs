//! Two gateways and two zone nodes, the real ones, in this process.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use futures_util::{StreamExt, stream::BoxStream};
use marchland_bus::{Bus, LocalBus, NatsBus, Network};
use marchland_client::Login;
use marchland_clock::Time;
use marchland_cluster_proto::{Account, EntityRecord, FORMAT, Record, StepRequest, StepResponse};
use marchland_durability::{Timekeeper, WorldStore};
use marchland_game::Game;
use marchland_gateway::{Door, Gateway, door};
use marchland_physics::Scene;
use marchland_space::{EntityId, Random, Vec3Swizzles, wire};
use marchland_store::{Batch, Cell, EmbeddedStore, Query, RedisStore, Store};
use marchland_zone::{
    ZoneNode,
    physics::{GrpcPhysics, Physics},
};
use prost::Message;
use sha2::{Digest, Sha256};
use tokio::{net::TcpListener, runtime::Handle, sync::mpsc, task::JoinSet};
use tokio_util::sync::CancellationToken;

use super::{
    eventually,
    faults::{Faults, Faulty},
    games::Character,
    player::Player,
    servers::{Server, free_ports},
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

pub struct Cluster {
    pub game: Arc<Game>,
    pub faults: Arc<Faults>,
    /// Free of faults.
    pub store: Arc<dyn Store>,
    bus: BusMaker,
    physics: Arc<dyn Physics>,
    timekeeper: Timekeeper,
    doors: Vec<Door>,
    zone_nodes: (CancellationToken, JoinSet<bool>),
    others: JoinSet<()>,
    connections: AtomicU64,
    counter: AtomicU64,
    _servers: Vec<Server>,
}

impl Rig {
    pub async fn start(self, game: Game) -> Cluster {
        let mut others = JoinSet::new();
        let (store, bus, physics, servers): (Arc<dyn Store>, BusMaker, Arc<dyn Physics>, _) = match self {
            Self::Virtual(now) => {
                let bus = LocalBus::default();
                (
                    Arc::new(EmbeddedStore::in_memory(now)),
                    Box::new(move || Arc::new(bus.clone())),
                    Arc::new(LocalPhysics),
                    vec![],
                )
            }
            Self::Real => {
                let (nats, redis) = (Server::nats(free_ports(1)).await, Server::redis(free_ports(1)).await);
                let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
                let physics = GrpcPhysics::new(&[listener.local_addr().unwrap().to_string()]).unwrap();
                others.spawn(async {
                    marchland_physics::serve(listener, CancellationToken::new()).await.unwrap()
                });
                let (store, url) =
                    (RedisStore::new(&redis.url, "test".parse().unwrap()).unwrap(), nats.url.clone());
                (
                    Arc::new(store),
                    Box::new(move || Arc::new(NatsBus::new(&url).unwrap())),
                    Arc::new(physics),
                    vec![nats, redis],
                )
            }
        };
        let mut cluster = Cluster {
            game: Arc::new(game),
            faults: Arc::default(),
            timekeeper: Timekeeper::start(WorldStore::new(Arc::clone(&store))),
            store,
            bus,
            physics,
            doors: Vec::new(),
            zone_nodes: Default::default(),
            others,
            connections: AtomicU64::new(0),
            counter: AtomicU64::new(0),
            _servers: servers,
        };
        cluster.start_zone_nodes().await;
        for seed in [1, 2] {
            let ((door, arrivals), (network, store)) = (door(), cluster.seams().await);
            let (game, clock) = (Arc::clone(&cluster.game), cluster.timekeeper.clock().await);
            cluster.others.spawn(
                Gateway { game, network, store, clock, seed: [seed; 32] }
                    .run(arrivals, CancellationToken::new()),
            );
            cluster.doors.push(door);
        }
        cluster
    }
}

impl Cluster {
    /// Connects to each gateway in turn.
    pub fn connect(&self) -> Player {
        Player::connect(
            self.doors[self.connections.fetch_add(1, Relaxed) as usize % self.doors.len()].clone(),
        )
    }

    /// Returns once the player is ready.
    pub async fn log_in(&self, login: Login) -> Player {
        let player = self.connect();
        player.send(login.message());
        player.until("the whole view", |session| session.is_ready()).await;
        player
    }

    pub async fn join(&self, character: Character) -> Player {
        self.log_in(Login::token(self.plant(character).await)).await
    }

    /// Stores an offline character and its guest account, and returns the token.
    pub async fn plant(&self, character: Character) -> String {
        let id = EntityId::random(&mut Random::named(self.next_number(), "planted"));
        let (token, record) =
            (format!("token of {id}"), EntityRecord { id: id.into(), ..character.into_record() });
        let region = self.game.start_zone().1.region_at(wire::vec3(record.position).xz());
        let account = Account { format: FORMAT, character: id.into(), generation: 0 };
        let mut batch = Batch::default();
        batch
            .put(
                Cell::new("accounts", format!("guest:{}", hex::encode(Sha256::digest(&token)))),
                account.encode_to_vec(),
            )
            .put(Cell::new("directory", id), region.to_string())
            .put(Cell::new("offline", id), Record::of(vec![record]).encode_to_vec());
        self.store.write(&batch).await.unwrap();
        token
    }

    /// Waits until the character has left the world.
    pub async fn offline_record(&self, character: EntityId) -> EntityRecord {
        let query = [Query::Cell(Cell::new("offline", character))];
        let (_, record) =
            eventually("the logout", async || self.store.read(&query).await.unwrap().answers[0].pop()).await;
        Record::decode(record).unwrap().entities.remove(0)
    }

    /// Logs out, waits until that is saved, and logs in again.
    pub async fn relog(&self, player: Player) -> Player {
        let (id, token) = (player.id(), player.token());
        player.leave();
        self.offline_record(id).await;
        self.log_in(Login::token(token)).await
    }

    /// Every entity of every region, as last committed.
    pub async fn saved_entities(&self) -> Vec<EntityRecord> {
        let (layout, mut entities) = (self.game.start_zone().1, Vec::new());
        for region in layout.regions_in(layout.bounds) {
            let saved = self.world().saved(region).await.unwrap();
            entities.extend(saved.records.into_iter().flat_map(|(_, record)| record.entities));
        }
        entities
    }

    pub async fn until_every_region_sleeps(&self) {
        eventually("sleep", async || self.world().survey(&[]).await.unwrap().awake.is_empty().then_some(()))
            .await;
    }

    pub async fn restart_zone_nodes(&mut self) {
        let (stop, nodes) = std::mem::take(&mut self.zone_nodes);
        stop.cancel();
        assert_eq!(nodes.join_all().await, [true, true], "both nodes save their regions");
        self.start_zone_nodes().await;
    }

    pub fn world(&self) -> WorldStore {
        WorldStore::new(Arc::clone(&self.store))
    }

    async fn start_zone_nodes(&mut self) {
        for _ in 0..2 {
            let (network, store) = self.seams().await;
            let node = ZoneNode {
                game: Arc::clone(&self.game),
                network,
                lease_store: store.clone(),
                store,
                physics: Arc::clone(&self.physics),
                clock: self.timekeeper.clock().await,
                tick_runtime: Handle::current(),
                capacity: u32::MAX,
                seed: self.next_number(),
            };
            self.zone_nodes.1.spawn(node.run(self.zone_nodes.0.clone()));
        }
        // So that regions are dealt to both from the start.
        eventually("both leases", async || {
            self.world().survey(&[]).await.ok().filter(|it| it.leases.len() == 2)
        })
        .await;
    }

    async fn seams(&self) -> (Network, WorldStore) {
        let bus = Faulty((self.bus)(), Arc::clone(&self.faults));
        eventually("the bus", async || bus.status().ok()).await;
        let store = Faulty(Arc::clone(&self.store), Arc::clone(&self.faults));
        (Network::new(Arc::new(bus), "test".parse().unwrap()), WorldStore::new(Arc::new(store)))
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
