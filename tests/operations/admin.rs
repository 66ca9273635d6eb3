//! `marchland admin`, and who gets past the admin port.

use std::path::Path;

use marchland_client::{Login, Session};
use marchland_protocol::{DropItems, command::Action};
use marchland_store::{Batch, Cell, Store};
use serde_json::Value;
use tempfile::TempDir;

use super::{play_until, ready_client};
use crate::support::{
    binary::{Running, admin_args, cluster_ports, get, marchland, refusal, request, run_to_end},
    collector::Collector,
    eventually,
    servers::{free_ports, redis_store},
};

const TOKEN: &str = "correct-horse-battery";

/// With the token that `dev` has left in `data`.
async fn admin(port: u16, data: &Path, args: &str) -> String {
    let command = admin_args(port, &format!("--data {} {args}", data.display()));
    let output = run_to_end(&mut marchland(&command)).await;
    assert!(output.status.success(), "{args}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[tokio::test]
async fn a_guest_who_stays_away_is_erased_after_the_time_that_the_flag_gives() {
    let (port, data) = (free_ports(2), TempDir::new().unwrap());
    let dev = Running::dev(port, data.path(), "--expire-guests-after 1s").await;
    let _bea = ready_client(port, Login::guest("Bea")).await;
    ready_client(port, Login::guest("Ada")).await.leave().await.unwrap();

    let _dev = dev.saying("abandoned guests have expired").await;
    let find_ada = admin_args(port, &format!("--data {} player Ada", data.path().display()));
    eventually("Ada's erasure", async || {
        let output = run_to_end(&mut marchland(&find_ada)).await;
        String::from_utf8_lossy(&output.stderr).contains("no character has").then_some(())
    })
    .await;
    assert!(admin(port, data.path(), "player Bea").await.contains("online"));
}

#[tokio::test]
async fn an_operator_finds_a_lost_item_and_its_trace_and_every_change_is_logged() {
    let (port, data, collector) = (free_ports(2), TempDir::new().unwrap(), Collector::start(None).await);
    let tracing =
        [("OTEL_EXPORTER_OTLP_ENDPOINT", &*collector.endpoint), ("OTEL_TRACES_SAMPLER", "always_on")];
    let dev = Running::dev_with(port, data.path(), "", &tracing).await;
    let admin = async |args: &str| admin(port, data.path(), args).await;
    let mut ada = ready_client(port, Login::guest("Ada")).await;
    assert!(admin("grant Ada crown --key order-17").await.starts_with("Granted"));
    assert!(admin("grant Ada crown --key order-17").await.contains("already"));
    let crown = |it: &Session| it.inventory().iter().find(|it| it.1.item == "crown").map(|it| *it.0);
    play_until(&mut ada, |it| crown(it).is_some()).await;
    assert!(admin("player ada").await.contains("crown"));
    let slot = crown(ada.session()).unwrap();
    ada.session_mut().command(Action::DropItems(DropItems { slot, quantity: 1 }));
    play_until(&mut ada, |it| it.pending_commands() == 0).await;

    let table = admin("history Ada --item crown").await;
    assert!(table.lines().last().unwrap().contains("bag Ada  ground at"), "{table}");
    let history: Value = serde_json::from_str(&admin("history Ada --item crown --json").await).unwrap();
    for line in [0, 1].map(|index| &history["lines"][index]) {
        collector
            .until("its trace", |spans| spans.all().any(|span| line["trace_id"] == span.trace).then_some(()))
            .await;
    }
    assert!(admin("audit").await.lines().any(|line| line.starts_with("crown") && line.ends_with("ground 1")));

    for (order, logged) in [
        ("teleport Ada --to -30,60", "teleports a player"),
        ("announce Hello", "makes an announcement"),
        ("mute Ada --for 1h", "penalty=Mute term=For"),
        ("unmute Ada", "penalty=Mute term=Lifted"),
        ("kick Ada", "kicks a player"),
        ("ban Ada", "penalty=Ban term=ForGood"),
        ("unban Ada", "penalty=Ban term=Lifted"),
        ("grant Ada coin=3", "3 coin"),
    ] {
        admin(order).await;
        assert!(dev.output().contains(logged), "{order}: {}", dev.output());
    }
}

#[tokio::test]
async fn an_operator_sees_where_a_regions_time_goes_and_replays_it() {
    let (port, data) = (free_ports(2), TempDir::new().unwrap());
    let _dev = Running::dev(port, data.path(), "").await;
    let admin = async |args: &str| admin(port, data.path(), args).await;
    let _ada = ready_client(port, Login::guest("Ada")).await;
    assert!(admin("nodes").await.contains("ready"));
    assert!(admin("regions").await.contains("overworld.0.0"));
    assert!(admin("profile overworld.0.0 --seconds 1").await.starts_with("10 ticks"));

    let file = data.path().join("town.replay");
    admin(&format!("record overworld.0.0 {} --seconds 1", file.display())).await;
    assert!(run_to_end(marchland("replay").arg(&file)).await.status.success());
}

#[tokio::test]
async fn the_audit_exits_with_1_on_a_world_that_does_not_add_up() {
    let ((port, _), data) = (cluster_ports(), TempDir::new().unwrap());
    let _cluster = Running::cluster(port, data.path(), &[("MARCHLAND_ADMIN_TOKEN", TOKEN)]).await;
    let audit = admin_args(port, &format!("--admin-token {TOKEN} audit"));
    let _ada = ready_client(port, Login::guest("Ada")).await;
    assert!(run_to_end(&mut marchland(&audit)).await.status.success());

    let redis = redis_store(&format!("redis://127.0.0.1:{}", port + 41), "marchland");
    redis.write(Batch::default().add(Cell::new("destroyed", "berries"), 1)).await.unwrap();
    assert!(refusal(&mut marchland(&audit)).await.contains("items that do not add up: 1"));
}

#[tokio::test]
async fn no_route_answers_without_the_token_or_to_another_origin() {
    let ((port, _), [data, other_data]) = (cluster_ports(), [(); 2].map(|()| TempDir::new().unwrap()));
    let _without_a_token = Running::cluster(port, data.path(), &[]).await;
    let dev_port = free_ports(2);
    let _dev = Running::dev(dev_port, other_data.path(), &format!("--admin-token {TOKEN}")).await;
    let bearer = format!("Authorization: Bearer {TOKEN}");
    let document =
        request(dev_port + 1, &format!("GET /admin/v1/openapi.json HTTP/1.0\r\n{bearer}"), &[]).await;
    let document: Value = serde_json::from_str(&document.unwrap().1).unwrap();
    let paths = document["paths"].as_object().unwrap();
    assert!(paths.len() > 20, "{document}");

    for (path, operations) in paths {
        let path = format!("/admin/v1{}", path.replace(['{', '}'], ""));
        for method in operations.as_object().unwrap().keys() {
            let head = format!("{} {path} HTTP/1.0", method.to_uppercase());
            let status = async |port, head: &str| request(port, head, &[]).await.unwrap().0;
            for credentials in
                ["X: y", "Authorization: Bearer a-wrong-but-long-token", &format!("Cookie: token={TOKEN}")]
            {
                assert_eq!(status(dev_port + 1, &format!("{head}\r\n{credentials}")).await, 401, "{head}");
            }
            assert_eq!(status(port + 1, &format!("{head}\r\n{bearer}")).await, 403, "{head}");
            assert!(matches!(status(dev_port, &format!("{head}\r\n{bearer}")).await, 404 | 405), "{head}");
        }
        // A browser asks this before it lets another origin send the header.
        let preflight = format!("OPTIONS {path} HTTP/1.0\r\nOrigin: http://localhost:1");
        assert_eq!(request(dev_port + 1, &preflight, &[]).await.unwrap().0, 401);
    }
    assert_eq!(get(dev_port + 1, "/console/").await.unwrap().0, 200);
    assert_eq!(get(dev_port, "/console/index.html").await.unwrap().0, 404);
}
