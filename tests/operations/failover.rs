//! A Redis that dies for good, and one that has gone back.

use std::time::Duration;

use futures_util::future::join_all;
use marchland_client::Client;
use marchland_store::{Batch, Cell, Outcome, Query, Store, StoreError};
use tokio::time::timeout;

use super::sdk::{join, until};
use crate::support::{
    binary::{Running, admin_args, marchland, output_of},
    eventually, patiently,
    servers::{Server, free_ports, redis_store},
    services::Service,
};

const TOKEN: &str = "--admin-token correct-horse-battery";

/// Three that know of each other and of the replicas, with the URL that names them.
async fn sentinels(primary: &Server, replicas: usize) -> (Vec<Server>, String) {
    let sentinels = join_all([(); 3].map(|()| Server::sentinel(free_ports(1), primary))).await;
    until_known(&sentinels, replicas).await;
    let url =
        format!("redis+sentinel://{}/world", Vec::from_iter(sentinels.iter().map(|it| &*it.url)).join(","));
    (sentinels, url)
}

async fn until_known(sentinels: &[Server], replicas: usize) {
    for sentinel in sentinels {
        eventually("the Sentinels", async || {
            let known = format!("slaves={replicas},sentinels=3");
            let is_ready =
                sentinel.command("SENTINEL REPLICAS world").await.matches("\r\nok\r\n").count() == replicas;
            (is_ready && sentinel.command("INFO sentinel").await.contains(&known)).then_some(())
        })
        .await;
    }
}

async fn until_promoted(replica: &Server) {
    eventually("the promotion", async || replica.command("ROLE").await.contains("master").then_some(()))
        .await;
}

async fn log(store: &impl Store, field: &str) -> Result<Outcome, StoreError> {
    store.write(Batch::default().put(Cell::new("log", field), "")).await
}

/// Leaves it running, with a password that its primary refuses.
async fn cut_off(replica: &Server) {
    replica.command("CONFIG SET masteruser nobody masterauth wrong\r\nCLIENT KILL TYPE master").await;
}

fn berries(client: &Client) -> u32 {
    client.read(|scene| {
        scene.inventory().values().filter(|it| it.item == "berries").map(|it| it.quantity).sum()
    })
}

#[tokio::test]
async fn play_goes_on_with_nothing_lost_when_the_primary_dies_while_its_replica_lags() {
    let (mut primary, nats) = (Server::redis(free_ports(1)).await, Server::nats(free_ports(1)).await);
    let replica = Server::replica_of(&primary, "").await;
    let (_sentinels, url) = sentinels(&primary, 1).await;
    let flags = format!("--redis {url} --nats {}", nats.url);
    let (_zone, gateway) = (Service::zone(&flags), Service::gateway(&format!("{flags} {TOKEN}")));
    gateway.until_ready().await;
    let ada = join(&[gateway.port], "Ada").await;
    let _stays = ada.on_change(|_, changes| assert_eq!(changes.resumed_after, None));
    let before = berries(&ada);

    // The replica hears nothing more, and the primary does not know that yet.
    replica.command("CLIENT PAUSE 600000 WRITE").await;
    let lines = primary.command("HLEN {marchland}:ledger").await;
    let mut dropping = ada.drop_items(0, 1);
    let is_on_the_primary =
        async || (primary.command("HLEN {marchland}:ledger").await != lines).then_some(());
    eventually("the commit", is_on_the_primary).await;
    until(&ada, |scene| scene.own().saving_paused).await;
    assert!(
        timeout(Duration::ZERO, &mut dropping).await.is_err() && berries(&ada) == before,
        "she has been told"
    );
    primary.kill().await;
    replica.command("CLIENT KILL TYPE master\r\nCLIENT UNPAUSE").await;

    patiently("the result", dropping).await.unwrap();
    eventually("another drop", async || ada.drop_items(0, 1).await.ok()).await;
    assert_eq!(berries(&ada), before - 2);
    output_of(&admin_args(gateway.port, &format!("{TOKEN} audit"))).await;
}

