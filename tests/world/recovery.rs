//! Crashes, pauses and outages, as players sit through them.

use std::{collections::BTreeSet, time::Duration};

use marchland_client::Login;
use marchland_cluster_proto::{Envelope, Letter, Newcomer, envelope, letter};
use marchland_protocol::{EntityKind, ErrorCode};
use marchland_space::{Intent, Vec2};
use marchland_store::{Batch, Cell, Query};
use prost::Message;

use super::{TWO_REGIONS, assert_near, drop_items, pick_up, start_harvest};
use crate::{
    on_both_rigs,
    support::{
        cluster::{Cluster, Rig, Service, VIRTUAL},
        eventually,
        faults::{Fate, Trouble},
        games::{at, plain, plain_with, stack, woods},
        player::Player,
    },
};

fn wood_on_the_ground(player: &Player) -> u32 {
    let ground = |kind| kind == EntityKind::GroundItem;
    player.session(|it| {
        it.replica().entities().filter(|it| ground(it.kind())).map(|it| it.description.quantity).sum()
    })
}

async fn epochs(cluster: &Cluster) -> Vec<u64> {
    cluster.world().survey().await.unwrap().owners.values().map(|owner| owner.epoch).collect()
}

async fn an_item_dropped_as_its_node_dies_is_in_the_bag_or_on_the_ground(rig: Rig) {
    // The node dies before the commit is made, or after it but before it hears so.
    for fate in [|| Fate::Lose, || Fate::Repeat] {
        let mut cluster = rig.start(plain()).await;
        let player = cluster.join(at(9.0, 9.0).carrying([stack("wood", 5)])).await;
        cluster.faults.on_commits(move |_| fate());
        let command = player.issue(drop_items(0, 2));
        player.until("the provisional item", |session| session.replica().entities().count() == 2).await;
        player.ticks(2).await;
        cluster.crash(cluster.owner_at(9.0, 9.0).await);
        cluster.faults.clear();

        player.result_of(command).await.unwrap();
        player.walk_to(11.0, 9.0).await;
        assert_eq!(
            (player.count("wood"), wood_on_the_ground(&player), player.history(|it| it.notices.len())),
            (3, 2, 1)
        );
    }
}

async fn of_two_who_grab_one_item_while_a_node_lags_one_gets_it(rig: Rig) {
    let cluster = rig.start(plain_with("", TWO_REGIONS)).await;
    let (west, east) =
        (cluster.join(at(-2.0, 9.0).carrying([stack("wood", 5)])).await, cluster.join(at(2.0, 9.0)).await);
    cluster.until_the_border_parts_two_nodes().await;
    let dropped = west.command(drop_items(0, 5)).await.unwrap().ground_item;
    cluster.faults.on_bus(|subject, _| {
        if subject.ends_with(".-1.0") { Fate::Delay(Duration::from_millis(400)) } else { Fate::Deliver }
    });
    let (first, second) = tokio::join!(west.command(pick_up(&dropped)), east.command(pick_up(&dropped)));
    assert_eq!(Vec::from_iter(first.err().into_iter().chain(second.err())), [ErrorCode::NoSuchTarget]);
    assert_eq!(west.count("wood") + east.count("wood"), 5);
}

async fn a_node_that_was_paused_past_its_lease_writes_nothing_and_is_not_seen(rig: Rig) {
    let cluster = rig.start(plain()).await;
    let player = cluster.join(at(9.0, 9.0).carrying([stack("wood", 5)])).await;
    let zombie = cluster.owner_at(9.0, 9.0).await;
    // It gets a drop and some steps to work on, whose commit and frames then wait with it.
    cluster.faults.on_commits(|_| Fate::Lose);
    let command = player.issue(drop_items(0, 1));
    player.hold(Intent::walk(Vec2::X), 2).await;
    cluster.wire(zombie).set(Trouble { paused: true, ..Trouble::default() });
    cluster.faults.clear();

    let item = player.result_of(command).await.unwrap().ground_item;
    player.walk_to(20.0, 20.0).await;
    let seen_so_far = player.trail_of(player.id()).len();
    let writers = cluster.note_writers_of("overworld.0.0");
    cluster.wire(zombie).set(Trouble::default());
    player.ticks(15).await;

    assert!(!writers.lock().unwrap().contains(&zombie));
    assert!(player.trail_of(player.id())[seen_so_far..].iter().all(|(_, position)| position.z > 19.9));
    assert_eq!((player.count("wood"), wood_on_the_ground(&player)), (4, 1));
    assert!(cluster.saved_entities().await.iter().any(|entity| entity.id == item));
}

