//! Content that has moved on: new ids, migrations and orphans.

use marchland_client::Login;
use marchland_game::Game;
use serde_json::{Value, json};

use super::{TWO_REGIONS, drop_items, emit, give};
use crate::{
    on_both_rigs,
    support::{
        cluster::{Cluster, Rig, Service, VIRTUAL},
        eventually,
        games::{at, from_files, stack},
        player::Player,
    },
};

const SCRIPT: &str = r#"
    Record.declare("bank")
    Events.onClient("bank", function(player, item) player.character:transfer(Record.of("bank", "main"), item, 4) end)
    Events.onClient("earn", function(player)
        player.character:set("gold", 3)
        Record.of("bank", "main"):set("gold", 5)
        Entity.spawn({ prop = "hoard", position = player.position }):set("gold", 7)
    end)
    Events.onClient("summon", function(player, npc) Entity.spawn({ npc = npc, position = player.position }) end)
    Behaviour.on("count", nil, function(entity, item) return entity:count(item) end)
"#;

fn game(settings: &str, script: &str) -> Game {
    let toml = format!("{settings}\n[zones.overworld]\nterrain.amplitude = 0\n{TWO_REGIONS}");
    let files = [("game.toml", toml), ("scripts/main.luau", format!("{SCRIPT}\n{script}"))];
    from_files(&files.map(|(path, text)| (path.into(), text.into())).into()).unwrap()
}

async fn until_count(player: &Player, item: &str, count: u32) {
    eventually(item, async || (player.count(item) == count).then_some(())).await;
}

async fn banked(cluster: &Cluster, key: &str, item: &str) -> Value {
    let action = json!({ "key": key, "name": "count", "data": item });
    let reply = async || {
        Some(
            cluster.operator().order("POST /records/bank/main/actions", action.clone()).await["reply"].take(),
        )
    };
    eventually("a reply", async || reply().await.filter(|it| !it.is_null())).await
}

async fn an_item_is_renamed_wherever_it_is(rig: Rig) {
    let cluster = rig.start(game("items.wood = {}", "")).await;
    let ada = cluster.join(at(-1.0, 20.0).carrying([stack("wood", 20)])).await;
    let (bob, away) =
        (cluster.join(at(1.0, 20.0)).await, cluster.join(at(50.0, 20.0).carrying([stack("wood", 6)])).await);
    let (away_id, away) = (away.id(), cluster.log_out(away).await);
    ada.command(emit("bank", "wood")).await.unwrap();
    ada.command(drop_items(0, 3)).await.unwrap();
    cluster.operator().grant(away_id, "before", "wood", 1).await;

    let gift = ada.issue(give(0, 2, bob.id()));
    assert_eq!(cluster.publish(&game("items.timber.was = ['wood']", ""), "").await["orphans"], json!([]));
    ada.result_of(gift).await.unwrap();
    cluster.operator().grant(away_id, "after", "wood", 2).await;
    until_count(&ada, "timber", 11).await;
    until_count(&bob, "timber", 2).await;
    bob.spot("timber").await;
    cluster.assert_a_clean_audit().await;
    until_count(&cluster.log_in(away).await, "timber", 9).await;
    assert_eq!(banked(&cluster, "a", "timber").await, 4);
    let stock = cluster.world().stock().await.unwrap();
    assert_eq!(Vec::from_iter(stock.into_iter().filter(|it| it.1 > 0)), [("timber".into(), 29)]);
    cluster.assert_a_clean_audit().await;
}

on_both_rigs!(an_item_is_renamed_wherever_it_is);

#[tokio::test(start_paused = true)]
async fn a_class_and_an_archetype_are_renamed() {
    let with_class = |id: &str, more: &str| game(&format!("players.classes = ['{id}']\n{more}"), "");
    let cluster = VIRTUAL.start(with_class("Bard", "classes.Bard = {}\nnpcs.hen = {}")).await;
    let (ada, away) = (cluster.log_in(Login::guest("Ada")).await, cluster.log_in(Login::guest("Bea")).await);
    ada.command(emit("summon", "hen")).await.unwrap();
    let (hen, away) = (ada.spot("hen").await, cluster.log_out(away).await);
    let orphans = cluster
        .operator()
        .publish(&with_class("Witch", "classes.Witch = {}"), "dry_run=true")
        .await
        .1["impact"]["orphans"]
        .take();
    assert_eq!(
        orphans,
        json!([{ "kind": "class", "id": "Bard", "count": 2 }, { "kind": "npc", "id": "hen", "count": 1 }])
    );

    let impact = cluster
        .publish(&with_class("Witch", "classes.Witch.was = ['Bard']\nnpcs.fowl.was = ['hen']"), "")
        .await;
    assert_eq!(impact["orphans"], json!([]));
    let away = cluster.log_in(away).await;
    for (id, class) in [(ada.id(), "Witch"), (away.id(), "Witch"), (hen, "fowl")] {
        assert_eq!(cluster.operator().get(&format!("/entities/{id}")).await["class"], class);
    }
}

#[tokio::test(start_paused = true)]
async fn a_migration_trades_an_item_that_the_game_no_longer_has() {
    let script = r#"
        Migration.add(1, { kind = "player" }, function(character)
            local count = character:count("wood")
            character:take("wood", count)
            character:give("coin", 2 * count)
        end)
    "#;
    let cluster = VIRTUAL.start(game("items.wood = {}", "")).await;
    let ada = cluster.join(at(5.0, 20.0).carrying([stack("wood", 6)])).await;
    let impact = cluster.publish(&game("items.coin = {}", script), "").await;
    assert_eq!(impact["orphans"], json!([{ "kind": "item", "id": "wood", "count": 6 }]));
    until_count(&ada, "coin", 12).await;
    assert_eq!(ada.count("wood"), 0);
    cluster.assert_a_clean_audit().await;
}

#[tokio::test(start_paused = true)]
async fn migrations_run_once_and_in_order_for_what_was_there_before_them() {
    let first = "Migration.add(1, nil, function(it) it:add('gold', 1) end)";
    let both =
        format!("Migration.add(2, nil, function(it) it:give('coin', 10 * it:get('gold')) end)\n{first}");
    let mut cluster = VIRTUAL.start(game("items.coin.max_stack = 999", "")).await;
    let (ada, away) = (cluster.join(at(5.0, 20.0)).await, cluster.join(at(300.0, 20.0)).await);
    for player in [&ada, &away] {
        player.command(emit("earn", true)).await.unwrap();
    }
    let away = cluster.log_out(away).await;
    cluster.publish(&game("items.coin.max_stack = 999", first), "").await;
    cluster.publish(&game("items.coin.max_stack = 999", &both), "").await;
    cluster.start(Service::Zone);
    cluster.crash(cluster.owner_at(5.0, 20.0).await);

    let (away, newcomer) = (cluster.log_in(away).await, cluster.log_in(Login::guest("Newt")).await);
    ada.walk_to(-5.0, 20.0).await;
    cluster.restart_zone_nodes().await;
    let ada = cluster.relog(ada).await;
    ada.ticks(20).await;
    assert_eq!([&ada, &away, &newcomer].map(|it| it.count("coin")), [40, 40, 0]);
    assert_eq!(banked(&cluster, "a", "coin").await, 60);
    let hoards = cluster.saved_entities().await.into_iter().filter(|it| it.class == "hoard");
    assert_eq!(
        Vec::from_iter(hoards.map(|it| it.slots("bag").map(|(_, it)| it.quantity).sum::<u32>())),
        [80, 80]
    );
    cluster.assert_a_clean_audit().await;
}
