//! A studio's plugin on the real services.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use marchland::prelude::{DefaultPlugins, PluginGroup};
use marchland_gateway::Limits;
use marchland_kernel::Engine;
use marchland_protocol::{ScriptEvent, command::Action};
use marchland_space::EntityId;
use marchland_store::Write;
use marchland_value::Value;

use super::odometer::OdometerPlugin;
use crate::{
    on_both_rigs,
    support::{
        cluster::{Cluster, Rig, Service, VIRTUAL},
        eventually,
        faults::Fate,
        games::{ENGINE, at, plain, scripted},
        player::Player,
    },
};

on_both_rigs!(a_component_reaches_its_player_and_the_console_over_a_border_and_a_crash);

fn metres(viewer: &Player, id: EntityId) -> Option<f64> {
    viewer.session(|it| Value::from_message(it.replica().value(id, "odometer")?))?.get("metres")?.number()
}

async fn with_odometers(rig: Rig) -> Cluster {
    let engine = Engine::new(DefaultPlugins.add(OdometerPlugin)).unwrap();
    rig.start_on(engine, plain(), Limits::DEFAULT).await
}

async fn a_component_reaches_its_player_and_the_console_over_a_border_and_a_crash(rig: Rig) {
    let mut cluster = with_odometers(rig).await;
    let (ada, bo) = (cluster.join(at(-4.0, 30.0)).await, cluster.join(at(0.0, 33.0)).await);
    ada.walk_to(8.0, 30.0).await;
    // To the last step, or the crash would have that taken again in the tick of the reset.
    let is_right = |metres: &f64| (11.9..12.1).contains(metres);
    eventually("the reading", async || metres(&ada, ada.id()).filter(is_right)).await;
    assert_eq!((ada.handoffs(), bo.sees(ada.id()).is_some(), metres(&bo, ada.id())), (1, true, None));

    let (operator, path) = (cluster.operator(), format!("/players/{}", ada.id()));
    let saved = async || operator.get(&path).await["state"]["components"]["odometer"]["metres"].as_f64();
    eventually("the save", async || saved().await.filter(is_right)).await;
    cluster.crash(cluster.owner_at(8.0, 30.0).await);
    let reset =
        ada.command(Action::Emit(ScriptEvent { name: "reset_odometer".into(), data: None })).await.unwrap();
    assert!(is_right(&Value::from_message(&reset.reply.unwrap()).unwrap().number().unwrap()));
    eventually("the reset", async || metres(&ada, ada.id()).filter(|&metres| metres == 0.0)).await;
}

#[tokio::test(start_paused = true)]
async fn a_process_with_other_plugins_is_refused_by_name_until_the_nodes_have_stopped() {
    let cluster = VIRTUAL.start(plain()).await;
    let (world, own) = (cluster.world(), ENGINE.plugin_names());
    let other = Engine::new(DefaultPlugins.add(OdometerPlugin).disable::<marchland::prelude::TradePlugin>())
        .unwrap()
        .plugin_names();
    assert_eq!(
        world.agree_on_plugins(&other).await.unwrap_err().to_string(),
        "the world's other services run other plugins: this process lacks TradePlugin, and they lack OdometerPlugin"
    );
    world.agree_on_plugins(&own).await.unwrap();

    for node in cluster.running(Service::Zone) {
        cluster.stop(node);
        cluster.until_ended(node).await;
    }
    world.agree_on_plugins(&other).await.unwrap();
    assert!(marchland_durability::check_plugins(&world.identity().await.unwrap().unwrap(), &own).is_err());
}

#[tokio::test(start_paused = true)]
async fn a_process_with_other_plugins_cannot_take_a_world_over_just_after_an_outage_of_the_store() {
    let cluster = VIRTUAL.start(plain()).await;
    cluster.faults.on_writes(|_| Fate::Lose);
    tokio::time::advance(Duration::from_secs(3)).await;
    cluster.faults.clear();
    assert!(cluster.world().agree_on_plugins(&["StrayPlugin".into()].into()).await.is_err());
}

#[tokio::test(start_paused = true)]
async fn a_change_to_one_value_sends_and_saves_neither_the_bag_nor_the_other_values() {
    let script = r#"
        Entity.declare("count", "public")
        Entity.declare("story", "public")
        Events.onClient("begin", function(player)
            player.character:set("story", string.rep("once ", 600))
            for chapter = 1, 40 do player.character:set(`chapter{chapter}`, string.rep("x", 400)) end
        end)
        Events.onClient("count", function(player) player.character:add("count", 1) end)
    "#;
    let cluster = VIRTUAL.start(scripted("", script)).await;
    let ada = cluster.join(at(130.0, 130.0).with_a_full_bag()).await;
    let emit = async |name: &str| {
        ada.command(Action::Emit(ScriptEvent { name: name.into(), data: None })).await.unwrap()
    };
    emit("begin").await;
    emit("count").await;

    let (saved, sent) = (Arc::new(Mutex::new(Vec::new())), Arc::new(Mutex::new(Vec::new())));
    let (fields, frames) = (Arc::clone(&saved), Arc::clone(&sent));
    cluster.faults.witness(move |_, batch, _| {
        let puts = batch
            .writes
            .iter()
            .filter_map(|write| if let Write::Put(cell, value) = write { Some((cell, value)) } else { None });
        fields.lock().unwrap().extend(
            puts.filter(|(cell, _)| cell.table.starts_with("records"))
                .map(|(cell, value)| (cell.field.clone(), value.len())),
        );
    });
    cluster.faults.on_bus(move |_, message| {
        frames.lock().unwrap().push(message.clone());
        Fate::Deliver
    });
    emit("count").await;
    ada.until("the count", |it| it.replica().entity(it.character()).unwrap().values["count"] == 2.0.into())
        .await;

    let saved = saved.lock().unwrap().clone();
    assert_eq!(saved.iter().filter(|(field, _)| field.contains('#')).count(), 1, "{saved:?}");
    assert!(
        saved.iter().all(|(field, _)| !field.contains("#items"))
            && saved.iter().map(|it| it.1).sum::<usize>() < 5000,
        "{saved:?}"
    );
    assert!(sent.lock().unwrap().iter().all(|message| !message.windows(10).any(|it| it == b"once once ")));
}
