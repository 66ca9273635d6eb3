//! Starting in the wrong order, or with the wrong settings.

use std::sync::Arc;

use marchland_client::{Connection, Login};
use marchland_durability::WorldStore;
use tempfile::TempDir;
use tonic::transport::Endpoint;
use tonic_health::pb::{
    HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient,
};

use super::ready_client;
use crate::support::{
    binary::{Running, get, marchland, metric, run_to_end, url},
    eventually,
    games::ENGINE,
    servers::{Server, free_ports, redis_store},
};

/// Waits until `/readyz` names exactly these as missing.
async fn until_waiting_for(admin: u16, missing: &[&str]) {
    let status = if missing.is_empty() { 200 } else { 503 };
    let says_so = |(code, body): &(u16, String)| {
        *code == status
            && ["NATS", "Redis"]
                .iter()
                .all(|name| body.contains(&format!("{name} at 127.0.0.1")) == missing.contains(name))
    };
    eventually("/readyz", async || get(admin, "/readyz").await.filter(says_so)).await;
}

#[tokio::test]
async fn services_started_before_nats_and_redis_wait_and_say_why() {
    let [nats, redis, physics, port, gateway_admin, zone_admin] = [(); 6].map(|()| free_ports(1));
    let start = |args: String| {
        let mut command = marchland(&args);
        command
            .env("MARCHLAND_NATS", format!("nats://me:hunter2@127.0.0.1:{nats}"))
            .env("MARCHLAND_LOG_FORMAT", "json");
        Running::spawn(command.env("MARCHLAND_REDIS", format!("redis://127.0.0.1:{redis}")))
    };
    let gateway = start(format!(
        "gateway --auth guest --listen 127.0.0.1:{port} --admin-listen 127.0.0.1:{gateway_admin}"
    ));
    let zone = start(format!("zone --physics 127.0.0.1:{physics} --admin-listen 127.0.0.1:{zone_admin}"));
    let all_wait_for = async |missing| {
        for admin in [gateway_admin, zone_admin] {
            until_waiting_for(admin, missing).await;
            assert_eq!(get(admin, "/healthz").await.unwrap().0, 200);
            assert_eq!(metric(admin, "marchland_regions").await, Some(0.0));
        }
    };

    all_wait_for(&["NATS", "Redis"]).await;
    let refusal = Connection::connect(&url(port), Login::guest("Ada")).await.err().unwrap();
    assert!(refusal.to_string().contains("503"), "{refusal}");
    let redis = Server::redis(redis).await;
    all_wait_for(&["NATS"]).await;
    let world = WorldStore::new(Arc::new(redis_store(&redis.url, "marchland")));
    let lease = eventually("a lease", async || world.survey().await.unwrap().leases.pop_first()).await;
    assert_eq!(lease.1.capacity, 0, "without NATS, it takes no regions");
    let _nats = Server::nats(nats).await;
    all_wait_for(&[]).await;
    // Physics never starts, and is not waited for.
    ready_client(port, Login::guest("Ada")).await;

    for log in [gateway.output(), zone.saying("without physics").await.output()] {
        assert!(log.lines().all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok()), "{log}");
        assert!(
            log.contains("waiting for NATS") && log.contains("waiting for Redis") && !log.contains("hunter2"),
            "{log}"
        );
    }
}

#[tokio::test]
async fn a_service_that_is_still_waiting_stops_when_told_to() {
    let (absent, admin) = (free_ports(1), free_ports(1));
    let args = format!(
        "zone --nats 127.0.0.1:{absent} --redis redis://127.0.0.1:{absent} --admin-listen 127.0.0.1:{admin}"
    );
    let zone = Running::spawn(&mut marchland(&args)).saying("waiting for Redis").await;
    assert!(zone.end_with_signal("TERM").await.success());
}

#[tokio::test]
async fn a_gateway_ends_when_its_world_changes_plugins_and_names_them() {
    let (redis, nats) = (Server::redis(free_ports(1)).await, Server::nats(free_ports(1)).await);
    let (port, admin) = (free_ports(1), free_ports(1));
    let gateway = Running::spawn(&mut marchland(&format!(
        "gateway --auth guest --listen 127.0.0.1:{port} --admin-listen 127.0.0.1:{admin} --redis {} --nats {}",
        redis.url, nats.url
    )));
    until_waiting_for(admin, &[]).await;

    let mut plugins = ENGINE.plugin_names();
    plugins.insert("OdometerPlugin".into());
    WorldStore::new(Arc::new(redis_store(&redis.url, "marchland"))).agree_on_plugins(&plugins).await.unwrap();
    let (status, said) = gateway.end().await;
    assert!(status.code() == Some(1) && said.contains("this process lacks OdometerPlugin"), "{said}");
}