#[tokio::test]
async fn nothing_is_answered_that_a_replica_lacks_until_that_replica_is_gone() {
    let primary = Server::redis_with(free_ports(1), "--min-replicas-to-write 1").await;
    let (_near, mut far) = (Server::replica_of(&primary, "").await, Server::replica_of(&primary, "").await);
    let (writer, reader, cell) =
        (redis_store(&primary.url, "test"), redis_store(&primary.url, "test"), Cell::new("bag", "coins"));
    writer.write(Batch::default().put(cell.clone(), "1")).await.unwrap();

    far.signal("STOP");
    let complaint = writer.write(Batch::default().put(cell.clone(), "2")).await.unwrap_err();
    assert!(complaint.0.contains("a replica is over a second behind"), "{complaint}");
    assert_eq!(reader.read(&[Query::Cell(cell.clone())]).await.err(), Some(complaint));
    far.kill().await;
    eventually("a write", async || writer.write(Batch::default().put(cell.clone(), "3")).await.ok()).await;
}

#[tokio::test]
async fn a_primary_that_has_been_replaced_is_left_although_it_still_runs() {
    let primary = Server::redis(free_ports(1)).await;
    let replica = Server::replica_of(&primary, "").await;
    let (sentinels, url) = sentinels(&primary, 1).await;
    let (store, mut acknowledged) = (redis_store(&url, "test"), 0);
    let mut write = async || {
        let cell = Cell::new("log", acknowledged);
        acknowledged += u32::from(store.write(Batch::default().put(cell, "")).await.is_ok());
        acknowledged
    };
    assert_eq!(write().await, 1);
    sentinels[0].command("SENTINEL FAILOVER world").await;
    let is_promoted = async || replica.command("ROLE").await.contains("master");
    eventually("the promotion", async || (write().await, is_promoted().await.then_some(())).1).await;
    let before = write().await;
    let last =
        eventually("more writes", async || Some(write().await).filter(|&count| count > before + 3)).await;
    assert!(replica.command("HLEN {test}:log").await.starts_with(&format!(":{last}\r\n")));
    assert!(!store.has_gone_back());
}

#[tokio::test]
async fn an_idle_store_leaves_a_primary_that_a_replica_which_it_never_counted_has_replaced() {
    let mut primary = Server::redis(free_ports(1)).await;
    let follower = Server::replica_of(&primary, "--replica-priority 0").await;
    let (sentinels, url) = sentinels(&primary, 1).await;
    let store = redis_store(&url, "test");
    log(&store, "before").await.unwrap();

    let newcomer = Server::replica_of(&primary, "").await;
    until_known(&sentinels, 2).await;
    // As in the moment before the Sentinels reach these two, the old primary keeps its one replica.
    for server in [&primary, &follower] {
        server.command("ACL SETUSER default -replicaof -slaveof").await;
    }
    primary.signal("STOP");
    until_promoted(&newcomer).await;
    primary.signal("CONT");
    let has_one = async || primary.command("INFO replication").await.contains("connected_slaves:1");
    eventually("the departure", async || has_one().await.then_some(())).await;

    assert!(log(&store, "stale").await.is_err(), "the old primary's answer has been accepted");
    primary.kill().await;
    eventually("a write", async || log(&store, "after").await.ok()).await;
    assert!(newcomer.command("HEXISTS {test}:log after").await.starts_with(":1"));
}

#[tokio::test]
async fn a_replica_that_joins_does_not_stand_in_for_one_that_has_been_promoted() {
    let primary = Server::redis(free_ports(1)).await;
    let replica = Server::replica_of(&primary, "").await;
    let (sentinels, url) = sentinels(&primary, 1).await;
    let store = redis_store(&url, "test");
    log(&store, "before").await.unwrap();

    let _newcomer = Server::replica_of(&primary, "--replica-priority 0").await;
    sentinels[0].command("SENTINEL FAILOVER world").await;
    until_promoted(&replica).await;
    eventually("a write", async || log(&store, "after").await.ok()).await;
    assert!(replica.command("HEXISTS {test}:log after").await.starts_with(":1"));
}

