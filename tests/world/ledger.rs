//! "My sword vanished", and whether everything adds up.

use std::time::Duration;

use marchland_client::Login;
use marchland_protocol::{UseItem, command::Action};
use marchland_space::{EntityId, Vec2};
use marchland_store::{Batch, Cell, Query};
use serde_json::{Value, json};
use tokio::time::sleep;

use super::{TWO_REGIONS, drop_items, give, pick_up};
use crate::support::games;
use crate::{
    on_both_rigs,
    support::{
        cluster::{Cluster, Rig, VIRTUAL},
        eventually,
        games::{at, plain, plain_with, stack, sword, woods},
    },
};

/// Oldest first, each like `gift: bag > letter`.
fn story(history: &Value) -> Vec<String> {
    let tell = |line: &Value| {
        let [from, to] = ["from", "to"].map(|end| line[end]["kind"].as_str().unwrap_or("nothing"));
        format!("{}: {from} > {to}", line["reason"].as_str().unwrap())
    };
    history["lines"].as_array().unwrap().iter().rev().map(tell).collect()
}

async fn balance(cluster: &Cluster, item: &str) -> Value {
    let audit = cluster.operator().get("/audit").await;
    audit["items"].as_array().unwrap().iter().find(|it| it["item"] == item).unwrap().clone()
}

async fn the_history_of_a_sword_tells_where_it_went(rig: Rig) {
    let cluster = rig.start(plain_with("ground_items.lifetime = 1", TWO_REGIONS)).await;
    let (ada, bo, operator) =
        (cluster.join(at(-1.0, 20.0)).await, cluster.join(at(1.0, 20.0)).await, cluster.operator());
    operator.grant(ada.id(), "order-17", "sword", 1).await;
    ada.until("the sword", |it| !it.inventory().is_empty()).await;
    let instance = EntityId::try_from(&ada.bag()[&0].instance).unwrap();
    ada.command(give(0, 1, bo.id())).await.unwrap();
    bo.command(drop_items(0, 1)).await.unwrap();

    let history = eventually("its end", async || {
        Some(operator.get(&format!("/history/{instance}")).await).filter(|it| it["lines"][0]["to"].is_null())
    })
    .await;
    let expected = [
        "grant: nothing > bag",
        "gift: bag > letter",
        "gift: letter > bag",
        "drop: bag > ground",
        "expiry: ground > nothing",
    ];
    assert_eq!(story(&history), expected);
    let (made, dropped) = (&history["lines"][4], &history["lines"][1]);
    assert_eq!((&made["note"], &made["to"]["id"]), (&json!("order-17"), &json!(ada.id().to_string())));
    assert_eq!(
        (&dropped["region"], &dropped["to"]["position"]),
        (&json!("overworld.0.0"), &json!({ "x": 1.0, "z": 20.0 }))
    );
    assert!(made["tick"].as_u64() < dropped["tick"].as_u64());
    assert_eq!(story(&operator.get(&format!("/players/{}/history", ada.id())).await), expected[..2]);
    assert_eq!(
        balance(&cluster, "sword").await,
        json!({ "item": "sword", "made": 1, "destroyed": 1, "found": {}, "surplus": 0 })
    );
}

on_both_rigs!(the_history_of_a_sword_tells_where_it_went);

#[tokio::test(start_paused = true)]
async fn a_players_history_comes_in_pages_and_by_item() {
    let cluster = VIRTUAL.start(woods()).await;
    let scout = cluster.join(at(9.0, 9.0)).await;
    let is_a_bush = |index: usize| scout.session(|it| it.catalogue().objects[index].id == "bush");
    let objects = scout
        .session(|it| Vec::from_iter(it.replica().objects_near(Vec2::ZERO, 40.0).map(|(id, it)| (id, *it))));
    let (bush, place) = objects.into_iter().find(|(_, it)| is_a_bush(it.kind)).unwrap();
    let ada = cluster
        .join(at(place.position.x, place.position.z).carrying([stack("wood", 9)]).with_health(1.0))
        .await;
    ada.harvest(bush).await.unwrap();
    ada.command(Action::UseItem(UseItem { slot: 1 })).await.unwrap();
    let pile = ada.command(drop_items(0, 2)).await.unwrap().ground_item;
    ada.command(pick_up(&pile)).await.unwrap();

    let page =
        async |query: &str| cluster.operator().get(&format!("/players/{}/history?{query}", ada.id())).await;
    let newer = page("limit=2").await;
    assert_eq!(story(&newer), ["drop: bag > ground", "pick_up: ground > bag"]);
    let older = page(&format!("before={}", newer["before"].as_str().unwrap())).await;
    assert_eq!(story(&older), ["harvest: nothing > bag", "use: bag > nothing"]);
    assert_eq!((&older["before"], &page("item=berries").await), (&Value::Null, &older));
    let misspelt = format!("GET /players/{}/history?item=beries", ada.id());
    let (status, refusal) = cluster.operator().ask(&misspelt, Value::Null).await;
    assert!(status == 400 && refusal.to_string().contains("berries"), "{status} {refusal}");
    cluster.assert_a_clean_audit().await;
}

