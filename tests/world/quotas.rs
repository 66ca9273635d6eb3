//! What scripts can make grow, and that a region which they have filled still plays and loads.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use marchland_cluster_proto::{EntityRecord, Record};
use marchland_protocol::{ErrorCode, command::Action};
use marchland_space::{EntityId, Intent, Random, Vec3, wire};
use marchland_store::{Batch, Cell, Query, Write};
use prost::Message;
use serde_json::json;
use tokio::time::Duration;

use super::emit;
use crate::{
    on_both_rigs,
    support::{
        cluster::{Cluster, Rig, VIRTUAL},
        eventually,
        faults::Fate,
        games::{at, scripted, sword},
        player::Player,
    },
};

const GAME: &str = "view.distance = 1\nitems.sword.max_stack = 1\nbodies.crate = {}\nzones.cell = { bounds.size = [20, 20], spawn.size = [1, 1], instances = {} }";
const SCRIPT: &str = r#"
Record.declare("vault")
local function spawn(x, values) return Entity.spawn({ prop = "rock", position = vector.create(x, 0, 300), values = values }) end
Events.onClient("props", function(_, x) for _ = 1, 4000 do spawn(x) end end)
Events.onClient("values", function() for _ = 1, 100 do spawn(300, { text = string.rep("x", 16000) }) end end)
Events.onClient("spills", function()
	local chest = spawn(300)
	for _ = 1, 25 do chest:give("sword", 100) end
end)
Events.onClient("bodies", function()
	for _ = 1, 1000 do Entity.spawn({ body = "crate", position = vector.create(300, 0, 300) }) end
end)
Events.onClient("diary", function(player) player.character:set(`page{math.random(1e9)}`, string.rep("x", 16000)) end)
Events.onClient("loot", function(player) player:give("sword", 100) end)
Events.onClient("shout", function() for _ = 1, 100 do Events.sendAll("shout", string.rep("x", 16000)) end end)
Events.onClient("cells", function()
	for _ = 1, 200 do spawn(300):teleport(nil, Zone.createInstance("cell", tostring(math.random()))) end
end)
Events.onClient("note", function(player) player.character:add("notes", 1) end)

