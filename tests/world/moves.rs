//! Regions that change node, and sessions that change gateway, with players in them.

use std::{collections::BTreeMap, time::Duration};

use marchland_client::Login;
use marchland_protocol::{ClientMessage, ErrorCode, Hello};
use marchland_space::{Intent, Vec2};

use super::{assert_near, drop_items, give};
use crate::{
    on_both_rigs,
    support::{
        cluster::{Cluster, Rig, Service, VIRTUAL},
        eventually,
        faults::{Fate, Trouble},
        games::{at, plain, plain_with, stack},
    },
};

/// How many regions each node that has any holds.
async fn shares(cluster: &Cluster) -> Vec<usize> {
    let mut shares = BTreeMap::<_, usize>::new();
    cluster
        .world()
        .survey()
        .await
        .unwrap()
        .owners
        .into_values()
        .for_each(|it| *shares.entry(it.node).or_default() += 1);
    shares.into_values().collect()
}

async fn replace_every_zone_node(cluster: &mut Cluster) {
    for old in cluster.running(Service::Zone) {
        cluster.start(Service::Zone);
        cluster.until_every_node_has_a_lease().await;
        cluster.stop(old);
        cluster.until_ended(old).await;
    }
}

async fn replacing_every_zone_node_loses_no_step_and_no_command(rig: Rig) {
    let mut cluster = rig.start(plain()).await;
    let (runner, watcher) =
        (cluster.join(at(-10.0, 9.0).carrying([stack("wood", 99)])).await, cluster.join(at(0.0, -9.0)).await);
    let drop_some = async {
        for _ in 0..15 {
            runner.command(drop_items(0, 1)).await.unwrap();
        }
    };
    tokio::join!(replace_every_zone_node(&mut cluster), runner.walk_to(10.0, 9.0), drop_some);

    assert_near(runner.position(), 10.0, 9.0);
    watcher.until_seen_at(runner.id(), runner.position()).await;
    assert!(watcher.trail_of(runner.id()).is_sorted_by(|a, b| a.1.x <= b.1.x));
    assert_eq!((runner.count("wood"), watcher.history(|history| history.vanished.len())), (84, 0));
}

async fn a_session_resumes_on_another_gateway_with_each_command_applied_once(rig: Rig) {
    for crashes in [false, true] {
        let mut cluster = rig.start(plain()).await;
        let mut player = cluster.join(at(9.0, 9.0).carrying([stack("wood", 9)])).await;
        let watcher = cluster.join(at(-9.0, 9.0)).await;
        // One command is applied but not yet answered, one is never read, and one is made while away.
        player.set_reading(false);
        let applied = player.issue(drop_items(0, 1));
        watcher.until("the drop", |session| session.replica().entities().count() == 3).await;
        let gateway = cluster.running(Service::Gateway)[0];
        if crashes {
            cluster.crash(gateway)
        } else {
            cluster.stop(gateway)
        }
        cluster.until_ended(gateway).await;
        let unread = player
            .session(|session| (session.command(drop_items(0, 2)), session.step(Intent::walk(Vec2::X))))
            .0;
        cluster.resume(&mut player);
        let later = player.issue(drop_items(0, 3));

        for command in [applied, unread, later] {
            player.result_of(command).await.unwrap();
        }
        player
            .until("the new view", |session| {
                !session.is_catching_up() && session.replica().entities().count() == 5
            })
            .await;
        assert_near(player.position(), 9.5, 9.0);
        assert_eq!((player.count("wood"), player.history(|history| history.notices.len())), (3, 3));
        assert!(
            player.history(|history| history.vanished.is_empty()) && !watcher.has_lost_sight_of(player.id())
        );
    }
}

async fn a_player_stays_in_when_its_old_socket_closes_after_it_has_reconnected(rig: Rig) {
    let cluster = rig.start(plain_with("players.linger = 0", "")).await;
    let mut player = cluster.join(at(9.0, 9.0)).await;
    // The old gateway notices the broken socket, but its logout is held up until after the resume.
    let old_gateway = cluster.wire(cluster.running(Service::Gateway)[0]);
    old_gateway.set(Trouble { paused: true, ..Trouble::default() });
    cluster.resume(&mut player);
    player.walk_to(11.0, 9.0).await;
    old_gateway.set(Trouble::default());
    player.ticks(10).await;
    player.walk_to(13.0, 9.0).await;
    assert_near(player.position(), 13.0, 9.0);
    assert!(!player.has_lost_sight_of(player.id()));
}

on_both_rigs!(
    replacing_every_zone_node_loses_no_step_and_no_command,
    a_session_resumes_on_another_gateway_with_each_command_applied_once,
    a_player_stays_in_when_its_old_socket_closes_after_it_has_reconnected,
);

#[tokio::test(start_paused = true)]
async fn a_planned_move_costs_no_tick() {
    let mut cluster = VIRTUAL.start(plain()).await;
    let (runner, watcher) = (cluster.join(at(10.0, 9.0)).await, cluster.join(at(20.0, 12.0)).await);
    tokio::join!(replace_every_zone_node(&mut cluster), runner.hold(Intent::walk(Vec2::X), 60));
    let strides = Vec::from_iter(
        watcher.trail_of(runner.id())[1..=60].windows(2).map(|it| (it[1].0 - it[0].0, it[1].1.x - it[0].1.x)),
    );
    assert_eq!(strides, [(1, 0.5); 59]);
    assert!(cluster.world().survey().await.unwrap().owners.values().all(|owner| owner.epoch > 1));
}

