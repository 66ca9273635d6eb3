//! Harvesting, and objects growing back.

use marchland_client::Login;
use marchland_protocol::{CancelHarvest, ErrorCode, HarvestOutcome, command::Action};
use marchland_space::{ChunkPos, Intent, ObjectId, Vec2, Vec3};
use marchland_worldgen::Generator;
use tokio::time::{Duration, sleep};

use crate::{
    on_both_rigs,
    support::{
        cluster::{Cluster, Rig, VIRTUAL},
        games::{at, woods},
        player::Player,
    },
};

/// The tree or bush that stands nearest to the border at x = 0, on its western side.
fn nearest_to_border(cluster: &Cluster, kind: &str) -> (ObjectId, Vec3) {
    let generator = Generator::new(&cluster.game, cluster.game.start_zone().1.zone).unwrap();
    let kind = cluster.game.objects.keys().position(|id| id == kind).unwrap();
    let objects = (-7..-1).map(|z| ChunkPos { x: -1, z }).flat_map(|chunk| {
        generator
            .chunk(chunk)
            .objects
            .into_iter()
            .zip(0..)
            .map(move |(object, index)| (ObjectId { chunk, index }, object))
    });
    let of_kind = objects.filter(|(_, object)| object.kind == kind).map(|(id, object)| (id, object.position));
    of_kind.max_by(|(_, a), (_, b)| a.x.total_cmp(&b.x)).unwrap()
}

async fn beside(cluster: &Cluster, place: Vec3) -> Player {
    cluster.join(at(place.x - 2.0, place.z)).await
}

async fn two_harvesters_on_opposite_sides_of_a_border_get_one_yield(rig: Rig) {
    let cluster = rig.start(woods()).await;
    let (tree, place) = nearest_to_border(&cluster, "tree");
    let (west, east) = (beside(&cluster, place).await, cluster.join(at(0.5, place.z)).await);
    let (first, second) = tokio::join!(west.harvest(tree), east.harvest(tree));

    let mut outcomes = [first.unwrap().outcome(), second.unwrap().outcome()];
    outcomes.sort();
    assert_eq!(outcomes, [HarvestOutcome::Completed, HarvestOutcome::Depleted]);
    assert!((3..=8).contains(&(west.count("wood") + east.count("wood"))));
    for player in [west, east] {
        player.until("the stump", |session| session.replica().is_depleted(tree)).await;
        assert_eq!(player.start_harvest(tree).await, Err(ErrorCode::Depleted));
    }
}

async fn a_harvest_across_a_border_yields_and_is_saved(rig: Rig) {
    let cluster = rig.start(woods()).await;
    let (bush, place) = nearest_to_border(&cluster, "bush");
    let player = cluster.join(at(0.5, place.z)).await;
    let items = player.harvest(bush).await.unwrap().items.unwrap();
    assert!(items.item == "berries" && (2..=4).contains(&items.quantity));
    let player = cluster.relog(player).await;
    assert_eq!(player.bag(), [(0, items)].into());
    assert!(player.session(|session| session.replica().is_depleted(bush)));
}

on_both_rigs!(
    two_harvesters_on_opposite_sides_of_a_border_get_one_yield,
    a_harvest_across_a_border_yields_and_is_saved
);

#[tokio::test(start_paused = true)]
async fn the_server_times_a_harvest_and_reports_its_progress() {
    let cluster = VIRTUAL.start(woods()).await;
    let (tree, place) = nearest_to_border(&cluster, "tree");
    let player = beside(&cluster, place).await;
    let started = player.tick();
    let halfway = async {
        player.until("half way", |session| session.own().harvest_progress >= Some(0.499)).await;
        (player.tick() - started, player.sees(player.id()).unwrap().pose.animation)
    };
    let (_, halfway) = tokio::join!(player.harvest(tree), halfway);
    // Three seconds, and one tick for the commit.
    assert_eq!((halfway, player.tick() - started), ((15, 4), 31));
}

#[tokio::test(start_paused = true)]
async fn moving_silence_and_cancelling_each_end_a_harvest_with_no_yield() {
    let cluster = VIRTUAL.start(woods()).await;
    let (tree, place) = nearest_to_border(&cluster, "tree");
    let player = beside(&cluster, place).await;
    let cancel = Action::CancelHarvest(CancelHarvest {});

    player.start_harvest(tree).await.unwrap();
    player.hold(Intent::walk(Vec2::NEG_X), 3).await;
    player.start_harvest(tree).await.unwrap();
    player.ticks(40).await;
    player.start_harvest(tree).await.unwrap();
    player.command(cancel.clone()).await.unwrap();

    let outcomes = Vec::from_iter(player.harvests().iter().map(|ended| ended.outcome()));
    assert_eq!(outcomes, [HarvestOutcome::Moved, HarvestOutcome::NoHeartbeat, HarvestOutcome::Cancelled]);
    assert_eq!(player.command(cancel).await, Err(ErrorCode::NotHarvesting));
    assert!(player.bag().is_empty() && !player.session(|session| session.replica().is_depleted(tree)));
}

#[tokio::test(start_paused = true)]
async fn what_is_out_of_reach_or_not_there_cannot_be_harvested() {
    let cluster = VIRTUAL.start(woods()).await;
    let (tree, place) = nearest_to_border(&cluster, "tree");
    let player = cluster.join(at(place.x - 6.1, place.z)).await;
    assert_eq!(player.start_harvest(tree).await, Err(ErrorCode::TooFar));
    for absent in [
        ObjectId { index: u32::MAX, ..tree },
        ObjectId { chunk: ChunkPos { x: i32::MIN, z: i32::MAX }, index: 0 },
    ] {
        assert_eq!(player.start_harvest(absent).await, Err(ErrorCode::NoSuchTarget));
    }
}

#[tokio::test(start_paused = true)]
async fn a_yield_that_does_not_fit_waits_for_room() {
    let cluster = VIRTUAL.start(woods()).await;
    let (bush, place) = nearest_to_border(&cluster, "bush");
    let player = cluster.join(at(place.x, place.z).with_a_full_bag()).await;
    let items = player.harvest(bush).await.unwrap().items.unwrap();
    assert_eq!((player.count(&items.item), player.session(|it| it.replica().entities().count())), (0, 1));
    player.command(super::drop_items(0, 99)).await.unwrap();
    player.until("the yield", |it| it.inventory().values().any(|it| it.item == items.item)).await;
    assert_eq!(player.count(&items.item), items.quantity);
}

#[tokio::test(start_paused = true)]
async fn a_respawn_timer_runs_on_through_sleep_and_a_restart() {
    let mut cluster = VIRTUAL.start(woods()).await;
    let (bush, place) = nearest_to_border(&cluster, "bush");
    let player = beside(&cluster, place).await;
    player.harvest(bush).await.unwrap();
    // The notice comes a tick after the deed.
    let (harvested, token) = (player.tick() - 1, player.token());
    player.leave();
    cluster.until_every_region_sleeps().await;
    cluster.restart_zone_nodes().await;
    sleep(Duration::from_secs(20)).await;

    let player = cluster.log_in(Login::token(token)).await;
    assert!(player.session(|session| session.replica().is_depleted(bush)));
    player.until("regrowth", |session| !session.replica().is_depleted(bush)).await;
    assert_eq!(player.tick() - harvested, 600);
    assert_eq!(player.harvest(bush).await.unwrap().outcome(), HarvestOutcome::Completed);
}
