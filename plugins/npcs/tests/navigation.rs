//! Ways round solids and steep ground, and across borders.

use marchland::prelude::Terrain;
use marchland_navmesh::{Navmesh, Query};
use marchland_protocol::{Behaviour, Emotion, EventKind};
use marchland_space::{Random, Rect, Vec2, at_ground_level};

use super::arena::{play, play_game};
use crate::support::games;
use crate::support::games::heightmap;

const ERRAND: &str =
    "waypoints.goal.at = [15, 1]\nspawners.s = { npc = 'runner', at = [-15, 1], route = ['goal'] }";

fn wall(name: &str, x: f32, z: f32, width: f32, depth: f32) -> String {
    format!(
        "solids.{name} = {{ at = [{x}, {z}], shape = {{ width = {width}, depth = {depth}, height = 4 }} }}\n"
    )
}

#[test]
fn it_walks_out_of_a_dead_end_and_round_a_wall_that_reaches_past_the_ghost_margin() {
    let trap = [
        wall("long", -5.0, 0.0, 1.0, 76.0),
        wall("left", -12.0, 6.0, 14.0, 1.0),
        wall("right", -12.0, -4.0, 14.0, 1.0),
    ];
    play("npcs.runner.speed = 10", &(trap.concat() + ERRAND), |arena| {
        let runner = arena.the("runner");
        // The shortest way is about 95 m.
        assert!(arena.until(|it| it.distance_to(runner, 15.0, 1.0) <= 0.52) < 12.5);
    });
}

#[test]
fn a_gap_too_narrow_for_the_lattice_is_found_by_authored_waypoints() {
    let walls = wall("south", 0.0, 201.6, 8.0, 400.0) + &wall("north", 0.0, -199.6, 8.0, 400.0);
    let errand = ERRAND.replace("[15, 1]", "[15, 9]").replace("[-15, 1]", "[-15, -9]");
    let door = "waypoints.outside = { at = [-6, 1], links = ['inside'] }\nwaypoints.inside.at = [6, 1]\n";
    play("npcs.runner.speed = 10", &format!("{walls}{door}{errand}"), |arena| {
        assert!(arena.until(|it| it.distance_to(it.the("runner"), 15.0, 9.0) <= 0.52) < 6.0);
    });
}

#[test]
fn with_no_way_there_it_stands_confused() {
    play("npcs.runner = {}", &(wall("endless", 0.0, 0.0, 1.0, 800.0) + ERRAND), |arena| {
        let runner = arena.the("runner");
        arena.until(|it| it.emotion(runner) == Emotion::Confused);
        assert_eq!(arena.speed(runner, 1.0), 0.0);
    });
}

#[test]
fn it_goes_round_a_ridge_of_the_heightmap_by_the_pass() {
    let ridge =
        heightmap(101, |x, z| if (47..=53).contains(&x) && !(70..=76).contains(&z) { u16::MAX } else { 0 });
    let text = format!(
        "npcs.runner.speed = 10\n[zones.overworld]\nbounds.size = [100, 100]\nterrain = {{ heightmap = 'map.png', heights = [0, 9], resolution = 50 }}\n{ERRAND}"
    );
    let game =
        games::from_files(&[("game.toml".into(), text.into()), ("map.png".into(), ridge)].into()).unwrap();
    play_game(&game, |arena| {
        let runner = arena.the("runner");
        let trail = arena.watch(7.5, |it| it.position(runner));
        assert!(
            trail.iter().all(|position| position.y < 1.0) && trail.iter().any(|position| position.z > 19.0)
        );
        assert!(arena.distance_to(runner, 15.0, 1.0) <= 0.52);
    });
}

#[test]
fn a_chase_goes_round_a_fence_and_is_given_up_if_there_is_no_way() {
    for (length, is_reached) in [(16.0, true), (800.0, false)] {
        let fence = format!(
            "solids.fence = {{ at = [0, 0], shape = {{ width = 0.3, depth = {length}, height = 1 }} }}"
        );
        play(
            "npcs.wolf = { faction = 'hostile', behaviour = 'guard' }",
            &format!("{fence}\nspawners.s = {{ npc = 'wolf', at = [-6, 1] }}"),
            |arena| {
                let (wolf, ada) = (arena.the("wolf"), arena.join("Knight", 6.0, 1.0));
                let behaviours = arena.watch(7.0, |it| it.behaviour(wolf));
                assert_eq!(
                    (!arena.wounds(ada).is_empty(), behaviours.contains(&Behaviour::ReturnHome)),
                    (is_reached, !is_reached)
                );
            },
        );
    }
}