#[tokio::test(start_paused = true)]
async fn history_is_bounded_and_totals_outlive_it() {
    let cluster = VIRTUAL.start(plain_with("ledger = { entries = 100, days = 0.01 }", "")).await;
    let (ada, operator) = (cluster.join(at(9.0, 9.0)).await, cluster.operator());
    operator.grant(ada.id(), "wood", "wood", 150).await;
    ada.until("the wood", |it| !it.inventory().is_empty()).await;
    for slot in [[0; 99].as_slice(), &[1; 51]].concat() {
        ada.command(drop_items(slot, 1)).await.unwrap();
    }
    let lines = async || story(&operator.get(&format!("/players/{}/history?limit=1000", ada.id())).await);
    let kept = eventually("a sweep", async || Some(lines().await).filter(|it| it.len() <= 102)).await;
    // The drops have not pushed out the grant.
    assert_eq!((kept.len(), kept[0].as_str()), (102, "grant: nothing > bag"));

    let (history, order) = (format!("history:{}", ada.id()), format!("ledger-order:common:{}", ada.id()));
    ada.leave();
    sleep(Duration::from_secs(900)).await;
    let tables = ["ledger", "ledger-heads", "ledger-tails", "ledger-bytes", &order, &history]
        .map(|it| Query::Table(it.into()));
    assert_eq!(cluster.store.read(&tables).await.unwrap().answers.concat(), []);
    assert_eq!(balance(&cluster, "wood").await["made"], 150);
    cluster.assert_a_clean_audit().await;
}

#[tokio::test(start_paused = true)]
async fn neither_a_strangers_busy_hands_nor_its_gifts_shorten_a_history_and_the_ledger_stays_small() {
    let cluster = VIRTUAL.start(plain_with("ledger = { entries = 500, megabytes = 1 }", "")).await;
    let ada = cluster.join(at(9.0, 9.0).carrying([sword(1)])).await;
    let eve = cluster.join(at(9.0, 9.0).carrying([sword(2), stack("wood", 99)])).await;
    ada.command(drop_items(0, 1)).await.unwrap();
    for _ in 0..400 {
        let pile = eve.command(drop_items(0, 1)).await.unwrap().ground_item;
        eve.command(pick_up(&pile)).await.unwrap();
    }
    for _ in 0..99 {
        eve.command(give(1, 1, ada.id())).await.unwrap();
    }
    eve.ticks(200).await;

    let history = cluster.operator().get(&format!("/players/{}/history?limit=1000", ada.id())).await;
    assert_eq!(story(&history)[..2], ["drop: bag > ground", "gift: bag > bag"]);
    let entries = cluster.store.read(&[Query::Table("ledger".into())]).await.unwrap().answers.concat();
    assert!(entries.iter().map(|(_, entry)| entry.len()).sum::<usize>() < 20_000);
    cluster.assert_a_clean_audit().await;
}

#[tokio::test(start_paused = true)]
async fn the_audit_finds_a_planted_duplicate_even_if_the_totals_agree() {
    let cluster = VIRTUAL.start(plain()).await;
    let ada = cluster.join(at(9.0, 9.0).carrying([sword(7)])).await;
    ada.command(drop_items(0, 1)).await.unwrap();
    cluster.assert_a_clean_audit().await;

    cluster.plant(at(-9.0, 9.0).carrying([sword(7)])).await;
    let audit = cluster.operator().get("/audit").await;
    let mut keepers = Vec::from_iter((0..2).map(|it| audit["duplicates"][0]["keepers"][it]["kind"].as_str()));
    keepers.sort();
    assert_eq!((&audit["clean"], &audit["items"][0]["surplus"]), (&json!(false), &json!(0)));
    assert_eq!(keepers, [Some("bag"), Some("ground")]);
}

#[tokio::test(start_paused = true)]
async fn the_audit_finds_what_is_missing_what_is_too_much_and_what_it_cannot_read() {
    let cluster = VIRTUAL.start(plain()).await;
    cluster.plant(at(9.0, 9.0).carrying([stack("wood", 5)])).await;
    for (made, surplus, clean) in [("7", -2, false), ("4", 1, false), ("5", 0, true)] {
        cluster.store.write(Batch::default().put(Cell::new("made", "wood"), made)).await.unwrap();
        let audit = cluster.operator().get("/audit").await;
        assert_eq!((&audit["items"][0]["surplus"], &audit["clean"]), (&json!(surplus), &json!(clean)));
    }
    cluster.store.write(Batch::default().put(Cell::new("offline", "damaged"), &b"\xff"[..])).await.unwrap();
    let audit = cluster.operator().get("/audit").await;
    assert!(
        audit["clean"] == false && audit["unreadable"][0].as_str().unwrap().contains("damaged"),
        "{audit}"
    );
}

#[tokio::test(start_paused = true)]
async fn what_a_character_starts_with_is_made_and_what_a_deleted_one_had_is_destroyed() {
    let cluster = VIRTUAL.start(games::built_in()).await;
    let ada = cluster.log_in(Login::guest("Ada")).await;
    let history = format!("/history/{}", ada.id());
    let start = story(&cluster.operator().get(&history).await);
    assert!(!start.is_empty() && start.iter().all(|line| line == "start: nothing > bag"), "{start:?}");

    super::accounts::delete(&cluster, &ada.token(), ada.id()).await.unwrap();
    let is_written_off = async || {
        let story = story(&cluster.operator().get(&history).await);
        (story.iter().filter(|line| *line == "deletion: bag > nothing").count() == start.len()).then_some(())
    };
    eventually("the write-off", is_written_off).await;
    cluster.assert_a_clean_audit().await;
}
