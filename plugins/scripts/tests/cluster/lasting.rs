//! What outlasts a change of node or of version.

use marchland_protocol::{ScriptEvent, Value, command::Action};
use marchland_space::Random;

use super::{emit, spawn, until_value, value};
use crate::{
    on_both_rigs,
    support::{
        cluster::{Rig, Service, VIRTUAL},
        eventually,
        faults::Fate,
        games::{at, scripted},
    },
};

/// Its target is handed from node to node all the while, so most actions find it gone, and follow it.
#[tokio::test(start_paused = true)]
async fn every_action_reaches_a_restless_target_once_through_crashes_and_lost_messages() {
    let script = r#"
        Entity.declare("pokes", "public")
        Timer.on("hop", function(ball) ball.position *= vector.create(-1, 1, 1) end)
        Behaviour.on("poke", nil, function(ball) ball:add("pokes", 1) end)
        Events.onClient("spawn", function()
            local ball = Entity.spawn({ prop = "ball", position = vector.create(6, 0, 9) })
            Timer.interval(ball, "hop", 0.3)
            return ball
        end)
        Events.onClient("poke", function(_, ball)
            if not ball.exists then Scope.refuse() end
            ball:send("poke")
            ball:add("pokes", 100)
        end)
    "#;
    let mut cluster = VIRTUAL.start(scripted("", script)).await;
    let players = [cluster.join(at(-9.0, 9.0)).await, cluster.join(at(9.0, -9.0)).await];
    let (ball, mut random, mut pokes) = (spawn(&players[0], []).await, Random::new(7), 0.0);
    let mut losses = Random::new(8);
    cluster.faults.on_bus(move |_, _| if losses.unit() < 0.05 { Fate::Lose } else { Fate::Deliver });
    for round in 0..120 {
        let commands = players
            .each_ref()
            .map(|it| it.issue(Action::Emit(ScriptEvent::new("poke", Value::entity(ball)))));
        players[0].ticks(random.range(0..=3).into()).await;
        if round % 12 == 6 {
            cluster.start(Service::Zone);
            cluster.crash(cluster.owner_at(if random.unit() < 0.5 { -9.0 } else { 9.0 }, 9.0).await);
        }
        for (player, command) in players.iter().zip(commands) {
            pokes += f64::from(player.result_of(command).await.is_ok());
        }
    }
    cluster.faults.clear();
    players[0].ticks(100).await;
    assert!(pokes > 150.0, "{pokes}");
    assert_eq!(value(&players[0], ball, "pokes"), Some((101.0 * pokes).into()));
}

fn quest(reward: u32) -> String {
    format!(
        r#"
        Entity.declare("quest", "private")
        Events.onClient("accept", function(player, seconds)
            player.character:set("quest", "waiting")
            Timer.delay(player.character, "reward", seconds)
        end)
        Events.onClient("version", function() return {reward} end)
        Timer.on("reward", function(character)
            character:set("quest", "done")
            character:give("wood", {reward})
        end)
        "#
    )
}

async fn a_quest_and_its_timer_survive_a_handoff_a_reload_and_a_crash_and_pay_once(rig: Rig) {
    let mut cluster = rig.start(scripted("", &quest(3))).await;
    let (ada, bo) = (cluster.join(at(-2.0, 9.0)).await, cluster.join(at(-2.0, 12.0)).await);
    emit(&ada, "accept", 15.0).await.unwrap();
    ada.walk_to(6.0, 9.0).await;
    assert_eq!(ada.handoffs(), 1);

    cluster.publish(&scripted("", &quest(7)), "").await;
    assert_eq!(emit(&bo, "version", ()).await, Ok(Some(7.0.into())));
    assert_eq!(value(&ada, ada.id(), "quest"), Some("waiting".into()));

    cluster.crash(cluster.owner_at(6.0, 9.0).await);
    ada.until("the reward", |session| !session.inventory().is_empty()).await;
    cluster.start(Service::Zone);
    cluster.crash(cluster.owner_at(6.0, 9.0).await);
    emit(&ada, "version", ()).await.unwrap();
    assert!(!bo.has_lost_sight_of(ada.id()));
    let ada = cluster.relog(ada).await;
    assert_eq!((ada.count("wood"), value(&ada, ada.id(), "quest")), (7, Some("done".into())));
}

#[tokio::test(start_paused = true)]
async fn a_reward_whose_commit_is_cut_short_is_paid_once() {
    // The node dies before the commit is made, or after it but before it hears so.
    for fate in [|| Fate::Lose, || Fate::Repeat] {
        let mut cluster = VIRTUAL.start(scripted("", &quest(3))).await;
        let ada = cluster.join(at(9.0, 9.0)).await;
        emit(&ada, "accept", 0.3).await.unwrap();
        cluster.faults.on_commits(move |_| fate());
        until_value(&ada, ada.id(), "quest", Some("done".into())).await;
        cluster.crash(cluster.owner_at(9.0, 9.0).await);
        cluster.faults.clear();
        emit(&ada, "version", ()).await.unwrap();
        ada.ticks(20).await;
        assert_eq!(ada.count("wood"), 3);
    }
}

#[tokio::test(start_paused = true)]
async fn a_new_catalogue_and_new_chunks_reach_clients_and_what_cannot_change_is_refused() {
    let cluster = VIRTUAL.start(scripted("", &quest(3))).await;
    let (ada, operator) = (cluster.join(at(9.0, 9.0)).await, cluster.operator());
    assert_eq!(operator.publish(&scripted("", "oops("), "").await.1["code"], "INVALID_GAME");
    for (settings, code) in [("tick_rate = 20", "NEEDS_RESTART"), ("seed = 2", "NEEDS_RESHAPE")] {
        assert_eq!(operator.publish(&scripted(settings, ""), "").await.1["code"], code);
    }
    let refusal = operator.publish(&scripted("zones.cellar = {}", ""), "").await.1.to_string();
    assert!(refusal.contains("cellar") && !refusal.contains("biomes"), "{refusal}");
    assert_eq!(operator.ask("POST /game/rollback", ().into()).await.1["code"], "NOTHING_TO_ROLL_BACK");

    cluster.publish(&scripted("items.gem = {}\nmovement.speed = 8", ""), "").await;
    ada.until("the gem", |it| {
        it.catalogue().items.iter().any(|it| it.id == "gem") && it.own().move_speed == 8.0
    })
    .await;
    assert!(!ada.has_lost_sight_of(ada.id()));

    let wall = "zones.overworld.solids.wall = { at = [12, 9], shape = { radius = 1, height = 3 } }";
    cluster.publish(&scripted(wall, ""), "").await;
    ada.until("the wall", |it| it.is_ready() && it.replica().chunks().any(|it| !it.structures.is_empty()))
        .await;

    for _ in 0..2 {
        operator.order("POST /game/rollback", ().into()).await;
    }
    eventually("the first version", async || emit(&ada, "version", ()).await.ok()).await;
    assert_eq!(cluster.versions().history().await.unwrap(), [&*cluster.game.hash]);
}

on_both_rigs!(a_quest_and_its_timer_survive_a_handoff_a_reload_and_a_crash_and_pay_once);