#[tokio::test(start_paused = true)]
async fn a_node_that_cannot_move_its_regions_still_saves_them() {
    let cluster = VIRTUAL.start(plain()).await;
    let player = cluster.join(at(9.0, 9.0)).await;
    cluster.faults.on_bus(|subject, _| if subject.ends_with(".nodes") { Fate::Lose } else { Fate::Deliver });
    let node = cluster.owner_at(9.0, 9.0).await;
    cluster.stop(node);
    tokio::join!(cluster.until_ended(node), player.walk_to(49.0, 9.0));
    assert_near(player.position(), 49.0, 9.0);
}

#[tokio::test(start_paused = true)]
async fn new_nodes_get_work_within_seconds_and_then_nothing_moves() {
    let mut cluster =
        VIRTUAL.start(plain_with("view.distance = 8", "bounds.size = [800, 600]\nregion_chunks = 4")).await;
    let player = cluster.join(at(0.0, 0.0)).await;
    player.ticks(50).await;
    assert_eq!(shares(&cluster).await, [8, 8]);

    let started = player.tick();
    (0..2).for_each(|_| _ = cluster.start(Service::Zone));
    eventually("work for both", async || (shares(&cluster).await.len() == 4).then_some(())).await;
    assert!(player.tick() - started < 40);
    player.ticks(800).await;
    let owners = cluster.world().survey().await.unwrap().owners;
    assert_eq!(
        (shares(&cluster).await, owners.values().map(|owner| owner.epoch).max()),
        (vec![4; 4], Some(2))
    );
    assert!(player.history(|history| history.vanished.is_empty()));
}

#[tokio::test(start_paused = true)]
async fn a_fresh_login_ends_the_right_to_resume_and_a_forged_token_has_none() {
    let cluster = VIRTUAL.start(plain()).await;
    let (mut first, other) = (cluster.join(at(9.0, 9.0)).await, cluster.join(at(9.0, 9.0)).await);
    let second = cluster.log_in(Login::token(first.token())).await;
    assert_eq!(first.goodbye().await, ErrorCode::Replaced);
    cluster.resume(&mut first);
    assert_eq!(first.goodbye().await, ErrorCode::Replaced);

    let [own, others] =
        [&second, &other].map(|it| it.session(|session| session.welcome().resume_token.clone()));
    let spliced = format!("{}.{}", others.split_once('.').unwrap().0, own.split_once('.').unwrap().1);
    for (resume_token, code) in [
        (spliced, ErrorCode::Replaced),
        ("00.00".into(), ErrorCode::InvalidToken),
        ("ab".into(), ErrorCode::InvalidToken),
    ] {
        let forger = cluster.connect();
        forger.send(ClientMessage {
            hello: Some(Hello { resume_token, ..Hello::default() }),
            ..ClientMessage::default()
        });
        assert_eq!(forger.goodbye().await, code);
    }
    tokio::join!(second.walk_to(11.0, 9.0), other.walk_to(11.0, 9.0));
}

#[tokio::test(start_paused = true)]
async fn a_region_that_falls_far_behind_skips_ticks_rather_than_racing_through_them() {
    let cluster = VIRTUAL
        .start(plain_with(
            "npcs.hen.leash = inf",
            r#"spawners.hens = { npc = "hen", count = 1, area = { centre = [50, 50], size = [1, 1] } }"#,
        ))
        .await;
    let player = cluster.join(at(40.0, 40.0)).await;
    let hen = player.session(|it| it.replica().entities().find(|hen| hen.id != it.character()).unwrap().id);
    player.ticks(5).await;
    tokio::time::advance(Duration::from_millis(2500)).await;
    player.ticks(40).await;
    // Three ticks made up, and the current one, at 0.3 m each.
    let longest =
        player.trail_of(hen).windows(2).map(|pair| pair[0].1.distance(pair[1].1)).fold(0.0, f32::max);
    assert!((0.5..1.25).contains(&longest), "{longest}");
}

#[tokio::test(start_paused = true)]
async fn gifts_across_a_border_go_through_in_every_tick_of_a_move() {
    let mut cluster = VIRTUAL.start(plain()).await;
    let (giver, taker) =
        (cluster.join(at(-2.0, 9.0).carrying([stack("wood", 99)])).await, cluster.join(at(2.0, 9.0)).await);
    // As on a real network, a tick's strips come before the commit that follows it has landed.
    cluster.faults.on_bus(|subject, _| {
        if subject.contains(".border.") { Fate::Delay(Duration::from_millis(2)) } else { Fate::Deliver }
    });
    cluster.faults.on_commits(|_| Fate::Delay(Duration::from_millis(5)));
    let give_all = async {
        let mut gifts = Vec::new();
        for _ in 0..40 {
            gifts.push(giver.issue(give(0, 1, taker.id())));
            giver.ticks(1).await;
        }
        gifts
    };
    for gift in tokio::join!(replace_every_zone_node(&mut cluster), give_all).1 {
        giver.result_of(gift).await.unwrap();
    }
}
