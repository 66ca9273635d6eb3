//! Bots and restarts, on the local cluster and under `dev`.

use std::{collections::BTreeMap, future::ready, time::Duration};

use futures_util::{StreamExt, stream};
use marchland_client::{ClientError, Connection, Login};
use marchland_protocol::{
    ChatLine, DropItems, ErrorCode, ItemStack, SUBPROTOCOL, ServerMessage, Update, Welcome, Zone,
    command::Action,
};
use marchland_space::{Intent, Vec3, Vec3Swizzles};
use prost::Message as _;
use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio_tungstenite::{
    accept_hdr_async,
    tungstenite::{Message, handshake::server::Response},
};

use super::{play_until, ready_client};
use crate::support::{
    binary::{Running, bots, cluster_ports, marchland, metric, refusal, run_to_end, url},
    eventually,
    servers::free_ports,
};

/// Bots exit with an error on any disconnect, flicker, lost command, or lost or duplicated item.
async fn border_and_economy_bots_find_nothing_wrong(port: u16) {
    let border = bots(port, "--scenario border --count 16 --duration 6s").await;
    assert!(border["handoffs"].as_u64() > Some(0) && border["commands"].as_u64() > Some(0), "{border}");
    assert_eq!(border["refusals"], serde_json::json!({}));
    for field in [
        "longest_stall_ms",
        "ack_ms_p50",
        "ack_ms_p99",
        "ticks_per_s",
        "updates_per_tick",
        "bytes_per_update",
    ] {
        assert!(border[field].as_f64() > Some(0.0), "{field}");
    }

    let economy = bots(port, "--scenario economy --count 16 --duration 8s").await;
    for field in ["items_acknowledged", "drops", "pickups", "gifts"] {
        assert!(economy[field].as_u64() > Some(0), "{field} in {economy}");
    }
}

/// Walks over a border and drops a berry.
async fn make_a_mark(port: u16) -> Connection {
    let mut client = ready_client(port, Login::guest("Ada").resume_for(Duration::ZERO)).await;
    let (across, mut last_step) = (Intent::walk(-client.session().position().xz().signum()), 0);
    client.session_mut().command(Action::DropItems(DropItems { slot: 0, quantity: 1 }));
    play_until(&mut client, |session| {
        if session.own().handoffs == 0 {
            last_step = session.step(across);
        }
        session.own().input_ack == last_step && session.pending_commands() == 0
    })
    .await;
    client
}

fn state(client: &Connection) -> (Vec3, BTreeMap<u32, ItemStack>) {
    (client.session().position(), client.session().inventory().clone())
}

/// Stops `world` with the player still in it.
async fn a_player_is_where_it_was_after_a_restart(
    port: u16,
    world: Running,
    start: impl AsyncFn() -> Running,
) {
    let mut client = make_a_mark(port).await;
    let (before, token) = (state(&client), client.session().welcome().token.clone());
    assert_eq!(before.1[&0].quantity, 4);
    let goodbye = async {
        loop {
            if let Err(ending) = client.next().await {
                return ending;
            }
        }
    };
    let (status, goodbye) = tokio::join!(world.end_with_signal("INT"), goodbye);
    assert!(status.success());
    assert!(
        matches!(&goodbye, ClientError::Goodbye(it) if it.code() == ErrorCode::ShuttingDown && it.retryable),
        "{goodbye}"
    );

    let world = start().await;
    assert_eq!(state(&ready_client(port, Login::token(token)).await), before);
    assert!(world.end_with_signal("TERM").await.success());
}

