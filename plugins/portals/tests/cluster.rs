//! Portals and instances, as players and their gateways go through them.

use marchland_client::Login;
use marchland_game::Game;
use marchland_protocol::EventKind;
use marchland_space::{Land, RegionId, Vec2};
use marchland_store::Query;

use super::{TWO_REGIONS, drop_items};
use crate::{
    on_both_rigs,
    support::{
        cluster::{Rig, Service, VIRTUAL},
        eventually,
        games::{at, plain_with, stack},
    },
};

fn barrow() -> Game {
    let zones = "portals.barrow = { name = 'The Barrow', at = [0.5, 20], to = 'crypt' }
        [zones.crypt]
        bounds.size = [60, 60]
        terrain = { amplitude = 0, resolution = 1 }
        spawn = { centre = [0, 10], size = [0, 0] }
        instances = { gather_time = 600, party_size = 2, close_after = 1 }
        portals.stairs.at = [0, 14]
        solids.tomb = { at = [9, 9], shape = { width = 2, depth = 3, height = 1 } }
        spawners.s = { npc = 'ghoul', at = [2, 10], respawn_time = inf }";
    plain_with(
        "npcs.ghoul = { behaviour = 'idle', interruptible = false, health = { max = 100, regen = 0 } }",
        &format!("{TWO_REGIONS}\n{zones}"),
    )
}

async fn a_party_enters_an_instance_and_comes_back(rig: Rig) {
    let cluster = rig.start(barrow()).await;
    let ada = cluster.join(at(-3.0, 20.0).carrying([stack("wood", 9)])).await;
    let (bo, stranger) = (cluster.join(at(4.0, 20.0)).await, cluster.join(at(0.5, 24.0)).await);
    cluster.until_the_border_parts_two_nodes().await;
    assert_eq!(ada.session(|session| session.zone().portals[0].name.clone()), "The Barrow");

    tokio::join!(ada.walk_through_portal(0.5, 20.0), bo.walk_through_portal(0.5, 20.0));
    let party = [ada.id(), bo.id()];
    stranger.until("the party to go", |it| party.iter().all(|&id| it.replica().entity(id).is_none())).await;
    stranger.walk_through_portal(0.5, 20.0).await;
    assert!(
        ada.zone() == bo.zone() && ada.zone() != stranger.zone() && ada.zone().name == stranger.zone().name
    );
    assert!(ada.sees(bo.id()).is_some() && ada.sees(stranger.id()).is_none());
    assert!(ada.session(|it| it.replica().solids_near(Vec2::splat(9.0), 1.0).count() == 1
        && it.zone().portals[0].id == "stairs"));

    let ghoul = ada.spot("ghoul").await;
    let (_, result) = tokio::join!(
        bo.witness(EventKind::Damaged, ghoul, 1),
        ada.result_of(ada.session(|it| it.attack(ghoul)))
    );
    result.unwrap();
    assert_eq!(stranger.sees(stranger.spot("ghoul").await).unwrap().health.unwrap().current, 100);

    let crypt = RegionId { zone: ada.zone(), x: 0, z: 0 };
    for player in [&ada, &bo] {
        player.walk_through_portal(0.0, 14.0).await;
        assert!(
            player.zone().instance == 0
                && player.position().distance(marchland_space::Vec3::new(0.5, 0.0, 20.0)) < 2.6
        );
    }
    ada.until("its friend", |session| session.replica().entity(party[1]).is_some()).await;
    assert_eq!(ada.count("wood"), 9);
    eventually("the instance to close", async || {
        (!cluster.world().survey().await.unwrap().awake.contains(&crypt)).then_some(())
    })
    .await;
    assert!(
        cluster
            .world()
            .saved(crypt)
            .await
            .unwrap()
            .records
            .iter()
            .all(|(_, record)| record.entities.is_empty())
    );
}

async fn an_instance_outlives_its_node_and_sends_home_one_who_left_the_game_in_it(rig: Rig) {
    let mut cluster = rig.start(barrow()).await;
    let ada = cluster.join(at(3.0, 20.0).carrying([stack("wood", 9)])).await;
    ada.walk_through_portal(0.5, 20.0).await;
    let (crypt, ghoul) = (RegionId { zone: ada.zone(), x: 0, z: 0 }, ada.spot("ghoul").await);
    ada.command(drop_items(0, 4)).await.unwrap();

    cluster.crash(cluster.owner_of(crypt).await);
    cluster.start(Service::Zone);
    ada.result_of(ada.session(|session| session.attack(ghoul))).await.unwrap();

    let token = ada.token();
    ada.leave();
    cluster.until_every_region_sleeps().await;
    let ada = cluster.log_in(Login::token(token)).await;
    let wood = ada.sees(ada.spot("wood").await).unwrap();
    assert_eq!((ada.zone().instance, ada.count("wood"), wood.description.quantity), (0, 5, 4));
}

on_both_rigs!(
    a_party_enters_an_instance_and_comes_back,
    an_instance_outlives_its_node_and_sends_home_one_who_left_the_game_in_it
);

#[tokio::test(start_paused = true)]
async fn instances_that_have_closed_leave_nothing_that_adds_up() {
    let cluster = VIRTUAL.start(barrow()).await;
    let ada = cluster.join(at(3.0, 20.0)).await;
    let mut ghouls = Vec::new();
    for _ in 0..4 {
        ada.walk_through_portal(0.5, 20.0).await;
        ghouls.push(ada.spot("ghoul").await);
        ada.walk_through_portal(0.0, 14.0).await;
        ada.walk_to(4.0, 20.0).await;
        ada.ticks(20).await;
    }
    ghouls.dedup();
    let regions_ever_loaded =
        cluster.store.read(&[Query::Table("loads".into())]).await.unwrap().answers[0].len();
    assert_eq!((ghouls.len(), regions_ever_loaded), (4, 3));
}

#[tokio::test(start_paused = true)]
async fn a_session_resumes_inside_an_instance() {
    let cluster = VIRTUAL.start(barrow()).await;
    let mut ada = cluster.join(at(3.0, 20.0)).await;
    ada.walk_through_portal(0.5, 20.0).await;
    let crypt = ada.zone();
    cluster.resume(&mut ada);
    ada.walk_to(0.0, 5.0).await;
    ada.until("the view", |session| !session.is_catching_up()).await;
    assert_eq!(ada.zone(), crypt);
    ada.walk_through_portal(0.0, 14.0).await;
}
