//! What guards a stored world, recordings, and a client that outlives its gateway.

use std::{fs, path::Path, sync::Arc};

use marchland_client::Login;
use marchland_cluster_proto::World;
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

    let (cell, newer) =
        (Cell::new("world", "identity"), World { format: 2, ..World::default() }.encode_to_vec());
    EmbeddedStore::open(data.path())
        .unwrap()
        .write(Batch::default().put(cell.clone(), newer.clone()))
        .await
        .unwrap();
    assert!(refusal_of(&grown).await.contains("it has format 2, and this version reads 1"));
    assert_eq!(
        EmbeddedStore::open(data.path()).unwrap().read(&[Query::Cell(cell)]).await.unwrap().answers[0][0].1,
        newer
    );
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
    assert!(refusal("replay Cargo.toml").await.contains("not a recording"));
}
