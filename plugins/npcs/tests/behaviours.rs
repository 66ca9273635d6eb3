//! The nine behaviours, and the flags of the behaviour word.

use marchland_protocol::{Behaviour, Emotion, EventKind, Stance};
use marchland_space::{Intent, Vec2, wire};

use super::{arena::play, assert_about};

const SQUARE: &str = "waypoints = { a.at = [-9, -9], b.at = [9, -9], c.at = [9, 9], d.at = [-9, 9] }";

#[test]
fn an_idle_enemy_starts_nothing_but_hits_back() {
    play(
        "npcs.troll = { faction = 'hostile', behaviour = 'idle' }",
        "spawners.s = { npc = 'troll', at = [-3, 1] }",
        |arena| {
            let (troll, ada) = (arena.the("troll"), arena.join("Knight", 3.0, 1.0));
            arena.run(2.0);
            assert_eq!(
                (arena.behaviour(troll), arena.distance_to(troll, -3.0, 1.0), arena.health(ada)),
                (Behaviour::Idle, 0.0, 1000)
            );
            arena.hurt(troll, Some(ada), 1.0);
            arena.next_wounds(ada, 1);
        },
    );
}

#[test]
fn a_guard_sees_an_enemy_off_and_goes_back_to_face_its_way() {
    let npcs = "npcs.guard = { faction = 'town', behaviour = 'guard' }\nnpcs.rat = { faction = 'hostile', behaviour = 'idle', health = { max = 10, regen = 0 } }";
    play(
        npcs,
        "spawners = { a = { npc = 'guard', at = [-8, 1], yaw = 90 }, b = { npc = 'rat', at = [8, 1] } }",
        |arena| {
            let (guard, rat) = (arena.the("guard"), arena.the("rat"));
            arena.until(|it| it.health(rat) == 0);
            arena.until(|it| it.behaviour(guard) == Behaviour::ReturnHome);
            arena.until(|it| it.behaviour(guard) == Behaviour::Guard);
            arena.run(1.5);
            assert!(arena.distance_to(guard, -8.0, 1.0) <= 0.52);
            assert_eq!(arena.entity(guard).pose.unwrap().yaw, wire::angle(90f32.to_radians()));
        },
    );
}

#[test]
fn a_looping_patrol_goes_round_and_round_at_three_metres_a_second() {
    play(
        "npcs.guard = {}",
        &format!("{SQUARE}\nspawners.s = {{ npc = 'guard', at = [-9, -9], route = ['a', 'b', 'c', 'd'] }}"),
        |arena| {
            let guard = arena.the("guard");
            arena.run(0.5);
            assert_eq!(arena.behaviour(guard), Behaviour::Patrol);
            assert_about(arena.speed(guard, 2.0), 3.0, 0.02);
            for (x, z) in [(9.0, -9.0), (9.0, 9.0), (-9.0, 9.0), (-9.0, -9.0), (9.0, -9.0)] {
                assert!(arena.until(|it| it.distance_to(guard, x, z) <= 0.52) < 6.6);
            }
        },
    );
}

#[test]
fn a_patrol_that_does_not_loop_stays_at_its_end() {
    play(
        "npcs.guard = {}",
        &format!(
            "{SQUARE}\nspawners.s = {{ npc = 'guard', at = [-9, -9], route = ['a', 'b'], looping = false }}"
        ),
        |arena| {
            arena.run(9.0);
            assert!(arena.distance_to(arena.the("guard"), 9.0, -9.0) <= 0.52);
        },
    );
}

#[test]
fn drift_and_the_speed_multiplier_set_npcs_of_one_kind_apart() {
    let guard = "npcs.guard = { drift = 3, speed_multiplier = [0.5, 1.5] }";
    play(
        guard,
        &format!("{SQUARE}\nspawners.s = {{ npc = 'guard', count = 2, at = [-9, -9], route = ['c'] }}"),
        |arena| {
            let guards = arena.all("guard");
            let speeds = [0, 1].map(|index| arena.speed(guards[index], 1.0));
            assert!(
                speeds.iter().all(|speed| (1.4..4.5).contains(speed)) && (speeds[0] - speeds[1]).abs() > 0.1,
                "{speeds:?}"
            );
            arena.run(16.0);
            assert!(guards.iter().all(|&guard| (1.0..3.5).contains(&arena.distance_to(guard, 9.0, 9.0))));
            assert!(arena.gap(guards[0], guards[1]) > 0.6);
        },
    );
}

#[test]
fn a_wanderer_roams_about_its_home_waypoint() {
    play(
        "npcs.hen = { roam = 4, turn_every = 1 }",
        &format!("{SQUARE}\nspawners.s = {{ npc = 'hen', at = [-9, -9], home = 'c' }}"),
        |arena| {
            let hen = arena.the("hen");
            arena.until(|it| it.distance_to(hen, 9.0, 9.0) < 4.0);
            let trail = arena.watch(12.0, |it| it.point(hen));
            assert_eq!(arena.behaviour(hen), Behaviour::Wander);
            assert!(trail.iter().all(|point| point.distance(Vec2::splat(9.0)) < 4.0 + 4.8));
            assert!(trail.windows(2).map(|pair| pair[0].distance(pair[1])).sum::<f32>() > 20.0);
        },
    );
}