#[test]
fn one_that_is_shut_out_of_its_home_leaps_there() {
    let zone = wall("endless", 0.0, 0.0, 1.0, 800.0)
        + "waypoints.den.at = [15, 1]\nspawners.s = { npc = 'wolf', at = [-15, 1], home = 'den' }";
    play("npcs.wolf = { behaviour = 'guard', memory = 0 }", &zone, |arena| {
        let (wolf, ada) = (arena.the("wolf"), arena.join("Knight", -17.0, 1.0));
        arena.hurt(wolf, Some(ada), 1.0);
        arena.log_out(ada);
        arena.until(|it| it.distance_to(wolf, 15.0, 1.0) < 0.1);
        assert_eq!(arena.events_of(EventKind::Teleported, wolf).len(), 1);
    });
}

#[test]
fn a_crowd_that_all_need_a_path_at_once_all_get_one() {
    let zone = wall("long", 0.0, 0.0, 1.0, 40.0)
        + &ERRAND.replace("at = [-15, 1]", "count = 60, area = { centre = [-15, 0], size = [8, 8] }");
    play("npcs.runner.speed = 10", &zone, |arena| {
        let runners = arena.all("runner");
        assert_eq!(runners.len(), 60);
        assert!(arena.until(|it| runners.iter().all(|&id| it.distance_to(id, 15.0, 1.0) <= 0.52)) < 12.0);
    });
}

#[test]
fn it_steps_round_a_body_that_is_too_heavy_to_push() {
    play(
        "npcs.runner.speed = 8\nbodies.anvil.mass = 5000",
        &format!("{ERRAND}\nspawners.a = {{ body = 'anvil', at = [1, 1] }}"),
        |arena| {
            assert!(arena.until(|it| it.distance_to(it.the("runner"), 15.0, 1.0) <= 0.52) < 5.0);
        },
    );
}

#[test]
fn the_mesh_of_woods_has_no_gaps_and_a_goal_that_is_shut_in_takes_no_wide_search() {
    let pen = [("n", 0, -2, 4.3, 0.3), ("s", 0, 2, 4.3, 0.3), ("w", -2, 0, 0.3, 4.3), ("e", 2, 0, 0.3, 4.3)]
        .map(|(name, x, z, width, depth)| wall(name, (300 + x) as f32, (300 + z) as f32, width, depth));
    let game = std::sync::Arc::new(games::plain_with("", &format!("objects = ['tree']\n{}", pen.concat())));
    let prepared = games::ENGINE.prepare(&game, "overworld.0.0".parse().unwrap()).unwrap();
    let (region, rules) = (prepared.load(Vec::new(), 0, 1).unwrap(), game.rules().movement.unwrap());
    let terrain = region.world().resource::<Terrain>();
    let end_of_path = |navmesh: &mut Navmesh, from: Vec2, to: Vec2| {
        let [start, goal] = [from, to].map(|point| terrain.free_spot(at_ground_level(point), &rules));
        let path = navmesh.find_path(terrain, &Query { rules, start, goal, horizon: 80.0, links: &[] });
        path.map(|path| path.end.distance(goal))
    };

    let (mut navmesh, mut random) = (Navmesh::default(), Random::new(1));
    for _ in 0..200 {
        let from = random.point_in(Rect::around(Vec2::splat(120.0), 80.0));
        let to = random.point_in(Rect::around(from, 12.0));
        assert_eq!(end_of_path(&mut navmesh, from, to), Some(0.0), "from {from} to {to}");
    }

    let mut navmesh = Navmesh::default();
    assert_ne!(end_of_path(&mut navmesh, Vec2::new(290.0, 300.0), Vec2::splat(300.0)), Some(0.0));
    assert!(navmesh.baked < 20, "{} tiles", navmesh.baked);
}
