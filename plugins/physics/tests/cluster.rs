//! Bodies across nodes, and physics services that come and go.

use std::time::Duration;

use marchland_game::Game;
use marchland_space::{EntityId, Intent, Vec2, Vec3Swizzles};

use super::TWO_REGIONS;
use crate::{
    on_both_rigs,
    support::{
        cluster::Rig,
        games::{at, plain_with},
        patiently,
        player::Player,
    },
};

fn yard() -> Game {
    plain_with(
        "bodies.crate = {}",
        &format!("{TWO_REGIONS}\nspawners.s = {{ body = 'crate', at = [-3, 20] }}"),
    )
}

/// Keeps getting behind the crate, so it does not matter if a step goes through it while physics is late.
async fn push_east(player: &Player, body: EntityId, x: f32) {
    let push = async {
        let place = || player.sees(body).expect("the crate is in view").position();
        while place().x < x {
            let way = (place() - player.position()).xz();
            let direction = if way.x < 0.5 { way - Vec2::X * 3.0 } else { Vec2::new(1.0, way.y) };
            player.hold(Intent::walk(direction), if way.x < 0.5 { 4 } else { 2 }).await;
        }
    };
    patiently("the crate to get there", push).await;
}

async fn a_pushed_crate_crosses_to_another_node_and_is_still_there_after_a_restart(rig: Rig) {
    let mut cluster = rig.start(yard()).await;
    let (ada, watcher) = (cluster.join(at(-6.0, 20.0)).await, cluster.join(at(0.0, 60.0)).await);
    cluster.until_the_border_parts_two_nodes().await;
    let body = ada.spot("crate").await;
    push_east(&ada, body, 8.0).await;

    cluster.restart_zone_nodes().await;
    ada.walk_to(ada.position().x, 30.0).await;
    let saved =
        cluster.saved_entities().await.into_iter().find(|it| it.components.contains_key("spawner")).unwrap();
    assert!(
        saved.handoffs >= 1
            && saved.position.unwrap().x > 7.0
            && (0.4..0.8).contains(&saved.position.unwrap().y),
        "{saved:?}"
    );
    assert!(!watcher.has_lost_sight_of(body) && watcher.sees(body).unwrap().position().x > 7.0);
}

on_both_rigs!(a_pushed_crate_crosses_to_another_node_and_is_still_there_after_a_restart);

async fn physics_that_is_far_away_still_moves_bodies(rig: Rig) {
    for (tick_rate, millis) in [(10, 50), (30, 50), (60, 50), (10, 150)] {
        let mut game = yard();
        game.tick_rate = tick_rate;
        let cluster = rig.start(game).await;
        cluster.faults.set_physics_delay(Duration::from_millis(millis));
        let ada = cluster.join(at(-6.0, 20.0)).await;
        push_east(&ada, ada.spot("crate").await, 7.0).await;
    }
}

on_both_rigs!(physics_that_is_far_away_still_moves_bodies);

#[tokio::test]
async fn either_physics_service_can_be_lost_and_the_other_takes_its_scenes() {
    for lost in [0, 1] {
        let mut cluster = Rig::Real.start(yard()).await;
        let ada = cluster.join(at(-6.0, 20.0)).await;
        let body = ada.spot("crate").await;
        push_east(&ada, body, -2.0).await;
        cluster.physics_servers.remove(lost);
        push_east(&ada, body, 7.0).await;
    }
}