Events.onClient("stock", function() for _ = 1, 25 do Record.of("vault", "a"):give("sword", 100) end end)
Events.onClient("deposit", function(player) player:transfer(Record.of("vault", "a"), "sword") end)
Events.onClient("top up", function(_, count)
	for _ = 1, math.max(count // 100, 1) do Record.of("vault", "a"):give("sword", math.min(count, 100)) end
end)
Events.onClient("buy", function(player) player:take("sword") Record.of("vault", "a"):send("sell", player.character) end)
Behaviour.on("sell", nil, function(_, buyer) buyer:give("sword", 100) end)
Events.onClient("clear", function() Record.of("vault", "a"):send("clear") end)
Behaviour.on("clear", nil, function(vault) while vault:take("sword", 100) or vault:take("sword") do end end)
Events.onClient("chronicle", function(_, pages)
	for _ = 1, pages do Record.of("vault", "a"):set(`page{math.random(1e9)}`, string.rep("x", 16000)) end
end)
Events.onClient("flood", function() Record.of("vault", "a"):send("toil") end)
Behaviour.on("toil", nil, function() for _ = 1, 4500 do end end)
"#;

/// Returns how many times it has succeeded.
async fn until_refused(player: &Player, action: Action, most: usize) -> usize {
    for count in 0..=most {
        match player.command(action.clone()).await {
            Err(ErrorCode::ScriptFailed) => return count,
            outcome => assert!(matches!(outcome, Ok(_) | Err(ErrorCode::Busy)), "{outcome:?}"),
        }
    }
    panic!("{action:?} is never refused");
}

async fn count_records(cluster: &Cluster, region: &str) -> usize {
    cluster.store.read(&[Query::Table(format!("records:{region}"))]).await.unwrap().answers[0].len()
}

#[tokio::test(start_paused = true)]
async fn each_way_to_grow_is_refused_at_its_limit() {
    for (event, successes) in
        [("values", 10), ("bodies", 4), ("diary", 65), ("loot", 10), ("shout", 0), ("cells", 0)]
    {
        let cluster = VIRTUAL.start(scripted(GAME, SCRIPT)).await;
        cluster.faults.set_physics_down(true);
        let eve = cluster.join(at(9.0, 9.0)).await;
        assert_eq!(until_refused(&eve, emit(event, true), successes).await, successes, "{event}");
    }
}

#[tokio::test(start_paused = true)]
async fn goods_that_were_paid_for_arrive_past_the_limit_and_then_the_buyer_must_make_room() {
    let cluster = VIRTUAL.start(scripted(GAME, SCRIPT)).await;
    let eve = cluster.join(at(9.0, 9.0)).await;
    until_refused(&eve, emit("loot", true), 10).await;
    eve.command(emit("buy", true)).await.unwrap();
    eve.until("the goods", |it| it.inventory().len() + it.waiting_items().len() == 1099).await;
    assert_eq!(eve.command(emit("buy", true)).await.err(), Some(ErrorCode::BagFull));
}

#[tokio::test(start_paused = true)]
async fn writes_that_were_under_way_arrive_past_the_limit_and_then_their_sender_fails() {
    let cluster = VIRTUAL.start(scripted(&format!("scripts.records = 16\n{GAME}"), SCRIPT)).await;
    let (eve, mut sent) = (cluster.join(at(9.0, 9.0)).await, 0);
    while eve.command(emit("chronicle", 10.0)).await.is_ok() {
        sent += 10;
        assert!(sent < 200, "it is never refused");
        eve.ticks(10).await;
    }
    assert_eq!((sent, count_chronicle_pages(&cluster).await), (70, 70));
}

#[tokio::test(start_paused = true)]
async fn a_region_that_is_full_plays_on_and_loads_again() {
    let mut cluster = VIRTUAL.start(scripted(GAME, SCRIPT)).await;
    let eve = cluster.join(at(9.0, 9.0)).await;
    assert_eq!(until_refused(&eve, emit("spills", true), 20).await, 20);
    until_refused(&eve, emit("props", 300.0), 0).await;
    cluster.restart_zone_nodes().await;
    eve.command(emit("note", true)).await.unwrap();
    assert!(count_records(&cluster, "overworld.0.0").await <= 50_001);
    cluster.assert_a_clean_audit().await;
}

#[tokio::test(start_paused = true)]
async fn no_commit_grows_with_a_slow_store_and_a_move_writes_only_what_has_changed() {
    let script = format!(
        "{SCRIPT}\nTimer.on('spill', function() spawn(300):give('sword', 100) end)
Events.onClient('go', function(player) Timer.interval(player.character, 'spill', 0.1) end)"
    );
    let cluster = VIRTUAL.start(scripted(GAME, &script)).await;
    let (eve, largest) = (cluster.join(at(9.0, 9.0)).await, Arc::new(AtomicUsize::new(0)));
    let noted = Arc::clone(&largest);
    cluster.faults.witness(move |_, batch, _| _ = noted.fetch_max(batch.writes.len(), Relaxed));
    eve.command(emit("go", true)).await.unwrap();
    cluster.faults.on_commits(|_| Fate::Delay(Duration::from_secs(5)));
    eve.ticks(110).await;
    cluster.faults.on_commits(|_| Fate::Deliver);
    eve.ticks(200).await;
    assert!(count_records(&cluster, "overworld.0.0").await > 6000);
    let owner = cluster.owner_at(9.0, 9.0).await;
    cluster.stop(owner);
    cluster.until_ended(owner).await;
    assert!((2000..4000).contains(&largest.load(Relaxed)), "{largest:?}");
}

#[tokio::test(start_paused = true)]
async fn a_full_region_takes_in_characters_but_not_what_its_neighbour_makes() {
    let cluster = VIRTUAL.start(scripted(GAME, SCRIPT)).await;
    let (eve, mal) = (cluster.join(at(9.0, 9.0)).await, cluster.join(at(-2.0, 9.0)).await);
    until_refused(&eve, emit("props", 300.0), 12).await;
    for _ in 0..3 {
        mal.command(emit("props", 300.0)).await.unwrap();
    }
    mal.ticks(70).await;
    assert!((50_000..52_000).contains(&count_records(&cluster, "overworld.0.0").await));
    mal.walk_to(9.0, 9.0).await;
    assert_eq!(mal.handoffs(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_region_that_cannot_keep_up_with_its_mail_is_sent_no_more_until_it_has() {
    let cluster = VIRTUAL.start(scripted(&format!("scripts.work = 5000\n{GAME}"), SCRIPT)).await;
    let eve = cluster.join(at(9.0, 9.0)).await;
    let others = futures_util::future::join_all((0..19).map(|_| cluster.join(at(9.0, 9.0)))).await;
    let flood = |player| until_refused(player, emit("flood", true), 1000);
    futures_util::future::join_all(others.iter().chain([&eve]).map(flood)).await;
    eventually("room for mail", async || eve.command(emit("flood", true)).await.ok()).await;
}

async fn a_region_loads_though_it_is_over_the_limit_or_has_records_that_cannot_be_read(rig: Rig) {
    let (cluster, mut random) = (rig.start(scripted(GAME, SCRIPT)).await, Random::new(1));
    let (cell, count) = (|key: &str| Cell::new("records:overworld.0.0", key), 51_000);
    for _ in 0..count / 3000 {
        let mut batch = Batch::default();
        for id in std::iter::repeat_with(|| EntityId::random(&mut random)).take(3000) {
            let (kind, position) =
                (marchland_protocol::EntityKind::Prop.into(), wire::vector3(Vec3::new(300.0, 0.0, 300.0)));
            let prop = EntityRecord { id: id.into(), kind, position, ..EntityRecord::default() };
            batch.put(cell(&format!("entity:{id}")), Record::of(vec![prop]).encode_to_vec());
        }
        cluster.store.write(&batch).await.unwrap();
    }
    let (mut batch, with_no_id) =
        (Batch::default(), Record::of(vec![EntityRecord::default()]).encode_to_vec());
    cluster
        .store
        .write(batch.put(cell("torn"), &b"\xff"[..]).put(cell("senseless"), with_no_id))
        .await
        .unwrap();

    cluster.join(at(9.0, 9.0)).await.hold(Intent::default(), 1).await;
    let letters = cluster.operator().get("/letters").await["letters"].to_string();
    assert!(letters.contains("torn") && letters.contains("senseless"), "{letters}");
    assert_eq!(count_records(&cluster, "overworld.0.0").await, count + 2);
}

on_both_rigs!(a_region_loads_though_it_is_over_the_limit_or_has_records_that_cannot_be_read);

/// From now on.
fn count_bytes_written(cluster: &Cluster) -> Arc<AtomicUsize> {
    let written = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&written);
    cluster.faults.witness(move |_, batch, _| {
        let size = |write: &Write| if let Write::Put(_, bytes) = write { bytes.len() } else { 0 };
        counted.fetch_add(batch.writes.iter().map(size).sum(), Relaxed);
    });
    written
}

async fn count_chronicle_pages(cluster: &Cluster) -> usize {
    let record = cluster.operator().ask("GET /records/vault/a", json!(null)).await.1;
    record["fields"]
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, _)| name.starts_with("value:page"))
        .count()
}

#[tokio::test(start_paused = true)]
async fn a_value_that_is_set_in_a_large_record_writes_little() {
    let mut cluster = VIRTUAL.start(scripted(GAME, SCRIPT)).await;
    let ada = cluster.join(at(9.0, 9.0)).await;
    ada.command(emit("chronicle", 100.0)).await.unwrap();
    eventually("100 pages", async || (count_chronicle_pages(&cluster).await == 100).then_some(())).await;
    cluster.restart_zone_nodes().await;

    let written = count_bytes_written(&cluster);
    ada.command(emit("chronicle", 1.0)).await.unwrap();
    eventually("one more", async || (count_chronicle_pages(&cluster).await == 101).then_some(())).await;
    assert!(written.load(Relaxed) < 200_000, "{written:?}");
}

#[tokio::test(start_paused = true)]
async fn a_deposit_into_a_large_record_writes_little_and_one_into_a_full_record_comes_back() {
    let mut cluster = VIRTUAL.start(scripted(GAME, SCRIPT)).await;
    let ada = cluster.join(at(9.0, 9.0).carrying([sword(1), sword(2)])).await;
    let operator = cluster.operator();
    let stacks = async || {
        operator.ask("GET /records/vault/a", json!(null)).await.1["bag"].as_array().map_or(0, Vec::len)
    };
    let until_it_holds =
        async |count| eventually("the vault", async || (stacks().await == count).then_some(())).await;
    for _ in 0..8 {
        ada.command(emit("stock", true)).await.unwrap();
    }
    until_it_holds(20_000).await;
    cluster.restart_zone_nodes().await;

    let written = count_bytes_written(&cluster);
    ada.command(emit("deposit", true)).await.unwrap();
    until_it_holds(20_001).await;
    assert!(written.load(Relaxed) < 20_000, "{written:?}");
    cluster.assert_a_clean_audit().await;

    // To the last stack that fits.
    let (made, mut held) = ([Query::Cell(Cell::new("made", "sword"))], Vec::new());
    for lot in [2500, 500, 100, 25, 5, 1] {
        loop {
            ada.command(emit("top up", f64::from(lot))).await.unwrap();
            ada.ticks(10).await;
            if std::mem::replace(&mut held, cluster.store.read(&made).await.unwrap().answers) == held {
                break;
            }
        }
    }
    ada.command(emit("deposit", true)).await.unwrap();
    ada.until("the refund", |session| !session.inventory().is_empty()).await;
    ada.command(emit("clear", true)).await.unwrap();
    until_it_holds(0).await;
    cluster.assert_a_clean_audit().await;
}
