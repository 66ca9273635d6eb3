//! Starting and ending a cluster's services.

use std::{
    collections::BTreeSet,
    convert::Infallible,
    sync::{Arc, Mutex},
};

use marchland_bus::Network;
use marchland_durability::{Timekeeper, WorldStore};
use marchland_game::Dice;
use marchland_gateway::{Auth, Door, Gateway, door};
use marchland_space::{RegionId, Vec2};
use marchland_store::Write;
use marchland_versions::Versions;
use marchland_webhooks::Courier;
use marchland_zone::{
    ZoneNode,
    workers::{Inline, Workers},
};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use super::{Cluster, Operator, Service};
use crate::support::{
    backend::{self, Backend},
    eventually,
    faults::Wire,
};

pub struct Process {
    service: Service,
    wire: Arc<Wire>,
    pub door: Door,
    pub operator: Operator,
    stop: CancellationToken,
    task: AbortOnDropHandle<()>,
    _courier: Option<AbortOnDropHandle<Infallible>>,
}

impl Cluster {
    /// Returns the process's number.
    pub fn start(&mut self, service: Service) -> u64 {
        let (number, stop, (door, arrivals)) =
            (self.next_number(), CancellationToken::new(), door(self.limits, self.game.tick_rate));
        let wire = Arc::new(Wire::new(number));
        let network = Network::new(Arc::new(self.faulty(&(self.bus)(), &wire)), "test".parse().unwrap());
        let (store, physics) = (
            WorldStore::new(Arc::new(self.faulty(&self.store, &wire))),
            Arc::new(self.faulty(&self.physics, &wire)),
        );
        let (workers, readiness) =
            (Arc::new(self.faulty(&(Arc::new(Inline) as Arc<dyn Workers>), &wire)), Default::default());
        let (base, recorder, stopped) = (Arc::clone(&self.game), self.recorder.clone(), stop.clone());
        let (current, game) = tokio::sync::watch::channel(Arc::clone(&base));
        let operator = Operator::new(game.clone(), network.clone(), store.clone());
        let courier = self.backend.clone().map(|endpoint| Courier {
            store: store.clone(),
            network: network.clone(),
            endpoint,
            secrets: vec![backend::SECRET.parse().unwrap()],
            id: number,
        });
        let _courier = courier.map(|it| AbortOnDropHandle::new(tokio::spawn(it.run())));
        let (engine, tick_runtime) = (self.engine.clone(), self.tick_runtime.clone());
        let task = tokio::spawn(async move {
            let timekeeper = Timekeeper::start(store.clone());
            let clock = timekeeper.clock().await;
            let (version_refresher, following) =
                Versions { engine: engine.clone(), base, store: store.clone() }
                    .follow(store.clone(), current)
                    .await;
            let _following = AbortOnDropHandle::new(tokio::spawn(following));
            if service == Service::Gateway {
                return Gateway {
                    game,
                    network,
                    store,
                    clock,
                    readiness,
                    auth: Auth::Guest,
                    public_url: Some(Self::public_url(number).parse().unwrap()),
                    seed: [number as u8; 32],
                }
                .run(arrivals, stopped)
                .await;
            }
            let lease_store = store.clone();
            let node = ZoneNode {
                engine,
                game,
                version_refresher,
                network,
                store,
                lease_store,
                physics,
                clock,
                readiness,
                tick_runtime,
                workers,
                capacity: u32::MAX,
                address: format!("node-{number}"),
                recorder,
                seed: number,
            };
            node.run(stopped).await;
        });
        self.processes.insert(
            number,
            Process { service, wire, door, operator, stop, task: AbortOnDropHandle::new(task), _courier },
        );
        number
    }

    /// Starts a gateway that delivers to it, as does every service that starts from now on.
    pub fn deliver_to(&mut self, backend: &Arc<Backend>) -> u64 {
        self.backend = Some(Arc::clone(backend));
        self.start(Service::Gateway)
    }

    pub fn versions(&self) -> Versions {
        Versions { engine: self.engine.clone(), base: Arc::clone(&self.game), store: self.world() }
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
        self.owner_of(self.game.start_zone().1.region_at(Vec2::new(x, z))).await
    }

    /// Waits until the regions west and east of the origin, south of it, are on different nodes.
    pub async fn until_the_border_parts_two_nodes(&self) {
        let is_parted =
            async || (self.owner_at(-1.0, 1.0).await != self.owner_at(1.0, 1.0).await).then_some(());
        eventually("two owners", is_parted).await;
    }

    pub fn node_id(&self, process: u64) -> String {
        format!("{:016x}", Dice::new(process).next_u64())
    }

    pub async fn owner_of(&self, region: RegionId) -> u64 {
        let node = self.world().survey().await.unwrap().owners.remove(&region).unwrap().node;
        self.running(Service::Zone).into_iter().find(|&it| node == self.node_id(it)).unwrap()
    }

    /// Collects the processes that write to a region's records from now on, on the strength of an earlier load.
    /// One that loads it anew, as when it is shed to an idle node, has every right to.
    pub fn note_writers_of(&self, region: &str) -> Arc<Mutex<BTreeSet<u64>>> {
        let writers = Arc::<Mutex<BTreeSet<u64>>>::default();
        let (noted, region, mut loaders) = (Arc::clone(&writers), region.to_owned(), BTreeSet::new());
        let records = format!("records:{region}");
        self.faults.witness(move |process, batch, _| {
            for write in &batch.writes {
                let Write::Put(cell, _) = write else { continue };
                if cell.table == "loads" && cell.field == region {
                    loaders.insert(process);
                } else if cell.table == records && !loaders.contains(&process) {
                    noted.lock().unwrap().insert(process);
                }
            }
        });
        writers
    }

    pub async fn until_every_node_has_a_lease(&self) {
        let count = async || {
            self.world().survey().await.unwrap().leases.values().filter(|it| it.capacity > 0).count()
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
}
