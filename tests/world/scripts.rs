//! What clients get of a game's scripts, and what outlasts a change of node or of version.

use marchland_protocol::{ClientMessage, Command, ErrorCode, ScriptEvent, Value, command::Action};
use marchland_space::{EntityId, Intent, Random, Vec2, Vec3};
use marchland_versions::VersionError;

use crate::{
    on_both_rigs,
    support::{
        cluster::{Rig, Service, VIRTUAL},
        eventually,
        faults::Fate,
        games::{at, scripted},
        player::Player,
    },
};

/// `spawn` makes a prop or an NPC with `data` as its spec, and `edit` assigns to its properties.
const PUPPETRY: &str = r#"
    Entity.declare("shown", "public")
    Entity.declare("own", "private")
    Player.declare("mood", "public")
    Player.declare("hand", "private")

    local function at(spec) return spec.x and vector.create(spec.x, 0, spec.z or 9) end
    Events.onClient("spawn", function(_, spec)
        spec.position, spec.x, spec.z = at(spec), nil, nil
        return Entity.spawn(spec)
    end)
    Behaviour.on("edit", nil, function(entity, edits)
        for name, value in edits do
            if name == "x" then entity.position = at(edits)
            elseif name == "hurt" then entity:say("SPIRIT") entity:give("wood", 4000) entity:damage(value) edits.victim:damage(value, entity)
            elseif name == "shown" or name == "own" then entity:set(name, value or nil)
            elseif name ~= "of" and name ~= "victim" then entity[name] = value or nil end
        end
    end)
    Events.onClient("edit", function(_, edits) edits.of:send("edit", edits) end)
    Timer.on("march", function(entity) entity.position += vector.create(20, 0, 0) end)
    Events.onClient("march", function(_, entity) Timer.interval(entity, "march", 0.1) end)
    Events.onClient("secrets", function(player)
        player:set("mood", "MOOD") player:set("hand", "HAND") player:set("note", "LOCAL")
        player.character:set("own", "OWN") player.character:set("memo", "LOCAL")
        player:message("letter", "LETTER")
        Events.sendNear(player.position, 5, "murmur", "MURMUR")
        Events.sendAll("news", "NEWS")
    end)
    Events.onClient("pair", function(_, pair) for _, it in pair do it:add("shown", 1) end end)
    Events.onClient("ride", function(player, npc) player:possess(npc, vector.create(0, 1, 0)) end)
    Events.onClient("kick", function(_, other) other:kick("for the test") end)
"#;

const HORSE: &str = "npcs.horse = { behaviour = 'scripted', chase_speed = 10, faction = 'neutral' }";

fn table<const N: usize>(fields: [(&str, Value); N]) -> Value {
    Value::table(fields)
}

fn me(player: &Player) -> Value {
    Value::entity(player.id())
}

async fn emit(player: &Player, name: &str, data: impl Into<Value>) -> Result<Option<Value>, ErrorCode> {
    player.command(Action::Emit(ScriptEvent::new(name, data))).await.map(|result| result.reply)
}

async fn spawn<const N: usize>(player: &Player, spec: [(&str, Value); N]) -> EntityId {
    match emit(player, "spawn", table(spec)).await.unwrap().unwrap().kind {
        Some(marchland_protocol::value::Kind::Entity(id)) => (&id).try_into().unwrap(),
        other => panic!("{other:?}"),
    }
}

async fn edit(player: &Player, entity: EntityId, name: &str, value: impl Into<Value>) {
    emit(player, "edit", table([("of", Value::entity(entity)), (name, value.into())])).await.unwrap();
}

fn value(player: &Player, entity: EntityId, name: &str) -> Option<Value> {
    player.session(|session| session.replica().value(entity, name).cloned())
}

async fn until_value(player: &Player, entity: EntityId, name: &str, wanted: Option<Value>) {
    player.until(name, |session| session.replica().value(entity, name) == wanted.as_ref()).await;
}

async fn until_seen(player: &Player, entity: EntityId, is_seen: bool) {
    player.until("a change of sight", |session| session.replica().entity(entity).is_some() == is_seen).await;
}

fn has_received(player: &Player, bytes: &[u8]) -> bool {
    player.history(|it| it.messages.iter().any(|message| message.windows(bytes.len()).any(|it| it == bytes)))
}

