//! A gateway and a zone node on virtual time, with one player who must come to no harm.

use std::sync::{Arc, LazyLock};

use futures_util::{FutureExt, StreamExt, sink, stream, stream::BoxStream};
use marchland_bus::{LocalBus, Network};
use marchland_client::{Login, Session};
use marchland_clock::Time;
use marchland_cluster_proto::{StepRequest, StepResponse};
use marchland_default_plugins::DefaultPlugins;
use marchland_durability::{Timekeeper, WorldStore};
use marchland_gateway::{Auth, Door, Gateway, Incoming, Limits, Outgoing, door};
use marchland_kernel::Engine;
use marchland_protocol::ServerMessage;
use marchland_space::Intent;
use marchland_store::EmbeddedStore;
use marchland_versions::Versions;
use marchland_zone::{ZoneNode, physics::Physics, workers::Inline};
use prost::Message;
use tokio::{
    runtime::{Builder, Handle, Runtime},
    sync::{mpsc, watch},
    task::JoinHandle,
};
use tokio_util::sync::CancellationToken;

pub static ENGINE: LazyLock<Engine> = LazyLock::new(|| Engine::new(DefaultPlugins).unwrap());

/// A little of everything that a command can be about, all in reach.
pub const GAME: &str = r#"
view.distance = 1
players = { starting_items = { wood = 150, berries = 5, sword = 1 }, linger = 0 }
ground_items.lifetime = 2
items = { wood = {}, berries.restores.health = 5, sword = { max_stack = 1, slots = ["hand"] } }
equipment.slots = ["hand"]
abilities.rifle = { aim = "direction", range = 9, damage = 1 }
abilities.meteor = { aim = "point", range = 9, radius = 2, projectile = { asset = "rock", speed = 50 } }
classes.Mage = { abilities = ["rifle", "meteor"], ability = { projectile = { asset = "fireball", speed = 24 } } }
objects.bush = { per_chunk = [9, 9], resource = "berries", yields = [2, 4], harvest_time = 0.1, respawn_time = 1 }
npcs.deer.leash = 3

[zones.overworld]
bounds = { centre = [4, 4], size = [8, 8] }
spawn = { centre = [4, 4], size = [1, 1] }
terrain = { amplitude = 1, resolution = 2 }
objects = ["bush"]
spawners.herd = { npc = "deer", count = 2 }
"#;

pub const SCRIPT: &str = r#"
Events.onClient("echo", function(player, data)
	Events.sendZone("echo", data)
end)
"#;

pub struct World {
    door: Door,
    pub bystander: Session,
    line: Line,
    services: [JoinHandle<()>; 2],
}

pub fn runtime() -> Runtime {
    Builder::new_current_thread().enable_time().start_paused(true).build().unwrap()
}

impl World {
    pub async fn start() -> Self {
        let files = [("game.toml", GAME), ("scripts/main.luau", SCRIPT)];
        let base =
            Arc::new(ENGINE.game_from(&files.map(|(path, text)| (path.into(), text.into())).into()).unwrap());
        let (door, arrivals) = door(Limits::DEFAULT, base.tick_rate);
        let store = WorldStore::new(Arc::new(EmbeddedStore::in_memory(Time::from_micros(1 << 50))));
        let network = Network::new(Arc::new(LocalBus::default()), "fuzz".parse().unwrap());
        let clock = Timekeeper::start(store.clone()).clock().await;
        let (current, game) = watch::channel(Arc::clone(&base));
        let (version_refresher, following) = Versions { engine: ENGINE.clone(), base, store: store.clone() }
            .follow(store.clone(), current)
            .await;
        tokio::spawn(following);
        let zone = ZoneNode {
            engine: ENGINE.clone(),
            game: game.clone(),
            version_refresher,
            network: network.clone(),
            store: store.clone(),
            lease_store: store.clone(),
            physics: Arc::new(NoPhysics),
            clock: clock.clone(),
            tick_runtime: Handle::current(),
            workers: Arc::new(Inline),
            readiness: Default::default(),
            address: String::new(),
            capacity: u32::MAX,
            recorder: None,
            seed: 0,
        };
        let gateway = Gateway {
            game,
            network,
            store,
            clock,
            readiness: Default::default(),
            auth: Auth::Guest,
            public_url: None,
            seed: [0; 32],
        };
        let stop = CancellationToken::new();
        let services =
            [tokio::spawn(zone.run(stop.clone()).map(drop)), tokio::spawn(gateway.run(arrivals, stop))];

        let mut line = Line::open(door.clone());
        line.send(Incoming::Message(Login::guest("Bystander").message()));
        let bystander = Session::new(line.next().await.unwrap().welcome.unwrap()).unwrap();
        let mut world = Self { door, bystander, line, services };
        world.check().await;
        world
    }

    pub fn connect(&self) -> Line {
        Line::open(self.door.clone())
    }

    /// Panics unless the bystander can still take a step.
    pub async fn check(&mut self) {
        let step = self.bystander.step(Intent::default());
        for _ in 0..100 {
            self.bystander
                .poll_message()
                .into_iter()
                .for_each(|message| self.line.send(Incoming::Message(message)));
            self.bystander.receive(self.line.next().await.expect("the bystander is cut off")).unwrap();
            assert!(!self.services.iter().any(JoinHandle::is_finished), "a service has ended");
            if self.bystander.own().input_ack == step {
                return;
            }
        }
        panic!("the world stands still");
    }
}

/// A client's end of a connection. Dropping it breaks that.
pub struct Line {
    uplink: mpsc::UnboundedSender<Incoming>,
    downlink: mpsc::UnboundedReceiver<Outgoing>,
}

impl Line {
    fn open(door: Door) -> Self {
        let ((uplink, mut said), (told, downlink)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
        let outgoing = sink::unfold(told, async |told, outgoing| told.send(outgoing).map(|()| told));
        tokio::spawn(door.serve(None, stream::poll_fn(move |context| said.poll_recv(context)), outgoing));
        Self { uplink, downlink }
    }

    pub fn send(&self, incoming: Incoming) {
        let _ = self.uplink.send(incoming);
    }

    /// `None` once it is closed.
    pub async fn next(&mut self) -> Option<ServerMessage> {
        loop {
            match self.downlink.recv().await? {
                Outgoing::Message(bytes) => return Some(ServerMessage::decode(bytes).unwrap()),
                Outgoing::Ping(echo) => self.send(Incoming::Pong(echo)),
                Outgoing::Close(_) => return None,
                other => panic!("{other:?} is only for sockets"),
            }
        }
    }
}

/// Regions go on without it.
struct NoPhysics;

impl Physics for NoPhysics {
    fn open(&self, _: mpsc::Receiver<StepRequest>) -> BoxStream<'static, StepResponse> {
        stream::pending().boxed()
    }
}
