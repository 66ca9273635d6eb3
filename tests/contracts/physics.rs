//! How a zone node finds physics services by name.

use std::{
    io,
    sync::{Arc, Mutex},
};

use futures_util::{StreamExt, stream::BoxStream};
use marchland_cluster_proto::{StepRequest, StepResponse};
use marchland_zone::physics::{GrpcPhysics, Physics};
use tokio::sync::mpsc;

use crate::support::{eventually, servers::PhysicsServer};

struct Scene(mpsc::Sender<StepRequest>, BoxStream<'static, StepResponse>);

impl Scene {
    fn open(physics: &GrpcPhysics) -> Self {
        let (requests, queue) = mpsc::channel(1);
        Self(requests, physics.open(queue))
    }

    async fn answers(&mut self) -> bool {
        self.0.send(StepRequest { seconds: 0.1, ..StepRequest::default() }).await.is_ok()
            && self.1.next().await.is_some()
    }
}

#[tokio::test]
async fn one_name_stands_for_all_of_its_addresses_as_they_come_and_go() {
    let (first, second) = (PhysicsServer::start(), PhysicsServer::start());
    let listed = Arc::new(Mutex::new((Some(vec![first.address.clone(), second.address.clone()]), 0)));
    let dns = Arc::clone(&listed);
    let physics = GrpcPhysics::with_resolver(&["physics:7810".into()], move |_| {
        let (addresses, lookups) = &mut *dns.lock().unwrap();
        *lookups += 1;
        let found =
            addresses.as_ref().map(|addresses| addresses.iter().map(|it| it.parse().unwrap()).collect());
        std::future::ready(found.ok_or(io::ErrorKind::NotFound.into()))
    })
    .unwrap();

    let (mut one, mut other) = (Scene::open(&physics), Scene::open(&physics));
    assert!(one.answers().await && other.answers().await);
    drop(first);
    eventually("one of them to be lost", async || {
        (one.answers().await != other.answers().await).then_some(())
    })
    .await;

    let third = PhysicsServer::start();
    listed.lock().unwrap().0 = Some(vec![third.address.clone()]);
    drop(second);
    eventually("all to be lost", async || (!one.answers().await && !other.answers().await).then_some(()))
        .await;
    eventually("the newcomer", async || Scene::open(&physics).answers().await.then_some(())).await;

    *listed.lock().unwrap() = (None, 0);
    eventually("a failed lookup", async || (listed.lock().unwrap().1 > 0).then_some(())).await;
    assert!(Scene::open(&physics).answers().await);
}