#[tokio::test]
async fn the_local_cluster_plays_on_both_nodes_and_keeps_everything_over_a_restart() {
    let ((port, zone_admins), data) = (cluster_ports(), TempDir::new().unwrap());
    let start = async || Running::cluster(port, data.path(), &[]).await;
    let cluster = start().await;
    border_and_economy_bots_find_nothing_wrong(port).await;

    let _resident = ready_client(port, Login::guest("Bo")).await;
    let mut answered = 0.0;
    for admin in zone_admins {
        assert!(metric(admin, "marchland_regions").await >= Some(1.0));
        assert!(metric(admin, r#"marchland_entities{kind="npc"}"#).await >= Some(1.0));
        answered += metric(admin, r#"marchland_physics_requests_total{outcome="answered"}"#).await.unwrap();
    }
    assert!(answered > 0.0);
    a_player_is_where_it_was_after_a_restart(port, cluster, start).await;
}

#[tokio::test]
async fn dev_plays_and_keeps_everything_over_a_restart() {
    let (port, data) = (free_ports(2), TempDir::new().unwrap());
    let start = async || Running::dev(port, data.path(), "").await;
    let dev = start().await;
    border_and_economy_bots_find_nothing_wrong(port).await;

    // Bots keep out of the game's own guilds: what others have banked would count as duplicated.
    let inspect = format!("admin --url http://127.0.0.1:{} inspect guild/Wardens", port + 1);
    let said = refusal(marchland(&inspect).env("MARCHLAND_DATA", data.path())).await;
    assert!(said.contains("no record of the kind"), "{said}");
    a_player_is_where_it_was_after_a_restart(port, dev, start).await;
}

#[tokio::test]
async fn what_dev_has_acknowledged_survives_its_being_killed() {
    let (port, data) = (free_ports(2), TempDir::new().unwrap());
    let dev = Running::dev(port, data.path(), "").await;
    let client = make_a_mark(port).await;
    dev.end_with_signal("KILL").await;
    let _dev = Running::dev(port, data.path(), "").await;
    assert_eq!(
        state(&ready_client(port, Login::token(&client.session().welcome().token)).await).1,
        state(&client).1
    );
}

#[tokio::test]
async fn dev_fills_a_world_with_bots() {
    let (port, data) = (free_ports(2), TempDir::new().unwrap());
    let dev = Running::dev(port, data.path(), "--bots 5").await;
    for series in [r#"marchland_entities{kind="player"}"#, r#"marchland_sessions{state="ready"}"#] {
        eventually(series, async || metric(port + 1, series).await.filter(|&count| count == 5.0)).await;
    }
    assert!(dev.end_with_signal("INT").await.success());
}

#[tokio::test]
async fn the_benchmark_games_play() {
    for scenario in ["field", "crowd"] {
        let (port, data) = (free_ports(2), TempDir::new().unwrap());
        let _dev = Running::dev(port, data.path(), &format!("--game benches/games/{scenario}")).await;
        let report = bots(port, &format!("--scenario {scenario} --count 4 --duration 2s")).await;
        assert!(report["updates_per_tick"].as_f64() > Some(1.0), "{report}");
    }
}

#[tokio::test]
async fn bots_report_a_server_that_is_absent_or_has_lost_their_characters() {
    let (port, data) = (free_ports(2), TempDir::new().unwrap());
    let play = async || {
        let output =
            run_to_end(&mut marchland(&format!("bots --count 3 --duration 1h --url {}", url(port)))).await;
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stdout).unwrap()
    };
    assert!(play().await.contains("0 of 3 connected"));

    let dev = Running::dev(port, data.path(), "").await;
    let other_data = TempDir::new().unwrap();
    let kill = async {
        eventually("play", async || {
            metric(port + 1, r#"marchland_sessions{state="ready"}"#).await.filter(|&n| n == 3.0)
        })
        .await;
        let sent = metric(port + 1, "marchland_sent_bytes_total").await;
        eventually("more play", async || {
            (metric(port + 1, "marchland_sent_bytes_total").await > sent).then_some(())
        })
        .await;
        dev.end_with_signal("KILL").await;
        Running::dev(port, other_data.path(), "").await
    };
    let (report, _dev) = tokio::join!(play(), kill);
    assert!(report.contains("3 disconnects") && report.contains("FAILED"), "{report}");
}

#[tokio::test]
async fn bots_that_are_sent_more_than_they_can_read_still_end_on_time() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    let flood = async {
        let agree = |_: &_, mut response: Response| {
            response.headers_mut().insert("sec-websocket-protocol", SUBPROTOCOL.parse().unwrap());
            Ok(response)
        };
        let socket = accept_hdr_async(listener.accept().await.unwrap().0, agree).await.unwrap();
        let zone = Some(Zone { name: "yard".into(), chunk_size: 50.0, ..Zone::default() });
        let welcome =
            Some(Welcome { character: vec![1; 16].into(), tick_rate: 10, zone, ..Welcome::default() });
        let update =
            Some(Update { ready: true, chat: vec![ChatLine::default(); 20_000], ..Update::default() });
        let [welcome, update] =
            [ServerMessage { welcome, ..Default::default() }, ServerMessage { update, ..Default::default() }]
                .map(|message| Message::binary(message.encode_to_vec()));
        let (sink, heard) = socket.split();
        tokio::select! {
            _ = stream::once(ready(welcome)).chain(stream::repeat(update)).map(Ok).forward(sink) => {}
            _ = heard.take_while(|it| ready(matches!(it, Ok(Message::Binary(_))))).count() => {}
        }
    };
    let (report, ()) = tokio::join!(bots(port, "--scenario field --count 1 --duration 1s"), flood);
    assert_eq!([&report["connected"], &report["disconnects"]], [1, 0]);
}

#[tokio::test]
async fn a_command_sent_just_before_leaving_takes_effect() {
    let (port, data) = (free_ports(2), TempDir::new().unwrap());
    let _dev = Running::dev(port, data.path(), "").await;
    let mut client = ready_client(port, Login::guest("Ada")).await;
    client.session_mut().command(Action::DropItems(DropItems { slot: 0, quantity: 2 }));
    client.leave().await.unwrap();
    assert_eq!(
        state(&ready_client(port, Login::token(&client.session().welcome().token)).await).1[&0].quantity,
        3
    );
}