async fn no_byte_of_a_secret_reaches_another_client(rig: Rig) {
    let cluster = rig.start(scripted(HORSE, PUPPETRY)).await;
    let (ada, bo) = (cluster.join(at(-9.0, 9.0)).await, cluster.join(at(9.0, 9.0)).await);
    // On each gateway, one who is there all along, and one who comes late and gets snapshots.
    let mut others = vec![bo, cluster.join(at(9.0, 12.0)).await];
    ada.session(|session| session.inspect(true));
    others.iter().for_each(|other| other.session(|session| session.inspect(true)));

    emit(&ada, "secrets", ()).await.unwrap();
    let values = table([("own", "DEED".into()), ("shown", "SIGN".into()), ("memo", "LOCAL".into())]);
    let owned = spawn(
        &ada,
        [("prop", "house".into()), ("x", (-9.0).into()), ("owner", me(&ada)), ("values", values)],
    )
    .await;
    let only_for_ada = ("onlyFor", Value::list([me(&ada)]));
    let spirit =
        spawn(&ada, [("npc", "horse".into()), ("name", "SPIRIT".into()), ("x", (-9.0).into()), only_for_ada])
            .await;
    let unseen = spawn(
        &ada,
        [
            ("prop", "UNSEEN".into()),
            ("x", (-9.0).into()),
            ("replicated", false.into()),
            ("owner", me(&ada)),
            ("values", table([("own", "UNSEEN".into())])),
        ],
    )
    .await;
    let lantern = spawn(&ada, [("prop", "lantern".into()), ("parent", Value::entity(spirit))]).await;
    let blow = table([("of", Value::entity(spirit)), ("hurt", 1.0.into()), ("victim", me(&ada))]);
    emit(&ada, "edit", blow).await.unwrap();
    for entity in [owned, spirit, unseen] {
        edit(&ada, entity, "x", 9.0).await;
    }
    ada.walk_to(9.0, 9.0).await;
    others.extend([cluster.join(at(9.0, 15.0)).await, cluster.join(at(9.0, 18.0)).await]);

    for other in &others {
        other.until_seen_at(lantern, Vec3::new(9.0, 0.0, 9.0)).await;
        assert_eq!(
            (value(other, owned, "shown"), value(other, ada.id(), "player.mood")),
            (Some("SIGN".into()), Some("MOOD".into()))
        );
        for secret in ["OWN", "HAND", "DEED", "LOCAL", "SPIRIT", "UNSEEN", "LETTER", "MURMUR"] {
            assert!(!has_received(other, secret.as_bytes()), "{secret}");
        }
        assert!(!has_received(other, spirit.0.as_bytes()) && !has_received(other, unseen.0.as_bytes()));
    }
    assert!(has_received(&others[0], b"NEWS"));
    for (word, is_hers) in [
        ("OWN", true),
        ("HAND", true),
        ("DEED", true),
        ("SPIRIT", true),
        ("LETTER", true),
        ("MURMUR", true),
        ("LOCAL", false),
        ("UNSEEN", false),
    ] {
        assert_eq!(has_received(&ada, word.as_bytes()), is_hers, "{word}");
    }
    assert!(!ada.has_lost_sight_of(spirit));
    assert_eq!(ada.history(|it| it.events.len()), 2, "both wounds");

    edit(&ada, owned, "owner", me(&others[0])).await;
    until_value(&others[0], owned, "own", Some("DEED".into())).await;
    until_value(&ada, owned, "own", None).await;
}

#[tokio::test(start_paused = true)]
async fn what_one_scope_changes_arrives_in_one_message_and_a_new_name_is_no_leave() {
    let cluster = VIRTUAL.start(scripted("", PUPPETRY)).await;
    let ada = cluster.join(at(9.0, 9.0)).await;
    let near = spawn(&ada, [("prop", "a".into()), ("x", 9.0.into()), ("dormant", true.into())]).await;
    let far = spawn(&ada, [("prop", "b".into()), ("x", 280.0.into()), ("priority", 0.5.into())]).await;
    for round in 1..=5 {
        ada.issue(Action::Emit(ScriptEvent::new("pair", Value::list([near, far].map(Value::entity)))));
        ada.until("both", |session| {
            let [near, far] =
                [near, far].map(|id| session.replica().value(id, "shown").and_then(Value::as_number));
            assert_eq!(near, far);
            near == Some(round.into())
        })
        .await;
    }
    edit(&ada, near, "name", "Renamed").await;
    edit(&ada, near, "shown", false).await;
    edit(&ada, near, "x", -30.0).await;
    edit(&ada, far, "priority", false).await;
    ada.until_seen_at(near, Vec3::new(-30.0, 0.0, 9.0)).await;
    assert_eq!(
        (ada.sees(near).unwrap().description.name.as_str(), value(&ada, near, "shown")),
        ("Renamed", None)
    );
    assert!(!ada.has_lost_sight_of(near) && !ada.has_lost_sight_of(far));
}

