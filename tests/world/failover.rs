//! How soon a node is taken for dead, and what its players notice. On virtual time, so ticks measure the design.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex},
    time::Duration,
};

use marchland_cluster_proto::{Envelope, Frame, envelope::Body, poses};
use marchland_protocol::ServerMessage;
use marchland_space::{Intent, Vec2, Vec3, wire};
use marchland_store::Query;
use prost::Message;

use super::{assert_near, drop_items, emit};
use crate::support::{
    cluster::{Cluster, Service, VIRTUAL},
    faults::{Fate, Trouble},
    games::{at, plain, plain_with, scripted, stack},
    player::Player,
};

async fn loads(cluster: &Cluster) -> u64 {
    cluster.world().survey().await.unwrap().owners.values().map(|owner| owner.epoch).sum()
}

async fn pause(cluster: &Cluster, node: u64, player: &Player, ticks: u64) {
    cluster.wire(node).set(Trouble { paused: true, ..Trouble::default() });
    player.ticks(ticks).await;
    cluster.wire(node).set(Trouble::default());
}

#[tokio::test(start_paused = true)]
async fn a_crash_stalls_a_runner_for_under_a_second_and_takes_back_no_step() {
    for steps in 30..40 {
        let mut cluster = VIRTUAL.start(plain()).await;
        let runner = cluster.join(at(10.0, 9.0)).await;
        runner.hold(Intent::walk(Vec2::X), steps).await;
        cluster.crash(cluster.owner_at(9.0, 9.0).await);
        runner.hold(Intent::walk(Vec2::X), 20).await;

        let updates = runner.history(|it| it.messages.clone()).into_iter().map(ServerMessage::decode);
        let acks =
            updates.filter_map(|it| it.unwrap().update).filter_map(|it| Some((it.tick, it.own?.input_ack)));
        let acks = Vec::from_iter(acks.filter(|&(_, ack)| ack > 0));
        assert!(acks.array_windows().all(|[a, b]| b.1 >= a.1 && b.0 - a.0 < 9), "{acks:?}");
        assert!(runner.trail_of(runner.id()).is_sorted_by_key(|(_, position)| position.x));
        assert_near(
            runner.position(),
            10.0 + (steps + 20) as f32 * runner.session(|it| it.own().move_speed) / 10.0,
            9.0,
        );
    }
}

#[tokio::test(start_paused = true)]
async fn steps_are_taken_again_also_if_the_first_recall_is_lost() {
    let mut cluster = VIRTUAL.start(plain()).await;
    let runner = cluster.join(at(10.0, 9.0)).await;
    runner.hold(Intent::walk(Vec2::X), 33).await;
    let mut subjects = BTreeSet::new();
    cluster.faults.on_bus(move |subject, payload| match Envelope::decode(payload.clone()).unwrap().body {
        Some(Body::Recall(_)) if subjects.insert(subject.to_owned()) => Fate::Lose,
        _ => Fate::Deliver,
    });
    cluster.crash(cluster.owner_at(9.0, 9.0).await);
    runner.hold(Intent::walk(Vec2::X), 20).await;
    assert_near(runner.position(), 10.0 + 5.3 * runner.session(|it| it.own().move_speed), 9.0);
}

#[tokio::test(start_paused = true)]
async fn a_crash_does_not_take_back_a_rider_who_has_just_been_saved() {
    let script = r#"Events.onClient("ride", function(player)
        player:possess(Entity.spawn({ npc = "horse", position = player.character.position }))
    end)"#;
    for steps in 20..25 {
        let mut cluster = VIRTUAL.start(scripted("npcs.horse.speed = 10", script)).await;
        let rider = cluster.join(at(10.0, 9.0).carrying([stack("wood", 1)])).await;
        rider.command(emit("ride", true)).await.unwrap();
        rider.hold(Intent::walk(Vec2::X), steps).await;
        rider.command(drop_items(0, 1)).await.unwrap();
        let before = rider.position();
        cluster.crash(cluster.owner_at(9.0, 9.0).await);
        rider.ticks(20).await;
        assert_near(rider.position(), before.x, before.z);
    }
}

#[tokio::test(start_paused = true)]
async fn npcs_that_roam_are_saved_every_five_seconds_and_before_their_region_sleeps() {
    let herd = "spawners.herd = { npc = 'deer', count = 1, area = { centre = [100, 100], size = [9, 9] } }";
    let cluster = VIRTUAL.start(plain_with("npcs.deer = {}", herd)).await;
    let player = cluster.join(at(90.0, 90.0)).await;
    player.spot("deer").await;
    let saved =
        async || cluster.saved_entities().await.into_iter().find(|it| it.class == "deer").unwrap().position;
    let mut places = Vec::new();
    for _ in 0..30 {
        player.ticks(10).await;
        places.push(saved().await);
    }
    let saves = places.array_windows().filter(|[a, b]| a != b).count();
    assert!((5..=6).contains(&saves), "{saves}");

    // Its frames say where it has come to rest.
    let last_pose = Arc::<Mutex<Vec3>>::default();
    let noted = Arc::clone(&last_pose);
    cluster.log_out(player).await;
    cluster.faults.on_bus(move |_, payload| {
        if let Some(Body::FramePage(page)) = Envelope::decode(payload.clone()).unwrap().body {
            let frame = Frame::decode(page.data).unwrap();
            poses::unpack_all(&frame.poses)
                .for_each(|(_, pose)| *noted.lock().unwrap() = wire::position(&pose));
        }
        Fate::Deliver
    });
    cluster.until_every_region_sleeps().await;
    assert!(wire::vec3(saved().await).distance(*last_pose.lock().unwrap()) < 0.05);
}

