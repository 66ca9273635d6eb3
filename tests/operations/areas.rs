//! Real gateways that share the map out, with the Rust SDK and the bots.

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering::Relaxed},
};

use marchland_client::{Client, Login, Status};
use marchland_space::{Intent, Vec2};

use super::{game_folder, sdk::until};
use crate::support::{
    binary::{bots, get, marchland, metric, run_to_end, url},
    eventually,
    servers::{Server, free_ports},
    services::Service,
};

#[tokio::test]
async fn clients_follow_the_plan_unnoticed_and_stay_if_they_cannot() {
    let (redis, nats) = (Server::redis(free_ports(1)).await, Server::nats(free_ports(1)).await);
    let game = game_folder(
        "zones.overworld = { bounds.size = [400, 400], terrain.amplitude = 0, spawn = { centre = [100, 100], size = [9, 9] } }",
    );
    let flags = format!("--redis {} --nats {} --game {}", redis.url, nats.url, game.path().display());
    let gateway = |path: &str, more: &str| {
        Service::start(|port| {
            format!(
                "gateway --auth guest --listen 127.0.0.1:{port} --public-url ws://127.0.0.1:{port}{path} {flags} {more}"
            )
        })
    };
    // So that the second is to have nearly everyone.
    let (_zone, first) = (Service::zone(&flags), gateway("/ws", "--max-connections 30"));
    first.until_ready().await;
    let (mut clients, disturbances) = (Vec::new(), Arc::new(AtomicU32::new(0)));
    for index in 0..12 {
        let client =
            Client::connect(&url(first.port), Login::guest(format!("Walker {index}"))).await.unwrap();
        until(&client, |scene| scene.is_ready()).await;
        let disturbances = Arc::clone(&disturbances);
        let listening = client.on_change(move |scene, changes| {
            let is_disturbed =
                scene.is_catching_up() || changes.resumed_after.is_some() || !changes.view.left.is_empty();
            disturbances.fetch_add(u32::from(is_disturbed || !changes.view.chunks_left.is_empty()), Relaxed);
        });
        client.steer(Intent::walk(Vec2::from_angle(index as f32) * 0.1));
        clients.push((client, listening));
    }

    let second = gateway("/gateways/2/ws", "");
    first.until_metric(r#"marchland_sessions_closed_total{code="REDIRECTED"}"#, |count| count >= 6.0).await;
    assert_eq!((disturbances.load(Relaxed), get(second.port, "/gateways/2/info").await.unwrap().0), (0, 200));
    for (client, _) in &clients {
        let acknowledged = client.read(|scene| scene.own().input_ack);
        until(client, |scene| scene.own().input_ack > acknowledged).await;
        assert_eq!(client.status(), Status::Ready);
    }

    let redirects = async || metric(first.admin, "marchland_redirects_total").await.unwrap();
    let log_in_twice = async || {
        let guest = Client::connect(&url(first.port), Login::guest("")).await.unwrap();
        let (token, before) = (guest.read(|scene| scene.welcome().token.clone()), redirects().await);
        let again = Client::connect(&url(first.port), Login::token(&token)).await.unwrap();
        assert_eq!(again.read(|scene| scene.welcome().token.clone()), token);
        again.leave().await.unwrap();
        (redirects().await > before).then_some(token)
    };
    let token = eventually("a redirect", log_in_twice).await;
    let report = bots(first.port, "--count 8 --duration 2s").await;
    assert_eq!((&report["connected"], &report["disconnects"]), (&8.into(), &0.into()));

    // It is still in the plan for a moment.
    drop(second);
    Client::connect(&url(first.port), Login::token(token)).await.unwrap();
}

#[tokio::test]
async fn a_public_url_that_no_client_could_use_is_refused() {
    for url in [
        "https://example.com/ws",
        "ws://example.com",
        "ws://example.com:78000/ws",
        "example.com/ws",
        "wss://a:b@example.com/ws",
        "ws://example.com/{x}/ws",
    ] {
        let output = run_to_end(&mut marchland(&format!("gateway --auth guest --public-url {url}"))).await;
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(complaint.contains("--public-url") && complaint.contains("ends in /ws"), "{complaint}");
    }
}