#[tokio::test(start_paused = true)]
async fn a_cull_distance_has_its_leeway_and_priority_raises_the_rate() {
    let cluster = VIRTUAL.start(scripted("", PUPPETRY)).await;
    let ada = cluster.join(at(10.0, 9.0)).await;
    let mote =
        spawn(&ada, [("prop", "mote".into()), ("x", 31.0.into()), ("cullDistance", 20.0.into())]).await;
    for (x, is_seen) in [(31.0, false), (29.0, true), (31.5, true), (32.5, false)] {
        edit(&ada, mote, "x", x).await;
        ada.ticks(3).await;
        assert_eq!(ada.sees(mote).is_some(), is_seen, "{x}");
    }

    let mut updates = Vec::new();
    for priority in [1.0, 8.0] {
        let spec = [
            ("prop", "runner".into()),
            ("x", 10.0.into()),
            ("z", 280.0.into()),
            ("priority", priority.into()),
        ];
        let runner = spawn(&ada, spec).await;
        emit(&ada, "march", Value::entity(runner)).await.unwrap();
        ada.ticks(12).await;
        updates.push(ada.trail_of(runner).len());
    }
    assert!(updates[0] <= 3 && updates[1] >= 12, "{updates:?}");
}

#[tokio::test(start_paused = true)]
async fn an_entity_that_is_always_relevant_is_seen_across_the_zone_also_after_a_relog() {
    let game = scripted("view.distance = 1\nzones.overworld.bounds.size = [4000, 800]", PUPPETRY);
    let cluster = VIRTUAL.start(game).await;
    let (ada, bo) = (cluster.join(at(9.0, 9.0)).await, cluster.join(at(9.0, 12.0)).await);
    let banner =
        spawn(&ada, [("prop", "banner".into()), ("x", 9.0.into()), ("alwaysFor", Value::list([me(&ada)]))])
            .await;
    until_seen(&bo, banner, true).await;
    emit(&ada, "march", Value::entity(banner)).await.unwrap();
    ada.until("the far edge", |it| it.replica().entity(banner).is_some_and(|it| it.position().x > 1990.0))
        .await;
    assert!(!ada.has_lost_sight_of(banner) && bo.sees(banner).is_none());

    let (id, token) = (ada.id(), ada.token());
    ada.leave();
    bo.leave();
    cluster.offline_record(id).await;
    cluster.until_every_region_sleeps().await;
    until_seen(&cluster.log_in(marchland_client::Login::token(token)).await, banner, true).await;
}

#[tokio::test(start_paused = true)]
async fn authority_is_checked_follows_over_a_border_and_ends() {
    let cluster = VIRTUAL.start(scripted("", PUPPETRY)).await;
    let (ada, bo) = (cluster.join(at(-9.0, 9.0)).await, cluster.join(at(-9.0, 12.0)).await);
    let spec =
        [("prop", "kite".into()), ("x", (-9.0).into()), ("authority", me(&ada)), ("speed", 10.0.into())];
    let kite = spawn(&ada, spec).await;
    let tug = async |player: &Player, to: Vec3, ticks| {
        for _ in 0..ticks {
            player.session(|session| session.report(kite, to, 0.0));
            player.ticks(1).await;
        }
        bo.ticks(3).await;
        bo.sees(kite).unwrap().position()
    };
    assert_eq!(tug(&bo, Vec3::ZERO, 5).await.x, -9.0);
    let x = tug(&ada, Vec3::new(1e30, -50.0, 9.0), 20).await.x;
    assert!((10.0..=22.0).contains(&x), "two seconds, and one saved up: {x}");
    assert_eq!(tug(&ada, Vec3::new(20.0, -50.0, 9.0), 30).await.y, 0.0);
    assert_eq!(tug(&ada, Vec3::new(20.0, 5.0, 9.0), 30).await, Vec3::new(20.0, 5.0, 9.0));

    ada.ticks(100).await;
    assert_eq!(bo.sees(kite).unwrap().authority(), Some(ada.id()));
    edit(&bo, kite, "authority", false).await;
    bo.ticks(3).await;
    assert_eq!(tug(&ada, Vec3::ZERO, 5).await.x, 20.0);

    edit(&bo, kite, "authority", me(&ada)).await;
    bo.until("the authority", |it| it.replica().entity(kite).unwrap().authority().is_some()).await;
    ada.leave();
    bo.until("its end", |it| it.replica().entity(kite).unwrap().authority().is_none()).await;
}

