//! Wandering NPCs, and regions that wake and sleep.

use std::collections::BTreeSet;

use marchland_client::Login;
use marchland_game::Game;
use marchland_protocol::EntityKind;
use marchland_space::{EntityId, Vec3Swizzles};

use crate::support::{
    cluster::VIRTUAL,
    games::{at, plain_with},
    player::Player,
};

fn pasture() -> Game {
    let sheep = r#"npcs.sheep = { name = "Sheep", leash = 15, rest_share = 0.2 }"#;
    plain_with(sheep, r#"spawners.flock = { npc = "sheep", count = 30, area.size = [10, 10] }"#)
}

fn npcs_seen_by(player: &Player) -> BTreeSet<EntityId> {
    player.session(|it| {
        it.replica().entities().filter(|it| it.kind() == EntityKind::Npc).map(|it| it.id).collect()
    })
}

#[tokio::test(start_paused = true)]
async fn npcs_wander_across_borders_within_their_leash_and_never_flicker() {
    let cluster = VIRTUAL.start(pasture()).await;
    let shepherd = cluster.join(at(1.0, 1.0)).await;
    let flock = npcs_seen_by(&shepherd);
    shepherd.ticks(400).await;

    assert_eq!((flock.len(), &flock), (30, &npcs_seen_by(&shepherd)));
    for id in flock {
        let trail = shepherd.trail_of(id);
        assert!(!shepherd.has_lost_sight_of(id));
        assert!(trail.windows(2).all(|pair| pair[0].1.distance(pair[1].1) < 0.33));
        // The spawn area, the leash, and the longest walk between two decisions.
        assert!(trail.iter().all(|(_, position)| position.xz().length() < 7.1 + 15.0 + 9.0));
    }
    assert!(cluster.saved_entities().await.iter().map(|entity| entity.handoffs).sum::<u32>() > 30);
}

#[tokio::test(start_paused = true)]
async fn an_unwatched_world_sleeps_and_wakes_with_the_same_npcs() {
    let mut cluster = VIRTUAL.start(pasture()).await;
    let shepherd = cluster.join(at(1.0, 1.0)).await;
    let (flock, token) = (npcs_seen_by(&shepherd), shepherd.token());
    shepherd.ticks(100).await;
    cluster.restart_zone_nodes().await;
    shepherd.ticks(100).await;
    assert!(shepherd.history(|history| history.vanished.is_empty()));
    shepherd.leave();

    cluster.until_every_region_sleeps().await;
    assert_eq!(cluster.saved_entities().await.len(), 30);
    assert_eq!(npcs_seen_by(&cluster.log_in(Login::token(token)).await), flock);
}

#[tokio::test(start_paused = true)]
async fn only_the_regions_that_someone_can_see_are_awake() {
    let cluster = VIRTUAL.start(plain_with("movement.speed = 50", "bounds.size = [4000, 4000]")).await;
    let awake = async || {
        BTreeSet::from_iter(cluster.world().survey().await.unwrap().awake.iter().map(|it| (it.x, it.z)))
    };
    let square = |x: i32| BTreeSet::from([(x - 1, -3), (x - 1, -2), (x, -3), (x, -2)]);
    let traveller = cluster.join(at(-800.0, -800.0)).await;
    assert_eq!(awake().await, square(-2));

    traveller.walk_to(-400.0, -800.0).await;
    traveller.ticks(200).await;
    assert_eq!(awake().await, square(-1));
}
