//! New ground under a world that is in play.

use std::sync::Arc;

use marchland_client::Login;
use marchland_durability::{Reshape, WorldStore};
use marchland_game::Game;
use marchland_space::{Land, Vec2, Vec3, Vec3Swizzles, wire};
use marchland_worldgen::Generator;
use serde_json::{Value, json};
use tokio::{
    sync::watch,
    time::{Duration, sleep},
};

use super::{drop_items, emit, give};
use crate::{
    on_both_rigs,
    support::{
        cluster::{Cluster, Rig, Service, VIRTUAL},
        eventually,
        faults::Trouble,
        games::{at, from_files, stack},
        player::Player,
    },
};

const SCRIPT: &str = r#"
    Events.onClient("build", function(player, x)
        local position = vector.create(x, 0, player.position.z + 6)
        Entity.spawn({ prop = "wall", position = position, solid = { width = 4, depth = 1, height = 3 } }):give("wood", 1)
    end)
    Events.onClient("stock", function(_, chest) chest:give("wood", 5) end)
"#;

const FLAT: &str = "[zones.overworld]\nbounds.size = [800, 800]\nterrain.amplitude = 0";
const HILLY: &str = "[zones.overworld]\nbounds.size = [1600, 1600]\nterrain.amplitude = 40";
const CELLAR: &str =
    "bounds.size = [60, 60]\nterrain.amplitude = 0\nspawners.chest = { prop = 'chest', at = [4, 4] }";
const HATCH: &str = "portals.hatch = { at = [5, 10], to = 'cellar' }\n[zones.cellar]";

fn game(zones: &str) -> Game {
    let files = [("game.toml", format!("items.wood = {{}}\n{zones}")), ("scripts/main.luau", SCRIPT.into())];
    from_files(&files.map(|(path, text)| (path.into(), text.into())).into()).unwrap()
}

fn ground(game: &Game, point: Vec2) -> f32 {
    Generator::new(&Arc::new(game.clone()), game.start_zone().1.zone).unwrap().on_ground(point).y
}

async fn until_on_the_ground(player: &Player, game: &Game) {
    let is_there =
        |it: Vec3| game.start_zone().1.bounds.contains(it.xz()) && (it.y - ground(game, it.xz())).abs() < 0.1;
    player.until("the new ground", |session| session.is_ready() && is_there(session.position())).await;
    assert_eq!(player.session(|session| *session.replica().layout()), game.start_zone().1);
}

/// Those of the start zone, from west to east.
async fn walls(cluster: &Cluster) -> Vec<Vec3> {
    let all = cluster.saved_entities().await.into_iter().filter(|it| it.class == "wall");
    let mut walls = Vec::from_iter(all.map(|it| wire::vec3(it.position)));
    walls.sort_by(|a, b| a.x.total_cmp(&b.x));
    walls
}

async fn the_map_grows_and_gets_hills_under_its_players(rig: Rig) {
    let (cluster, hilly) = (rig.start(game(FLAT)).await, game(HILLY));
    let ada = cluster.join(at(1.0, 50.0).carrying([stack("wood", 9)])).await;
    let away = cluster.log_out(cluster.join(at(-300.0, -300.0)).await).await;
    let edge = cluster.join(at(395.0, 200.0)).await;
    for x in [-2.0, 2.0] {
        ada.command(emit("build", x)).await.unwrap();
    }
    ada.command(drop_items(0, 2)).await.unwrap();
    eventually("the walls", async || (walls(&cluster).await.len() == 2).then_some(())).await;

    let (status, refusal) = cluster.operator().publish(&hilly, "").await;
    assert!(status == 409 && refusal.to_string().contains("--reshape"), "{refusal}");
    let dry = cluster.operator().publish(&hilly, "dry_run=true").await.1;
    let counted = |kind: &str| {
        let all = dry["impact"]["displaced"].as_array().unwrap().iter();
        all.filter(|it| it["kind"] == kind).flat_map(|it| it["count"].as_u64()).sum::<u64>()
    };
    assert_eq!(
        (counted("player"), counted("prop"), &dry["current"]),
        (3, 2, &json!(cluster.game.hash)),
        "{dry}"
    );

    cluster.publish(&hilly, "reshape=true").await;
    for player in [&ada, &edge, &cluster.log_in(away).await] {
        until_on_the_ground(player, &hilly).await;
    }
    edge.walk_to(405.0, 200.0).await;
    // The building spans the border, and has risen as one.
    let top = [-2.0, 2.0].map(|x| ground(&hilly, Vec2::new(x, 56.0))).into_iter().fold(f32::MIN, f32::max);
    eventually("the walls", async || {
        walls(&cluster).await.iter().all(|it| (it.y - top).abs() < 0.01).then_some(())
    })
    .await;
    let pile = ada.sees(ada.spot("wood").await).unwrap().position();
    assert!((pile.y - ground(&hilly, pile.xz())).abs() < 0.1 && ada.count("wood") == 7);
    cluster.assert_a_clean_audit().await;

    assert_eq!(cluster.operator().ask("POST /game/rollback", Value::Null).await.0, 409);
    cluster.operator().order("POST /game/rollback?reshape=true", Value::Null).await;
    for player in [&ada, &edge] {
        until_on_the_ground(player, &cluster.game).await;
    }
    eventually("the walls", async || walls(&cluster).await.iter().all(|it| it.y.abs() < 0.01).then_some(()))
        .await;
}

