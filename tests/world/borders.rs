//! Crossing from region to region, and from node to node.

use std::{
    collections::BTreeSet,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
    time::Duration,
};

use marchland_cluster_proto::{Envelope, Frame, envelope::Body};
use marchland_protocol::ItemStack;
use marchland_space::{Intent, Vec2};
use marchland_store::Outcome;
use prost::Message;

use super::{TWO_REGIONS, assert_near, drop_items};
use crate::{
    on_both_rigs,
    support::{
        cluster::{Rig, VIRTUAL},
        faults::Fate,
        games::{at, plain, plain_with, stack},
    },
};

const EAST: Vec2 = Vec2::X;

async fn a_lap_through_four_regions_on_two_nodes_loses_no_distance(rig: Rig) {
    let cluster = rig.start(plain_with("movement.speed = 10", "")).await;
    let (runner, watcher) = (cluster.join(at(-5.0, -5.0)).await, cluster.join(at(20.0, 20.0)).await);
    for (x, z) in [(5.0, -5.0), (5.0, 5.0), (-5.0, 5.0), (-5.0, -5.0)] {
        runner.walk_to(x, z).await;
        assert_near(runner.position(), x, z);
    }
    watcher.until_seen_at(runner.id(), runner.position()).await;
    runner.until("the fourth hand-off", |session| session.own().handoffs == 4).await;
    assert!(!watcher.has_lost_sight_of(runner.id()) && !runner.has_lost_sight_of(runner.id()));
    let owners = cluster.world().survey().await.unwrap().owners;
    assert_eq!(BTreeSet::from_iter(owners.values().map(|owner| &owner.node)).len(), 2);
}

async fn odd_health_a_cooldown_script_values_and_a_full_bag_all_cross(rig: Rig) {
    let settings = "players.health = { max = 100, regen = 0 }\nmovement.jump_cooldown = 60";
    let cluster = rig.start(plain_with(settings, "")).await;
    let heirloom = ItemStack {
        instance: vec![9; 16].into(),
        metadata: [("maker".into(), "Åsa".into())].into(),
        ..stack("sword", 1)
    };
    let bag = [heirloom, stack("no longer in the game", 500)].into_iter().chain(vec![stack("stone", 99); 38]);
    let mut character = at(-2.0, -20.0).carrying(bag).with_health(37.25);
    character.entity.fields.insert("value:quest".into(), "half done".into());
    let (runner, watcher) = (cluster.join(character.clone()).await, cluster.join(at(9.0, -20.0)).await);

    runner.hold(Intent::walk(EAST).jumping(), 20).await;
    assert_near(runner.position(), 8.0, -20.0);
    let cooldown = runner.session(|session| session.own().motion.unwrap().jump_cooldown);
    assert!((cooldown - 58.1).abs() < 0.01, "{cooldown}");
    watcher.until_seen_at(runner.id(), runner.position()).await;
    assert_eq!(watcher.sees(runner.id()).unwrap().health.unwrap().current, 38);
    assert!(!watcher.has_lost_sight_of(runner.id()));
    assert_eq!((runner.handoffs(), runner.bag().len()), (1, 40));

    let id = runner.id();
    runner.leave();
    let saved = cluster.offline_record(id).await;
    assert_eq!(
        (crate::support::games::component(&saved, "health"), saved.containers, saved.fields),
        (Some(37.25), character.entity.containers, character.entity.fields)
    );
}

async fn pacing_on_a_border_causes_no_handoffs_and_no_keyframes(rig: Rig) {
    // From here, the regions beyond x = 400 are just out of range at one end of the pacing, and just in at the other.
    let cluster =
        rig.start(plain_with("view.distance = 6\nmovement.speed = 15", "bounds.size = [1600, 100]")).await;
    let (on_border, at_edge_of_range) =
        (cluster.join(at(-3.0, 10.0)).await, cluster.join(at(23.0, 10.0)).await);
    // Lets the keyframes that the logins asked for go by.
    on_border.ticks(5).await;
    let keyframes = Arc::new(AtomicU32::new(0));
    cluster.faults.on_bus({
        let keyframes = Arc::clone(&keyframes);
        move |_, payload| {
            if let Some(Body::FramePage(page)) = Envelope::decode(payload.clone()).unwrap().body {
                // A load's first frame is always one.
                keyframes.fetch_add(
                    (page.sequence > 1 && Frame::decode(page.data).unwrap().keyframe).into(),
                    Relaxed,
                );
            }
            Fate::Deliver
        }
    });
    for side in [1.0, -1.0].repeat(4) {
        tokio::join!(on_border.walk_to(3.0 * side, 10.0), at_edge_of_range.walk_to(20.0 - 3.0 * side, 10.0));
    }
    assert_eq!((on_border.handoffs(), keyframes.load(Relaxed)), (0, 0));
}

async fn commands_in_the_middle_of_a_slow_handoff_take_effect_once(rig: Rig) {
    let cluster = rig.start(plain()).await;
    let runner = cluster.join(at(1.0, -20.0).carrying([stack("wood", 99)])).await;
    // The letter takes ticks to land, its first answer is lost, and all that is sent to regions comes twice.
    let mut tries = 0;
    cluster.faults.on_commits(move |_| {
        tries += 1;
        if tries % 2 == 0 { Fate::Repeat } else { Fate::Delay(Duration::from_millis(150)) }
    });
    cluster
        .faults
        .on_bus(|subject, _| if subject.contains(".inbox.") { Fate::Repeat } else { Fate::Deliver });

    let mut commands = Vec::new();
    while runner.handoffs() == 0 || runner.position().x > -6.0 {
        commands.push(runner.issue(drop_items(0, 1)));
        runner.session(|session| session.step(Intent::walk(-EAST)));
        runner.ticks(1).await;
    }
    for &command in &commands {
        runner.result_of(command).await.unwrap();
    }
    assert_eq!(runner.count("wood") as usize, 99 - commands.len());
    assert_eq!(runner.history(|history| history.notices.len()), commands.len());
    runner.until("every drop", |session| session.replica().entities().count() == 1 + commands.len()).await;
}

