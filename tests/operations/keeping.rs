//! What guards a stored world.

use std::{collections::BTreeMap, fs, sync::Arc};

use marchland_cluster_proto::World;
use marchland_durability::WorldStore;
use marchland_store::{Batch, Cell, EmbeddedStore, Query, Store};
use prost::Message;
use tempfile::TempDir;

use super::{DEFAULT_GAME, game_folder};
use crate::support::{
    binary::{self, Running, marchland},
    eventually,
    servers::{Server, free_ports, redis_store},
};

const NEWER: &str = "has format 3, and this version reads 2";

async fn refusal(args: &str) -> String {
    binary::refusal(&mut marchland(args)).await
}

#[tokio::test]
async fn a_world_opens_only_with_the_ground_that_it_was_made_on() {
    let (port, data) = (free_ports(2), TempDir::new().unwrap());
    let open_and_close = async |args: &str| {
        assert!(Running::dev(port, data.path(), args).await.end_with_signal("INT").await.success())
    };
    let refusal_of = async |game: &TempDir| {
        let (data, game) = (data.path().display(), game.path().display());
        refusal(&format!("dev --listen 127.0.0.1:0 --admin-listen 127.0.0.1:0 --data {data} --game {game}"))
            .await
    };
    open_and_close("").await;
    for (from, to, cause) in [
        ("seed = 1207", "seed = 8", "seed = 1207, and this game has 8"),
        (
            "[zones.overworld]",
            "[zones.overworld]\nregion_chunks = 4",
            "zones.overworld.region_chunks = 8, and this game has 4",
        ),
        ("per_chunk = [2, 20]", "per_chunk = [2, 21]", "tree (2 to 21 per chunk"),
    ] {
        let error = refusal_of(&game_folder(&DEFAULT_GAME.replace(from, to))).await;
        assert!(error.contains(cause), "{error}");
    }

    // Other rules and more zones are fine, but a zone that has been there goes only in a reshape.
    let grown = game_folder(&(DEFAULT_GAME.replace("harvest_time = 3", "harvest_time = 9") + "[zones.cave]"));
    open_and_close(&format!("--game {}", grown.path().display())).await;
    let error = refusal_of(&game_folder(DEFAULT_GAME)).await;
    assert!(error.contains("`cave`") && error.contains("--reshape"), "{error}");
}

async fn raise_the_format(store: &dyn Store) {
    let newer = World { format: 3, ..World::default() }.encode_to_vec();
    store.write(Batch::default().put(Cell::new("world", "identity"), newer)).await.unwrap();
}

#[tokio::test]
async fn a_data_folder_of_a_newer_format_is_refused_untouched() {
    let (closed, crashed) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let store = EmbeddedStore::open(closed.path()).unwrap();
    raise_the_format(&store).await;
    fs::copy(closed.path().join("world.redb"), crashed.path().join("world.redb")).unwrap();
    drop(store);

    for data in [closed, crashed] {
        let contents = || {
            let files = fs::read_dir(&data).unwrap().map(|file| file.unwrap().path());
            BTreeMap::from_iter(files.map(|path| (path.clone(), fs::read(path).unwrap())))
        };
        let before = contents();
        let args =
            format!("dev --listen 127.0.0.1:0 --admin-listen 127.0.0.1:0 --data {}", data.path().display());
        assert!(refusal(&args).await.contains(NEWER));
        assert!(contents() == before);
    }
}

#[tokio::test]
async fn a_redis_of_a_newer_format_stops_running_services_and_is_refused_untouched() {
    let (redis, nats) = (Server::redis(free_ports(1)).await, Server::nats(free_ports(1)).await);
    let backends = format!("--redis {} --nats {} --admin-listen 127.0.0.1:0", redis.url, nats.url);
    let services = ["zone", "gateway --auth guest --listen 127.0.0.1:0"].map(|it| format!("{it} {backends}"));
    let running = services.each_ref().map(|args| Running::spawn(&mut marchland(args)));
    let store = Arc::new(redis_store(&redis.url, "marchland"));
    let world = WorldStore::new(store.clone());
    eventually("a lease", async || world.survey().await.unwrap().leases.pop_first()).await;

    raise_the_format(&*store).await;
    for service in running {
        let (status, output) = service.end().await;
        assert!(status.code() == Some(1) && output.contains(NEWER), "{output}");
    }
    let writes = redis.writes().await;
    for args in &services {
        assert!(refusal(args).await.contains(NEWER));
    }
    assert_eq!(redis.writes().await, writes);
}

#[tokio::test]
async fn a_service_with_another_tick_rate_is_refused_while_the_world_runs() {
    let (redis, nats) = (Server::redis(free_ports(1)).await, Server::nats(free_ports(1)).await);
    let zone = format!("zone --redis {} --nats {} --admin-listen 127.0.0.1:0", redis.url, nats.url);
    let world = WorldStore::new(Arc::new(redis_store(&redis.url, "marchland")));
    let until_it_runs_at = async |rate| {
        let leases = async || world.survey().await.unwrap().leases.into_values();
        eventually("a lease", async || leases().await.find(|it| it.tick_rate == rate)).await;
    };
    let first = Running::spawn(&mut marchland(&zone));
    until_it_runs_at(10).await;

    let faster = game_folder(&format!("tick_rate = 20\n{DEFAULT_GAME}"));
    let faster_zone = format!("{zone} --game {}", faster.path().display());
    assert!(refusal(&faster_zone).await.contains("10 ticks a second, and this game has tick_rate = 20"));
    assert!(first.end_with_signal("TERM").await.success());
    let _second = Running::spawn(&mut marchland(&faster_zone));
    until_it_runs_at(20).await;
}

#[tokio::test]
async fn a_service_that_accepts_data_loss_warns_of_it_and_ends_when_it_comes() {
    let mut redis = Server::redis_with(free_ports(1), "--appendonly no").await;
    let args = format!(
        "zone --accept-data-loss --redis {} --nats 127.0.0.1:{} --admin-listen 127.0.0.1:0",
        redis.url,
        free_ports(1)
    );
    let zone = Running::spawn(&mut marchland(&args))
        .saying("appendonly no")
        .await
        .saying("the zone node is running")
        .await;
    redis.kill().await;
    redis.restart().await;
    let (status, output) = zone.end().await;
    assert!(status.code() == Some(1) && output.contains("the store has lost data"), "{output}");
    let store: Arc<dyn Store> = Arc::new(redis_store(&redis.url, "marchland"));
    assert_eq!(store.read(&[Query::Cell(Cell::new("world", "identity"))]).await.unwrap().answers, [[]]);
}
