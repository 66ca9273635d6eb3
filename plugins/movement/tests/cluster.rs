//! Walking, sprinting and jumping, as the server rules on them.

use std::time::Duration;

use marchland_protocol::{ErrorCode, UseItem, command::Action};
use marchland_space::{Intent, Land, Mover, Vec2, Vec3Swizzles, facing, wire};

use super::assert_near;
use crate::support::games;
use crate::{
    on_both_rigs,
    support::{
        cluster::{Rig, VIRTUAL},
        faults::Fate,
        games::{at, plain, plain_with, stack, woods},
        player::Player,
    },
};

const EAST: Vec2 = Vec2::X;

async fn the_edge_of_the_zone_stops_a_player(rig: Rig) {
    let cluster = rig.start(plain()).await;
    for corner in [-1.0, 1.0] {
        let player = cluster.join(at(397.0 * corner, 398.0 * corner)).await;
        player.hold(Intent::walk(Vec2::splat(corner)).sprinting(), 12).await;
        assert_near(player.position(), 399.6 * corner, 399.6 * corner);
        assert_eq!(player.handoffs(), 0);
    }
}

async fn a_tree_stops_a_player(rig: Rig) {
    let cluster = rig.start(woods()).await;
    let scout = cluster.join(at(-100.0, -100.0)).await;
    let trunk =
        scout.session(|session| *session.replica().solids_near(Vec2::splat(-100.0), 20.0).next().unwrap());
    let player = cluster.join(at(trunk.base.x - 1.6, trunk.base.z)).await;
    player.hold(Intent::walk(EAST), 10).await;
    assert_near(player.position(), trunk.base.x - trunk.footprint.extent() - 0.4, trunk.base.z);
}

on_both_rigs!(the_edge_of_the_zone_stops_a_player, a_tree_stops_a_player);

fn mover_of(player: &Player) -> Mover {
    let own = player.session(|session| *session.own());
    let motion = own.motion.unwrap().into();
    Mover {
        position: wire::vec3(own.position),
        yaw: own.yaw,
        speed: own.move_speed,
        energy: own.energy,
        motion,
    }
}

#[tokio::test(start_paused = true)]
async fn a_client_predicts_the_default_world_exactly_and_physics_agrees() {
    let cluster = VIRTUAL.start(games::built_in()).await;
    let player = cluster.log_in(marchland_client::Login::guest("Ada")).await;
    let (mut predicted, mut bumps) = (mover_of(&player), 0);
    for turn in 0..30 {
        // At a tree or a rock, a little off its centre.
        let aim = player.session(|session| {
            let here = predicted.position.xz();
            let ahead = session
                .replica()
                .solids_near(here, 60.0)
                .map(|solid| solid.base.xz() - here)
                .filter(|way| way.length() > 3.0);
            ahead.min_by(|a, b| a.length().total_cmp(&b.length())).unwrap() + facing(turn as f32) * 0.5
        });
        let (intent, steps) = (Intent::walk(aim), (aim.length() * 2.0) as u32 + 4);
        player.session(|session| {
            let rules = session.welcome().movement.unwrap();
            bumps += (0..steps).filter(|_| predicted.step(intent, &rules, session.replica()).blocked).count();
        });
        player.hold(intent, steps).await;
        assert!(player.position().distance(predicted.position) < 0.001, "turn {turn}");
    }
    assert!(bumps > 20, "{bumps}");
}