#[tokio::test]
async fn nothing_is_answered_while_a_silent_sentinel_may_be_promoting_a_replica() {
    let primary = Server::redis(free_ports(1)).await;
    let [promoted, _follower] =
        [Server::replica_of(&primary, "").await, Server::replica_of(&primary, "").await];
    let (sentinels, url) = sentinels(&primary, 2).await;
    let store = redis_store(&url, "test");
    log(&store, "before").await.unwrap();

    // The leader's first step, of which the others know nothing.
    sentinels[0].signal("STOP");
    promoted.command("REPLICAOF NO ONE\r\nACL SETUSER default -replicaof -slaveof").await;
    let complaint = log(&store, "stale").await.unwrap_err();
    assert!(complaint.0.contains("may be promoting it"), "{complaint}");
    sentinels[0].signal("CONT");
    eventually("a write", async || log(&store, "after").await.ok()).await;
}

#[tokio::test]
async fn one_server_of_three_answers_nothing_until_a_replica_is_back() {
    let primary = Server::redis(free_ports(1)).await;
    let mut replicas = [Server::replica_of(&primary, "").await, Server::replica_of(&primary, "").await];
    let (sentinels, url) = sentinels(&primary, 2).await;
    let store = redis_store(&url, "test");

    replicas[0].kill().await;
    eventually("a write", async || log(&store, "on two").await.ok()).await;
    replicas[1].kill().await;
    for sentinel in &sentinels {
        let down =
            async || sentinel.command("SENTINEL REPLICAS world").await.matches("s_down").nth(1).map(drop);
        eventually("both to be down", down).await;
    }
    let complaint = log(&store, "on one").await.unwrap_err();
    assert!(complaint.0.contains("no replica that could take its place"), "{complaint}");
    replicas[0].restart().await;
    eventually("a write", async || log(&store, "on two again").await.ok()).await;
}

#[tokio::test]
async fn only_a_missing_replica_that_some_sentinel_could_promote_pauses_saving() {
    let primary = Server::redis(free_ports(1)).await;
    let candidate = Server::replica_of(&primary, "").await;
    let barred = Server::replica_of(&primary, "--replica-priority 0").await;
    let (sentinels, url) = sentinels(&primary, 2).await;
    let store = redis_store(&url, "test");

    cut_off(&barred).await;
    eventually("a write", async || log(&store, "on two").await.ok()).await;
    cut_off(&candidate).await;
    let is_alone = async || (primary.figure("connected_slaves").await == 0).then_some(());
    eventually("the departure", is_alone).await;
    for forgetful in [&sentinels[0], &sentinels[2]] {
        forgetful.command("SENTINEL RESET world").await;
    }
    let complaint = log(&store, "on one").await.unwrap_err();
    assert!(complaint.0.contains("no replica that could take its place"), "{complaint}");
}

#[tokio::test]
async fn no_service_starts_on_replicas_whose_failover_could_lose_items() {
    let (primary, nats) = (Server::redis(free_ports(1)).await, Server::nats(free_ports(1)).await);
    let _replicas =
        [Server::replica_of(&primary, "").await, Server::replica_of(&primary, "--replica-priority 1").await];
    let (_sentinels, url) = sentinels(&primary, 2).await;
    for (url, advice) in [
        (primary.url.clone(), "min-replicas-to-write 1"),
        (url.replace("/world", "/wrold"), "No such master"),
        (url, "replica-priority"),
    ] {
        Service::zone(&format!("--redis {url} --nats {}", nats.url)).until_unready(advice).await;
    }
}

#[tokio::test]
async fn a_store_that_has_gone_back_ends_every_service_although_no_region_is_awake() {
    let (mut redis, nats) =
        (Server::redis_with(free_ports(1), "--appendonly no").await, Server::nats(free_ports(1)).await);
    let flags =
        format!("--redis {} --nats {} --accept-data-loss --admin-listen 127.0.0.1:0", redis.url, nats.url);
    let gateway =
        Running::spawn(&mut marchland(&format!("gateway --auth guest --listen 127.0.0.1:0 {flags}")));
    let heartbeats = async |redis: &Server| redis.command("HGET {marchland}:world gateway-heartbeats").await;
    eventually("the gateway", async || (!heartbeats(&redis).await.starts_with("$-1")).then_some(())).await;
    redis.command("SAVE").await;
    // The first may not have been acknowledged yet.
    for _ in 0..2 {
        let last = heartbeats(&redis).await;
        eventually("a later write", async || (heartbeats(&redis).await != last).then_some(())).await;
    }
    redis.kill().await;
    redis.restart().await;
    let (status, output) = gateway.end().await;
    assert!(!status.success() && output.contains("gone back in time"), "{output}");
}
