//! What a client is told when it asks for too much, and that others go on as before.

use std::time::Duration;

use marchland_client::Login;
use marchland_gateway::Limits;
use marchland_protocol::{ChatChannel, ClientMessage, ErrorCode, ScriptEvent, Value, command::Action};
use marchland_space::Intent;

use super::move_items;
use crate::support::{
    cluster::{Cluster, VIRTUAL},
    games::{at, plain, plain_with, scripted, stack},
    player::Player,
};

async fn log_in_from(cluster: &Cluster, ip: &str) -> Player {
    let player = cluster.connect_from(ip);
    player.send(Login::guest("").message());
    player.until("the whole view", |session| session.is_ready()).await;
    player
}

/// Returns how long it is told to wait.
async fn turned_away(player: Player, code: ErrorCode, rule: &str) -> Duration {
    let reason = player.reason_for_goodbye().await;
    assert!(reason.code() == code && reason.message.contains(rule) && reason.retry_after > 0.0, "{reason:?}");
    Duration::from_secs_f32(reason.retry_after)
}

#[tokio::test(start_paused = true)]
async fn a_full_gateway_and_a_crowded_address_say_when_to_retry_and_loopback_is_never_crowded() {
    let cluster = VIRTUAL
        .start_with(plain(), Limits { connections: 5, connections_per_address: 2, ..Limits::DEFAULT })
        .await;
    let mut players =
        vec![log_in_from(&cluster, "203.0.113.1").await, log_in_from(&cluster, "203.0.113.1").await];
    turned_away(cluster.connect_from("203.0.113.1"), ErrorCode::LimitExceeded, "2 connections").await;
    for _ in 0..3 {
        players.push(log_in_from(&cluster, "127.0.0.1").await);
    }
    turned_away(cluster.connect_from("203.0.113.2"), ErrorCode::Full, "full").await;
    players.remove(0).leave();
    players[0].ticks(1).await;
    log_in_from(&cluster, "203.0.113.1").await;
}

#[tokio::test(start_paused = true)]
async fn an_address_that_logs_in_too_often_gets_in_after_the_time_it_is_told() {
    let cluster = VIRTUAL.start_with(plain(), Limits { logins_per_minute: 3, ..Limits::DEFAULT }).await;
    for _ in 0..3 {
        log_in_from(&cluster, "2001:db8::1").await.leave();
    }
    let wait =
        turned_away(cluster.connect_from("2001:db8::2"), ErrorCode::LimitExceeded, "3 times a minute").await;
    let other = log_in_from(&cluster, "203.0.113.2").await;
    other.ticks((wait.as_secs_f32() * 10.0).ceil() as u64).await;
    log_in_from(&cluster, "2001:db8::1").await;
}

#[tokio::test(start_paused = true)]
async fn an_address_makes_only_so_many_guests_and_those_it_has_still_get_in() {
    let cluster = VIRTUAL.start_with(plain(), Limits { guests_per_hour: 1, ..Limits::DEFAULT }).await;
    let token = log_in_from(&cluster, "203.0.113.1").await.token();
    let [second, first_again] = [Login::guest(""), Login::token(token)].map(|login| {
        let player = cluster.connect_from("203.0.113.1");
        player.send(login.message());
        player
    });
    turned_away(second, ErrorCode::LimitExceeded, "1 guests an hour").await;
    first_again.until("the whole view", |session| session.is_ready()).await;
}

#[tokio::test(start_paused = true)]
async fn a_flood_of_messages_or_inputs_is_closed_and_a_backlog_of_some_seconds_is_not() {
    let cluster = VIRTUAL.start(plain()).await;
    let steps = |count| ClientMessage {
        inputs: (1..=count).map(|sequence| Intent::default().into_input(sequence)).collect(),
        ..ClientMessage::default()
    };
    let lagged = cluster.join(at(9.0, 9.0)).await;
    for (message, times, rule) in [(steps(0), 500, "90 messages"), (steps(100), 3, "50 inputs")] {
        let flooder = cluster.join(at(9.0, 9.0)).await;
        (0..times).for_each(|_| flooder.send(message.clone()));
        turned_away(flooder, ErrorCode::LimitExceeded, rule).await;
    }
    (0..100).for_each(|_| _ = lagged.session(|session| session.step(Intent::default())));
    lagged.until("the last step", |session| session.own().input_ack == 100).await;
}

#[tokio::test(start_paused = true)]
async fn commands_and_chat_past_their_rates_are_refused_and_the_session_goes_on() {
    let game = plain_with("chat = { burst = 2, interval = 3 }", "");
    let cluster = VIRTUAL.start_with(game, Limits { commands_per_second: 1, ..Limits::DEFAULT }).await;
    let player = cluster.join(at(9.0, 9.0).carrying([stack("wood", 1)])).await;
    let refusal = async |command| player.result_of(command).await.err();
    let moves = [0, 1, 2, 3, 4, 5].map(|slot| player.issue(move_items(slot, slot + 1)));
    assert_eq!((refusal(moves[4]).await, refusal(moves[5]).await), (None, Some(ErrorCode::LimitExceeded)));
    assert!(player.bag().contains_key(&5));

    player.ticks(50).await;
    let say = || player.session(|session| session.say(ChatChannel::Near, "hello"));
    let lines = [say(), say(), say()];
    assert_eq!((refusal(lines[1]).await, refusal(lines[2]).await), (None, Some(ErrorCode::CoolingDown)));
    player.ticks(30).await;
    assert_eq!(refusal(say()).await, None);
}

#[tokio::test(start_paused = true)]
async fn a_value_that_is_too_deep_or_too_large_is_refused() {
    let limits = Limits { value_bytes: 100, value_depth: 2, ..Limits::DEFAULT };
    let cluster = VIRTUAL.start_with(scripted("", "Events.onClient('note', function() end)"), limits).await;
    let player = cluster.join(at(9.0, 9.0)).await;
    let nested = |depth| (0..depth).fold(Value::from("core"), |inner, _| Value::list([inner]));
    for (data, is_fit) in [(nested(3), false), ("x".repeat(101).as_str().into(), false), (nested(2), true)] {
        let result = player.command(Action::Emit(ScriptEvent::new("note", data))).await;
        assert_eq!(result.is_ok(), is_fit, "{result:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn logging_in_and_answering_pings_have_as_long_as_is_set() {
    let limits = Limits {
        login_timeout: Duration::from_secs(2),
        idle_timeout: Duration::from_secs(3),
        ..Limits::DEFAULT
    };
    let cluster = VIRTUAL.start_with(plain(), limits).await;
    let (clock, deaf) = (cluster.join(at(9.0, 9.0)).await, cluster.join(at(9.0, 9.0)).await);
    let since = clock.tick();
    deaf.set_reading(false);
    assert_eq!(cluster.connect().goodbye().await, ErrorCode::Stale);
    assert!((19..=22).contains(&(clock.tick() - since)));
    clock.ticks(35).await;
    deaf.set_reading(true);
    assert_eq!(deaf.goodbye().await, ErrorCode::TooSlow);
}
