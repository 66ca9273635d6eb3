//! A service that cannot work leaves its work to one that can. Times are virtual, and so exact.

use std::{sync::Arc, time::Duration};

use marchland_durability::{Timekeeper, WorldStore};
use marchland_protocol::ErrorCode;
use marchland_space::Intent;
use tokio::time::Instant;

use super::{emit, move_items};
use crate::{
    on_both_rigs,
    support::{
        cluster::{Rig, Service, VIRTUAL},
        eventually,
        faults::{Fate, Trouble},
        games::{at, plain, scripted, stack},
        player::Player,
    },
};

const FINE: Trouble = Trouble {
    paused: false,
    cut_from_bus: false,
    cut_from_store: false,
    refused_writes: false,
    clock_skew_millis: 0,
};
const TROUBLES: [Trouble; 3] = [
    Trouble { cut_from_bus: true, ..FINE },
    Trouble { cut_from_store: true, ..FINE },
    Trouble { refused_writes: true, ..FINE },
];

/// Tries until a move in its bag has been saved.
async fn until_it_can_save(player: &Player) {
    let slot = *player.bag().keys().next().unwrap();
    eventually("a commit", async || player.command(move_items(slot, slot + 1)).await.ok()).await;
}

#[tokio::test(start_paused = true)]
async fn a_zone_node_that_alone_cannot_work_loses_its_regions_within_five_seconds() {
    for trouble in TROUBLES {
        let cluster = VIRTUAL.start(plain()).await;
        let ada = cluster.join(at(9.0, 9.0).carrying([stack("wood", 1)])).await;
        cluster.wire(cluster.owner_at(9.0, 9.0).await).set(trouble);
        let since = Instant::now();
        until_it_can_save(&ada).await;
        assert!(since.elapsed() < Duration::from_secs(5), "{:?}", since.elapsed());
    }
}

#[tokio::test(start_paused = true)]
async fn a_gateway_that_alone_cannot_work_sends_its_players_to_another_within_five_seconds() {
    for trouble in TROUBLES {
        let cluster = VIRTUAL.start(plain()).await;
        let mut ada = cluster.join(at(9.0, 9.0).carrying([stack("wood", 1)])).await;
        cluster.wire(cluster.running(Service::Gateway)[0]).set(trouble);
        let since = Instant::now();
        let reason = ada.reason_for_goodbye().await;
        assert!(reason.code() == ErrorCode::Unavailable && reason.retryable, "{reason:?}");
        cluster.resume(&mut ada);
        until_it_can_save(&ada).await;
        assert!(since.elapsed() < Duration::from_secs(5), "{:?}", since.elapsed());
    }
}

#[tokio::test(start_paused = true)]
async fn the_characters_of_a_dead_gateway_leave_at_most_five_seconds_after_their_linger() {
    let mut cluster = VIRTUAL.start(plain()).await;
    let (ada, since) = (cluster.join(at(9.0, 9.0)).await.id(), Instant::now());
    cluster.crash(cluster.running(Service::Gateway)[0]);
    cluster.offline_record(ada).await;
    assert!((5..10).contains(&since.elapsed().as_secs()), "{:?}", since.elapsed());
}

#[tokio::test(start_paused = true)]
async fn setting_the_stores_clock_back_disturbs_neither_play_nor_a_failover() {
    let mut cluster = VIRTUAL.start(plain()).await;
    let ada = cluster.join(at(9.0, 9.0).carrying([stack("wood", 1)])).await;
    cluster.faults.step_the_stores_clock(-60_000);
    let since = Instant::now();
    ada.hold(Intent::default(), 30).await;
    assert!(since.elapsed() < Duration::from_millis(3500), "{:?}", since.elapsed());

    cluster.start(Service::Zone);
    cluster.crash(cluster.owner_at(9.0, 9.0).await);
    let since = Instant::now();
    until_it_can_save(&ada).await;
    assert!(since.elapsed() < Duration::from_secs(4), "{:?}", since.elapsed());
}

