//! The bots themselves: where they play, and what they report.

use std::future::ready;

use futures_util::{StreamExt, stream};
use marchland_protocol::{ChatLine, SUBPROTOCOL, ServerMessage, Update, Welcome, Zone};
use prost::Message as _;
use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio_tungstenite::{
    accept_hdr_async,
    tungstenite::{Message, handshake::server::Response},
};

use crate::support::{
    binary::{Running, bots, marchland, metric, run_to_end, url},
    eventually,
    servers::free_ports,
};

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
    for (game, scenario) in
        [("field", "field"), ("crowd", "crowd"), ("scripted", "field"), ("battle", "battle")]
    {
        let (port, data) = (free_ports(2), TempDir::new().unwrap());
        let _dev = Running::dev(port, data.path(), &format!("--game benches/games/{game}")).await;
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