#[tokio::test]
async fn physics_answers_grpc_health_checks() {
    let port = free_ports(2);
    let _physics = Running::spawn(&mut marchland(&format!(
        "physics --listen 127.0.0.1:{port} --admin-listen 127.0.0.1:{}",
        port + 1
    )));
    until_waiting_for(port + 1, &[]).await;
    let mut health = HealthClient::new(
        Endpoint::new(format!("http://127.0.0.1:{port}")).unwrap().connect().await.unwrap(),
    );
    for service in ["", "marchland.cluster.v2.PhysicsService"] {
        let response = health.check(HealthCheckRequest { service: service.into() }).await.unwrap();
        assert_eq!(response.get_ref().status(), ServingStatus::Serving);
    }
}

#[tokio::test]
async fn what_keeps_a_service_from_starting_is_said_in_one_line() {
    let (port, data, scratch) = (free_ports(2), TempDir::new().unwrap(), TempDir::new().unwrap());
    let _dev = Running::dev(port, data.path(), "").await;
    std::fs::write(scratch.path().join("file"), "").unwrap();
    let (taken, any) = (format!("127.0.0.1:{port}"), "127.0.0.1:0");

    for (args, cause) in [
        (format!("--data {} --listen {any}", data.path().display()), "in use by another marchland".into()),
        (format!("--listen {taken}"), format!("{taken} is in use")),
        (format!("dev --listen {any} --admin-listen {taken}"), "with --admin-listen".into()),
        (format!("physics --listen {taken}"), format!("{taken} is in use")),
        (format!("gateway --auth guest --listen {taken}"), format!("{taken} is in use")),
        (format!("zone --admin-listen {taken}"), format!("{taken} is in use")),
        ("dev --data file".into(), "cannot use file as the data folder".into()),
        ("dev --listen 7800".into(), "cannot listen on 7800 (--listen)".into()),
        ("dev --game nowhere".into(), "nowhere/game.toml: cannot read it".into()),
        ("zone --redis localhost".into(), "--redis: not a URL".into()),
        ("zone --nats http://localhost".into(), "--nats: not a URL".into()),
        ("zone --physics localhost".into(), "--physics: \"localhost\" is not an address".into()),
    ] {
        let absent = format!("127.0.0.1:{}", free_ports(1));
        let mut command = marchland(&args);
        command
            .env("MARCHLAND_NATS", &absent)
            .env("MARCHLAND_REDIS", format!("redis://{absent}"))
            .env("MARCHLAND_DATA", "data")
            .current_dir(&scratch);
        let output = run_to_end(&mut command).await;
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(1) && error.lines().count() == 1 && error.contains(&cause),
            "{args}: {error}"
        );
    }
}

#[tokio::test]
async fn a_bad_flag_or_variable_is_named_with_what_would_do() {
    for (args, variable, said) in [
        ("dev --max-conections 5", None, ["--max-conections", "--max-connections"]),
        ("dev --max-connections 0", None, ["--max-connections", "1..=1000000"]),
        ("dev --idle-timeout 15", None, ["--idle-timeout", "15sec"]),
        ("dev --auth jtw", None, ["--auth", "jwt"]),
        ("dev --allowed-origins example.com", None, ["--allowed-origins", "https://play.example.com"]),
        (
            "dev",
            Some(("MARCHLAND_TRUSTED_PROXIES", "10.0.0.0/33")),
            ["MARCHLAND_TRUSTED_PROXIES", "10.0.0.0/8"],
        ),
        ("dev", Some(("MARCHLAND_MAX_CONNECTIONS", "many")), ["MARCHLAND_MAX_CONNECTIONS", "many"]),
        (
            "dev --auth jwt",
            Some(("MARCHLAND_JWT_AUD", "game")),
            ["needs --jwt-issuer", "mean MARCHLAND_JWT_AUDIENCE"],
        ),
        ("dev --tls-cert a --tls-key b --game c", None, ["--tls-key: cannot read b", "c/game.toml"]),
    ] {
        let output = run_to_end(marchland(args).envs(variable)).await;
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(!output.status.success() && said.iter().all(|it| error.contains(it)), "{args}: {error}");
    }
}