#[test]
fn a_gatherer_harvests_across_a_border_and_carries_the_yield_home() {
    let woodcutter =
        "npcs.woodcutter = { behaviour = 'harvest', harvests = ['tree'], harvest_speed = 2, carries = 3 }";
    let zone = "placed = { oak = { object = 'tree', at = [1, 2] }, shrub = { object = 'bush', at = [-9, 3] } }\nspawners.s = { npc = 'woodcutter', at = [-10, 2] }";
    play(woodcutter, zone, |arena| {
        let woodcutter = arena.the("woodcutter");
        arena.until(|it| it.animation(woodcutter) == 4);
        assert!(
            arena.behaviour(woodcutter) == Behaviour::Harvest
                && arena.distance_to(woodcutter, 1.0, 2.0) < 2.0
        );
        assert_about(arena.until(|it| it.animation(woodcutter) != 4), 1.5, 0.6);

        arena.until(|it| it.lying("wood") > 0);
        assert!(
            arena.distance_to(arena.the("wood"), -10.0, 2.0) < 2.0 && (3..=8).contains(&arena.lying("wood"))
        );
        assert_eq!(arena.emotion(woodcutter), Emotion::Happy);
        let delivered = arena.lying("wood");
        arena.run(11.0);
        assert_eq!((arena.lying("wood"), arena.lying("berries")), (delivered, 0));
    });
}

#[test]
fn a_gatherer_that_is_killed_drops_what_it_carries() {
    let woodcutter =
        "npcs.woodcutter = { behaviour = 'harvest', harvests = ['tree'], harvest_speed = 30, carries = 1 }";
    play(
        woodcutter,
        "placed.oak = { object = 'tree', at = [6, 2] }\nspawners.s = { npc = 'woodcutter', at = [-10, 2] }",
        |arena| {
            let woodcutter = arena.the("woodcutter");
            arena.until(|it| it.point(woodcutter).x > 4.0);
            arena.until(|it| it.point(woodcutter).x < 0.0);
            arena.hurt(woodcutter, None, 100.0);
            assert!(arena.gap(arena.the("wood"), woodcutter) < 1.5);
        },
    );
}

#[test]
fn a_companion_follows_a_player_and_hurries_when_left_behind() {
    play(
        "npcs.dog = { faction = 'player', behaviour = 'follow', chase_speed = 7 }",
        "spawners.s = { npc = 'dog', at = [-12, 1] }",
        |arena| {
            let (dog, ada) = (arena.the("dog"), arena.join("Knight", -10.0, 1.0));
            arena.hold(ada, Intent::walk(Vec2::X));
            assert!(arena.watch(6.0, |it| it.animation(dog)).contains(&2), "it never ran");
            arena.hold(ada, Intent::default());
            arena.run(3.0);
            assert!(arena.behaviour(dog) == Behaviour::Follow && arena.gap(dog, ada) <= 3.0);
        },
    );
}

#[test]
fn the_timid_flee_urgently_until_their_fear_has_passed() {
    play(
        "npcs.deer = { timid = true, disposition = -50, chase_speed = 7, rest_share = 1 }",
        "spawners.s = { npc = 'deer', at = [-8, 1] }",
        |arena| {
            let (deer, ada) = (arena.the("deer"), arena.join("Knight", -14.0, 1.0));
            arena.until(|it| it.behaviour(deer) == Behaviour::Flee);
            assert_eq!(arena.emotion(deer), Emotion::Afraid);
            assert_about(arena.speed(deer, 2.0), 6.7, 0.6);
            arena.until(|it| it.behaviour(deer) == Behaviour::Wander);
            assert!(arena.gap(deer, ada) > 25.0 && arena.wounds(ada).is_empty());
        },
    );
}

#[test]
fn at_the_end_of_its_leash_it_returns_home_whatever_is_done_to_it_and_is_whole_again() {
    let wolf = "npcs.wolf = { faction = 'hostile', behaviour = 'guard', leash = 25, detection_radius = 8, health = { max = 100, regen = 0 } }";
    play(wolf, "spawners.s = { npc = 'wolf', at = [-12, 1] }", |arena| {
        let (wolf, ada) = (arena.the("wolf"), arena.join("Knight", -7.0, 1.0));
        arena.until(|it| it.stance(wolf) == Stance::Pursuing);
        arena.hurt(wolf, Some(ada), 30.0);
        arena.hold(ada, Intent::walk(Vec2::X));
        arena.until(|it| it.behaviour(wolf) == Behaviour::ReturnHome);
        assert_about(arena.distance_to(wolf, -12.0, 1.0), 25.0, 0.8);

        arena.hold(ada, Intent::default());
        arena.inflict(
            wolf,
            Some(ada),
            marchland::unstable::vitals::Hit { damage: 30.0, ..Default::default() },
        );
        assert_about(arena.speed(wolf, 1.0), 5.0, 0.1);
        assert_eq!((arena.behaviour(wolf), arena.health(wolf)), (Behaviour::ReturnHome, 70));
        arena.until(|it| it.behaviour(wolf) == Behaviour::Guard);
        assert!(arena.distance_to(wolf, -12.0, 1.0) <= 0.52 && arena.health(wolf) == 100);
    });
}

