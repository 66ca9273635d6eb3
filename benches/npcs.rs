//! What a tick of many active NPCs costs a zone node, on one core: `cargo bench --bench npcs`.
//!
//! Every region of the zone is watched and ticks in turn. The time includes all that the node does for them
//! but I/O: the five phases, finding paths, encoding frames, commits and physics requests, and encoding each border strip and
//! decoding it for every neighbour. Rapier answers, and is timed apart, as it runs in another service.

use std::{
    collections::BTreeMap,
    fmt::Write,
    hint::black_box,
    mem::take,
    sync::Arc,
    time::{Duration, Instant},
};

use bytes::Bytes;
use marchland::DefaultPlugins;
use marchland_clock::Lap;
use marchland_cluster_proto::{BorderStrip, Mail, TickInput, poses};
use marchland_game::Game;
use marchland_kernel::{Engine, background::Job, region::Region};
use marchland_physics::Scene;
use marchland_protocol::EventKind;
use marchland_space::{Random, Rect, RegionId, Vec2};
use prost::Message;

const WARM_UP_TICKS: usize = 100;
const TICKS: usize = 300;

/// The default game's land. Of every 100 NPCs, 60 wander and never rest, 20 go in packs behind a leader, 15
/// patrol, and 5 are in fights that nobody can win. All but those last look out for enemies.
fn game(engine: &Engine, npcs: u32, side: f32, has_objects: bool) -> Game {
    let mut text = format!(
        r#"
        [npcs]
        wanderer = {{ faction = "wildlife", enemies = ["boss"] }}
        alpha = {{ faction = "wildlife", enemies = ["boss"], roles = ["leader"] }}
        wolf = {{ faction = "wildlife", enemies = ["boss"], drift = 2 }}
        sentry = {{ faction = "neutral", enemies = ["boss"], drift = 2 }}
        guard = {{ faction = "town", health = {{ max = 1e6, regen = 0 }} }}
        bandit = {{ faction = "hostile", health = {{ max = 1e6, regen = 0 }} }}

        [zones.overworld]
        bounds.size = [{side}, {side}]
        spawners.wanderers = {{ npc = "wanderer", count = {} }}
        spawners.packs = {{ group = ["alpha", "wolf", "wolf", "wolf"], count = {} }}
        spawners.brawls = {{ group = ["guard", "bandit"], count = {} }}
        "#,
        npcs * 60 / 100,
        npcs * 20 / 400,
        npcs * 5 / 200,
    );
    let mut random = Random::new(1);
    for route in 0..npcs * 15 / 100 / 15 {
        let centre = random.point_in(Rect::around(Vec2::ZERO, side / 2.0 - 41.0));
        for stop in ["a", "b", "c"] {
            writeln!(text, "waypoints.{stop}{route}.at = {}", random.point_in(Rect::around(centre, 40.0)))
                .unwrap();
        }
        let area = format!("area = {{ centre = {centre}, size = [80, 80] }}");
        writeln!(text, "spawners.route{route} = {{ npc = 'sentry', count = 15, {area}, route = ['a{route}', 'b{route}', 'c{route}'] }}").unwrap();
    }

    let (mut game, default): (Game, _) = (
        engine.game_from(&[("game.toml".into(), text.into())].into()).unwrap(),
        Game::built_in(engine.schema()).unwrap(),
    );
    let (zone, land) = (game.zones.get_mut("overworld").unwrap(), &default.zones["overworld"]);
    (zone.biomes, zone.objects) =
        (land.biomes.clone(), if has_objects { land.objects.clone() } else { Vec::new() });
    (game.seed, game.items, game.objects, game.biomes) =
        (default.seed, default.items, default.objects, default.biomes);
    game
}

struct Running {
    region: Region,
    scene: Scene,
    neighbours: Vec<RegionId>,
    next: TickInput,
    letters: u64,
    laps: Vec<Lap>,
}

#[derive(Default)]
struct Tally {
    node: Duration,
    rapier: Duration,
    moves: usize,
    blows: usize,
    handoffs: usize,
}

struct Zone {
    regions: BTreeMap<RegionId, Running>,
    strips: BTreeMap<RegionId, Bytes>,
    tick: u64,
}

