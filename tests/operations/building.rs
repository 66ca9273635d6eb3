//! What players build and what levels hold, as a predicting client of the real binary meets it.

use std::{
    fs,
    path::Path,
    time::{Duration, Instant},
};

use marchland_client::{Client, Scene};
use marchland_space::{Intent, Vec2, Vec3Swizzles};
use tempfile::TempDir;

use super::{
    game_folder,
    sdk::{join, proxy, record, until},
};
use crate::support::{
    binary::{Running, cluster_ports, request, signal},
    eventually,
    servers::free_ports,
};

const HOMESTEAD: &str = r#"
    view.distance = 1
    players.health = { max = 1000, regen = 0 }
    npcs.wolf = { faction = "hostile", behaviour = "guard" }

    [zones.overworld]
    bounds = { centre = [0, 200], size = [800, 400] }
    terrain.amplitude = 0
    spawn = { centre = [-9, 20], size = [0.1, 0.1] }
"#;

/// The house has its middle on the border. Its door is in the west wall, and its stairs rise along the north one.
const HOUSE: &str = r#"
    local function piece(prop, x, y, z, width, depth, height)
        local position, solid = vector.create(x, y, 20 + z), { width = width, depth = depth, height = height }
        assert(Zone.isFree(position, solid), `no room for a {prop} at {position}`)
        return Entity.spawn({ prop = prop, position = position, solid = solid })
    end

    Events.onClient("build", function()
        for _, y in { 0, 3 } do
            piece("wall", 0, y, -4.15, 10.6, 0.3, 3)
            piece("wall", 0, y, 4.15, 10.6, 0.3, 3)
            piece("wall", 5.15, y, 0, 0.3, 8, 3)
            piece("wall", -5.15, y, -2.35, 0.3, 3.3, 3)
            piece("wall", -5.15, y, 2.35, 0.3, 3.3, 3)
        end
        piece("wall", -5.15, 2.4, 0, 0.3, 1.4, 3.6)
        piece("floor", 0, 2.8, 1, 10, 6, 0.2)
        piece("floor", 3.5, 2.8, -3, 3, 2, 0.2)
        piece("roof", 0, 6, 0, 10.6, 8.6, 0.2)
        for step = 1, 10 do
            piece("step", 0.5 * step - 3.25, 0, -3, 0.5, 2, 0.3 * step)
        end
    end)

    Events.onClient("shut", function(player)
        player:set("door", piece("door", -5.15, 0, 0, 0.3, 1.4, 2.4))
        player:set("wolf", Entity.spawn({ npc = "wolf", position = vector.create(-8, 0, 22) }))
    end)

    Events.onClient("taunt", function(player)
        player:get("wolf"):attack(player)
    end)

    Events.onClient("open", function(player)
        player:get("door").solid = nil
    end)
"#;

/// Steers straight to each point in turn, and stops at the last.
async fn walk(client: &Client, points: &[[f32; 2]]) {
    for &point in points {
        until(client, |scene| {
            let predicted = scene.own_pose(Instant::now()).position;
            let way = Vec2::from(point) - predicted.xz();
            // It waits for the server now and then, so that a busy machine drops none of its inputs.
            let may_go = way.length() > 0.3 && predicted.distance(scene.position()) < 1.5;
            client.steer(Intent::walk(if may_go { way.clamp_length_max(1.5) / 3.0 } else { Vec2::ZERO }));
            way.length() <= 0.3 && scene.position().xz().distance(point.into()) < 0.5
        })
        .await;
    }
}

fn solids(scene: &Scene) -> usize {
    scene.replica().entities().filter(|it| it.solid().is_some()).count()
}

fn health(scene: &Scene) -> u32 {
    scene.replica().entity(scene.character()).unwrap().health.unwrap().current
}