on_both_rigs!(the_map_grows_and_gets_hills_under_its_players);

#[tokio::test(start_paused = true)]
async fn whenever_the_nodes_die_a_map_that_shrinks_keeps_all_that_was_outside() {
    let small = game("[zones.overworld]\nbounds.size = [200, 200]\nterrain.amplitude = 10");
    for millis in (0..1200).step_by(100) {
        let mut cluster =
            VIRTUAL.start(game("[zones.overworld]\nbounds.size = [1600, 1600]\nterrain.amplitude = 0")).await;
        let builder = cluster.join(at(-700.0, -700.0)).await;
        builder.command(emit("build", -700.0)).await.unwrap();
        let builder = cluster.log_out(builder).await;
        cluster.until_every_region_sleeps().await;
        let pair = [
            cluster.join(at(-1.0, 600.0).carrying([stack("wood", 9)])).await,
            cluster.join(at(1.0, 600.0)).await,
        ];

        let gift = pair[0].issue(give(0, 4, pair[1].id()));
        assert_eq!(cluster.operator().publish(&small, "reshape=true").await.0, 200);
        sleep(Duration::from_millis(millis)).await;
        for node in cluster.running(Service::Zone) {
            cluster.crash(node);
            cluster.start(Service::Zone);
        }
        cluster.game = Arc::new(small.clone());
        for player in pair.iter().chain([&cluster.log_in(builder).await]) {
            until_on_the_ground(player, &small).await;
        }
        _ = pair[0].result_of(gift).await;
        eventually("the gift", async || (pair[0].count("wood") + pair[1].count("wood") == 9).then_some(()))
            .await;
        let [wall] = eventually("the wall", async || walls(&cluster).await.try_into().ok()).await;
        assert!(
            wall.xz().abs().max_element() < 100.0 && (wall.y - ground(&small, wall.xz())).abs() < 0.01,
            "{wall}"
        );
        cluster.assert_a_clean_audit().await;
    }
}

/// With one player there, who has stocked its chest, and one who has logged out there.
async fn in_the_cellar() -> (Cluster, Player, Login) {
    let cluster = VIRTUAL.start(game(FLAT)).await;
    cluster.publish(&game(&format!("{FLAT}\n{HATCH}\n{CELLAR}")), "reshape=true").await;
    let (ada, away) =
        (cluster.join(at(5.0, 5.0).carrying([stack("wood", 9)])).await, cluster.join(at(5.0, 5.0)).await);
    for player in [&ada, &away] {
        player.walk_through_portal(5.0, 10.0).await;
    }
    ada.command(emit("stock", marchland_protocol::Value::entity(ada.spot("chest").await))).await.unwrap();
    let away = cluster.log_out(away).await;
    (cluster, ada, away)
}

async fn until_in(player: &Player, zone: &str) {
    player
        .until(zone, |session| session.is_ready() && session.replica().layout().zone.name.as_str() == zone)
        .await;
}

#[tokio::test(start_paused = true)]
async fn a_zone_that_goes_sends_its_players_and_items_to_the_start() {
    let (cluster, ada, away) = in_the_cellar().await;
    cluster.publish(&game(FLAT), "reshape=true").await;
    for player in [&ada, &cluster.log_in(away).await] {
        until_in(player, "overworld").await;
    }
    let chest = ada.spot("chest").await;
    assert_eq!(cluster.operator().get(&format!("/entities/{chest}")).await["bag"][0]["quantity"], 5);
    assert_eq!(ada.count("wood"), 9);
    cluster.assert_a_clean_audit().await;
}

