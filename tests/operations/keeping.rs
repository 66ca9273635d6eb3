//! What guards a stored world, recordings, and a client that outlives its gateway.

use std::{collections::BTreeMap, fs, path::Path, sync::Arc};

use marchland_client::Login;
use marchland_cluster_proto::{RecordingEntry, RecordingOpening, World, recording_entry::Entry};
use marchland_durability::WorldStore;
use marchland_protocol::{DropItems, command::Action};
use marchland_store::{Batch, Cell, EmbeddedStore, Query, RedisStore, Store};
use prost::Message;
use tempfile::TempDir;

use super::{DEFAULT_GAME, game_folder, play_until, ready_client};
use crate::support::{
    binary::{self, Running, bots, marchland, run_to_end},
    eventually,
    servers::{Server, free_ports},
};

const NEWER: &str = "has format 2, and this version reads 1";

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

    // Other rules and more zones are fine, but a zone that has been there cannot go.
    let grown = game_folder(&(DEFAULT_GAME.replace("harvest_time = 3", "harvest_time = 9") + "[zones.cave]"));
    open_and_close(&format!("--game {}", grown.path().display())).await;
    assert!(refusal_of(&game_folder(DEFAULT_GAME)).await.contains("zones.cave"));
}

async fn raise_the_format(store: &dyn Store) {
    let newer = World { format: 2, ..World::default() }.encode_to_vec();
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
    let store = Arc::new(RedisStore::new(&redis.url, "marchland".parse().unwrap()).unwrap());
    let world = WorldStore::new(store.clone());
    eventually("a lease", async || world.survey(&[]).await.unwrap().leases.pop_first()).await;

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
    let world = WorldStore::new(Arc::new(RedisStore::new(&redis.url, "marchland".parse().unwrap()).unwrap()));
    let until_it_runs_at = async |rate| {
        let leases = async || world.survey(&[]).await.unwrap().leases.into_values();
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
async fn risky_redis_settings_are_named_with_what_they_risk() {
    for (settings, expected) in [
        ("", &[][..]),
        ("--appendonly no", &["appendonly no"]),
        (
            "--appendfsync everysec --maxmemory 1gb --maxmemory-policy allkeys-lru",
            &["appendfsync everysec", "allkeys-lru"],
        ),
        ("--rename-command CONFIG HIDDEN", &["does not tell"]),
    ] {
        let server = Server::redis_with(free_ports(1), settings).await;
        let risks = RedisStore::new(&server.url, "test".parse().unwrap()).unwrap().risks().await;
        assert!(
            risks.len() == expected.len()
                && risks.iter().zip(expected).all(|(risk, part)| risk.contains(part)),
            "{risks:?}"
        );
    }
}

#[tokio::test]
async fn a_service_warns_of_a_redis_that_forgets_and_ends_when_it_has() {
    let mut redis = Server::redis_with(free_ports(1), "--appendonly no").await;
    let args =
        format!("zone --redis {} --nats 127.0.0.1:{} --admin-listen 127.0.0.1:0", redis.url, free_ports(1));
    let zone = Running::spawn(&mut marchland(&args)).saying("items included").await;
    redis.kill().await;
    redis.restart().await;
    let (status, output) = zone.end().await;
    assert!(status.code() == Some(1) && output.contains("the store has lost data"), "{output}");
    let store: Arc<dyn Store> = Arc::new(RedisStore::new(&redis.url, "marchland".parse().unwrap()).unwrap());
    assert_eq!(store.read(&[Query::Table("world".into())]).await.unwrap().answers, [[]]);
}

#[tokio::test]
async fn a_client_resumes_by_itself_when_its_server_is_killed_and_started_again() {
    let (port, data) = (free_ports(2), TempDir::new().unwrap());
    let dev = Running::dev(port, data.path(), "").await;
    let mut client = ready_client(port, Login::guest("Ada")).await;
    let drop_one = Action::DropItems(DropItems { slot: 0, quantity: 1 });
    client.session_mut().command(drop_one.clone());
    client.flush().await;
    dev.end_with_signal("KILL").await;
    client.session_mut().command(drop_one);

    let settled =
        play_until(&mut client, |session| session.pending_commands() == 0 && !session.is_catching_up());
    let (_dev, ()) = tokio::join!(Running::dev(port, data.path(), ""), settled);
    assert_eq!(client.session().inventory()[&0].quantity, 3);
}

async fn replay(file: &Path) -> String {
    let output = run_to_end(marchland("replay").arg(file)).await;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[tokio::test]
async fn recordings_stay_within_their_limit_and_replay_tick_for_tick() {
    let (port, data, recordings) = (free_ports(2), TempDir::new().unwrap(), TempDir::new().unwrap());
    // A busy town fills the limit quickly, so that later files open with checkpoints from the midst of play.
    let busy = DEFAULT_GAME.replace("count = 12,", "count = 300,").replace("count = 2000", "count = 0");
    let game = game_folder(&format!("view.distance = 2\n{busy}"));
    let args =
        format!("--game {} --record {} --record-limit 1", game.path().display(), recordings.path().display());
    let dev = Running::dev(port, data.path(), &args).await;
    let [current, previous] = ["replay", "previous.replay"]
        .map(|ending| recordings.path().join(format!("overworld.-1.0.{ending}")));
    eventually("a second file", async || {
        bots(port, "--scenario economy --count 8 --duration 4s").await;
        previous.exists().then_some(())
    })
    .await;
    dev.end_with_signal("KILL").await;

    for file in fs::read_dir(&recordings).unwrap().map(Result::unwrap) {
        assert!(file.metadata().unwrap().len() <= 512 << 10);
        assert!(replay(&file.path()).await.contains("ticks match"));
    }
    assert!(!replay(&previous).await.contains("all 0 ticks"));

    let faster = game_folder(&busy.replace("speed = 1.5", "speed = 1.6"));
    let error = refusal(&format!("replay {} --game {}", previous.display(), faster.path().display())).await;
    assert!(error.contains("tick ") && error.contains("differs"), "{error}");
    fs::write(&current, &fs::read(&previous).unwrap()[..100]).unwrap();
    assert!(refusal(&format!("replay {}", current.display())).await.contains("damaged"));
    let newer = Entry::Opening(RecordingOpening { format: 2, ..RecordingOpening::default() });
    let newer = RecordingEntry { entry: Some(newer) }.encode_length_delimited_to_vec();
    fs::write(&current, [&b"marchland recording\n"[..], &newer].concat()).unwrap();
    assert!(refusal(&format!("replay {}", current.display())).await.contains("format 2"));
    assert!(refusal("replay Cargo.toml").await.contains("not a recording"));
}
