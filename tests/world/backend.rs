//! Posts to the studio's backend, and actions from it.

use marchland_protocol::ErrorCode;
use serde_json::{Value, json};

use super::emit;
use crate::{
    on_both_rigs,
    support::{
        backend::{Backend, Health},
        cluster::{Cluster, Rig, Service, VIRTUAL},
        eventually,
        games::{at, scripted},
    },
};

const SCRIPT: &str = r#"
    Record.declare("order")
    Events.onClient("buy", function(player, count)
        Backend.post("bought", count, player.character, "paid")
        if count > 50 then Scope.refuse() end
    end)
    Behaviour.on("paid", { kind = "player" }, function(character, answer) character:give("wood", answer.got) end)
    Events.onClient("order", function(_, key) Backend.post("ordered", 3, Record.of("order", key), "shipped") end)
    Behaviour.on("shipped", nil, function(order, answer) order:add("shipped", answer.got) end)
    Events.onClient("flood", function() Backend.post("noise", string.rep("x", 10000)) end)

    Events.onClient("try", function() return (Scope.run(function() Backend.post("noise") end)) end)

    Behaviour.on("credit", nil, function(entity, months)
        if months < 0 then return false, "No refunds." end
        entity:add("months", months)
        assert(months < 100)
        return entity:get("months")
    end)
    Events.onClient("build", function(player)
        local hut = Entity.spawn({ prop = "hut", position = player.position + vector.create(3, 0, 0) })
        hut:give("wood", 7)
    end)
"#;

async fn until_waiting(cluster: &Cluster, holds: impl Fn(&Value) -> bool) -> Value {
    eventually("the queue", async || Some(cluster.operator().get("/posts").await).filter(&holds)).await
}

async fn a_post_waits_for_the_backend_and_its_answer_finds_a_character_who_has_left(rig: Rig) {
    let (mut cluster, backend) = (rig.start(scripted("", SCRIPT)).await, Backend::new(Health::Down));
    let ada = cluster.join(at(5.0, 5.0)).await;
    let courier = cluster.deliver_to(&backend);
    assert!(ada.command(emit("buy", 99.0)).await.is_err());
    ada.command(emit("buy", 4.0)).await.unwrap();
    let stuck = until_waiting(&cluster, |it| it["posts"][0]["problem"] == "connection refused").await;
    assert_eq!((&stuck["waiting"], &stuck["posts"][0]["topic"]), (&json!(1), &json!("bought")));

    let login = cluster.log_out(ada).await;
    cluster.crash(courier);
    backend.set(Health::Fine);
    cluster.start(Service::Zone);
    until_waiting(&cluster, |it| it["waiting"] == 0 && it["bytes"] == 0).await;
    let ada = cluster.log_in(login).await;
    eventually("the answer", async || (ada.count("wood") == 4).then_some(())).await;
    assert_eq!(backend.received("bought"), [json!(4)]);
    cluster.assert_a_clean_audit().await;
}

on_both_rigs!(a_post_waits_for_the_backend_and_its_answer_finds_a_character_who_has_left);

#[tokio::test(start_paused = true)]
async fn an_answer_makes_a_record_under_its_key() {
    let (mut cluster, backend) = (VIRTUAL.start(scripted("", SCRIPT)).await, Backend::new(Health::Down));
    cluster.join(at(5.0, 5.0)).await.command(emit("order", "A-17")).await.unwrap();
    cluster.until_every_region_sleeps().await;
    backend.set(Health::Fine);
    cluster.deliver_to(&backend);
    let listed = async || cluster.operator().get("/records/order").await["records"].get(0).cloned();
    assert_eq!(eventually("the record", listed).await["key"], "A-17");
}

#[tokio::test(start_paused = true)]
async fn a_full_queue_fails_the_handler_until_an_operator_discards_some() {
    let cluster = VIRTUAL.start(scripted("scripts.posts = 1", SCRIPT)).await;
    let ada = cluster.join(at(5.0, 5.0)).await;
    let is_refused = async || ada.command(emit("flood", true)).await.err();
    assert_eq!(eventually("a refusal", is_refused).await, ErrorCode::ScriptFailed);
    assert_eq!(ada.command(emit("try", true)).await.unwrap().reply, Some(false.into()));
    let queue = cluster.operator().get("/posts").await;
    assert!(
        (100..130).contains(&queue["waiting"].as_u64().unwrap()) && queue["delivering"] == false,
        "{queue}"
    );
    for post in queue["posts"].as_array().unwrap() {
        cluster.operator().order(&format!("DELETE /posts/{}", post["number"]), json!(null)).await;
    }
    eventually("room", async || ada.command(emit("buy", 1.0)).await.ok()).await;
}

