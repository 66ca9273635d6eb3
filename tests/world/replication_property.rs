//! Random play on a bus that loses, delays, reorders and repeats, held to the promises of replication.
//!
//! Players only ever walk eastwards, so any step west that a watcher sees is a jump back.

use std::time::Duration;

use futures_util::future::join_all;
use marchland_protocol::{EntityKind, ItemStack};
use marchland_space::{Intent, Random, Vec2, Vec3Swizzles};
use proptest::{
    collection::vec,
    prelude::*,
    test_runner::{Config, RngSeed},
};

use super::{drop_items, pick_up, start_harvest};
use crate::support::{
    cluster::VIRTUAL,
    faults::Fate,
    games::{at, plain_with, stack},
    player::Player,
    truth::check_replica,
};

/// Small chunks and regions, so that a short walk crosses many. The view reaches 96 m.
const ZONE: &str = r#"
    bounds.size = [256, 128]
    chunk_size = 16
    region_chunks = 4
    objects = ["bush"]
"#;
const VIEW_METRES: f32 = 96.0;

#[derive(Clone, Debug)]
enum Deed {
    Walk { east: f32, south: f32, steps: u32 },
    Jump,
    Drop,
    PickUp,
    Harvest,
}

#[derive(Clone, Debug)]
struct Part {
    start: (f32, f32),
    health: f32,
    deeds: Vec<Deed>,
}

fn part() -> impl Strategy<Value = Part> {
    let deed = prop_oneof![
        5 => (0.0..1.0f32, -1.0..1.0f32, 1..25u32).prop_map(|(east, south, steps)| Deed::Walk { east, south, steps }),
        1 => Just(Deed::Jump),
        2 => Just(Deed::Drop),
        1 => Just(Deed::PickUp),
        1 => Just(Deed::Harvest),
    ];
    ((-100.0..20.0f32, -8.0..8.0f32), 92.0..100.0f32, vec(deed, 4..14))
        .prop_map(|(start, health, deeds)| Part { start, health, deeds })
}

proptest! {
    #![proptest_config(Config { cases: 24, max_shrink_iters: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn replicas_never_flicker_or_leak_and_end_up_true(parts in vec(part(), 2..6), trouble in 0.0..0.4f32, laggard in -2..2, seed: u64) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
        runtime.block_on(play_and_check(&parts, trouble, laggard, Random::new(seed)));
    }
}

/// `trouble` is the share of messages that go wrong. The regions whose x is `laggard` are always heard late.
async fn play_and_check(parts: &[Part], trouble: f32, laggard: i32, mut random: Random) {
    let cluster = VIRTUAL.start(plain_with("movement.speed = 10", ZONE)).await;
    let players = join_all(parts.iter().enumerate().map(|(index, part)| {
        let diary = ItemStack { metadata: [("page".into(), secret(index))].into(), ..stack("stone", 1) };
        cluster.join(
            at(part.start.0, part.start.1).with_health(part.health).carrying([stack("wood", 50), diary]),
        )
    }));
    let players = players.await;

    cluster.faults.on_bus(move |subject, _| match (random.unit() < trouble, random.range(0..=2)) {
        _ if subject.contains(".frames.") && subject.contains(&format!(".overworld.{laggard}.")) => {
            Fate::Delay(Duration::from_millis(350))
        }
        (false, _) => Fate::Deliver,
        (true, 0) => Fate::Lose,
        (true, 1) => Fate::Repeat,
        (true, _) => Fate::Delay(Duration::from_millis(random.range(1..=400).into())),
    });
    join_all(players.iter().zip(parts).map(|(player, part)| play(player, &part.deeds))).await;
    cluster.faults.clear();
    // Time for the slowest thing to stop changing, which is health, and then to be saved.
    players[0].ticks(100).await;

    for (index, player) in players.iter().enumerate() {
        check_history(player);
        check_replica(player, &cluster).await;
        for other in 0..players.len() {
            let has_it = |message: &bytes::Bytes| String::from_utf8_lossy(message).contains(&secret(other));
            assert_eq!(player.history(|history| history.messages.iter().any(has_it)), other == index);
        }
    }
}

fn secret(player: usize) -> String {
    format!("the secret of player {player}")
}

async fn play(player: &Player, deeds: &[Deed]) {
    for deed in deeds {
        let here = player.position();
        let action = match *deed {
            Deed::Walk { east, south, steps } => {
                player.hold(Intent::walk(Vec2::new(east, south)), steps).await;
                None
            }
            Deed::Jump => {
                player.hold(Intent::walk(Vec2::X).jumping(), 3).await;
                None
            }
            Deed::Drop => Some(drop_items(0, 1)),
            Deed::PickUp => player.session(|session| {
                let mut near = session.replica().entities().filter(|it| it.position().distance(here) < 6.0);
                near.find(|it| it.kind() == EntityKind::GroundItem).map(|it| pick_up(&it.id.into()))
            }),
            Deed::Harvest => player.session(|session| {
                let (bush, _) = session.replica().objects_near(here.xz(), 6.0).next()?;
                Some(start_harvest(bush))
            }),
        };
        if let Some(action) = action {
            // It may be refused, but it is answered.
            let _ = player.command(action).await;
            player.ticks(3).await;
        }
    }
}

fn check_history(player: &Player) {
    player.history(|history| {
        assert!(history.ended.is_none(), "{:?}", history.ended);
        for (id, trail) in &history.trails {
            assert!(
                trail.is_sorted_by(|(_, before), (_, after)| before.x <= after.x),
                "{id} jumped back: {trail:?}"
            );
        }
        for (entity, from) in
            history.vanished.iter().filter(|(entity, _)| entity.kind() == EntityKind::Player)
        {
            let distance = (entity.position() - *from).xz().abs().max_element();
            assert!(distance > VIEW_METRES * 0.6, "{} vanished {distance} m away", entity.id);
        }
    });
}
