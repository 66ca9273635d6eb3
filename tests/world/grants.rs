//! What a studio's shop relies on.

use std::time::Duration;

use futures_util::future::join_all;
use marchland_client::Login;
use marchland_protocol::{EntityKind, notice::Body};
use serde_json::json;
use tokio::time::sleep;

use super::drop_items;
use crate::{
    on_both_rigs,
    support::{
        cluster::{Rig, VIRTUAL},
        eventually,
        faults::Fate,
        games::{at, plain, stack},
        patiently,
        player::Player,
    },
};

fn grants_told_to(player: &Player) -> usize {
    player.history(|history| history.notices.iter().filter(|it| matches!(it, Body::Granted(_))).count())
}

async fn one_grant_sent_a_hundred_times_through_two_gateways_while_the_node_dies_arrives_once(rig: Rig) {
    let mut cluster = rig.start(plain()).await;
    let (ada, operators) = (cluster.join(at(9.0, 9.0)).await, cluster.operators());
    let node = cluster.owner_at(9.0, 9.0).await;
    // The node dies having applied the grant, with a commit of unknown outcome under way.
    let (has_begun, mut begun) = tokio::sync::watch::channel(false);
    cluster.faults.on_commits(move |batch| match format!("{batch:?}").contains("order-17") {
        true if !has_begun.send_replace(true) => Fate::Linger(Duration::from_millis(50)),
        _ => Fate::Deliver,
    });
    let requests = join_all((0..100).map(|turn| operators[turn % 2].grant(ada.id(), "order-17", "sword", 1)));
    let (mut statuses, ()) = tokio::join!(requests, async {
        patiently("its commit", begun.changed()).await.unwrap();
        cluster.crash(node);
    });
    statuses.sort();
    assert_eq!(statuses, [[200; 99].as_slice(), &[201]].concat());

    // Letters are read in order, so nothing of the first is still to come after this one.
    assert_eq!(operators[1].grant(ada.id(), "order-17", "sword", 1).await, 200);
    assert_eq!(operators[0].grant(ada.id(), "order-18", "wood", 1).await, 201);
    ada.until("the second grant", |it| it.inventory().values().any(|stack| stack.item == "wood")).await;
    assert_eq!((ada.count("sword"), grants_told_to(&ada)), (1, 2));
    cluster.assert_a_clean_audit().await;
}

on_both_rigs!(one_grant_sent_a_hundred_times_through_two_gateways_while_the_node_dies_arrives_once);

#[tokio::test(start_paused = true)]
async fn a_grant_whose_answer_was_lost_can_be_sent_again() {
    let cluster = VIRTUAL.start(plain()).await;
    let ada = cluster.join(at(9.0, 9.0)).await;
    let is_a_receipt = |it: &_| matches!(it, marchland_store::Write::Put(cell, _) if cell.table == "grants");
    cluster.faults.on_writes(move |batch| {
        if batch.writes.iter().any(is_a_receipt) { Fate::Repeat } else { Fate::Deliver }
    });
    assert_eq!(cluster.operator().grant(ada.id(), "order", "wood", 5).await, 503);
    cluster.faults.clear();
    assert_eq!(cluster.operator().grant(ada.id(), "order", "wood", 5).await, 200);
    sleep(Duration::from_secs(5)).await;
    assert_eq!(ada.count("wood"), 5);
}

#[tokio::test(start_paused = true)]
async fn a_grant_to_one_who_is_offline_with_a_full_bag_waits_and_never_falls() {
    let cluster = VIRTUAL.start(plain()).await;
    let (ada, operator) = (cluster.join(at(9.0, 9.0).with_a_full_bag()).await, cluster.operator());
    let (id, token) = (ada.id(), ada.token());
    ada.leave();
    cluster.until_every_region_sleeps().await;

    assert_eq!(operator.grant(id, "order", "wood", 150).await, 201);
    let waiting = async || operator.get(&format!("/players/{id}")).await["state"]["waiting"].take();
    eventually("delivery", async || (waiting().await.as_array()?.len() == 2).then_some(())).await;
    cluster.until_every_region_sleeps().await;
    cluster.assert_a_clean_audit().await;

    let ada = cluster.log_in(Login::token(token)).await;
    assert_eq!(ada.session(|it| it.waiting_items().to_vec()), [stack("wood", 99), stack("wood", 51)]);
    assert!(ada.session(|it| it.replica().entities().all(|it| it.kind() != EntityKind::GroundItem)));
    ada.command(drop_items(7, 99)).await.unwrap();
    ada.until("the first stack", |it| it.waiting_items() == [stack("wood", 51)]).await;
    assert_eq!((ada.count("wood"), grants_told_to(&ada)), (99, 1));
    cluster.assert_a_clean_audit().await;
}

#[tokio::test(start_paused = true)]
async fn a_key_cannot_be_used_for_another_grant() {
    let cluster = VIRTUAL.start(plain()).await;
    let (ada, bo, operator) =
        (cluster.join(at(9.0, 9.0)).await, cluster.join(at(9.0, 9.0)).await, cluster.operator());
    assert_eq!(operator.grant(ada.id(), "order", "wood", 5).await, 201);
    for (player, quantity) in [(&ada, 6), (&bo, 5)] {
        let grant = json!({ "key": "order", "items": [{ "item": "wood", "quantity": quantity }] });
        let (status, refusal) = operator.ask(&format!("POST /players/{}/grants", player.id()), grant).await;
        assert_eq!((status, &refusal["code"], &refusal["field"]), (409, &json!("KEY_REUSED"), &json!("key")));
    }
}

#[tokio::test(start_paused = true)]
async fn a_grant_to_a_name_that_looks_like_an_id_can_be_repeated() {
    let (cluster, name) = (VIRTUAL.start(plain()).await, "ab".repeat(16));
    let _player = cluster.log_in(marchland_client::Login::guest(&name)).await;
    let grant = json!({ "key": "order", "items": [{ "item": "wood", "quantity": 5 }] });
    for status in [201, 200] {
        assert_eq!(
            cluster.operator().ask(&format!("POST /players/{name}/grants"), grant.clone()).await.0,
            status
        );
    }
}