#[tokio::test(start_paused = true)]
async fn a_rider_and_its_mount_are_never_seen_apart() {
    let cluster = VIRTUAL.start(scripted(HORSE, PUPPETRY)).await;
    let (ada, bo) = (cluster.join(at(-9.0, 9.0)).await, cluster.join(at(9.0, 20.0)).await);
    let horse = spawn(&ada, [("npc", "horse".into()), ("x", (-12.0).into())]).await;
    emit(&ada, "ride", Value::entity(horse)).await.unwrap();
    ada.until("the saddle", |session| session.possessed() == horse && session.own().move_speed == 10.0).await;
    bo.ticks(2).await;
    for _ in 0..40 {
        ada.hold(Intent::walk(Vec2::X), 1).await;
        let [rider, mount] =
            bo.session(|it| [ada.id(), horse].map(|id| it.replica().entity(id).unwrap().position()));
        assert_eq!(rider - mount, Vec3::Y);
    }
    assert_eq!((ada.position().x, ada.handoffs()), (28.0, 1));
}

#[tokio::test(start_paused = true)]
async fn bad_events_are_refused_and_a_kicked_player_is_told_why() {
    let cluster = VIRTUAL.start(scripted("", PUPPETRY)).await;
    let (ada, bo) = (cluster.join(at(-9.0, 9.0)).await, cluster.join(at(9.0, 9.0)).await);
    let deep = (0..9).fold(Value::from(1.0), |inner, _| Value::list([inner]));
    for data in [deep, f64::NAN.into(), "x".repeat(20_000).as_str().into(), Value::entity(vec![1])] {
        assert_eq!(emit(&ada, "pair", data.clone()).await, Err(ErrorCode::InvalidValue));
        // And as a client would send it that does not check.
        let rude = cluster.join(at(9.0, 20.0)).await;
        let command = Command { number: 1, action: Some(Action::Emit(ScriptEvent::new("pair", data))) };
        rude.send(ClientMessage { commands: vec![command], ..ClientMessage::default() });
        assert_eq!(rude.result_of(1).await, Err(ErrorCode::InvalidValue));
    }
    assert_eq!(emit(&ada, "unheard-of", ()).await, Err(ErrorCode::Unsupported));
    assert_eq!(emit(&ada, "pair", 3.0).await, Err(ErrorCode::ScriptFailed));

    let id = bo.id();
    emit(&ada, "kick", me(&bo)).await.unwrap();
    assert_eq!(bo.goodbye().await, ErrorCode::Kicked);
    until_seen(&ada, id, false).await;
}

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

    let hash = cluster.versions().publish(&scripted("", &quest(7)).files).await.unwrap();
    let have_switched = async || {
        let regions = cluster.world().running_versions().await.unwrap();
        regions.iter().all(|(.., game)| *game == hash).then_some(())
    };
    eventually("the new version", have_switched).await;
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
    let (ada, versions) = (cluster.join(at(9.0, 9.0)).await, cluster.versions());
    assert!(matches!(versions.publish(&scripted("", "oops(").files).await, Err(VersionError::Script(_))));
    for settings in ["tick_rate = 20", "seed = 2"] {
        assert!(matches!(
            versions.publish(&scripted(settings, "").files).await,
            Err(VersionError::NeedsRestart { .. })
        ));
    }
    assert!(matches!(versions.roll_back().await, Err(VersionError::NothingToRollBack)));

    versions.publish(&scripted("items.gem = {}\nmovement.speed = 8", "").files).await.unwrap();
    ada.until("the gem", |it| {
        it.catalogue().items.iter().any(|it| it.id == "gem") && it.own().move_speed == 8.0
    })
    .await;
    assert!(!ada.has_lost_sight_of(ada.id()));

    let wall = "zones.overworld.solids.wall = { at = [12, 9], shape = { radius = 1, height = 3 } }";
    versions.publish(&scripted(wall, "").files).await.unwrap();
    ada.until("the wall", |it| it.is_ready() && it.replica().chunks().any(|it| !it.structures.is_empty()))
        .await;

    for _ in 0..2 {
        versions.roll_back().await.unwrap();
    }
    eventually("the first version", async || emit(&ada, "version", ()).await.ok()).await;
    assert_eq!(versions.history().await.unwrap(), [&*cluster.game.hash]);
}

on_both_rigs!(
    no_byte_of_a_secret_reaches_another_client,
    a_quest_and_its_timer_survive_a_handoff_a_reload_and_a_crash_and_pay_once
);
