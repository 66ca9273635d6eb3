//! What effects and collections cost a region: `cargo bench --bench characters`.
//!
//! Each figure is of whole ticks, with their frames and commits.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use marchland::DefaultPlugins;
use marchland_cluster_proto::{Letter, Mail, TickInput, Whereabouts};
use marchland_game::{Files, shared};
use marchland_kernel::{Engine, region::Region};
use marchland_scripting::{Action, Task};
use marchland_space::RegionId;
use marchland_value::{Field, Value};

const TICKS: usize = 1000;

/// One region, 512 m square, in which one prop makes 10,000 NPCs, a hundred in each tick.
const GAME: &str = r#"
    npcs.unit = { behaviour = "idle", health = { max = 1e6, regen = 0 } }
    stats.strength = {}
    effects.might = { duration = 3600, add.strength = 5 }
    effects.chill = { duration = 3600, multiply.speed = 0.5 }
    effects.ward = { duration = 3600, multiply.max_health = 1.1 }
    effects.poison = { duration = 3600, interval = 3, damage = 1 }
    effects.fire = { duration = 3600, interval = 1, damage = 1 }
    [zones.overworld]
    bounds = { centre = [256, 256], size = [512, 512] }
    chunk_size = 64
    spawners.maker = { prop = "maker", at = [1, 1] }
"#;

const POPULATE: &str = r#"
    System.add("populate", { class = "maker", none = { "done" } }, function(makers)
        for _, maker in makers do
            for _ = 1, 100 do
                local unit = Entity.spawn({ npc = "unit", position = vector.create(math.random() * 512, 0, math.random() * 512) })
                for _, effect in { EFFECTS } do unit:addEffect(effect) end
            end
            maker:add("hundreds", 1)
            if maker:get("hundreds") == 100 then maker:addTag("done") end
        end
    end)
"#;

const LEADERBOARD: &str = r#"
    Record.declare("board")
    Behaviour.on("fill", nil, function(board, first)
        for index = first, first + 499 do Collection.set(board, "top", `player {index}`, math.random(1e6), { level = 9 }) end
    end)
    Behaviour.on("play", nil, function(board, count)
        assert(Collection.count(board, "top") == count)
        local key = `player {math.random(count)}`
        Collection.set(board, "top", key, math.random(1e6), { level = 9 })
        assert(#Collection.page(board, "top", { first = Collection.get(board, "top", key).rank }) > 0)
    end)
"#;

struct Bench {
    region: Region,
    tick: u64,
}

impl Bench {
    fn new(script: &str, id: RegionId) -> Self {
        let files = Files::from(
            [("game.toml", GAME), ("scripts/main.luau", script)]
                .map(|(path, text)| (path.into(), text.to_owned().into())),
        );
        let engine = Engine::new(DefaultPlugins).unwrap();
        let game = Arc::new(engine.game_from(&files).unwrap());
        Self { region: engine.prepare(&game, id).unwrap().load(Vec::new(), 0, 1).unwrap(), tick: 0 }
    }

    /// Returns its time, and the record that it has put away, if any.
    fn tick(&mut self, input: TickInput) -> (Duration, Option<marchland_cluster_proto::EntityRecord>) {
        self.tick += 1;
        let started = Instant::now();
        self.region.begin(TickInput { tick: self.tick, watched: true, landed: true, ..input });
        let (commit, time) = (self.region.finish(None).commit, started.elapsed());
        assert_eq!(marchland_scripts::take_log(&mut self.region).faults, []);
        (time, commit.and_then(|mut it| it.offline.pop()?.record?.entities.pop()))
    }
}

/// The mean tick of each, in turns, so that a noisy host slows all alike.
fn effects(sets: [&str; 4]) -> [Duration; 4] {
    let mut benches =
        sets.map(|set| Bench::new(&POPULATE.replace("EFFECTS", set), "overworld.0.0".parse().unwrap()));
    for (bench, set) in benches.iter_mut().zip(sets) {
        (0..200).for_each(|_| _ = bench.tick(TickInput::default()));
        let count = |id| {
            if let Some(Value::Table(all)) = bench.region.read(id, &Field::property("effects")) {
                all.len()
            } else {
                0
            }
        };
        assert_eq!(
            bench.region.entities().map(count).sum::<usize>(),
            if set.is_empty() { 0 } else { 30_000 }
        );
    }
    let mut totals = [Duration::ZERO; 4];
    for _ in 0..TICKS / 50 {
        for (bench, total) in benches.iter_mut().zip(&mut totals) {
            *total += (0..50).map(|_| bench.tick(TickInput::default()).0).sum::<Duration>();
        }
    }
    totals.map(|total| total / TICKS as u32)
}

/// The median tick in which a record gets a letter, writes an entry, and reads its rank and a page of 20.
fn leaderboard(entries: u32) -> Duration {
    let board = shared::id_of("board", "all");
    let (mut bench, mut offline, mut number) =
        (Bench::new(LEADERBOARD, shared::home_of(board).unwrap()), None, 0);
    let mut send = |name: &str, data: u32| {
        let action = Action { name: name.into(), data: Some(data.into()), bubbles: false };
        let letter: Letter = marchland_scripts::order_letter(board, vec![Task::Act(action)]);
        number += 1;
        bench.tick(TickInput {
            mail: vec![Mail { number, letter: Some(Box::new(letter)) }],
            ..TickInput::default()
        });
        let found =
            vec![Whereabouts { character: board.into(), offline: offline.take(), ..Whereabouts::default() }];
        let time;
        (time, offline) = bench.tick(TickInput { found, ..TickInput::default() });
        assert!(offline.is_some());
        time
    };
    (1..=entries).step_by(500).for_each(|first| _ = send("fill", first));
    let mut times = Vec::from_iter((0..TICKS).map(|_| send("play", entries)));
    times.sort();
    times[TICKS / 2]
}

fn main() {
    let sets = ["", "'might', 'chill', 'ward'", "'might', 'chill', 'poison'", "'might', 'chill', 'fire'"];
    let [bare, others @ ..] = effects(sets);
    println!("a tick of 10,000 NPCs takes {bare:.2?}. Three effects on each add:");
    for (what, time) in
        ["none ticks", "one hurts every 3 s", "one hurts every second"].into_iter().zip(others)
    {
        println!("  {what:24} {:.2} ms", (time.as_secs_f64() - bare.as_secs_f64()) * 1e3);
    }
    for entries in [1000, 100_000] {
        println!("a write, a rank and a page of {entries:6} entries: {:.2?}", leaderboard(entries));
    }
}