#[tokio::test(start_paused = true)]
async fn speeds_and_regeneration_are_the_same_at_every_tick_rate() {
    for rate in [10, 30, 60] {
        let cluster = VIRTUAL.start(plain_with(&format!("tick_rate = {rate}"), "")).await;
        let weary = at(-8.0, 30.0).with_health(50.0).with_stats(0.0, 100.0);
        let player = cluster.join(weary).await;
        let vitals = || {
            (
                player.tick(),
                player.sees(player.id()).unwrap().health.unwrap().current,
                player.session(|it| it.own().mana),
            )
        };
        let before = vitals();

        player.hold(Intent::walk(EAST), 2 * rate).await;
        assert_near(player.position(), 2.0, 30.0);
        player.hold(Intent::walk(EAST).sprinting(), 2 * rate).await;
        assert_near(player.position(), 17.0, 30.0);
        assert!((mover_of(&player).energy - 70.0).abs() < 3.0, "25 a second out, and 10 in");

        let after = vitals();
        let seconds = (after.0 - before.0) as f32 / rate as f32;
        assert!(
            ((after.1 - before.1) as f32 - seconds).abs() <= 1.0
                && (after.2 - before.2 - 2.0 * seconds).abs() < 0.1
        );
    }
}

#[tokio::test(start_paused = true)]
async fn sending_inputs_faster_than_time_gains_no_distance() {
    let cluster = VIRTUAL.start(plain()).await;
    let cheat = cluster.join(at(-20.0, 30.0)).await;
    for _ in 0..100 {
        cheat.session(|session| (0..5).for_each(|_| _ = session.step(Intent::walk(EAST))));
        cheat.ticks(1).await;
    }
    // Ten seconds of walking, and at most the one second that may be saved up.
    assert!((30.0..=35.0).contains(&cheat.position().x), "{}", cheat.position());
}

#[tokio::test(start_paused = true)]
async fn a_player_who_falls_silent_in_a_jump_comes_down_and_stands_idle() {
    let cluster = VIRTUAL.start(plain()).await;
    let (jumper, watcher) = (cluster.join(at(10.0, 10.0)).await, cluster.join(at(12.0, 10.0)).await);
    let animation = || watcher.sees(jumper.id()).unwrap().pose.animation;
    for (intent, shown) in
        [(Intent::walk(EAST), 1), (Intent::walk(EAST).sprinting(), 2), (Intent::default().jumping(), 3)]
    {
        jumper.hold(intent, 3).await;
        watcher.until_seen_at(jumper.id(), jumper.position()).await;
        assert_eq!(animation(), shown);
    }
    assert!(jumper.position().y > 1.0);
    watcher.until_seen_at(jumper.id(), jumper.position().with_y(0.0)).await;
    assert_eq!(animation(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_walk_at_half_speed_is_blended_by_half() {
    let cluster = VIRTUAL.start(plain()).await;
    let (walker, watcher) = (cluster.join(at(10.0, 10.0)).await, cluster.join(at(12.0, 10.0)).await);
    walker.hold(Intent::walk(EAST / 2.0), 3).await;
    watcher.until_seen_at(walker.id(), walker.position()).await;
    assert!(watcher.sees(walker.id()).unwrap().pose.blend.abs_diff(128) <= 1);
}

#[tokio::test(start_paused = true)]
async fn steps_that_have_waited_for_over_a_second_are_not_taken() {
    let cluster = VIRTUAL.start(plain()).await;
    let ada = cluster.join(at(10.0, 10.0)).await;
    cluster.faults.on_bus(|_, _| Fate::Lose);
    (0..5).for_each(|_| _ = ada.session(|it| it.step(Intent::walk(EAST))));
    tokio::time::sleep(Duration::from_secs(2)).await;
    cluster.faults.clear();
    ada.hold(Intent::default(), 10).await;
    assert_near(ada.position(), 10.0, 10.0);
}

#[tokio::test(start_paused = true)]
async fn the_dead_neither_move_nor_act_nor_regenerate() {
    let cluster = VIRTUAL.start(plain()).await;
    let corpse = cluster.join(at(10.0, 10.0).with_health(0.0).carrying([stack("berries", 1)])).await;
    corpse.hold(Intent::walk(EAST), 30).await;
    assert_near(corpse.position(), 10.0, 10.0);
    assert_eq!(corpse.command(Action::UseItem(UseItem { slot: 0 })).await, Err(ErrorCode::Dead));
    assert_eq!(corpse.sees(corpse.id()).unwrap().health.unwrap().current, 0);
}
