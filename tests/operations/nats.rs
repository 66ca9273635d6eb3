//! A NATS that refuses, hangs, or is lost to one service alone.

use std::fs;

use marchland_client::{Client, Login};
use marchland_protocol::{MoveItems, command::Action};
use tempfile::TempDir;

use super::{game_folder, ready_client, take_a_step};
use crate::support::{
    binary::{play_until, url},
    patiently,
    servers::{Server, free_ports},
    services::Service,
};

const SMALL_GAME: &str = "view.distance = 1\nitems.wood = {}\nplayers.starting_items.wood = 1";

async fn cluster_of<const N: usize>() -> [Server; N] {
    let ports = [(); N].map(|()| free_ports(2));
    let routes = ports.map(|port| format!("nats://127.0.0.1:{}", port + 1)).join(",");
    let start = async |port: u16| {
        Server::nats_with(
            port,
            &format!(
                "--cluster_name test --cluster nats://127.0.0.1:{} --routes {routes} --no_advertise",
                port + 1
            ),
        )
        .await
    };
    futures_util::future::join_all(ports.map(start)).await.try_into().ok().unwrap()
}

#[tokio::test]
async fn services_say_what_nats_refuses_and_recover_once_it_is_mended() {
    let (folder, game, redis) =
        (TempDir::new().unwrap(), game_folder(SMALL_GAME), Server::redis(free_ports(1)).await);
    let file = folder.path().join("nats.conf");
    let user = |more: &str| format!("authorization {{ users: [{{ user: ada, password: pass, {more} }}] }}");
    fs::write(&file, user("")).unwrap();
    let mut nats = Server::nats_with(free_ports(1), &format!("-c {}", file.display())).await;
    let flags = format!(
        "--redis {} --nats {} --nats-user ada --nats-password pass --game {}",
        redis.url,
        nats.url,
        game.path().display()
    );
    let (zone, gateway) = (Service::zone(&flags), Service::gateway(&flags));
    gateway.until_ready().await;
    let mut client = ready_client(gateway.port, Login::guest("Ada")).await;

    // A reload keeps the connection, so nothing but the service itself can find out that it is mended.
    fs::write(&file, user("permissions: { publish: { deny: '*.frames.>' } }")).unwrap();
    nats.signal("HUP");
    zone.until_unready("Permissions Violation").await;
    fs::write(&file, user("")).unwrap();
    nats.signal("HUP");
    zone.until_ready().await;
    take_a_step(&mut client).await;

    for (setting, cause) in
        [("max_payload: 65536", "max_payload"), ("max_subscriptions: 2", "max_subscriptions")]
    {
        for (settings, is_mended) in [(setting, false), ("", true)] {
            fs::write(&file, format!("{settings}\n{}", user(""))).unwrap();
            nats.kill().await;
            nats.restart().await;
            if is_mended { gateway.until_ready().await } else { gateway.until_unready(cause).await }
        }
    }
    take_a_step(&mut ready_client(gateway.port, Login::guest("Bo")).await).await;
}

#[tokio::test]
async fn services_that_alone_have_lost_nats_give_their_regions_and_players_to_others() {
    let ([mut doomed, sound], redis, game) =
        (cluster_of().await, Server::redis(free_ports(1)).await, game_folder(SMALL_GAME));
    let flags =
        |nats: &Server| format!("--redis {} --nats {} --game {}", redis.url, nats.url, game.path().display());
    let cut_off = [Service::zone(&flags(&doomed)), Service::gateway(&flags(&doomed))];
    let gateway = Service::gateway(&flags(&sound));
    for service in cut_off.iter().chain([&gateway]) {
        service.until_ready().await;
    }
    let mut ada = ready_client(gateway.port, Login::guest("Ada")).await;
    let _bo = patiently("Bo", Client::connect(&url(cut_off[1].port), Login::guest("Bo"))).await.unwrap();
    let zone = Service::zone(&flags(&sound));
    zone.until_ready().await;

    doomed.kill().await;
    let command = ada.session_mut().command(Action::MoveItems(MoveItems { from: 0, to: 7 }));
    play_until(&mut ada, |session| session.inventory().contains_key(&7)).await;
    assert_eq!(command, 1);
    cut_off[0].until_metric("marchland_regions", |count| count == 0.0).await;
    cut_off[0].until_metric("marchland_regions_released_total", |count| count > 0.0).await;
    cut_off[1].until_metric("marchland_sessions_handed_over_total", |count| count > 0.0).await;
}

/// The stall is made of timeouts, not of work, so it is the same on any machine.
#[tokio::test]
async fn a_nats_server_that_hangs_is_left_for_another_before_the_world_has_gone_far() {
    let (servers, redis, game) =
        (cluster_of::<3>().await, Server::redis(free_ports(1)).await, game_folder(SMALL_GAME));
    let urls = Vec::from_iter(servers.iter().map(|it| it.url.as_str())).join(",");
    let flags = format!("--redis {} --nats {urls} --game {}", redis.url, game.path().display());
    let (_zone, gateway) = (Service::zone(&flags), Service::gateway(&flags));
    gateway.until_ready().await;
    let mut client = ready_client(gateway.port, Login::guest("Ada")).await;
    for server in &servers {
        take_a_step(&mut client).await;
        let before = client.session().tick();
        server.signal("STOP");
        // The first may have been under way.
        take_a_step(&mut client).await;
        take_a_step(&mut client).await;
        server.signal("CONT");
        let ticks = client.session().tick() - before;
        assert!(ticks < 40, "it has stalled for {ticks} ticks");
    }
}
