//! Clients with more to see than their line can carry.

use marchland_game::Game;
use marchland_protocol::{ErrorCode, ServerMessage};
use marchland_space::{Intent, Vec2};
use prost::Message;

use super::emit;
use crate::support::{
    cluster::VIRTUAL,
    games::{at, plain_with, scripted},
    player::Player,
};

/// Those who never rest, around (99, 99).
fn fair(count: u32, settings: &str) -> Game {
    plain_with(
        &format!("{settings}\nnpcs.dancer.leash = 5"),
        &format!(
            "spawners.fair = {{ npc = 'dancer', count = {count}, area = {{ centre = [99, 99], size = [99, 99] }} }}"
        ),
    )
}

fn message_count(player: &Player) -> usize {
    player.history(|history| history.messages.len())
}

fn bytes_since(player: &Player, message: usize) -> usize {
    player.history(|history| history.messages[message..].iter().map(|it| it.len()).sum())
}

#[tokio::test(start_paused = true)]
async fn over_its_budget_a_client_gets_the_crowd_less_often_but_its_neighbour_every_tick() {
    let cluster = VIRTUAL.start(fair(1500, "view.byte_budget = 20000")).await;
    let (watcher, neighbour, stranger) = tokio::join!(
        cluster.join(at(99.0, 99.0)),
        cluster.join(at(99.0, 98.0)),
        cluster.join(at(99.0, 125.0))
    );
    watcher.ticks(40).await;
    let (from, since, stroll) = (message_count(&watcher), watcher.tick(), Intent::walk(Vec2::X * 0.1));
    tokio::join!(neighbour.hold(stroll, 40), stranger.hold(stroll, 40));
    let per_second = bytes_since(&watcher, from) as u64 * 10 / (watcher.tick() - since);
    assert!((8000..=20_000).contains(&per_second), "{per_second}");

    let sightings =
        |other: &Player| watcher.trail_of(other.id()).iter().filter(|(tick, _)| *tick > since).count();
    let slowdown = watcher.session(|session| session.slowdown()) as usize;
    assert!(slowdown > 1 && sightings(&neighbour) >= 39 && sightings(&stranger) <= 21);
    for other in [&neighbour, &stranger] {
        watcher.until_seen_at(other.id(), other.position()).await;
    }
    assert!(watcher.history(|history| history.vanished.is_empty()));
}

#[tokio::test(start_paused = true)]
async fn a_client_that_stops_reading_has_a_bounded_backlog_and_delays_nobody() {
    let cluster = VIRTUAL.start(fair(1500, "view.rate_tiers = false")).await;
    let (slow, stuck, prompt) =
        tokio::join!(cluster.join(at(3.0, 3.0)), cluster.join(at(3.0, 3.0)), cluster.join(at(3.0, 3.0)));
    let [slow_from, stuck_from, prompt_from] = [&slow, &stuck, &prompt].map(message_count);
    slow.set_reading(false);
    stuck.set_reading(false);
    prompt.ticks(100).await;
    slow.set_reading(true);
    let present = prompt.tick();
    slow.until("the present", |session| session.tick() > present).await;

    assert!(message_count(&slow) - slow_from < 30);
    let view = |player: &Player| player.session(|it| Vec::from_iter(it.replica().entities().cloned()));
    prompt.until("the same tick", |session| session.tick() == slow.tick()).await;
    assert!(
        view(&slow) == view(&prompt) && slow.history(|history| history.vanished.is_empty()),
        "it is resynced"
    );

    prompt.ticks(72).await;
    stuck.set_reading(true);
    assert_eq!(stuck.goodbye().await, ErrorCode::TooSlow);
    assert!(bytes_since(&stuck, stuck_from) < 256 << 10);

    let messages = prompt.history(|history| history.messages[prompt_from..].to_vec());
    let updates = messages.into_iter().filter_map(|bytes| ServerMessage::decode(bytes).unwrap().update);
    let beats = Vec::from_iter(updates.map(|update| (update.tick, update.time_micros % 100_000)));
    assert!(beats.is_sorted_by(|a, b| a.0 + 1 == b.0 && b.1 < 10_000), "{beats:?}");
}

#[tokio::test(start_paused = true)]
async fn megabytes_that_appear_in_one_tick_reach_a_client_a_few_chunks_at_a_time() {
    let script = "Entity.declare('banner', 'public')
        Events.onClient('build', function()
            for index = 0, 99 do
                local position = vector.create(index % 10 * 25, 0, index // 10 * 25)
                Entity.spawn({ prop = 'flag', position = position, values = { banner = string.rep('x', 16000) } })
            end
        end)";
    let cluster = VIRTUAL.start(scripted("", script)).await;
    let ada = cluster.join(at(110.0, 110.0)).await;
    ada.command(emit("build", true)).await.unwrap();
    ada.until("every flag", |session| session.replica().entities().count() == 101).await;
    let largest = ada.history(|history| history.messages.iter().map(|it| it.len()).max().unwrap());
    assert!(largest < 600_000 && bytes_since(&ada, 0) < 1_700_000, "{largest}");
    assert!(ada.history(|history| history.vanished.is_empty()));
}

#[tokio::test(start_paused = true)]
async fn the_first_view_of_a_crowd_is_not_held_to_the_budget() {
    let long = "x".repeat(60);
    let game = fair(
        2500,
        &format!("view.byte_budget = 20000\nnpcs.dancer.name = '{long}'\nnpcs.dancer.asset = '{long}'"),
    );
    let cluster = VIRTUAL.start(game).await;
    let _early = cluster.join(at(99.0, 99.0)).await;
    let late = cluster.join(at(99.0, 99.0)).await;
    assert!(bytes_since(&late, 0) > 350_000 && message_count(&late) < 25, "{}", message_count(&late));
}
