//! What a client's replica holds, and when.

use std::collections::BTreeSet;

use marchland_client::{Login, Session};
use marchland_clock::TickRate;
use marchland_protocol::{ClientMessage, EntityKind};
use marchland_space::{ChunkPos, EntityId, Intent, Land, Vec2};

use super::{assert_near, drop_items, move_items};
use crate::{
    on_both_rigs,
    support::{
        cluster::{Rig, VIRTUAL},
        faults::Fate,
        games::{at, plain, plain_with, stack, woods},
    },
};

/// A crowd that never rests, all within sight of the origin.
fn fair(count: u32) -> marchland_game::Game {
    plain_with(
        "npcs.dancer.leash = 20",
        &format!(r#"spawners.fair = {{ npc = "dancer", count = {count}, area.size = [400, 400] }}"#),
    )
}

async fn a_late_joiner_in_a_busy_place_has_the_whole_view_when_told_it_is_ready(rig: Rig) {
    let cluster = rig.start(fair(400)).await;
    let early = cluster.join(at(-3.0, 3.0).carrying([stack("wood", 20)])).await;
    let drops = [(); 20].map(|()| early.issue(drop_items(0, 1)));
    early.result_of(drops[19]).await.unwrap();

    let late = cluster.connect();
    late.send(Login::token(cluster.plant(at(3.0, -3.0)).await).message());
    let census = late.find("readiness", |history| {
        let replica = history.session.as_ref().filter(|session| session.is_ready())?.replica();
        let count = |kind| replica.entities().filter(|entity| entity.kind() == kind).count();
        let chunks =
            (-9..9).flat_map(|x| (-9..9).filter_map(move |z| replica.chunk(ChunkPos { x, z }))).count();
        Some((count(EntityKind::Npc), count(EntityKind::GroundItem), count(EntityKind::Player), chunks))
    });
    assert_eq!(census.await, (400, 20, 2, 13 * 13));
}

#[tokio::test(start_paused = true)]
async fn the_nearest_chunks_come_first() {
    let cluster = VIRTUAL.start(woods()).await;
    let (ada, mut counts) = (cluster.connect(), BTreeSet::new());
    ada.send(Login::token(cluster.plant(at(25.0, 25.0)).await).message());
    let look = |session: &Session| {
        let rings =
            Vec::from_iter(session.replica().chunks().map(|it| it.position.ring(ChunkPos { x: 0, z: 0 })));
        let outermost = rings.iter().copied().max().unwrap_or(0) as usize;
        let within = rings.iter().filter(|&&ring| (ring as usize) < outermost).count();
        assert_eq!(within, (2 * outermost).saturating_sub(1).pow(2), "a ring has a gap");
        counts.insert(rings.len());
        session.is_ready()
    };
    ada.until("the whole view", look).await;
    assert!(counts.range(1..).count() > 1, "all came at once");
}

async fn what_changes_out_of_view_comes_back_as_it_now_is(rig: Rig) {
    let settings = "view.distance = 1\nmovement.speed = 50\nplayers.health = { max = 100, regen = 0 }";
    let cluster = rig.start(plain_with(settings, "")).await;
    let wanderer = cluster.join(at(-40.0, 10.0).with_health(30.0).carrying([stack("berries", 1)])).await;
    let watcher = cluster.join(at(-45.0, 10.0)).await;
    let id = wanderer.id();
    wanderer.walk_to(70.0, 10.0).await;
    watcher.until("it to leave view", |session| session.replica().entity(id).is_none()).await;

    wanderer.command(marchland_protocol::command::Action::UseItem(Default::default())).await.unwrap();
    wanderer.walk_to(70.0, 30.0).await;
    assert_eq!(watcher.sees(id), None);
    watcher.walk_to(20.0, 10.0).await;
    watcher.until_seen_at(id, wanderer.position()).await;
    assert_eq!(watcher.sees(id).unwrap().health.unwrap().current, 50);
    assert_eq!(
        watcher.trail_of(id).iter().filter(|(_, position)| position.x > 60.0 && position.z < 29.0).count(),
        0
    );
}

async fn a_distant_watcher_sees_where_a_runner_stopped_whichever_tick_that_was(rig: Rig) {
    let cluster = rig.start(plain_with("tick_rate = 20", "")).await;
    let (watcher, runner) = (cluster.join(at(-140.0, 10.0)).await, cluster.join(at(110.0, 10.0)).await);
    for steps in 1..=8 {
        runner.hold(Intent::walk(Vec2::X), steps).await;
        watcher.until_seen_at(runner.id(), runner.position()).await;
    }
    assert!(watcher.trail_of(runner.id()).len() < 36, "it was not sent at full rate");
}

on_both_rigs!(
    a_late_joiner_in_a_busy_place_has_the_whole_view_when_told_it_is_ready,
    what_changes_out_of_view_comes_back_as_it_now_is,
    a_distant_watcher_sees_where_a_runner_stopped_whichever_tick_that_was,
);

#[tokio::test(start_paused = true)]
async fn motion_comes_less_often_ring_by_ring_unless_tiers_are_off() {
    for (setting, periods) in [("", [1, 1, 2, 4, 4, 8, 8]), ("view.rate_tiers = false", [1; 7])] {
        let cluster = VIRTUAL.start(plain_with(setting, "")).await;
        let (watcher, mut runners) = (cluster.join(at(-175.0, 25.0)).await, Vec::new());
        for ring in 0..7 {
            runners.push(cluster.join(at(-175.0 + 50.0 * ring as f32, 5.0)).await);
        }
        futures_util::future::join_all(runners.iter().map(|runner| runner.hold(Intent::walk(Vec2::Y), 40)))
            .await;
        let gap = |trail: Vec<(u64, _)>| trail[3].0 - trail[2].0;
        assert_eq!(Vec::from_iter(runners.iter().map(|runner| gap(watcher.trail_of(runner.id())))), periods);
    }
}

#[tokio::test(start_paused = true)]
async fn a_chunk_leaves_view_a_tenth_further_away_than_it_enters() {
    let cluster = VIRTUAL.start(plain()).await;
    let player = cluster.join(at(-1.0, 10.0)).await;
    for (x, holds_it) in [(-0.5, false), (0.5, true), (-29.5, true), (-30.5, false)] {
        player.walk_to(x, 10.0).await;
        assert_eq!(
            player.session(|it| it.replica().chunk(ChunkPos { x: 6, z: 0 }).is_some()),
            holds_it,
            "at {x}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn what_a_region_changes_in_one_tick_arrives_in_one_message_at_any_distance() {
    let cluster = VIRTUAL.start(plain()).await;
    let near = cluster.join(at(10.0, 10.0).carrying([stack("wood", 9)])).await;
    let far = cluster.join(at(290.0, 10.0).carrying([stack("wood", 9)])).await;
    for _ in 0..8 {
        let (first, second) = tokio::join!(near.command(drop_items(0, 1)), far.command(drop_items(0, 1)));
        let [first, second] =
            [first, second].map(|result| EntityId::try_from(&result.unwrap().ground_item).unwrap());
        assert_eq!(near.trail_of(first)[0].0, near.trail_of(second)[0].0);
        near.ticks(1).await;
    }
}

#[tokio::test(start_paused = true)]
async fn counters_pass_two_to_the_sixteen_and_thirty_two() {
    for edge in [1u64 << 16, 1 << 32] {
        let cluster = Rig::Virtual(TickRate(10).start_of(edge - 25)).start(plain()).await;
        let mut veteran = at(-6.0, 10.0).carrying([stack("wood", 1)]);
        (veteran.role.command_mark, veteran.role.last_notice, veteran.entity.handoffs) =
            (edge - 9, edge - 9, (1 << 16) - 1);
        let (runner, watcher) = (cluster.join(veteran).await, cluster.join(at(-290.0, 10.0)).await);
        assert!(runner.tick() < edge);

        for step in 0..30 {
            let input = Intent::walk(Vec2::X).into_input(edge - 9 + u64::from(step));
            runner.send(ClientMessage { inputs: vec![input], ..ClientMessage::default() });
            runner.command(move_items(step, step + 1)).await.unwrap();
        }
        assert_near(runner.position(), 9.0, 10.0);
        assert_eq!(runner.session(|it| (it.own().input_ack, it.own().handoffs)), (edge + 20, 1 << 16));
        assert!(runner.tick() > edge && runner.bag().contains_key(&30));
        watcher.until_seen_at(runner.id(), runner.position()).await;
        assert!(!watcher.has_lost_sight_of(runner.id()));
    }
}

#[tokio::test(start_paused = true)]
async fn a_view_rides_out_a_long_silence_of_the_bus() {
    let mut game = fair(60);
    // A region that hears nothing on a bus that seems well takes the gateway for dead.
    game.players.linger = 30.0;
    let cluster = VIRTUAL.start(game).await;
    let player = cluster.join(at(3.0, 3.0)).await;
    cluster.faults.on_bus(|_, _| Fate::Lose);
    player.ticks(120).await;
    cluster.faults.clear();
    player.ticks(60).await;
    player.walk_to(-9.0, 3.0).await;
    assert_near(player.position(), -9.0, 3.0);
    assert_eq!(player.history(|history| history.vanished.len()), 0);
    assert_eq!(player.session(|session| session.replica().entities().count()), 61);
}