#[tokio::test(start_paused = true)]
async fn a_zone_that_is_renamed_has_what_it_had_and_no_more() {
    let (cluster, ada, away) = in_the_cellar().await;
    let (chest, place) = (ada.spot("chest").await, ada.position());
    let renamed = game(&format!("{FLAT}\n{}\nwas = ['cellar']\n{CELLAR}", HATCH.replace("cellar", "vault")));
    cluster.publish(&renamed, "reshape=true").await;
    for player in [&ada, &cluster.log_in(away).await] {
        until_in(player, "vault").await;
    }
    ada.ticks(50).await;
    assert!(ada.position().distance(place) < 0.01);
    let chests = cluster.saved_entities().await.into_iter().filter(|it| it.class == "chest");
    assert_eq!(Vec::from_iter(chests.map(|it| (it.slots("bag").count(), it.id))), [(1, chest.into())]);

    cluster
        .publish(&game(&format!("{FLAT}\n{HATCH}\nwas = ['cellar', 'vault']\n{CELLAR}")), "reshape=true")
        .await;
    until_in(&ada, "cellar").await;
    assert_eq!(ada.spot("chest").await, chest);
    cluster.assert_a_clean_audit().await;
}

#[tokio::test(start_paused = true)]
async fn an_import_leaves_what_stands_on_a_published_versions_ground_where_it_is() {
    let [small, large] = [100, 600].map(|side| game(&FLAT.replace("800", &side.to_string())));
    let cluster = VIRTUAL.start(small.clone()).await;
    cluster.publish(&large, "reshape=true").await;
    let ada = cluster.join(at(250.0, 250.0)).await;
    ada.command(emit("build", 250.0)).await.unwrap();

    let (backup, restored) = (cluster.export().await, VIRTUAL.start(small).await);
    restored.import(&backup, Reshape::Refused).await.unwrap();
    restored.until_every_region_sleeps().await;
    assert_eq!(walls(&restored).await, [Vec3::new(250.0, 0.0, 256.0)]);
}

#[tokio::test(start_paused = true)]
async fn a_flyer_stays_as_high_above_new_ground() {
    let bat = "spawners.bat = { npc = 'bat', at = [30, 30], elevation = 6 }
        [npcs.bat]\nfaction = 'neutral'\nbehaviour = 'idle'\nmovement.locomotion = 'fly'";
    let [flat, hilly] = [FLAT, HILLY].map(|zone| game(&format!("{zone}\n{bat}")));
    let cluster = VIRTUAL.start(flat).await;
    let ada = cluster.join(at(20.0, 20.0)).await;
    let bat = ada.spot("bat").await;
    cluster.publish(&hilly, "reshape=true").await;
    sleep(Duration::from_secs(20)).await;
    let position = ada.sees(bat).unwrap().position();
    assert!((position.y - ground(&hilly, position.xz()) - 6.0).abs() < 0.5, "{position}");
}

#[tokio::test(start_paused = true)]
async fn an_import_moves_a_world_into_regions_of_another_size() {
    let (cluster, other) = (VIRTUAL.start(game(FLAT)).await, game(&format!("{HILLY}\nregion_chunks = 4")));
    let ada = cluster.join(at(350.0, 350.0).carrying([stack("wood", 9)])).await;
    ada.command(emit("build", 350.0)).await.unwrap();
    let (status, refusal) = cluster.operator().publish(&other, "reshape=true").await;
    assert!(status == 409 && refusal.to_string().contains("NEEDS_RESTART"), "{refusal}");

    let (backup, restored) = (cluster.export().await, VIRTUAL.start(other.clone()).await);
    let import = async |reshape| restored.import(&backup, reshape).await;
    assert!(import(Reshape::Refused).await.unwrap_err().to_string().contains("--reshape"));
    import(Reshape::from(true)).await.unwrap();
    let ada = restored.log_in(Login::token(ada.token())).await;
    until_on_the_ground(&ada, &other).await;
    let wall = ada.sees(ada.spot("wall").await).unwrap().position();
    assert!(wall.distance(Vec3::new(350.0, ground(&other, Vec2::new(350.0, 356.0)), 356.0)) < 0.05, "{wall}");
    assert_eq!((ada.position().xz(), ada.count("wood")), (Vec2::splat(350.0), 9));
    restored.assert_a_clean_audit().await;
}

#[tokio::test(start_paused = true)]
async fn a_load_that_cannot_learn_the_version_is_told_the_cause() {
    let (cluster, wire) = (VIRTUAL.start(game(FLAT)).await, Arc::default());
    let polled = WorldStore::new(Arc::new(cluster.faulty(&cluster.store, &wire)));
    let current = watch::Sender::new(Arc::clone(&cluster.game));
    let (refresher, following) = cluster.versions().follow(polled, current).await;
    tokio::spawn(following);
    refresher.refresh().await.unwrap();
    wire.set(Trouble { cut_from_store: true, ..Trouble::default() });
    assert_eq!(refresher.refresh().await.unwrap_err().to_string(), "unreachable");
}
