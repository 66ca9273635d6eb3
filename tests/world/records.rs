//! Shared records: they are in no place, and each change to one happens once.

use std::time::Duration;

use futures_util::future::join_all;
use marchland_bots::guild;
use marchland_client::Login;
use marchland_protocol::{ChatChannel, ErrorCode, Say, command::Action, notice::Body};
use serde_json::json;

use super::TWO_REGIONS;
use crate::{
    on_both_rigs,
    support::{
        cluster::{Rig, Service, VIRTUAL},
        eventually,
        faults::Fate,
        games::{at, scripted, sword, with_guilds},
    },
};

async fn of_two_members_who_withdraw_the_one_sword_at_once_one_gets_it(rig: Rig) {
    let toml = format!(
        "items.sword.max_stack = 1\nnpcs.steward = {{}}\n[zones.overworld]\nterrain.amplitude = 0\n{TWO_REGIONS}"
    );
    let cluster = rig.start(with_guilds(&toml)).await;
    let members =
        [cluster.join(at(-200.0, 20.0).carrying([sword(7)])).await, cluster.join(at(200.0, 20.0)).await];
    for member in &members {
        member.command(guild::join("Wardens")).await.unwrap();
    }
    members[0].command(guild::deposit("sword", 1)).await.unwrap();
    let bank =
        async || cluster.operator().ask("GET /records/guild/Wardens", json!(null)).await.1["bag"].take();
    eventually("the deposit", async || (bank().await[0]["item"] == "sword").then_some(())).await;
    cluster.assert_a_clean_audit().await;

    join_all(members.iter().map(|member| member.command(guild::withdraw("sword", 1)))).await;
    for member in &members {
        let is_an_answer = |it: &_| matches!(it, Body::ScriptEvent(_));
        member
            .find("the bank's answer", |history| history.notices.iter().any(is_an_answer).then_some(()))
            .await;
    }
    assert_eq!(Vec::from_iter(members.iter().flat_map(|it| it.bag().into_values())), [sword(7)]);
    assert_eq!(bank().await, json!([]));
    cluster.assert_a_clean_audit().await;
}

on_both_rigs!(of_two_members_who_withdraw_the_one_sword_at_once_one_gets_it);

const TALLY: &str = r#"
    Record.declare("tally")
    Events.onClient("count", function() Record.of("tally", "all"):add("count", 1) end)
    Events.onClient("clear", function() Record.of("tally", "all"):set("count", nil) end)
    Events.onClient("peek", function() return Record.of("tally", "all"):get("count") end)
    Events.onClient("stray", function() Record.of("taly", "all"):add("count", 1) end)
    Events.onClient("own", function(player) Record.of("tally", player.character.account):add("count", 1) end)
"#;

fn emit(name: &str) -> Action {
    super::emit(name, true)
}

#[tokio::test(start_paused = true)]
async fn one_players_bad_requests_switch_a_records_behaviour_off_for_that_player_alone() {
    let script = r#"
        Record.declare("tally")
        Events.onClient("add", function(player, amount) Record.of("tally", "all"):send("add", { amount = amount, by = player }) end)
        Behaviour.on("add", nil, function(tally, data) tally:add("count", data.amount + 0) end)"#;
    let cluster = VIRTUAL.start(scripted("", script)).await;
    let (ada, eve) = (cluster.join(at(9.0, 9.0)).await, cluster.join(at(9.0, 9.0)).await);
    for _ in 0..6 {
        eve.command(super::emit("add", "nonsense")).await.unwrap();
    }
    eve.command(super::emit("add", 100.0)).await.unwrap();
    ada.command(super::emit("add", 1.0)).await.unwrap();
    let count = async || {
        cluster.operator().ask("GET /records/tally/all", json!(null)).await.1["fields"]["value:count"]
            .as_f64()
    };
    assert_eq!(eventually("the count", count).await, 1.0);
}

#[tokio::test(start_paused = true)]
async fn changes_from_many_regions_each_count_once_while_nodes_die() {
    let mut cluster = VIRTUAL.start(scripted("", TALLY)).await;
    let players = join_all([(-9.0, 9.0), (9.0, 9.0), (9.0, -9.0)].map(|(x, z)| cluster.join(at(x, z)))).await;
    for round in 0..12 {
        join_all(players.iter().map(async |player| player.command(emit("count")).await.unwrap())).await;
        if round % 3 == 1 {
            cluster.crash(cluster.running(Service::Zone)[0]);
            cluster.start(Service::Zone);
        }
    }
    players.into_iter().for_each(|player| player.leave());
    cluster.until_every_region_sleeps().await;
    assert_eq!(cluster.operator().get("/records/tally/all").await["fields"], json!({ "value:count": 36 }));
}