impl Zone {
    fn new(engine: &Engine, game: Game) -> Self {
        let (layout, game) = (game.start_zone().1, Arc::new(game));
        let load = |(id, seed)| {
            let prepared = engine.prepare(&game, id).unwrap();
            prepared.warm().for_each(drop);
            let (region, neighbours) =
                (prepared.load(Vec::new(), 0, seed).unwrap(), game.regions_in_range(id).collect());
            (
                id,
                Running {
                    region,
                    scene: Scene::default(),
                    neighbours,
                    next: TickInput::default(),
                    letters: 0,
                    laps: Vec::new(),
                },
            )
        };
        Self {
            regions: layout.regions_in(layout.bounds).zip(0..).map(load).collect(),
            strips: BTreeMap::new(),
            tick: 0,
        }
    }

    fn tick(&mut self) -> Tally {
        self.tick += 1;
        let (started, strips) = (Instant::now(), take(&mut self.strips));
        let (mut tally, mut postings) = (Tally::default(), Vec::new());
        for (&id, running) in &mut self.regions {
            running.region.stopwatch().start(take(&mut running.laps));
            let strips = running
                .neighbours
                .iter()
                .filter_map(|it| BorderStrip::decode(strips.get(it)?.clone()).ok())
                .collect();
            let request = running.region.begin(TickInput {
                tick: self.tick,
                watched: true,
                strips,
                ..take(&mut running.next)
            });
            let response = request.map(|request| {
                black_box(request.encode_to_vec());
                let asked = Instant::now();
                let response = running.scene.step(request).unwrap();
                tally.rapier += asked.elapsed();
                response
            });
            let output = running.region.finish(response);
            running.laps = running.region.stopwatch().stop();
            running.next.finished = output.jobs.into_iter().map(Job::run).collect();
            black_box(output.frame.encode_to_vec());
            self.strips.extend(output.strip.map(|strip| (id, strip.encode_to_vec().into())));
            if let Some(commit) = output.commit {
                black_box(commit.records);
                running.next.landed = true;
                postings.extend(commit.postings);
            }
            tally.moves += poses::unpack_all(&output.frame.poses).len();
            tally.handoffs += output.frame.handoffs.len();
            tally.blows += output
                .frame
                .events
                .iter()
                .flat_map(|it| &it.event)
                .filter(|it| it.kind() == EventKind::Damaged)
                .count();
        }
        for posting in postings {
            let receiver = self.regions.get_mut(&posting.region.parse().unwrap()).unwrap();
            receiver.letters += 1;
            receiver.next.mail.push(Mail { number: receiver.letters, letter: posting.letter.map(Box::new) });
        }
        Tally { node: started.elapsed() - tally.rapier, ..tally }
    }
}

fn measure(npcs: u32, side: f32, has_objects: bool) {
    let engine = Engine::new(DefaultPlugins).unwrap();
    let mut zone = Zone::new(&engine, game(&engine, npcs, side, has_objects));
    let mut ticks = Vec::from_iter((0..WARM_UP_TICKS + TICKS).map(|_| zone.tick()).skip(WARM_UP_TICKS));
    ticks.sort_by_key(|tick| tick.node);
    let mean = |of: fn(&Tally) -> f64| ticks.iter().map(of).sum::<f64>() / TICKS as f64;
    println!(
        "{npcs:>7} {:>8} {:>8} {:>8.3} {:>8.3} {:>10.2} {:>8.0} {:>6.0} {:>10.1}",
        zone.regions.len(),
        if has_objects { "yes" } else { "no" },
        mean(|it| it.node.as_secs_f64() * 1e3),
        ticks[TICKS * 99 / 100].node.as_secs_f64() * 1e3,
        mean(|it| it.rapier.as_secs_f64() * 1e3),
        mean(|it| it.moves as f64),
        mean(|it| it.blows as f64),
        mean(|it| it.handoffs as f64),
    );
}

fn main() {
    println!(
        "For each tick:\n   NPCs  regions  objects  mean ms   p99 ms  Rapier ms    moves  blows  hand-offs"
    );
    let only = std::env::args().find_map(|argument| argument.parse::<u32>().ok());
    for (npcs, side, has_objects) in
        [(0, 1600.0, false), (0, 1600.0, true), (10_000, 1600.0, true), (100_000, 4000.0, true)]
    {
        if only.is_none_or(|only| only == npcs) {
            measure(npcs, side, has_objects);
        }
    }
}
