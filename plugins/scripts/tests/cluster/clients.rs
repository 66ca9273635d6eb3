//! What clients get of a game's scripts, and what scripts get of clients.

use marchland_protocol::{Attack, ClientMessage, Command, ErrorCode, ScriptEvent, Value, command::Action};
use marchland_space::{Intent, Vec2, Vec3};

use super::{HORSE, PUPPETRY, edit, emit, has_received, me, spawn, table, until_seen, until_value, value};
use crate::{
    on_both_rigs,
    support::{
        cluster::{Rig, VIRTUAL},
        eventually,
        games::{at, scripted},
        player::Player,
    },
};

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
async fn authority_moves_nothing_through_a_wall() {
    let wall =
        "zones.overworld.solids.wall = { at = [0, 9], shape = { width = 0.2, depth = 30, height = 6 } }";
    let cluster = VIRTUAL.start(scripted(wall, PUPPETRY)).await;
    let (ada, bo) = (cluster.join(at(-9.0, 9.0)).await, cluster.join(at(-9.0, 12.0)).await);
    let spec =
        [("prop", "cart".into()), ("x", (-9.0).into()), ("authority", me(&ada)), ("speed", 10.0.into())];
    let cart = spawn(&ada, spec).await;
    for _ in 0..30 {
        ada.session(|session| session.report(cart, Vec3::new(9.0, 0.0, 9.0), 0.0));
        ada.ticks(1).await;
    }
    assert!((-1.0..-0.1).contains(&bo.sees(cart).unwrap().position().x));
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

#[tokio::test(start_paused = true)]
async fn a_script_reads_how_long_a_players_pings_take() {
    let script =
        "Events.onClient('lag', function(player) return player.roundTrip and player.roundTrip < 0.2 end)";
    let cluster = VIRTUAL.start(scripted("", script)).await;
    let ada = cluster.join(at(9.0, 9.0)).await;
    let is_quick = eventually("a ping", async || emit(&ada, "lag", ()).await.unwrap()).await;
    assert_eq!(is_quick, true.into());
}

#[tokio::test(start_paused = true)]
async fn more_values_near_a_border_than_a_message_holds_do_not_blind_the_neighbour() {
    let script = "Events.onClient('hoard', function(player)
        for _ = 1, 10 do
            Entity.spawn({ prop = 'tome', position = player.position, values = { text = string.rep('x', 15000) } })
        end
    end)";
    let cluster = VIRTUAL.start(scripted("", script)).await;
    let (ada, bo) = (cluster.join(at(-1.0, 9.0)).await, cluster.join(at(1.0, 9.0)).await);
    for _ in 0..9 {
        emit(&ada, "hoard", ()).await.unwrap();
    }
    // Longer than a ghost outlasts its last strip.
    bo.ticks(30).await;
    let target = ada.id();
    bo.result_of(bo.session(|it| it.attack(target))).await.unwrap();
}

on_both_rigs!(no_byte_of_a_secret_reaches_another_client);

#[tokio::test(start_paused = true)]
async fn a_carried_npc_that_has_been_hurt_keeps_no_region_awake() {
    let cluster = VIRTUAL.start(scripted("npcs.wolf.faction = 'hostile'", PUPPETRY)).await;
    let ada = cluster.join(at(9.0, 9.0)).await;
    let cage = spawn(&ada, [("prop", "cage".into()), ("x", 10.0.into())]).await;
    let wolf = spawn(&ada, [("npc", "wolf".into()), ("parent", Value::entity(cage))]).await;
    ada.command(Action::Attack(Attack { target: wolf.into(), seen_micros: 0 })).await.unwrap();
    ada.leave();
    cluster.until_every_region_sleeps().await;
}

#[tokio::test(start_paused = true)]
async fn a_projectile_does_not_name_a_shooter_who_is_hidden() {
    let turret = "npcs.turret = { faction = 'hostile', attack = { range = 20, damage = 1, projectile = { asset = 'DART', speed = 9 } } }";
    let cluster = VIRTUAL.start(scripted(turret, PUPPETRY)).await;
    let ada = cluster.join(at(9.0, 9.0)).await;
    let turret =
        spawn(&ada, [("npc", "turret".into()), ("x", 18.0.into()), ("replicated", false.into())]).await;
    // The reply has told Ada its id.
    let bo = cluster.join(at(9.0, 12.0)).await;
    eventually("a dart", async || has_received(&bo, b"DART").then_some(())).await;
    assert!(!has_received(&bo, turret.0.as_bytes()));
}

#[tokio::test(start_paused = true)]
async fn a_hidden_character_is_named_to_nobody_by_what_it_owns_or_moves_or_by_a_refusal() {
    // What it owns is in its own region, and then over a border.
    for x in [9.0, -9.0] {
        let cluster = VIRTUAL.start(scripted("", PUPPETRY)).await;
        let ada = cluster.join(at(5.0, 9.0)).await;
        edit(&ada, ada.id(), "replicated", false).await;
        let bo = cluster.join(at(5.0, 9.0)).await;
        let kite = spawn(&bo, [("prop", "kite".into()), ("x", x.into())]).await;
        until_seen(&bo, kite, true).await;
        for tie in ["owner", "authority"] {
            edit(&ada, kite, tie, me(&ada)).await;
        }
        edit(&ada, kite, "own", "secret").await;
        until_value(&ada, kite, "own", Some("secret".into())).await;
        let owner_for = |player: &Player| player.sees(kite).unwrap().description.ties.map(|ties| ties.owner);
        assert_eq!(owner_for(&ada), Some(ada.id().into()));
        let attack = marchland_protocol::Attack { target: ada.id().into(), seen_micros: 0 };
        assert_eq!(bo.command(Action::Attack(attack)).await.err(), Some(ErrorCode::NoSuchTarget));
        assert!(!has_received(&bo, ada.id().0.as_bytes()));

        edit(&ada, ada.id(), "replicated", true).await;
        bo.ticks(15).await;
        assert_eq!(owner_for(&bo), Some(ada.id().into()));
    }
}