#[tokio::test(start_paused = true)]
async fn the_ledger_is_streamed_as_history_shows_it() {
    let mut cluster = VIRTUAL.start(scripted("ledger.stream = true", SCRIPT)).await;
    let (ada, backend) = (cluster.join(at(5.0, 5.0)).await, Backend::new(Health::Fine));
    cluster.deliver_to(&backend);
    cluster.operator().grant(ada.id(), "order 1", "wood", 5).await;
    let streamed =
        eventually("a line", async || backend.received(marchland_cluster_proto::Post::LEDGER_TOPIC).pop())
            .await;
    assert_eq!(streamed["lines"][0]["quantity"], 5);
    assert_eq!(streamed["lines"], cluster.operator().get(&format!("/history/{}", ada.id())).await["lines"]);
}

async fn an_action_acts_once_for_each_key_and_returns_its_reply(rig: Rig) {
    let cluster = rig.start(scripted("", SCRIPT)).await;
    let (online, offline) = (cluster.join(at(5.0, 5.0)).await, cluster.join(at(-5.0, 5.0)).await);
    let targets =
        [format!("players/{}", online.id()), format!("players/{}", offline.id()), "records/order/a".into()];
    cluster.log_out(offline).await;

    for target in targets {
        let send = async |key: &str, name: &str, data: i32| {
            let action = json!({ "key": format!("{target} {key}"), "name": name, "data": data });
            let has_ended = async || {
                Some(cluster.operator().ask(&format!("POST /{target}/actions"), action.clone()).await)
                    .filter(|it| it.0 != 202)
            };
            eventually("an outcome", has_ended).await.1
        };
        assert_eq!(send("a", "credit", 2).await["reply"], 2, "{target}");
        let again = send("a", "credit", 2).await;
        assert_eq!((&again["reply"], &again["repeated"]), (&json!(2), &json!(true)));
        assert!(send("a", "credit", 3).await.to_string().contains("KEY_REUSED"));
        assert_eq!(send("b", "credit", -1).await["reason"], "No refunds.");
        assert_eq!(send("c", "credit", 100).await["outcome"], "failed");
        assert_eq!(send("d", "debit", 1).await["outcome"], "unhandled");
        assert_eq!(send("e", "credit", 1).await["reply"], 3);
    }
}

on_both_rigs!(an_action_acts_once_for_each_key_and_returns_its_reply);

#[tokio::test(start_paused = true)]
async fn records_are_listed_in_pages_until_they_are_removed() {
    let cluster = VIRTUAL.start(scripted("", SCRIPT)).await;
    let operator = cluster.operator();
    for key in ["c", "a", "b"] {
        let action = json!({ "key": key, "name": "credit", "data": 1 });
        operator.order(&format!("POST /records/order/{key}/actions"), action).await;
    }
    let gap = json!({ "key": "d", "name": "credit", "data": { "months": [1, null, 2] } });
    assert_eq!(operator.ask("POST /records/order/d/actions", gap).await.0, 400);
    let keys =
        |page: &Value| Vec::from_iter(page["records"].as_array().unwrap().iter().map(|it| it["key"].clone()));
    let first = operator.get("/records/order?limit=2").await;
    assert_eq!((keys(&first), &first["after"]), (vec![json!("a"), json!("b")], &json!("b")));
    let last = operator.get("/records/order?limit=2&after=b").await;
    assert_eq!((keys(&last), &last["after"]), (vec![json!("c")], &json!(null)));

    operator
        .order(&format!("DELETE /entities/{}", first["records"][0]["id"].as_str().unwrap()), json!(null))
        .await;
    eventually("the removal", async || {
        (keys(&operator.get("/records/order").await) == ["b", "c"]).then_some(())
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn an_entity_is_removed_from_a_region_that_sleeps_and_leaves_its_items() {
    let cluster = VIRTUAL.start(scripted("", SCRIPT)).await;
    let ada = cluster.join(at(5.0, 5.0)).await;
    ada.command(emit("build", true)).await.unwrap();
    let hut = ada.spot("hut").await;
    ada.leave();
    cluster.until_every_region_sleeps().await;
    cluster.operator().order(&format!("DELETE /entities/{hut}"), json!(null)).await;
    let is_gone =
        async || Some(cluster.saved_entities().await).filter(|all| all.iter().all(|it| it.class != "hut"));
    let left = eventually("the removal", is_gone).await;
    assert_eq!(left.iter().flat_map(|it| it.slots("ground")).map(|(_, it)| it.quantity).sum::<u32>(), 7);
    cluster.assert_a_clean_audit().await;
}
