//! Rigid bodies, with Rapier behind the regions.

use marchland::unstable::vitals::Hit;
use marchland_protocol::{EntityKind, ErrorCode};
use marchland_space::{EntityId, Intent, Vec2, Vec3};

use super::{
    arena::{Arena, play},
    assert_about,
};

const BODIES: &str = "bodies = { crate = {}, anvil.mass = 5000, puck = { friction = 0, shape = { radius = 0.5, height = 0.4 } }, barrel.shape = { radius = 0.45, height = 1.2 } }";

fn kick(arena: &mut Arena, body: EntityId, impulse: Vec3) {
    arena.inflict(body, None, Hit { impulse, ..Hit::default() });
}

fn heights(arena: &Arena) -> Vec<f32> {
    let mut heights =
        Vec::from_iter(arena.all("crate").into_iter().map(|id| (arena.position(id).y * 10.0).round() / 10.0));
    heights.sort_by(f32::total_cmp);
    heights
}

#[test]
fn crates_fall_into_a_stack_and_sleep_and_then_cost_nothing() {
    play(BODIES, "spawners.s = { body = 'crate', count = 3, at = [0.1, 5] }", |arena| {
        assert_eq!(arena.kind(arena.all("crate")[0]), EntityKind::Body);
        arena.run(6.0);
        assert_eq!(heights(arena), [0.5, 1.5, 2.5]);
        let costs = (arena.regions.physics_requests, arena.regions.commits);
        arena.run(3.0);
        assert!(
            costs.0 == arena.regions.physics_requests
                && (costs.1 == arena.regions.commits || arena.staging.is_restless())
        );
    });
}

#[test]
fn a_stack_wakes_and_falls_when_its_lowest_crate_is_knocked_away() {
    play(BODIES, "spawners.s = { body = 'crate', count = 2, at = [-3, 5] }", |arena| {
        arena.run(5.0);
        let lowest = arena.all("crate").into_iter().find(|&id| arena.position(id).y < 1.0).unwrap();
        kick(arena, lowest, Vec3::X * 500.0);
        arena.run(3.0);
        assert_eq!(heights(arena), [0.5, 0.5]);
    });
}

#[test]
fn a_player_pushes_a_crate_over_the_border_and_never_gets_inside_it() {
    play(BODIES, "spawners.s = { body = 'crate', at = [-3, 5] }", |arena| {
        let (body, ada) = (arena.the("crate"), arena.join("Knight", -6.0, 5.0));
        arena.run(3.0);
        arena.until(|it| it.position(body).y < 0.52);
        while arena.point(body).x < 12.0 {
            // Keeps behind it, as a player would.
            let behind = (arena.point(body) - arena.point(ada)).y;
            arena.hold(ada, Intent::walk(Vec2::new(1.0, behind)));
            arena.step();
            assert!(
                arena.gap(ada, body) > 0.6 && arena.now() < 15.0,
                "{} {}",
                arena.point(ada),
                arena.position(body)
            );
        }
    });
}

#[test]
fn something_heavy_stops_a_player() {
    play(BODIES, "spawners.s = { body = 'anvil', at = [1, 5] }", |arena| {
        let ada = arena.join("Knight", -3.0, 5.0);
        arena.run(1.0);
        arena.hold(ada, Intent::walk(Vec2::X));
        arena.run(2.0);
        assert!(
            arena.point(ada).x < 0.3 && arena.distance_to(arena.the("anvil"), 1.0, 5.0) < 0.1,
            "{}",
            arena.point(ada)
        );
    });
}

#[test]
fn a_body_crosses_a_border_with_its_velocity() {
    play(BODIES, "spawners.s = { body = 'puck', at = [-4, 5] }", |arena| {
        let puck = arena.the("puck");
        arena.run(1.0);
        kick(arena, puck, Vec3::X * 30.0 * 20.0);
        arena.until(|it| it.point(puck).x > 0.0);
        let before = arena.speed(puck, 0.1);
        arena.until(|it| it.point(puck).x > 7.0);
        assert_about(arena.speed(puck, 0.1), before, 2.5);
        assert!(before > 17.0 && arena.position(puck).y < 0.4, "{before} {}", arena.position(puck));
    });
}

#[test]
fn a_body_knocks_another_that_lies_beyond_the_border() {
    play(
        BODIES,
        "spawners = { a = { body = 'crate', at = [-2, 5] }, b = { body = 'barrel', at = [1, 5] } }",
        |arena| {
            let (body, barrel) = (arena.the("crate"), arena.the("barrel"));
            arena.run(5.0);
            kick(arena, body, Vec3::X * 330.0);
            arena.run(3.0);
            assert!(
                arena.point(barrel).x > 1.7 && arena.point(body).x < arena.point(barrel).x,
                "{} {}",
                arena.point(body),
                arena.point(barrel)
            );
        },
    );
}

