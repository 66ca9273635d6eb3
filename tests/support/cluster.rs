//! Two gateways and two zone nodes, the real ones, in this process.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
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
use marchland_space::{EntityId, Random, Vec2, Vec3Swizzles, wire};
use marchland_store::{Batch, Cell, EmbeddedStore, Query, RedisStore, Store, Write};
use marchland_zone::{
    ZoneNode,
    physics::{GrpcPhysics, Physics},
};
use prost::Message;
use sha2::{Digest, Sha256};
use tokio::{net::TcpListener, runtime::Handle, sync::mpsc};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use super::{
    eventually,
    faults::{Faults, Faulty, Wire},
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

#[derive(Clone, Copy, PartialEq)]
pub enum Service {
    Zone,
    Gateway,
}

pub struct Cluster {
    pub game: Arc<Game>,
    pub faults: Arc<Faults>,
    /// Free of faults.
    pub store: Arc<dyn Store>,
    /// NATS and Redis, on the real rig.
    pub servers: Vec<Server>,
    bus: BusMaker,
    physics: Arc<dyn Physics>,
    _physics_server: Option<AbortOnDropHandle<()>>,
    processes: BTreeMap<u64, Process>,
    connections: AtomicU64,
    counter: AtomicU64,
}

struct Process {
    service: Service,
    wire: Arc<Wire>,
    door: Door,
    stop: CancellationToken,
    task: AbortOnDropHandle<()>,
}

impl Rig {
    pub async fn start(self, game: Game) -> Cluster {
        let (bus, now) =
            (LocalBus::default(), if let Self::Virtual(now) = self { now } else { Time::default() });
        let mut cluster = Cluster {
            game: Arc::new(game),
            faults: Arc::default(),
            store: Arc::new(EmbeddedStore::in_memory(now)),
            servers: Vec::new(),
            bus: Box::new(move || Arc::new(bus.clone())),
            physics: Arc::new(LocalPhysics),
            _physics_server: None,
            processes: BTreeMap::new(),
            connections: AtomicU64::new(0),
            counter: AtomicU64::new(0),
        };
        if let Self::Real = self {
            cluster.use_real_servers().await;
        }
        for service in [Service::Zone, Service::Zone, Service::Gateway, Service::Gateway] {
            cluster.start(service);
        }
        // So that regions are dealt to both from the start.
        cluster.until_every_node_has_a_lease().await;
        cluster
    }
}

/// Starting and ending processes.
impl Cluster {
    /// Returns the process's number.
    pub fn start(&mut self, service: Service) -> u64 {
        let (number, stop, (door, arrivals)) = (self.next_number(), CancellationToken::new(), door());
        let wire = Arc::new(Wire::new(number));
        let network = Network::new(Arc::new(self.faulty(&(self.bus)(), &wire)), "test".parse().unwrap());
        let (store, physics) = (
            WorldStore::new(Arc::new(self.faulty(&self.store, &wire))),
            Arc::new(self.faulty(&self.physics, &wire)),
        );
        let (game, stopped) = (Arc::clone(&self.game), stop.clone());
        let task = tokio::spawn(async move {
            let timekeeper = Timekeeper::start(store.clone());
            let clock = timekeeper.clock().await;
            if service == Service::Gateway {
                return Gateway { game, network, store, clock, seed: [number as u8; 32] }
                    .run(arrivals, stopped)
                    .await;
            }
            let (lease_store, tick_runtime) = (store.clone(), Handle::current());
            let node = ZoneNode {
                game,
                network,
                store,
                lease_store,
                physics,
                clock,
                tick_runtime,
                capacity: u32::MAX,
                recorder: None,
                seed: number,
            };
            node.run(stopped).await;
        });
        self.processes
            .insert(number, Process { service, wire, door, stop, task: AbortOnDropHandle::new(task) });
        number
    }

    /// As SIGTERM does.
    pub fn stop(&self, process: u64) {
        self.processes[&process].stop.cancel();
    }

    /// As SIGKILL does.
    pub fn crash(&mut self, process: u64) {
        self.processes.remove(&process);
    }

    pub async fn until_ended(&self, process: u64) {
        let has_ended = || self.processes.get(&process).is_none_or(|process| process.task.is_finished());
        eventually("a process to end", async || has_ended().then_some(())).await;
    }

    /// Those that have not been stopped, oldest first.
    pub fn running(&self, service: Service) -> Vec<u64> {
        let running =
            self.processes.iter().filter(|(_, it)| it.service == service && !it.stop.is_cancelled());
        running.map(|(&number, _)| number).collect()
    }

    pub fn wire(&self, process: u64) -> &Arc<Wire> {
        &self.processes[&process].wire
    }

    /// The zone node that runs the region around this point.
    pub async fn owner_at(&self, x: f32, z: f32) -> u64 {
        let region = self.game.start_zone().1.region_at(Vec2::new(x, z));
        let node = self.world().survey(&[]).await.unwrap().owners.remove(&region).unwrap().node;
        let is_named_so = |&number: &u64| node == format!("{:016x}", Random::new(number).next_u64());
        self.running(Service::Zone).into_iter().find(is_named_so).unwrap()
    }

    /// Collects the processes that write to a region's records from now on.
    pub fn note_writers_of(&self, region: &str) -> Arc<Mutex<BTreeSet<u64>>> {
        let writers = Arc::<Mutex<BTreeSet<u64>>>::default();
        let (noted, table) = (Arc::clone(&writers), format!("records:{region}"));
        self.faults.witness(move |process, batch, _| {
            let is_a_record = |write: &Write| matches!(write, Write::Put(cell, _) if cell.table == table);
            noted.lock().unwrap().extend(batch.writes.iter().any(is_a_record).then_some(process));
        });
        writers
    }

    pub async fn until_every_node_has_a_lease(&self) {
        let count = async || {
            self.world().survey(&[]).await.unwrap().leases.values().filter(|it| it.capacity > 0).count()
        };
        eventually("leases", async || (count().await == self.running(Service::Zone).len()).then_some(()))
            .await;
    }

    /// Stops them all, and only then starts new ones.
    pub async fn restart_zone_nodes(&mut self) {
        let nodes = self.running(Service::Zone);
        nodes.iter().for_each(|&node| self.stop(node));
        for &node in &nodes {
            self.until_ended(node).await;
        }
        nodes.iter().for_each(|_| _ = self.start(Service::Zone));
        self.until_every_node_has_a_lease().await;
    }

    async fn use_real_servers(&mut self) {
        let (nats, redis) = (Server::nats(free_ports(1)).await, Server::redis(free_ports(1)).await);
        let (listener, url) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), nats.url.clone());
        self.physics = Arc::new(GrpcPhysics::new(&[listener.local_addr().unwrap().to_string()]).unwrap());
        let serve = async { marchland_physics::serve(listener, CancellationToken::new()).await.unwrap() };
        self._physics_server = Some(AbortOnDropHandle::new(tokio::spawn(serve)));
        self.store = Arc::new(RedisStore::new(&redis.url, "test".parse().unwrap()).unwrap());
        self.bus = Box::new(move || Arc::new(NatsBus::new(&url).unwrap()));
        self.servers = vec![nats, redis];
    }

    fn faulty<T: ?Sized>(&self, inner: &Arc<T>, wire: &Arc<Wire>) -> Faulty<T> {
        Faulty { inner: Arc::clone(inner), faults: Arc::clone(&self.faults), wire: Arc::clone(wire) }
    }
}

/// Players, and what the store says of them.
impl Cluster {
    pub fn connect(&self) -> Player {
        Player::connect(self.next_door())
    }

    pub fn resume(&self, player: &mut Player) {
        player.resume(self.next_door());
    }

    /// Each gateway's in turn. With none running, one that leads nowhere.
    fn next_door(&self) -> Door {
        let (gateways, turn) =
            (self.running(Service::Gateway), self.connections.fetch_add(1, Relaxed) as usize);
        turn.checked_rem(gateways.len())
            .map_or_else(|| door().0, |index| self.processes[&gateways[index]].door.clone())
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
        let account = Account { format: FORMAT, character: id.into(), ..Account::default() };
        let mut batch = Batch::default();
        batch
            .put(
                Cell::new("accounts", format!("guest:{}", hex::encode(Sha256::digest(&token)))),
                account.encode_to_vec(),
            )
            .put(Cell::new("directory", id), region.to_string())
            .put(Cell::new("offline", id), Record::of(vec![record]).encode_to_vec());
        self.faulty(&self.store, &Arc::default()).write(&batch).await.unwrap();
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

    pub fn world(&self) -> WorldStore {
        WorldStore::new(Arc::clone(&self.store))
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
