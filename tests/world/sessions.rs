//! Logging in and out, and what a connection may say.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
    time::Duration,
};

use marchland_client::Login;
use marchland_protocol::{
    ClientMessage, Command, ErrorCode, Hello, OpenTrade, Ping, ServerMessage, command::Action,
};
use marchland_space::{Intent, Vec2};
use prost::Message;

use super::{assert_near, drop_items, move_items, pick_up};
use crate::support::games;
use crate::{
    on_both_rigs,
    support::{
        cluster::{Rig, VIRTUAL},
        faults::Fate,
        games::{at, plain, plain_with, stack},
    },
};

async fn a_token_brings_the_same_character_back(rig: Rig) {
    let cluster = rig
        .start(plain_with("players.starting_items = { wood = 120, sword = 2 }", "spawn.size = [20, 20]"))
        .await;
    let player = cluster.log_in(Login::guest(" Ægir 海 ").class("Rogue")).await;
    let bag = player.bag();
    assert_eq!(Vec::from_iter(bag.values().map(|stack| stack.quantity)), [1, 1, 99, 21]);
    assert!(bag[&0].instance.len() == 16 && bag[&0].instance != bag[&1].instance);
    player.command(move_items(0, 9)).await.unwrap();
    player.hold(Intent::walk(Vec2::ONE), 3).await;
    let before = (player.id(), player.position(), player.bag());

    let player = cluster.relog(player).await;
    assert_eq!((player.id(), player.position(), player.bag()), before);
    let description = player.sees(player.id()).unwrap().description;
    assert_eq!((&*description.name, &*description.asset), ("Ægir 海", "Rogue"));
    assert_eq!(player.command(move_items(9, 0)).await.unwrap().command, 2);
}

async fn a_second_login_replaces_the_first_and_outlasts_its_logout(rig: Rig) {
    let cluster = rig.start(plain_with("players.linger = 0", "")).await;
    let first = cluster.join(at(9.0, 9.0)).await;
    let second = cluster.log_in(Login::token(first.token())).await;
    assert_eq!(first.goodbye().await, ErrorCode::Replaced);
    drop(first);
    second.walk_to(14.0, 9.0).await;
    assert_near(second.position(), 14.0, 9.0);
}

on_both_rigs!(
    a_token_brings_the_same_character_back,
    a_second_login_replaces_the_first_and_outlasts_its_logout
);

#[tokio::test(start_paused = true)]
async fn a_bad_hello_is_refused_with_its_cause() {
    let cluster = VIRTUAL.start(games::built_in()).await;
    for (login, code) in [
        (Login::token("made up"), ErrorCode::InvalidToken),
        (Login::guest("x".repeat(33)), ErrorCode::InvalidName),
        (Login::guest("two\nlines"), ErrorCode::InvalidName),
        (Login::guest("Ada").class("Pirate"), ErrorCode::InvalidClass),
    ] {
        let player = cluster.connect();
        player.send(login.message());
        assert_eq!(player.goodbye().await, code);
    }
    assert_eq!(cluster.connect().goodbye().await, ErrorCode::Stale, "no hello at all");
}

#[tokio::test(start_paused = true)]
async fn a_message_that_breaks_the_protocol_closes_its_connection() {
    let cluster = VIRTUAL.start(plain()).await;
    let commands = |numbers: std::ops::Range<u64>, action| ClientMessage {
        commands: numbers.map(|number| Command { number, action: Some(Clone::clone(&action)) }).collect(),
        ..ClientMessage::default()
    };
    for (message, code) in [
        (Login::guest("Again").message(), ErrorCode::OutOfOrder),
        (commands(2..3, drop_items(0, 1)), ErrorCode::OutOfOrder),
        (commands(1..34, drop_items(0, 1)), ErrorCode::LimitExceeded),
        (commands(1..2, pick_up(&"short".into())), ErrorCode::Malformed),
        (commands(1..2, Action::OpenTrade(OpenTrade { target: vec![0; 999].into() })), ErrorCode::Malformed),
    ] {
        let player = cluster.join(at(9.0, 9.0)).await;
        player.send(message);
        assert_eq!(player.goodbye().await, code);
    }
    let hasty = cluster.connect();
    hasty.send(commands(1..2, drop_items(0, 1)));
    assert_eq!(hasty.goodbye().await, ErrorCode::OutOfOrder);
}

#[tokio::test(start_paused = true)]
async fn a_ping_is_answered_with_the_clock_that_ticks_are_counted_by() {
    let cluster = VIRTUAL.start(plain()).await;
    let player = cluster.join(at(9.0, 9.0)).await;
    player.send(ClientMessage { ping: Some(Ping { echo: 77 }), ..ClientMessage::default() });
    let pong = player
        .find("a pong", |history| ServerMessage::decode(history.messages.last()?.clone()).unwrap().pong)
        .await;
    assert_eq!((pong.echo, pong.time_micros / 100_000), (77, player.tick()));
}