#[tokio::test(start_paused = true)]
async fn an_npc_that_matters_is_saved_each_second_and_without_its_neighbours() {
    let script = r#"
        Events.onClient("herd", function(player)
            for _ = 1, 2 do Entity.spawn({ npc = "deer", position = player.character.position }) end
        end)
        Events.onClient("tame", function(_, holds) Entity.ofClass("deer")[1]:set("tame", holds or nil) end)"#;
    let cluster = VIRTUAL.start(scripted("npcs.deer = {}", script)).await;
    let player = cluster.join(at(110.0, 110.0)).await;
    player.command(emit("herd", true)).await.unwrap();
    for (is_tame, expected) in [(true, 18..=20), (false, 3..=5)] {
        player.command(emit("tame", is_tame)).await.unwrap();
        let mut places = Vec::new();
        for _ in 0..=20 {
            player.ticks(10).await;
            let mut deer = cluster.saved_entities().await;
            deer.retain(|it| it.class == "deer");
            deer.sort_by_key(|it| it.id.clone());
            places.push(<[_; 2]>::try_from(deer).expect("each is saved once").map(|it| it.position));
        }
        let [first, second] = [0, 1].map(|it| places.array_windows().filter(|[a, b]| a[it] != b[it]).count());
        assert!(expected.contains(&first) && (3..=5).contains(&second), "{first} and {second}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_machine_that_stalls_again_and_again_is_given_more_time() {
    let cluster = VIRTUAL.start(plain()).await;
    let player = cluster.join(at(9.0, 9.0)).await;
    let node = cluster.owner_at(9.0, 9.0).await;
    player.ticks(50).await;
    for ticks in [3, 3, 5, 8, 12, 15, 15] {
        pause(&cluster, node, &player, ticks).await;
        player.ticks(30).await;
    }
    assert_eq!(loads(&cluster).await, 4);

    // And once it has been calm for long, no longer.
    for _ in 0..16 {
        player.ticks(200).await;
    }
    pause(&cluster, node, &player, 12).await;
    assert!(loads(&cluster).await > 4);
}

#[tokio::test(start_paused = true)]
async fn nobody_is_suspected_for_a_bus_that_loses_or_delays_pulses() {
    let cluster = VIRTUAL.start(plain()).await;
    let player = cluster.join(at(9.0, 9.0)).await;
    for fate in [|| Fate::Lose, || Fate::Delay(Duration::from_secs(1))] {
        cluster
            .faults
            .on_bus(move |subject, _| if subject.ends_with("pulses") { fate() } else { Fate::Deliver });
        // Only their pulses could tell that the nodes are alive.
        cluster.faults.on_writes(|_| Fate::Delay(Duration::from_millis(600)));
        player.ticks(100).await;
        cluster.faults.clear();
    }
    assert_eq!(loads(&cluster).await, 4);
}

#[tokio::test(start_paused = true)]
async fn a_node_whose_ticks_are_not_driven_loses_its_lease() {
    let mut cluster = VIRTUAL.start(plain()).await;
    let undriven = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    cluster.tick_runtime = undriven.handle().clone();
    let stuck = cluster.start(Service::Zone);
    cluster.until_every_node_has_a_lease().await;
    cluster.join(at(9.0, 9.0)).await.ticks(40).await;
    assert!(!cluster.world().survey().await.unwrap().leases.contains_key(&cluster.node_id(stuck)));
    undriven.shutdown_background();
}

#[tokio::test(start_paused = true)]
async fn no_node_reads_all_regions_neither_in_play_nor_in_a_failover() {
    let mut cluster = VIRTUAL.start(plain()).await;
    let player = cluster.join(at(9.0, 9.0)).await;
    let node = cluster.owner_at(9.0, 9.0).await;
    let tables = Arc::<Mutex<BTreeSet<String>>>::default();
    let noted = Arc::clone(&tables);
    cluster.faults.on_reads(move |queries| {
        let whole = queries
            .iter()
            .filter_map(|it| if let Query::Table(table) = it { table.split(':').next() } else { None });
        noted.lock().unwrap().extend(whole.map(String::from));
        Duration::ZERO
    });
    cluster.crash(node);
    player.walk_to(30.0, 9.0).await;
    assert_eq!(
        Vec::from_iter(tables.lock().unwrap().iter()),
        ["leases", "owned", "pressures", "region-counts", "unowned"]
    );
    assert_eq!(Vec::from_iter(cluster.world().survey().await.unwrap().region_counts.into_values()), [4]);
}
