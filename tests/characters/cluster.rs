//! What clients and operators see of those rules, between real nodes.

use std::path::Path;

use futures_util::future::join_all;
use marchland_client::Login;
use marchland_protocol::{
    CancelCast, Cast, Equip, ErrorCode, FindPlayer, OpenContainer, SayInGroup, ScriptEvent, SlotItems,
    TakeFromContainer, Value, command::Action,
};
use marchland_space::{EntityId, Intent, Vec2, Vec3, wire};
use serde_json::json;

use crate::{
    on_both_rigs,
    support::{
        cluster::{Rig, Service},
        eventually,
        games::{Character, at, load, scripted, stack},
        player::Player,
    },
};

fn game() -> marchland_game::Game {
    load(&Path::new(env!("CARGO_MANIFEST_DIR")).join(super::GAME)).unwrap()
}

fn ranger(x: f32, z: f32) -> Character {
    let mut character = at(x, z);
    character.entity.class = "Ranger".into();
    character
}

/// Has a script call a method of the entity, in a handler that is about the player.
async fn call(player: &Player, entity: EntityId, method: &str, arguments: impl IntoIterator<Item = Value>) {
    let data =
        [("entity", Value::entity(entity)), ("method", method.into()), ("arguments", Value::list(arguments))];
    player.command(Action::Emit(ScriptEvent::new("call", Value::table(data)))).await.unwrap();
}

async fn of_two_who_take_the_one_axe_at_once_one_gets_it_though_a_node_dies(rig: Rig) {
    let script = r#"Events.onClient("furnish", function(player)
        Entity.spawn({ prop = "chest", position = player.position, container = 2 }):give("axe")
    end)"#;
    let mut cluster = rig.start(scripted("items.axe.max_stack = 1", script)).await;
    let players = [cluster.join(at(-2.0, 20.0)).await, cluster.join(at(2.0, 20.0)).await];
    players[0].command(Action::Emit(ScriptEvent::new("furnish", true))).await.unwrap();
    let chest = players[1].spot("chest").await;
    assert_eq!(players[1].sees(chest).unwrap().condition.unwrap().container_slots, 2);
    for player in &players {
        let open = || player.command(Action::OpenContainer(OpenContainer { target: chest.into() }));
        eventually("the chest's ghost", async || open().await.ok()).await;
    }
    let axe = players[1].session(|it| it.container().unwrap().slots[&0].clone());

    let take = Action::TakeFromContainer(TakeFromContainer { items: Some(SlotItems::of(0, &axe)) });
    let commands = players.each_ref().map(|player| player.issue(take.clone()));
    cluster.crash(cluster.owner_at(-2.0, 20.0).await);
    cluster.start(Service::Zone);
    let results = join_all(players.iter().zip(commands).map(|(player, it)| player.result_of(it))).await;
    assert_eq!(Vec::from_iter(results.into_iter().filter_map(Result::err)), [ErrorCode::InvalidSlot]);
    assert_eq!(Vec::from_iter(players.iter().flat_map(|it| it.bag().into_values())), [axe]);
    for player in &players {
        player.until("the chest to be empty", |it| it.container().unwrap().slots.is_empty()).await;
    }
    cluster.assert_a_clean_audit().await;
}

async fn equipment_is_seen_by_others_and_its_changes_are_in_the_ledger(rig: Rig) {
    let cluster = rig.start(game()).await;
    let (ada, bo) = (cluster.join(ranger(-9.0, 20.0)).await, cluster.join(ranger(9.0, 20.0)).await);
    call(&ada, ada.id(), "give", ["axe".into()]).await;
    let (axe, id) = (ada.bag()[&0].clone(), ada.id());
    let equip = |items| Action::Equip(Equip { items: Some(items), slot: String::new() });
    assert_eq!(
        ada.command(equip(SlotItems::of(0, &stack("helm", 1)))).await.err(),
        Some(ErrorCode::InvalidSlot)
    );
    ada.command(equip(SlotItems::of(0, &axe))).await.unwrap();
    assert_eq!(
        ada.session(|it| (it.equipment()["hand"].clone(), it.sheet().stats["strength"])),
        (axe.clone(), 15.0)
    );
    bo.until("the axe", |it| {
        it.replica()
            .entity(id)
            .and_then(|it| it.condition.as_ref())
            .is_some_and(|it| it.equipment["hand"] == "axe")
    })
    .await;

    let instance = EntityId::try_from(&axe.instance).unwrap().to_string();
    let held = Value::table([("item", "axe".into()), ("instance", instance.as_str().into())]);
    call(&ada, id, "setMetadata", [held, Value::table([("wear", "1".into())])]).await;
    let history = cluster.operator().get(&format!("/history/{instance}")).await;
    let mut reasons =
        Vec::from_iter(history["lines"].as_array().unwrap().iter().map(|it| it["reason"].as_str().unwrap()));
    reasons.sort_unstable();
    assert_eq!(reasons, ["equip", "metadata", "script"]);
    assert_eq!(
        cluster.operator().get(&format!("/entities/{id}")).await["equipment"]["hand"]["metadata"],
        json!({ "wear": "1" })
    );
    cluster.assert_a_clean_audit().await;
}