#[tokio::test]
async fn a_house_across_two_nodes_is_predicted_keeps_a_wolf_out_and_outlasts_a_kill() {
    let ((port, _), data, game) = (cluster_ports(), TempDir::new().unwrap(), game_folder(HOMESTEAD));
    fs::create_dir(game.path().join("scripts")).unwrap();
    fs::write(game.path().join("scripts/main.luau"), HOUSE).unwrap();
    let _cluster =
        Running::cluster(port, data.path(), &[("MARCHLAND_GAME", game.path().to_str().unwrap())]).await;
    let (slow_port, _proxy) = proxy(port, Duration::from_millis(75)).await;
    let ada = join(&[slow_port], "Ada").await;
    let (corrections, _listener) = record(&ada, |changes| [changes.correction]);
    let (nodes, _listener) = record(&ada, |changes| {
        changes
            .inspection
            .as_ref()
            .map(|it| Vec::from_iter(it.regions.iter().filter(|it| it.running).map(|it| it.node.clone())))
    });
    ada.inspect(true).await.unwrap();
    let are_on_two_nodes =
        async || nodes.lock().unwrap().last().filter(|it| it.len() == 2 && it[0] != it[1]).map(drop);
    eventually("a node on each side", are_on_two_nodes).await;

    ada.emit("build", ()).await.unwrap();
    until(&ada, |scene| solids(scene) == 24).await;
    walk(&ada, &[[-4.0, 20.0], [-4.0, 17.0], [3.5, 17.0], [3.5, 21.0], [-2.0, 21.0]]).await;
    let is_upstairs = |scene: &Scene| (scene.position().y - 3.0).abs() < 0.01;
    assert!(ada.read(is_upstairs));

    ada.emit("shut", ()).await.unwrap();
    let besiege = async || {
        let end = ada.read(|scene| scene.tick()) + 60;
        ada.emit("taunt", ()).await.unwrap();
        until(&ada, |scene| scene.tick() > end).await;
        assert_eq!(ada.read(|scene| (health(scene), solids(scene), is_upstairs(scene))), (1000, 25, true));
    };
    besiege().await;

    signal(fs::read_to_string(data.path().join("zone-1.pid")).unwrap().trim(), "KILL");
    let are_on_one_node =
        async || nodes.lock().unwrap().last().filter(|it| it.len() == 2 && it[0] == it[1]).map(drop);
    eventually("the other node has both sides", are_on_one_node).await;
    besiege().await;
    walk(&ada, &[[2.0, 22.0]]).await;
    assert!(ada.read(is_upstairs));

    ada.emit("open", ()).await.unwrap();
    let is_bitten = async || {
        ada.emit("taunt", ()).await.unwrap();
        (ada.read(health) < 1000).then_some(())
    };
    eventually("the wolf comes upstairs", is_bitten).await;
    let worst = corrections.lock().unwrap().iter().copied().fold(0.0, f32::max);
    assert!(worst < 0.01, "a correction of {worst} m");
}

#[tokio::test]
async fn a_client_fetches_a_level_by_its_hash_and_predicts_its_way_through_it() {
    let (port, data) = (free_ports(2), TempDir::new().unwrap());
    let game = Path::new(env!("CARGO_MANIFEST_DIR")).join("plugins/solids/tests/game");
    let _server = Running::dev(port, data.path(), &format!("--game {}", game.display())).await;
    let ada = join(&[port], "Ada").await;
    ada.emit("go", "mouth").await.unwrap();
    until(&ada, |scene| {
        scene.position().z > 199.0 && scene.is_ready() && scene.missing_geometry().next().is_none()
    })
    .await;
    let (corrections, _listener) = record(&ada, |changes| [changes.correction]);
    walk(&ada, &[[6.0, 200.0]]).await;
    assert!(ada.read(|scene| (scene.position().y + 4.0).abs() < 0.01));
    assert!(corrections.lock().unwrap().iter().all(|&metres| metres < 0.01), "{corrections:?}");

    let model = *crate::support::games::load(&game).unwrap().geometry.keys().next().unwrap();
    let head = async |model: u64| {
        request(port, &format!("HEAD /geometry/{model:016x} HTTP/1.0"), b"").await.unwrap()
    };
    assert_eq!((head(model).await.0, head(!model).await.0), (200, 404));
}

#[tokio::test]
async fn a_player_around_whom_a_model_is_published_is_put_outside_it() {
    let (port, data, game) = (free_ports(2), TempDir::new().unwrap(), game_folder(HOMESTEAD));
    let _server = Running::dev(port, data.path(), &format!("--game {}", game.path().display())).await;
    let ada = join(&[port], "Ada").await;
    // The foundation of the hall, which reaches from 6 m below the ground to 3 m above.
    let rock = "models.rock = { file = 'models/hall.gltf', at = [-9, 20], scale = 4 }";
    fs::write(game.path().join("game.toml"), format!("{HOMESTEAD}{rock}")).unwrap();
    until(&ada, |scene| scene.position().y > 2.9).await;
}
