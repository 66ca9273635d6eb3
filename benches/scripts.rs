//! What scripts cost a region: `cargo bench --bench scripts`.
//!
//! Each figure is the time of the tick's step that runs the systems. That has their scopes, and applying the
//! batches to the World. Frames and commits are other steps.

use std::{sync::Arc, time::Duration};

use marchland::DefaultPlugins;
use marchland_cluster_proto::TickInput;
use marchland_game::Files;
use marchland_kernel::Engine;

const WARM_UP_TICKS: u64 = 200;
const TICKS: u64 = 1000;
const ENTITIES: u32 = 1024;

/// One region, 512 m square, in which one prop makes all the others.
const GAME: &str = r#"
    [zones.overworld]
    bounds = { centre = [256, 256], size = [512, 512] }
    chunk_size = 64
    spawners.maker = { prop = "maker", at = [1, 1] }
"#;

const POPULATE: &str = r#"
    System.watch("populate", { class = "maker" }, { enter = function()
        for index = 0, 1023 do
            local unit = Entity.spawn({
                prop = "unit",
                position = vector.create(math.random() * 512, 0, math.random() * 512),
                values = { hp = 100, drift = vector.create(math.random() - 0.5, 0, math.random() - 0.5) },
            })
            if index % 3 == 0 then unit:addTag("hostile") end
            if index % 7 == 0 then unit:addTag("player") end
        end
    end })
"#;

const ACTIONS: &str = r#"
    Behaviour.on("poke", { every = { "hp" } }, function(unit, data) unit:add("hp", data.amount) end)
    System.add("poke", { class = "unit" }, function(units)
        for _, unit in units do unit:send("poke", { amount = 1 }) end
    end)
"#;

const THREE_SYSTEMS: &str = r#"
    local players = Entity.query({ every = { "player" } })
    System.add("regenerate", { every = { "hp" } }, function(units, seconds)
        for _, unit in units do unit:add("hp", seconds) end
    end)
    System.add("move", { every = { "drift" } }, function(units, seconds)
        for _, unit in units do unit.position += unit:get("drift") * seconds end
    end)
    System.add("attack", { every = { "hostile" } }, function(hostiles)
        for _, hostile in hostiles do
            local victim = Entity.nearest(hostile.position, 256, players)
            if victim then victim:add("hp", -1) end
        end
    end)
"#;

/// The median and the 99th percentile.
fn measure(script: &str) -> [Duration; 2] {
    let files = [("game.toml", GAME.to_owned()), ("scripts/main.luau", format!("{POPULATE}{script}"))];
    let engine = Engine::new(DefaultPlugins).unwrap();
    let game = Arc::new(
        engine.game_from(&Files::from(files.map(|(path, text)| (path.into(), text.into())))).unwrap(),
    );
    let mut region =
        engine.prepare(&game, "overworld.0.0".parse().unwrap()).unwrap().load(Vec::new(), 0, 1).unwrap();

    let mut times = Vec::new();
    for tick in 1..=WARM_UP_TICKS + TICKS {
        region.stopwatch().start(Vec::new());
        region.begin(TickInput { tick, watched: true, landed: true, ..TickInput::default() });
        region.finish(None);
        assert_eq!(marchland_scripts::take_log(&mut region).faults, []);
        let laps = region.stopwatch().stop();
        let index = laps.iter().position(|lap| lap.step == "run_systems").unwrap();
        times.extend((tick > WARM_UP_TICKS).then_some(laps[index].ended - laps[index - 1].ended));
    }
    assert_eq!(region.entities().count() as u32, ENTITIES + 1);
    times.sort();
    [times[times.len() / 2], times[times.len() * 99 / 100]]
}

fn main() {
    let [median, p99] = measure(ACTIONS).map(|time| time / ENTITIES);
    println!("an action with one behaviour       median {median:.2?}, p99 {p99:.2?}");
    let [median, p99] = measure(THREE_SYSTEMS);
    println!("three systems over 1,024 entities  median {median:.2?}, p99 {p99:.2?}");
}