#[tokio::test(start_paused = true)]
async fn a_record_is_read_only_at_home_and_is_gone_once_it_is_empty() {
    let cluster = VIRTUAL.start(scripted("", TALLY)).await;
    let (ada, operator) = (cluster.join(at(9.0, 9.0)).await, cluster.operator());
    let until = async |path: &str, status: u16| {
        eventually(path, async || {
            (operator.ask(&format!("GET {path}"), json!(null)).await.0 == status).then_some(())
        })
        .await;
    };
    ada.command(emit("count")).await.unwrap();
    until("/records/tally/all", 200).await;
    for mistake in ["peek", "stray"] {
        assert_eq!(ada.command(emit(mistake)).await, Err(ErrorCode::ScriptFailed));
    }
    ada.command(emit("clear")).await.unwrap();
    until("/records/tally/all", 404).await;
}

#[tokio::test(start_paused = true)]
async fn an_account_can_have_a_record() {
    let cluster = VIRTUAL.start(scripted("", TALLY)).await;
    let (ada, operator) = (cluster.log_in(Login::guest("Ada")).await, cluster.operator());
    ada.command(emit("own")).await.unwrap();
    let route =
        format!("GET /records/tally/{}", operator.get("/players/Ada").await["account"].as_str().unwrap());
    let count = async || operator.ask(&route, json!(null)).await.1["fields"]["value:count"].as_f64();
    assert_eq!(eventually("the record", count).await, 1.0);
}

#[tokio::test(start_paused = true)]
async fn a_whisper_to_a_record_is_refused_and_leaves_it_where_it_is() {
    let cluster = VIRTUAL.start(scripted("", TALLY)).await;
    let (ada, operator) = (cluster.join(at(9.0, 9.0)).await, cluster.operator());
    let count = async || {
        operator.ask("GET /records/tally/all", json!(null)).await.1["fields"]["value:count"].as_f64()
    };
    for (times, (kind, key)) in (1..).zip([("tally", "all"), ("tally", "new"), ("undeclared", "all")]) {
        ada.command(emit("count")).await.unwrap();
        eventually("the count", async || count().await.filter(|&it| it == f64::from(times))).await;
        let target = marchland_game::shared::id_of(kind, key).into();
        let whisper = Say { channel: ChatChannel::Whisper.into(), text: "psst".into(), target };
        assert_eq!(ada.command(Action::Say(whisper)).await, Err(ErrorCode::NoSuchTarget));
    }
}

#[tokio::test(start_paused = true)]
async fn a_timer_that_comes_due_during_a_slow_commit_rings_before_its_region_sleeps() {
    let script = r#"
        Record.declare("clock")
        Events.onClient("wind", function() Record.of("clock", "hall"):send("wind") end)
        Behaviour.on("wind", nil, function(clock) Timer.delay(clock, "ring", 20) end)
        Timer.on("ring", function(clock) clock:set("rung", true) end)"#;
    // One of these commits lands just after a tick, which leaves that tick's changes unsaved.
    for late_millis in [10, 30, 50, 70, 90] {
        let cluster = VIRTUAL.start(scripted("", script)).await;
        let ada = cluster.join(at(9.0, 9.0)).await;
        let mut has_delayed = false;
        cluster.faults.on_commits(move |batch| {
            let sets_the_alarm = format!("{batch:?}").contains("alarms");
            match sets_the_alarm && !std::mem::replace(&mut has_delayed, true) {
                true => Fate::Delay(Duration::from_millis(30_000 + late_millis)),
                false => Fate::Deliver,
            }
        });
        ada.command(emit("wind")).await.unwrap();
        ada.leave();
        tokio::time::sleep(Duration::from_secs(30)).await;
        cluster.until_every_region_sleeps().await;
        assert_eq!(
            cluster.operator().get("/records/clock/hall").await["fields"],
            json!({ "value:rung": true })
        );
    }
}