#[tokio::test(start_paused = true)]
async fn a_silent_player_goes_stale_and_is_saved_while_an_idle_one_stays() {
    let cluster = VIRTUAL.start(plain_with("players.stale_timeout = 8", "")).await;
    let (silent, idle) =
        (cluster.join(at(9.0, 9.0).carrying([stack("wood", 3)])).await, cluster.join(at(-9.0, 9.0)).await);
    silent.walk_to(11.0, 9.0).await;
    // The SDK answers what it reads, so a client that reads nothing says nothing.
    silent.set_reading(false);
    let (id, since) = (silent.id(), idle.tick());
    idle.until("the character to leave", |session| session.replica().entity(id).is_none()).await;
    assert!((78..=82).contains(&(idle.tick() - since)));
    silent.set_reading(true);
    assert_eq!(silent.goodbye().await, ErrorCode::Stale);

    idle.ticks(200).await;
    let back = cluster.log_in(Login::token(silent.token())).await;
    assert_near(back.position(), 11.0, 9.0);
    assert_eq!(back.count("wood"), 3);
}

#[tokio::test(start_paused = true)]
async fn a_character_lingers_after_a_broken_connection_but_not_after_a_goodbye() {
    let cluster = VIRTUAL.start(plain()).await;
    let watcher = cluster.join(at(-9.0, 9.0)).await;
    let (broken, polite) = (cluster.join(at(9.0, 9.0)).await, cluster.join(at(9.0, 9.0)).await);
    let (broken_id, polite_id, since) = (broken.id(), polite.id(), watcher.tick());
    drop(broken);
    polite.leave();
    for (id, ticks) in [(polite_id, 1..=2), (broken_id, 49..=52)] {
        watcher.until("a character to leave", |session| session.replica().entity(id).is_none()).await;
        assert!(ticks.contains(&(watcher.tick() - since)));
    }
}

#[tokio::test(start_paused = true)]
async fn a_character_lingers_if_a_resume_breaks_before_the_store_has_answered() {
    let cluster = VIRTUAL.start(plain()).await;
    let (watcher, ada) = (cluster.join(at(-9.0, 9.0)).await, cluster.join(at(9.0, 9.0)).await);
    let resume_token = ada.session(|session| session.welcome().resume_token.clone());
    cluster.faults.on_reads(|_| Duration::from_millis(300));
    let broken = cluster.connect();
    broken.send(Hello { resume_token, ..Hello::default() }.into());
    watcher.ticks(1).await;
    drop(broken);

    let since = watcher.tick();
    watcher.until("the character to leave", |session| session.replica().entity(ada.id()).is_none()).await;
    assert!(watcher.tick() - since >= 50);
}

#[tokio::test(start_paused = true)]
async fn a_login_that_nobody_waits_for_leaves_no_character_behind() {
    let cluster = VIRTUAL.start(plain()).await;
    let hasty = cluster.connect();
    hasty.send(Login::token(cluster.plant(at(9.0, 9.0)).await).message());
    hasty.leave();
    tokio::time::sleep(Duration::from_secs(1)).await;
    cluster.until_every_region_sleeps().await;
    assert_eq!(cluster.saved_entities().await, []);
}

#[tokio::test(start_paused = true)]
async fn a_late_answer_that_the_character_was_offline_does_not_end_its_new_session() {
    let cluster = VIRTUAL.start(plain()).await;
    // The login is slow enough for the gateway to ask where the character is, and that answer is slower.
    cluster.faults.on_commits(|_| Fate::Delay(Duration::from_secs(1)));
    let asked = Arc::new(AtomicU32::new(0));
    cluster.faults.on_reads({
        let asked = Arc::clone(&asked);
        move |queries| {
            let is_a_locate = queries.len() == 3 && format!("{queries:?}").contains("accounts");
            if is_a_locate && asked.fetch_add(1, Relaxed) > 0 {
                Duration::from_secs(5)
            } else {
                Duration::ZERO
            }
        }
    });
    cluster.join(at(9.0, 9.0)).await.ticks(100).await;
    assert!(asked.load(Relaxed) > 1, "no answer was late");
}

#[tokio::test(start_paused = true)]
async fn a_login_whose_region_or_view_never_loads_is_told_to_retry() {
    for silent in ["frames.overworld.0.0", "frames.overworld.-1.0"] {
        let cluster = VIRTUAL.start(plain()).await;
        cluster
            .faults
            .on_bus(move |subject, _| if subject.ends_with(silent) { Fate::Lose } else { Fate::Deliver });
        let player = cluster.connect();
        player.send(Login::token(cluster.plant(at(9.0, 9.0)).await).message());
        assert_eq!(player.goodbye().await, ErrorCode::Unavailable);
    }
}