async fn a_login_succeeds_at_once_while_the_old_gateway_is_dead(rig: Rig) {
    let mut cluster = rig.start(plain_with("players.stale_timeout = 9999", "")).await;
    let old = cluster.join(at(9.0, 9.0)).await;
    cluster.crash(cluster.running(Service::Gateway)[0]);
    let new = cluster.log_in(Login::token(old.token())).await;
    if let Rig::Virtual(_) = rig {
        assert!(new.tick() - old.tick() < 10, "it took from tick {} to {}", old.tick(), new.tick());
    }
    new.walk_to(11.0, 9.0).await;
    assert_near(new.position(), 11.0, 9.0);
}

on_both_rigs!(
    an_item_dropped_as_its_node_dies_is_in_the_bag_or_on_the_ground,
    of_two_who_grab_one_item_while_a_node_lags_one_gets_it,
    a_node_that_was_paused_past_its_lease_writes_nothing_and_is_not_seen,
    a_login_succeeds_at_once_while_the_old_gateway_is_dead,
);

#[tokio::test(start_paused = true)]
async fn a_missed_heartbeat_moves_nothing_and_a_dead_node_is_cleaned_up() {
    let mut cluster = VIRTUAL.start(plain()).await;
    let player = cluster.join(at(9.0, 9.0)).await;
    let node = cluster.owner_at(9.0, 9.0).await;
    player.ticks(50).await;
    cluster.wire(node).set(Trouble { cut_from_store: true, ..Trouble::default() });
    player.ticks(7).await;
    cluster.wire(node).set(Trouble::default());
    player.ticks(100).await;
    assert_eq!(epochs(&cluster).await, [1; 4]);

    cluster.crash(node);
    player.ticks(30).await;
    let survey = cluster.world().survey().await.unwrap();
    assert_eq!(
        BTreeSet::from_iter(survey.owners.values().map(|owner| &owner.node)),
        survey.leases.keys().collect()
    );
    assert_eq!((survey.leases.len(), player.history(|history| history.vanished.len())), (1, 0));
}

#[tokio::test(start_paused = true)]
async fn while_the_store_is_away_players_walk_value_waits_and_no_region_moves() {
    let cluster = VIRTUAL.start(woods()).await;
    let player = cluster.join(at(-100.0, -100.0).carrying([stack("wood", 5)])).await;
    let bush = player.session(|it| {
        it.replica()
            .objects_near(Vec2::splat(-100.0), 40.0)
            .find(|(_, it)| it.kind == 0)
            .map(|(id, it)| (id, it.position))
    });
    let (bush, place) = bush.unwrap();
    let picker = cluster.join(at(place.x, place.z)).await;
    let everyone = [cluster.running(Service::Zone), cluster.running(Service::Gateway)].concat();
    let set_cut = |cut_from_store| {
        everyone.iter().for_each(|&it| cluster.wire(it).set(Trouble { cut_from_store, ..Trouble::default() }))
    };

    set_cut(true);
    let before = player.position();
    player.hold(Intent::walk(Vec2::X), 25).await;
    assert!(player.position().distance(before) > 5.0 && player.session(|it| it.own().saving_paused));
    let refused = [player.issue(drop_items(0, 1)), picker.session(|it| it.command(start_harvest(bush)))];
    player.ticks(600).await;
    set_cut(false);

    assert_eq!(
        [player.result_of(refused[0]).await, picker.result_of(refused[1]).await],
        [Err(ErrorCode::Unavailable), Err(ErrorCode::Unavailable)]
    );
    player.command(drop_items(0, 1)).await.unwrap();
    player.ticks(50).await;
    assert_eq!((player.count("wood"), epochs(&cluster).await), (4, vec![1; 4]));
}

#[tokio::test]
async fn play_goes_on_after_nats_and_redis_have_each_been_down_for_longer_than_a_lease() {
    let mut cluster = Rig::Real.start(plain_with("movement.speed = 10", "")).await;
    let player = cluster.join(at(-6.0, 9.0).carrying([stack("wood", 9)])).await;
    for (server, side) in [(0, 1.0), (1, -1.0)] {
        cluster.servers[server].kill().await;
        player.ticks(30).await;
        cluster.servers[server].restart().await;
        // Steps that are sent before the cluster has reconnected expire.
        eventually("a drop", async || player.command(drop_items(0, 1)).await.ok()).await;
        player.walk_to(6.0 * side, 9.0).await;
        assert_near(player.position(), 6.0 * side, 9.0);
    }
    player.until("both hand-offs", |session| session.own().handoffs == 2).await;
    assert_eq!(
        (player.count("wood"), wood_on_the_ground(&player), player.has_lost_sight_of(player.id())),
        (7, 2, false)
    );
}

