//! Fights across nodes, into sleeping regions, and through crashes.

use marchland_protocol::{Behaviour, ErrorCode, EventKind, Stance};
use marchland_space::{Intent, Vec2};

use super::{TWO_REGIONS, pick_up};
use crate::{
    on_both_rigs,
    support::{
        cluster::{Rig, Service},
        eventually,
        games::{at, plain_with},
    },
};

async fn a_wolf_chases_a_player_over_a_border_into_another_node_and_keeps_biting(rig: Rig) {
    let wolf = "npcs.wolf = { faction = 'hostile', behaviour = 'guard', chase_speed = 6, detection_radius = 6, attack.damage = 1 }";
    let cluster = rig
        .start(plain_with(wolf, &format!("{TWO_REGIONS}\nspawners.s = {{ npc = 'wolf', at = [-10, 20] }}")))
        .await;
    let (ada, watcher) = (cluster.join(at(-20.0, 20.0)).await, cluster.join(at(0.0, 60.0)).await);
    cluster.until_the_border_parts_two_nodes().await;
    let wolf = ada.spot("wolf").await;

    // Stops where it is kept by the east, and the wolf by the west; and then where both are in the east.
    for (x, handoffs) in [(4.5, 0), (20.0, 1)] {
        ada.walk_to(x, 20.0).await;
        assert_eq!(watcher.witness(EventKind::Damaged, ada.id(), 3).await.other, wolf.0.as_bytes()[..]);
        let saved = cluster.saved_entities().await;
        assert_eq!(
            (ada.handoffs(), saved.iter().find(|it| it.id == wolf.0.as_bytes()[..]).unwrap().handoffs),
            (1, handoffs)
        );
    }
    assert_eq!(watcher.sees(wolf).unwrap().demeanour.unwrap().stance(), Stance::Engaged);
    assert!(!watcher.has_lost_sight_of(wolf) && watcher.sees(ada.id()).unwrap().health.is_some());
}

async fn a_chase_goes_on_into_a_sleeping_region_and_the_hunter_comes_back(rig: Rig) {
    let settings = "view.distance = 1
        npcs.wolf = { faction = 'hostile', enemies = ['wildlife'], behaviour = 'guard', speed = 20, chase_speed = 14, leash = 300, attack.range = 4 }
        npcs.hare = { faction = 'wildlife', behaviour = 'idle', timid = true, chase_speed = 12, corpse_time = 0, loot = [{ item = 'sword' }] }";
    let zone = "chunk_size = 16\nregion_chunks = 25\nspawners = { a = { npc = 'wolf', at = [-62, 200] }, b = { npc = 'hare', at = [-50, 200], respawn_time = inf } }";
    let cluster = rig.start(plain_with(settings, &format!("{TWO_REGIONS}\n{zone}"))).await;
    let watcher = cluster.join(at(-66.0, 200.0)).await;
    let wolf = watcher.spot("wolf").await;
    let awake =
        async || Vec::from_iter(cluster.world().survey().await.unwrap().awake.iter().map(|region| region.x));
    assert_eq!(awake().await, [-1]);

    let loot = eventually("the kill", async || {
        cluster
            .saved_entities()
            .await
            .into_iter()
            .find(|it| it.kind() == marchland_protocol::EntityKind::GroundItem)
    })
    .await;
    assert!(loot.position.unwrap().x > 10.0, "{loot:?}");
    let is_home = |it: &marchland_client::Entity| {
        it.demeanour.unwrap().behaviour() == Behaviour::Guard && it.position().x < -61.0
    };
    watcher.until("the wolf's return", |session| session.replica().entity(wolf).is_some_and(is_home)).await;
    eventually("sleep", async || (awake().await == [-1]).then_some(())).await;
}

async fn a_kill_across_a_border_drops_its_loot_once_though_the_victims_node_dies(rig: Rig) {
    let settings = "npcs.hen = { behaviour = 'idle', interruptible = false, health = { max = 25, regen = 0 }, corpse_time = 0, loot = [{ item = 'sword' }] }";
    let zone = format!("{TWO_REGIONS}\nspawners.s = {{ npc = 'hen', at = [3, 20], respawn_time = 1 }}");
    let mut cluster = rig.start(plain_with(settings, &zone)).await;
    let mage = cluster.join(at(-2.0, 20.0)).await;
    cluster.until_the_border_parts_two_nodes().await;
    let (hen, victims_node) = (mage.spot("hen").await, cluster.owner_at(3.0, 20.0).await);

    assert_eq!(mage.result_of(mage.session(|it| it.attack(hen))).await.err(), Some(ErrorCode::TooFar));
    let fireball = mage.session(|session| session.use_ability(Some(hen)));
    cluster.crash(victims_node);
    cluster.start(Service::Zone);
    mage.result_of(fireball).await.unwrap();

    let sword = mage.spot("sword").await;
    mage.until("another hen", |it| {
        it.replica().entities().any(|it| it.description.asset == "hen" && it.id != hen)
    })
    .await;
    mage.command(pick_up(&sword.into())).await.unwrap();
    assert_eq!((mage.count("sword"), cluster.saved_entities().await.len()), (1, 2));
}

async fn a_player_who_dies_far_away_respawns_at_the_start_with_its_bag(rig: Rig) {
    let zone = "bounds.size = [4000, 4000]\nspawn.size = [2, 2]\ntriggers.lava = { at = [1503, 1500], shape = { radius = 2, height = 2 }, damage = 500 }";
    let cluster = rig.start(plain_with("combat.respawn_time = 1\nview.distance = 2", zone)).await;
    let (ada, witness) =
        (cluster.join(at(1500.0, 1500.0).with_a_full_bag()).await, cluster.join(at(1490.0, 1500.0)).await);
    tokio::join!(witness.witness(EventKind::Died, ada.id(), 1), ada.hold(Intent::walk(Vec2::X), 4));

    let id = ada.id();
    ada.until("the respawn", |it| {
        it.replica()
            .entity(id)
            .is_some_and(|it| it.position().length() < 2.0 && it.health.unwrap().current == 100)
    })
    .await;
    witness.until("the body to go", |session| session.replica().entity(id).is_none()).await;
    ada.walk_to(5.0, 5.0).await;
    assert_eq!(ada.bag().len(), 40);
}

on_both_rigs!(
    a_wolf_chases_a_player_over_a_border_into_another_node_and_keeps_biting,
    a_chase_goes_on_into_a_sleeping_region_and_the_hunter_comes_back,
    a_kill_across_a_border_drops_its_loot_once_though_the_victims_node_dies,
    a_player_who_dies_far_away_respawns_at_the_start_with_its_bag,
);