#[test]
fn a_scripted_npc_walks_waits_and_speaks_in_order() {
    let steps = "steps = [{ say = 'Oyez' }, { go = 'b' }, { wait = 2 }, { say = 'Hear ye' }, { go = 'c' }], looping = false";
    play(
        "npcs.crier.name = 'Crier'",
        &format!("{SQUARE}\nspawners.s = {{ npc = 'crier', at = [-9, -9], {steps} }}"),
        |arena| {
            let crier = arena.the("crier");
            arena.until(|it| it.distance_to(crier, 9.0, -9.0) <= 0.52);
            assert_about(arena.until(|it| it.regions.speeches.len() == 2), 2.2, 0.3);
            arena.run(8.0);
            let lines = Vec::from_iter(
                arena
                    .regions
                    .speeches
                    .iter()
                    .flat_map(|it| &it.1.line)
                    .map(|it| format!("{}: {}", it.name, it.text)),
            );
            assert_eq!(lines, ["Crier: Oyez", "Crier: Hear ye"]);
            assert!(
                arena.behaviour(crier) == Behaviour::Scripted && arena.distance_to(crier, 9.0, 9.0) <= 0.52
            );
        },
    );
}

#[test]
fn only_the_interruptible_leave_their_route_to_fight_and_they_take_it_up_again() {
    let npcs = "npcs.monk.interruptible = false\nnpcs.guard = {}";
    let zone = "spawners = { a = { npc = 'monk', at = [-9, -9], route = ['b', 'c'] }, b = { npc = 'guard', at = [-9, -8], route = ['b', 'c'] } }";
    play(npcs, &format!("{SQUARE}\n{zone}"), |arena| {
        let (monk, guard, ada) = (arena.the("monk"), arena.the("guard"), arena.join("Knight", -12.0, 0.0));
        [monk, guard].into_iter().for_each(|npc| arena.hurt(npc, Some(ada), 1.0));
        arena.next_wounds(ada, 2);
        assert!(arena.events_of(EventKind::Attacked, monk).is_empty() && arena.point(monk).x > -3.0);
        arena.log_out(ada);
        arena.until(|it| it.distance_to(guard, 9.0, -9.0) <= 0.52);
    });
}

#[test]
fn the_stealthy_creep_up_and_their_first_blow_counts_double() {
    play(
        "npcs.thug = { faction = 'hostile', behaviour = 'guard', stealthy = true }",
        "spawners.s = { npc = 'thug', at = [-8, 1] }",
        |arena| {
            let (thug, ada) = (arena.the("thug"), arena.join("Knight", 6.0, 1.0));
            arena.until(|it| it.stance(thug) == Stance::Pursuing);
            assert_about(arena.speed(thug, 1.0), 2.5, 0.05);
            assert_eq!(arena.animation(thug), 9);
            assert_eq!(arena.next_wounds(ada, 2), [20.0, 10.0]);
            assert_ne!(arena.animation(thug), 9);
        },
    );
}

#[test]
fn unwatched_npcs_hold_still_and_cost_no_commit_but_a_chase_goes_on_to_its_end() {
    let npcs = "npcs.hen = {}\nnpcs.wolf = { faction = 'hostile', behaviour = 'guard', detection_radius = 10, memory = 2 }";
    play(
        npcs,
        "spawners = { a = { npc = 'hen', at = [40, 40] }, b = { npc = 'wolf', at = [-4, 1] } }",
        |arena| {
            let (hen, wolf, ada) = (arena.the("hen"), arena.the("wolf"), arena.join("Knight", 5.5, 1.0));
            arena.until(|it| it.stance(wolf) == Stance::Pursuing);
            arena.regions.watched = false;
            arena.next_wounds(ada, 1);
            arena.log_out(ada);
            assert_eq!(arena.speed(hen, 1.0), 0.0);
            assert!(arena.regions.any_is_busy());
            arena.until(|it| {
                it.behaviour(wolf) == Behaviour::Guard && it.distance_to(wolf, -4.0, 1.0) <= 0.52
            });
            arena.run(1.5);
            let commits = arena.regions.commits;
            arena.run(3.0);
            assert!(
                !arena.regions.any_is_busy()
                    && (arena.regions.commits == commits || arena.staging.is_restless())
            );
        },
    );
}