#[tokio::test(start_paused = true)]
async fn a_panic_takes_down_one_region_which_is_loaded_again() {
    let cluster = VIRTUAL.start(plain()).await;
    let player = cluster.join(at(9.0, 9.0).carrying([stack("wood", 5)])).await;
    // Many panics, with a letter waiting that has nothing to do with them.
    let mut panics = 0..8;
    cluster.faults.on_bus(move |subject, payload| {
        let is_frame =
            matches!(Envelope::decode(payload.clone()).unwrap().body, Some(envelope::Body::FramePage(_)));
        match is_frame && subject.ends_with("frames.overworld.0.0") && panics.next().is_some() {
            true => Fate::Panic,
            false => Fate::Deliver,
        }
    });
    let neighbour = cluster.join(at(-1.0, 9.0)).await;
    neighbour.walk_to(5.0, 9.0).await;
    player.command(drop_items(0, 1)).await.unwrap();
    neighbour.until("its hand-off", |session| session.own().handoffs == 1).await;
    assert_eq!((epochs(&cluster).await, set_aside(&cluster).await), (vec![1, 1, 1, 9], vec![]));
}

async fn set_aside(cluster: &Cluster) -> Vec<bytes::Bytes> {
    let answers = cluster.store.read(&[Query::Table("set-aside".into())]).await.unwrap().answers;
    answers.concat().into_iter().map(|(_, letter)| letter).collect()
}

#[tokio::test(start_paused = true)]
async fn letters_that_crash_their_region_or_cannot_be_read_are_set_aside_whole() {
    let cluster = VIRTUAL.start(plain()).await;
    let player = cluster.join(at(9.0, 9.0)).await;
    panic_on_showing_the_cursed(&cluster);
    let newcomer = |id, name: &str| {
        let newcomer = Newcomer {
            character: vec![id; 16].into(),
            name: name.into(),
            x: 5.0,
            z: 5.0,
            generation: 1,
            ..Newcomer::default()
        };
        Letter::to_region(letter::Body::Newcomer(newcomer)).encode_to_vec()
    };
    let letters =
        [newcomer(1, "Before"), newcomer(2, "Cursed"), b"\xff garbage".to_vec(), newcomer(3, "After")];
    let mut batch = Batch::default();
    for letter in letters.clone() {
        batch.append(Cell::new("mail-heads", "overworld.0.0"), "mailbox:overworld.0.0".into(), letter);
    }
    cluster.store.write(&batch).await.unwrap();

    player.until("the innocent", |session| session.replica().entities().count() == 3).await;
    assert_eq!(set_aside(&cluster).await, letters[1..=2]);
    player.walk_to(11.0, 9.0).await;
}

fn panic_on_showing_the_cursed(cluster: &Cluster) {
    cluster.faults.on_bus(|_, payload| match Envelope::decode(payload.clone()).unwrap().body {
        Some(envelope::Body::FramePage(page)) if String::from_utf8_lossy(&page.data).contains("Cursed") => {
            Fate::Panic
        }
        _ => Fate::Deliver,
    });
}

#[tokio::test(start_paused = true)]
async fn a_login_that_crashes_its_region_is_set_aside_and_the_letters_around_it_are_not() {
    let cluster = VIRTUAL.start(plain()).await;
    let neighbour = cluster.join(at(-1.0, 9.0)).await;
    neighbour.walk_to(3.9, 9.0).await;
    panic_on_showing_the_cursed(&cluster);
    let mut cursed = at(9.0, 9.0);
    cursed.entity.name = "Cursed".into();
    let doomed = cluster.connect();
    doomed.send(Login::token(cluster.plant(cursed).await).message());

    let (innocent, ()) = tokio::join!(cluster.join(at(9.0, 9.0)), neighbour.walk_to(4.3, 9.0));
    eventually("the verdict", async || set_aside(&cluster).await.pop()).await;
    neighbour.until("its hand-off", |session| session.own().handoffs == 1).await;
    innocent.walk_to(11.0, 9.0).await;
    let letters =
        Vec::from_iter(set_aside(&cluster).await.into_iter().map(|it| Letter::decode(it).unwrap().body));
    assert!(matches!(letters[..], [Some(letter::Body::Login(_))]), "{letters:?}");
}

#[tokio::test(start_paused = true)]
async fn a_region_whose_frames_are_far_behind_can_still_be_joined() {
    let cluster = VIRTUAL.start(plain()).await;
    cluster.faults.on_bus(|subject, _| {
        if subject.ends_with("frames.overworld.0.0") {
            Fate::Delay(Duration::from_millis(900))
        } else {
            Fate::Deliver
        }
    });
    cluster.join(at(9.0, 9.0)).await.walk_to(11.0, 9.0).await;
}