#[tokio::test(start_paused = true)]
async fn a_process_that_starts_just_after_the_stores_clock_is_set_back_has_the_worlds_time() {
    let cluster = VIRTUAL.start(plain()).await;
    cluster.join(at(9.0, 9.0)).await.ticks(50).await;
    let before = cluster.world().now().await.unwrap();
    cluster.faults.step_the_stores_clock(-3_600_000);
    let store = WorldStore::new(Arc::new(cluster.faulty(&cluster.store, &Default::default())));
    for now in [store.now().await.unwrap(), Timekeeper::start(store).clock().await.now()] {
        assert!(before - now < Duration::from_secs(3), "{:?}", before - now);
    }
}

async fn the_worlds_time_goes_on_when_the_stores_clock_is_set_back_and_then_right(rig: Rig) {
    const HOUR: i64 = 3_600_000;
    let cluster = rig.start(plain()).await;
    let ada = cluster.join(at(9.0, 9.0)).await;
    for millis in [-HOUR, HOUR] {
        let before = ada.session(|it| it.tick());
        cluster.faults.step_the_stores_clock(millis);
        ada.hold(Intent::default(), 20).await;
        let ticks = ada.session(|it| it.tick()) - before;
        assert!(ticks < 3000, "{ticks} ticks have passed");
    }
}

on_both_rigs!(the_worlds_time_goes_on_when_the_stores_clock_is_set_back_and_then_right);

#[tokio::test(start_paused = true)]
async fn a_hang_is_not_blamed_on_a_handler_that_has_ended() {
    let script = "Timer.on('count', function(it) it:add('count', 1) end)
        Events.onClient('start', function(player) Timer.interval(player.character, 'count', 0.1) end)
        Events.onClient('collect', function(player)
            assert(player.character:get('count'))
            player.character:set('count', nil)
        end)";
    let cluster = VIRTUAL.start(scripted("", script)).await;
    let ada = cluster.join(at(9.0, 9.0)).await;
    ada.command(emit("start", true)).await.unwrap();
    ada.ticks(5).await;
    cluster.faults.hang_regions(4);
    for _ in 0..3 {
        ada.hold(Intent::default(), 5).await;
        ada.command(emit("collect", true)).await.unwrap();
    }
}

#[tokio::test(start_paused = true)]
async fn a_region_that_hangs_is_loaded_again_and_its_command_takes_effect_once() {
    let cluster = VIRTUAL.start(plain()).await;
    let ada = cluster.join(at(9.0, 9.0).carrying([stack("wood", 1)])).await;
    let (command, since) = (ada.issue(move_items(0, 1)), Instant::now());
    cluster.faults.hang_regions(4);
    ada.result_of(command).await.unwrap();
    assert!((3..5).contains(&since.elapsed().as_secs()), "{:?}", since.elapsed());
    assert_eq!(ada.bag(), [(1, stack("wood", 1))].into());
}

#[tokio::test(start_paused = true)]
async fn a_command_that_keeps_crashing_its_region_is_refused_and_those_beside_it_are_not() {
    let script = "Entity.declare('mood', 'public')
        Events.onClient('feel', function(player, mood) player.character:set('mood', mood) end)";
    let cluster = VIRTUAL.start(scripted("", script)).await;
    let (ada, eve) = (cluster.join(at(9.0, 9.0)).await, cluster.join(at(9.0, 9.0)).await);
    let shows_the_curse = |subject: &str, payload: &[u8]| {
        subject.contains("frames") && payload.windows(6).any(|it| it == b"CURSED")
    };
    cluster.faults.on_bus(
        move |subject, payload| if shows_the_curse(subject, payload) { Fate::Panic } else { Fate::Deliver },
    );

    let (innocent, guilty) = (ada.issue(emit("feel", "fine")), eve.issue(emit("feel", "CURSED")));
    assert_eq!(eve.result_of(guilty).await.err(), Some(ErrorCode::ScriptFailed));
    ada.result_of(innocent).await.unwrap();
    assert_eq!(eve.command(emit("feel", "CURSED")).await.err(), Some(ErrorCode::ScriptFailed));
    eve.ticks(600).await;
    eve.command(emit("feel", "sorry")).await.unwrap();
}
