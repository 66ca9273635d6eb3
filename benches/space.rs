//! What built pieces and a large level cost: `cargo bench --bench space`.

use std::{
    f32::consts::TAU,
    hint::black_box,
    sync::Arc,
    time::{Duration, Instant},
};

use marchland::prelude::*;
use marchland_cluster_proto::TickInput;
use marchland_kernel::{Engine, region::Region};
use marchland_space::{Intent, Mover, Quat, Random, Rect};
use prost::Message;
use serde_json::json;

/// The region is 400 m square, and has neighbours on two sides.
const ZONE: &str = "[zones.overworld]\nbounds.size = [800, 800]\nterrain.amplitude = 0\n";
const AREA: Rect = Rect { min: Vec2::splat(1.0), max: Vec2::splat(399.0) };

fn load(engine: &Engine, game: Game) -> Region {
    let prepared = engine.prepare(&Arc::new(game), "overworld.0.0".parse().unwrap()).unwrap();
    prepared.warm().for_each(drop);
    prepared.load(Vec::new(), 0, 1).unwrap()
}

/// The mean of a watched region's ticks, with its frames and border strips encoded.
fn idle_tick(engine: &Engine, pieces: usize) -> Duration {
    const WARM_UP_TICKS: u64 = 100;
    const TICKS: u64 = 1000;
    let mut region = load(engine, engine.game_from(&[("game.toml".into(), ZONE.into())].into()).unwrap());
    let (mut random, mut started, mut landed) = (Random::new(1), Instant::now(), false);
    for point in (0..pieces).map(|_| random.point_in(AREA)) {
        let wall =
            NewEntity::prop("wall", Vec3::new(point.x, 0.0, point.y)).spawn(region.world_mut(), ()).unwrap();
        set_solid(region.world_mut(), wall, Some(&Shape::block(4.0, 0.3, 3.0))).unwrap();
    }
    for tick in 1..=WARM_UP_TICKS + TICKS {
        region.begin(TickInput { tick, watched: true, landed, ..TickInput::default() });
        let output = region.finish(None);
        black_box((output.frame.encode_to_vec(), output.strip.map(|it| it.encode_to_vec())));
        landed = output.commit.is_some();
        if tick == WARM_UP_TICKS {
            started = Instant::now();
        }
    }
    started.elapsed() / TICKS as u32
}

/// A rolling floor of 320,000 triangles with 15,000 walls on it, of 12 each.
fn level() -> Vec<[Vec3; 3]> {
    let floor = |x: f32, z: f32| Vec3::new(x, 3.0 + (x / 9.0).sin() + (z / 7.0).sin(), z);
    let mut quads = Vec::from_iter((0..400 * 400).map(|n| {
        let (x, z) = ((n % 400) as f32, (n / 400) as f32);
        [floor(x, z), floor(x, z + 1.0), floor(x + 1.0, z + 1.0), floor(x + 1.0, z)]
    }));
    let mut random = Random::new(2);
    for wall in 0..15_000 {
        let (point, turn) = (random.point_in(AREA), Quat::from_rotation_y(wall as f32));
        let corner = |n: u8| {
            let side = |bit: u8, metres: f32| if n & bit == 0 { -metres } else { metres };
            floor(point.x, point.y) + turn * Vec3::new(side(4, 1.0), side(2, 2.5), side(1, 0.15))
        };
        let faces = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];
        quads.extend(faces.map(|face| face.map(corner)));
    }
    quads.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect()
}

fn load_level(engine: &Engine) -> Region {
    let triangles = level();
    let buffer =
        Vec::from_iter(triangles.iter().flatten().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes));
    let positions = json!({
        "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": triangles.len() * 3,
        "min": [0, 0, 0], "max": [400, 8, 400],
    });
    let document = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [positions],
        "bufferViews": [{ "buffer": 0, "byteLength": buffer.len() }],
        "buffers": [{ "uri": "level.bin", "byteLength": buffer.len() }],
    });
    let toml = format!("{ZONE}models.level.file = 'level.gltf'");
    let files =
        [("game.toml", toml.into()), ("level.gltf", document.to_string().into()), ("level.bin", buffer)];
    let (files, started) = (files.map(|(path, bytes)| (path.into(), bytes.into())).into(), Instant::now());
    let region = load(engine, engine.game_from(&files).unwrap());
    println!("a level of {} triangles loads in {:.2?}", triangles.len(), started.elapsed());
    region
}

/// 1,000 movers step in turn, as in a tick. Each takes a new direction every two seconds.
fn walk_about(region: &Region) {
    const STEPS: u32 = 200;
    let (terrain, info) = (region.world().resource::<Terrain>(), region.world().resource::<RegionInfo>());
    let (rules, mut random) = (info.game.rules().movement.unwrap(), Random::new(3));
    let mut movers = Vec::from_iter((0..1000).map(|_| {
        let point = random.point_in(AREA);
        let position = terrain.free_spot(terrain.floor_under(Vec3::new(point.x, 9.0, point.y)), &rules);
        Mover { position, speed: 5.0, ..Mover::default() }
    }));
    let (started, mut metres) = (Instant::now(), 0.0);
    for step in 0..STEPS {
        for (mover, number) in movers.iter_mut().zip(0..) {
            let way = Vec2::from_angle((number * 7 + step / 20) as f32 * 0.381 * TAU);
            metres += mover.step(Intent::walk(way), &rules, terrain).shift.length();
        }
    }
    let steps = STEPS * movers.len() as u32;
    println!(
        "a step in it takes {:.2?}, and covers {:.2} m of 0.5",
        started.elapsed() / steps,
        metres / steps as f32
    );
}

fn main() {
    let engine = Engine::new(DefaultPlugins).unwrap();
    for pieces in [0, 20_000] {
        println!("an idle tick with {pieces} built pieces takes {:.2?}", idle_tick(&engine, pieces));
    }
    walk_about(&load_level(&engine));
}