async fn a_slow_save_that_lands_after_the_player_has_moved_on_changes_nothing(rig: Rig) {
    let mut cluster = rig.start(plain_with("movement.speed = 10", TWO_REGIONS)).await;
    let runner = cluster.join(at(-12.0, 20.0).carrying([stack("wood", 10)])).await;
    cluster.until_the_border_parts_two_nodes().await;
    // Every other try of a commit times out, and is still on its way.
    let delayed = Arc::new(Mutex::new(Vec::new()));
    cluster.faults.on_commits({
        let (delayed, mut tries) = (Arc::clone(&delayed), 0);
        move |batch| {
            tries += 1;
            delayed.lock().unwrap().push(batch.clone());
            if tries % 2 == 1 { Fate::Lose } else { Fate::Deliver }
        }
    });
    runner.walk_to(10.0, 20.0).await;
    runner.command(drop_items(0, 4)).await.unwrap();
    cluster.faults.clear();

    // Late within the same load, and later still, after the regions have been loaded again.
    let delayed = std::mem::take(&mut *delayed.lock().unwrap());
    let saves = Vec::from_iter(
        delayed.iter().filter(|batch| format!("{batch:?}").contains("records:overworld.-1.0")),
    );
    assert!(saves.len() >= 2);
    for _ in 0..2 {
        for save in &saves {
            assert!(matches!(cluster.store.write(save).await.unwrap(), Outcome::Refused(_)));
        }
        cluster.restart_zone_nodes().await;
    }
    let runner = cluster.relog(runner).await;
    assert_near(runner.position(), 10.0, 20.0);
    assert_eq!(runner.count("wood"), 6);
    assert_eq!(cluster.saved_entities().await.len(), 2, "the character, once, and what it dropped");
}

on_both_rigs!(
    a_lap_through_four_regions_on_two_nodes_loses_no_distance,
    odd_health_a_cooldown_script_values_and_a_full_bag_all_cross,
    pacing_on_a_border_causes_no_handoffs_and_no_keyframes,
    commands_in_the_middle_of_a_slow_handoff_take_effect_once,
    a_slow_save_that_lands_after_the_player_has_moved_on_changes_nothing,
);

#[tokio::test(start_paused = true)]
async fn a_watcher_sees_even_strides_across_a_handoff() {
    let cluster = VIRTUAL.start(plain()).await;
    let (runner, watcher) = (cluster.join(at(-5.0, 10.0)).await, cluster.join(at(0.0, 12.0)).await);
    runner.hold(Intent::walk(EAST), 40).await;
    let trail = watcher.trail_of(runner.id());
    let strides = Vec::from_iter(
        trail[1..=40].windows(2).map(|pair| (pair[1].0 - pair[0].0, pair[1].1.x - pair[0].1.x)),
    );
    assert_eq!((strides, runner.handoffs()), (vec![(1, 0.5); 39], 1));
}

#[tokio::test(start_paused = true)]
async fn a_letter_whose_copy_is_lost_arrives_by_the_mailbox() {
    let cluster = VIRTUAL.start(plain()).await;
    cluster.faults.on_bus(|_, payload| match Envelope::decode(payload.clone()).unwrap().body {
        Some(Body::Mail(_)) => Fate::Lose,
        _ => Fate::Deliver,
    });
    let runner = cluster.join(at(-5.0, 10.0)).await;
    runner.walk_to(15.0, 10.0).await;
    assert_near(runner.position(), 15.0, 10.0);
    assert!(runner.handoffs() == 1 && !runner.has_lost_sight_of(runner.id()));
}

#[tokio::test(start_paused = true)]
async fn with_the_store_away_a_mover_stops_at_the_ghost_margin() {
    let cluster = VIRTUAL.start(plain()).await;
    let runner = cluster.join(at(-20.0, 10.0)).await;
    cluster.faults.on_commits(|_| Fate::Lose);
    runner.hold(Intent::walk(EAST), 150).await;
    assert_near(runner.position(), 31.6, 10.0);

    cluster.faults.clear();
    runner.until("the hand-off", |session| session.own().handoffs == 1).await;
    runner.walk_to(40.0, 10.0).await;
    assert_near(runner.position(), 40.0, 10.0);
}

#[tokio::test(start_paused = true)]
async fn an_entity_stays_in_view_however_long_its_handoff_takes_to_commit() {
    let cluster = VIRTUAL.start(plain()).await;
    let (runner, watcher) = (cluster.join(at(-1.0, 10.0)).await, cluster.join(at(9.0, 10.0)).await);
    runner.walk_to(3.9, 10.0).await;
    cluster.faults.on_commits(|_| Fate::Lose);
    runner.hold(Intent::walk(EAST), 1).await;
    runner.ticks(200).await;
    assert_eq!(runner.handoffs(), 0, "it is still inside the letter");

    cluster.faults.clear();
    runner.until("the hand-off", |session| session.own().handoffs == 1).await;
    assert!(!watcher.has_lost_sight_of(runner.id()) && !runner.has_lost_sight_of(runner.id()));
}