async fn a_cast_is_seen_can_be_broken_off_and_outlasts_a_crash(rig: Rig) {
    let mut cluster = rig.start(game()).await;
    let (ada, bo) = (cluster.join(ranger(-9.0, 20.0)).await, cluster.join(ranger(-80.0, 20.0)).await);
    let (point, ids) = (wire::vector3(Vec3::new(-80.0, 0.0, 20.0)), [ada.id(), bo.id()]);
    let meteor = Action::Cast(Cast { ability: "meteor".into(), point, ..Cast::default() });
    // Each second command is in the same batch as its cast, so that no slow machine lets the cast end first.
    let [cast, cancel] = ada
        .session(|it| [meteor.clone(), Action::CancelCast(CancelCast {})].map(|action| it.command(action)));
    assert_eq!(ada.result_of(cast).await.err(), Some(ErrorCode::Interrupted));
    ada.result_of(cancel).await.unwrap();
    assert_eq!(ada.command(Action::CancelCast(CancelCast {})).await.err(), Some(ErrorCode::NotCasting));
    let cast = ada.issue(meteor.clone());
    ada.hold(Intent::walk(Vec2::Y), 5).await;
    assert_eq!(ada.result_of(cast).await.err(), Some(ErrorCode::Interrupted));

    let cast = ada.issue(meteor);
    bo.until("the cast", |it| it.replica().entity(ids[0]).and_then(|it| it.condition.as_ref()).is_some())
        .await;
    cluster.crash(cluster.owner_at(-9.0, 20.0).await);
    cluster.start(Service::Zone);
    ada.result_of(cast).await.unwrap();
    assert!(ada.session(|it| it.cooldown("meteor")) > 10.0);
    ada.until("the cost", |it| it.resource("mana") == Some(30.0)).await;
    bo.until("the wound", |it| it.replica().entity(ids[1]).unwrap().health.unwrap().current == 80).await;
}

async fn a_shot_reaches_a_player_on_another_node_149_m_away(rig: Rig) {
    let cluster = rig.start(game()).await;
    let players = [cluster.join(ranger(-5.0, 100.0)).await, cluster.join(ranger(144.0, 100.0)).await];
    for (shooter, target) in [(&players[0], &players[1]), (&players[1], &players[0])] {
        let (target, direction) = (target.id(), wire::vector3(target.position() - shooter.position()));
        let mark = Action::Cast(Cast { ability: "mark".into(), target: target.into(), ..Cast::default() });
        eventually("the target's ghost", async || shooter.command(mark.clone()).await.ok()).await;
        shooter
            .command(Action::Cast(Cast { ability: "rifle".into(), direction, ..Cast::default() }))
            .await
            .unwrap();
        shooter
            .until("the wound", |it| {
                it.replica().entity(target).is_some_and(|it| it.health.unwrap().current == 90)
            })
            .await;
    }
}

async fn a_group_is_heard_only_by_its_members_and_a_player_is_found_by_name(rig: Rig) {
    let cluster = rig.start(game()).await;
    let players = join_all([9.0, -300.0, 10.0].map(|x| cluster.join(ranger(x, 20.0)))).await;
    for (player, group) in players.iter().zip(["red", "red", "blue"]) {
        call(player, player.id(), "joinChannel", ["party".into(), group.into()]).await;
    }
    for (speaker, listener, text) in [(0, 1, "a secret"), (2, 2, "alone")] {
        players[speaker]
            .command(Action::SayInGroup(SayInGroup { group: "party".into(), text: text.into() }))
            .await
            .unwrap();
        let heard = players[listener].find("the line", |it| it.chat.first().cloned()).await;
        assert_eq!((&*heard.group, &*heard.text), ("party", text));
    }

    let zoe = cluster.log_in(Login::guest("Zoë")).await;
    let find = |name: &str| players[0].command(Action::FindPlayer(FindPlayer { name: name.into() }));
    let found = find("ZOË").await.unwrap().player.unwrap();
    assert_eq!((found.id, &*found.name, found.online), (zoe.id().into(), "Zoë", true));
    assert_eq!(find("no\0body").await.err(), Some(ErrorCode::NoSuchTarget));
    zoe.leave();
    eventually("her leaving", async || find("zoë").await.ok()?.player.filter(|it| !it.online)).await;
}

async fn a_records_timer_rings_in_an_empty_world_whose_nodes_have_restarted(rig: Rig) {
    let script = r#"
        Record.declare("clock")
        Events.onClient("wind", function() Record.of("clock", "hall"):send("wind") end)
        Behaviour.on("wind", nil, function(clock) Timer.interval(clock, "ring", 1) end)
        Timer.on("ring", function(clock) clock:add("rings", 1) end)"#;
    let mut cluster = rig.start(scripted("", script)).await;
    let ada = cluster.join(at(9.0, 9.0)).await;
    ada.command(Action::Emit(ScriptEvent::new("wind", true))).await.unwrap();
    ada.leave();
    let operator = cluster.operator();
    let rings = async || {
        operator.ask("GET /records/clock/hall", json!(null)).await.1["fields"]["value:rings"].as_f64()
    };
    eventually("a ring", rings).await;
    cluster.restart_zone_nodes().await;
    let before = rings().await.unwrap();
    eventually("more rings", async || rings().await.filter(|&now| now > before + 1.0)).await;
}

on_both_rigs!(
    of_two_who_take_the_one_axe_at_once_one_gets_it_though_a_node_dies,
    equipment_is_seen_by_others_and_its_changes_are_in_the_ledger,
    a_cast_is_seen_can_be_broken_off_and_outlasts_a_crash,
    a_shot_reaches_a_player_on_another_node_149_m_away,
    a_group_is_heard_only_by_its_members_and_a_player_is_found_by_name,
    a_records_timer_rings_in_an_empty_world_whose_nodes_have_restarted,
);