#[test]
fn a_blow_or_a_fireball_knocks_a_body_away_and_it_tumbles() {
    for class in ["Barbarian", "Mage"] {
        play(BODIES, "spawners.s = { body = 'barrel', at = [1, 5] }", |arena| {
            let (barrel, ada) = (arena.the("barrel"), arena.join(class, -1.5, 5.0));
            arena.run(4.0);
            assert_eq!(arena.use_ability(ada, Some(barrel)), Ok(()));
            let poses = arena.watch(2.0, |it| it.entity(barrel).pose.unwrap());
            assert!(arena.point(barrel).x > 1.5, "{}", arena.point(barrel));
            assert!(class == "Mage" || poses.iter().any(|pose| (pose.pitch, pose.roll) != (0, 0)));
        });
    }
}

#[test]
fn a_stack_is_cover_against_attacks_and_fireballs() {
    play(BODIES, "spawners.s = { body = 'anvil', count = 2, at = [1, 5] }", |arena| {
        let (rogue, mage, bo) = (
            arena.join("RogueHooded", -4.0, 5.0),
            arena.join("Mage", -3.0, 5.0),
            arena.join("Knight", 4.0, 5.0),
        );
        arena.run(1.0);
        assert_eq!(
            (arena.attack(rogue, bo), arena.own(rogue).attack_cooldown),
            (Err(ErrorCode::NoLineOfSight), 0.0)
        );
        assert_eq!(arena.use_ability(mage, Some(bo)), Ok(()));
        arena.run(1.0);
        assert!(arena.all("fireball").is_empty() && arena.health(bo) == 1000);
    });
}

#[test]
fn what_leaves_the_zone_is_removed_and_its_spawner_makes_another() {
    play(BODIES, "spawners.s = { body = 'crate', at = [398, 5], respawn_time = 1 }", |arena| {
        let first = arena.the("crate");
        kick(arena, first, Vec3::X * 400.0);
        arena.until(|it| !it.exists(first));
        assert_about(arena.until(|it| it.all("crate").len() == 1), 1.0, 0.11);
    });
}

#[test]
fn without_physics_bodies_hold_still_while_fights_go_on_and_later_they_carry_on() {
    play(BODIES, "spawners.s = { body = 'crate', at = [-3, 5] }", |arena| {
        let (body, mage, bo) =
            (arena.the("crate"), arena.join("Mage", -8.0, -5.0), arena.join("Knight", 8.0, -5.0));
        kick(arena, body, Vec3::new(150.0, 300.0, 0.0));
        arena.until(|it| it.position(body).y > 1.5);
        arena.regions.has_physics = false;
        let held_at = arena.position(body);
        assert_eq!(arena.use_ability(mage, Some(bo)), Ok(()));
        assert_eq!((arena.next_wounds(bo, 1), arena.position(body)), (vec![25.0], held_at));
        arena.regions.has_physics = true;
        arena.run(3.0);
        assert!(heights(arena) == [0.5] && arena.point(body).x > held_at.x + 2.0);
    });
}

#[test]
fn bodies_that_touch_across_a_border_both_fall_asleep() {
    play(
        BODIES,
        "spawners = { a = { body = 'crate', at = [-0.8, 5] }, b = { body = 'crate', at = [0.5, 5] } }",
        |arena| {
            arena.run(0.3);
            let western = arena.all("crate").into_iter().find(|&id| arena.point(id).x < 0.0).unwrap();
            kick(arena, western, Vec3::X * 90.0);
            arena.run(5.0);
            let requests = arena.regions.physics_requests;
            arena.run(2.0);
            assert!(
                arena.regions.physics_requests == requests
                    && arena.gap(arena.all("crate")[0], arena.all("crate")[1]) < 1.1
            );
        },
    );
}

#[test]
fn a_scene_whose_answers_come_too_late_settles_all_the_same() {
    play(BODIES, "spawners.s = { body = 'crate', at = [-9, 5] }", |arena| {
        let body = arena.the("crate");
        arena.until_lull();
        kick(arena, body, Vec3::new(60.0, 150.0, 0.0));
        arena.until(|it| it.position(body).y > 0.7);
        arena.regions.physics_is_late = true;
        assert_eq!(arena.speed(body, 1.8), 0.0);
        arena.regions.physics_is_late = false;
        arena.step();
        assert!(heights(arena) == [0.5] && arena.point(body).x > -8.2);
    });
}
