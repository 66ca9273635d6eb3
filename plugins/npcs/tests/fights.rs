//! One NPC against one player: detection, pursuit, the combat states and the rest of the combat word.

use marchland::unstable::vitals::Hit;
use marchland_protocol::{Behaviour, EntityKind, EventKind, Faction, Stance};
use marchland_space::{Intent, Vec2, facing};

use super::{
    arena::{Arena, STAGINGS, play},
    assert_about,
};
use crate::support::games::plain_with;

/// A hostile guard west of the border, with these settings.
pub fn with_wolf(settings: &str, zone: &str, test: impl Fn(&mut Arena)) {
    let wolf = format!(
        "npcs.wolf = {{ faction = 'hostile', behaviour = 'guard', health = {{ max = 100, regen = 0 }}, {settings} }}"
    );
    play(&wolf, &format!("spawners.den = {{ npc = 'wolf', at = [-6, 1] }}\n{zone}"), test);
}

#[test]
fn factions_give_kinds_and_say_who_fights_whom() {
    let factions = ["neutral", "player", "town", "wildlife", "hostile", "boss"];
    let npc = |faction| {
        format!(
            "npcs.{faction} = {{ faction = '{faction}', behaviour = 'guard', health = {{ max = 9999, regen = 0 }}, attack.range = 20 }}"
        )
    };
    let spawner = |(faction, x)| format!("spawners.{faction} = {{ npc = '{faction}', at = [{x}, 1] }}");
    let spawners = Vec::from_iter(factions.into_iter().zip([-5, -3, 1, 3, 5, -1]).map(spawner)).join("\n");
    play(&factions.map(npc).join("\n"), &spawners, |arena| {
        arena.run(2.0);
        let told = factions.map(|name| {
            let (id, description) =
                (arena.the(name), arena.entity(arena.the(name)).description.clone().unwrap());
            (description.kind(), description.faction(), !arena.events_of(EventKind::Attacked, id).is_empty())
        });
        use {EntityKind::*, Faction as F};
        assert_eq!(
            told,
            [
                (Npc, F::Neutral, false),
                (Npc, F::Player, true),
                (Npc, F::Town, true),
                (Npc, F::Wildlife, false),
                (Enemy, F::Hostile, true),
                (Boss, F::Boss, true)
            ]
        );
        assert!(
            arena.wounds(arena.the("neutral")).is_empty() && arena.wounds(arena.the("wildlife")).is_empty()
        );
    });
}

#[test]
fn detection_is_a_true_distance_and_needs_a_line_of_sight() {
    with_wolf("", "solids.wall = { at = [-6, 9], shape = { width = 6, depth = 1, height = 3 } }", |arena| {
        // 21 m away, though only 15 along either axis; and 12 m away, behind the wall.
        let (wolf, ada) = (arena.the("wolf"), arena.join("Knight", 9.0, -14.0));
        arena.join("Knight", -6.0, 13.0);
        arena.run(2.0);
        assert_eq!(arena.stance(wolf), Stance::Idle);
        arena.walk_to(ada, 7.5, -13.0);
        assert!(arena.until(|it| it.stance(wolf) == Stance::Pursuing) <= 0.7);
    });
}

#[test]
fn it_pursues_at_five_metres_a_second_and_engages_once_a_second_with_every_third_blow_harder() {
    with_wolf("", "", |arena| {
        let (wolf, ada) = (arena.the("wolf"), arena.join("Knight", 10.0, 1.0));
        arena.until(|it| it.stance(wolf) == Stance::Pursuing);
        assert_about(arena.speed(wolf, 1.0), 5.0, 0.05);
        assert_eq!(arena.next_wounds(ada, 6), [10.0, 10.0, 15.0, 10.0, 10.0, 15.0]);
        assert!(arena.stance(wolf) == Stance::Engaged && arena.gap(wolf, ada) <= 2.0);
        let blows = arena.events_of(EventKind::Attacked, wolf);
        assert_about(blows[5].0 - blows[1].0, 4.0, 0.11);
        assert_eq!(arena.health(ada), 930);
    });
}

#[test]
fn it_keeps_biting_a_player_who_runs_over_a_border() {
    with_wolf("chase_speed = 6", "", |arena| {
        let ada = arena.join("Knight", -5.0, 1.0);
        arena.next_wounds(ada, 1);
        arena.hold(ada, Intent::walk(Vec2::X));
        arena.run(7.0);
        assert!(arena.point(ada).x > 25.0 && arena.wounds(ada).len() >= 6, "{:?}", arena.wounds(ada));
    });
}

#[test]
fn it_goes_to_where_it_last_saw_its_target_and_then_home() {
    with_wolf("memory = 5", "", |arena| {
        let (wolf, ada) = (arena.the("wolf"), arena.join("Knight", 10.0, 8.0));
        arena.until(|it| it.stance(wolf) == Stance::Pursuing);
        arena.log_out(ada);
        let gone_at = arena.now();
        arena.until(|it| it.distance_to(wolf, 10.0, 8.0) < 1.0);
        arena.until(|it| it.behaviour(wolf) == Behaviour::ReturnHome);
        assert_about(arena.now() - gone_at, 5.5, 0.7);
        arena.until(|it| it.distance_to(wolf, -6.0, 1.0) <= 0.52);
    });
}

#[test]
fn an_archer_retreats_from_one_who_comes_too_near_and_goes_on_shooting() {
    with_wolf(
        "keep_away = 8, attack = { range = 15, projectile = { asset = 'arrow', speed = 30 } }",
        "",
        |arena| {
            let (archer, ada) = (arena.the("wolf"), arena.join("Knight", -9.0, 1.0));
            arena.until(|it| it.stance(archer) == Stance::Retreating);
            arena.until(|it| it.stance(archer) == Stance::Engaged);
            assert!((8.0..10.0).contains(&arena.gap(archer, ada)));
            arena.until(|it| !it.all("arrow").is_empty());
            arena.next_wounds(ada, 2);
        },
    );
}

const QUAKE: &str = "attack.damage = 0, ability = { name = 'Quake', damage = 40, range = 5, area = true, cast_time = 1.5, cooldown = 4 }";

#[test]
fn a_cast_holds_it_still_and_then_reaches_those_who_have_not_left() {
    with_wolf(QUAKE, "", |arena| {
        let (wolf, ada, bo) =
            (arena.the("wolf"), arena.join("Knight", -2.0, 1.0), arena.join("Knight", -6.0, -3.5));
        arena.until(|it| it.stance(wolf) == Stance::Casting);
        arena.hold(bo, Intent::walk(Vec2::NEG_Y));
        assert_eq!((arena.speed(wolf, 0.8), arena.animation(wolf)), (0.0, 7));
        assert_eq!((arena.next_wounds(ada, 2), arena.wounds(bo)), (vec![40.0, 40.0], vec![]));
        let casts = arena.events_of(EventKind::UsedAbility, wolf);
        assert_about(casts[1].0 - casts[0].0, 4.0, 0.11);
        assert_eq!(casts[0].1.name, "Quake");
    });
}

#[test]
fn a_stun_breaks_a_cast_and_holds_it_for_its_time() {
    with_wolf(QUAKE, "", |arena| {
        let (wolf, ada) = (arena.the("wolf"), arena.join("Knight", -2.0, 1.0));
        arena.until(|it| it.stance(wolf) == Stance::Casting);
        arena.inflict(wolf, Some(ada), Hit { stun: 2.0, ..Hit::default() });
        arena.until(|it| it.stance(wolf) == Stance::Stunned);
        assert_eq!((arena.speed(wolf, 1.0), arena.animation(wolf)), (0.0, 6));
        assert_about(arena.until(|it| it.stance(wolf) != Stance::Stunned), 1.0, 0.11);
        assert_eq!(arena.health(ada), 1000);
    });
}

#[test]
fn it_turns_on_another_attacker_only_once_that_one_is_the_greater_threat() {
    with_wolf("", "", |arena| {
        let (wolf, ada) = (arena.the("wolf"), arena.join("Knight", -4.5, 1.0));
        arena.hurt(wolf, Some(ada), 15.0);
        let bo = arena.join("Knight", -7.5, 1.0);
        arena.hurt(wolf, Some(bo), 12.0);
        arena.next_wounds(ada, 2);
        assert_eq!(arena.health(bo), 1000);
        arena.hurt(wolf, Some(bo), 12.0);
        arena.next_wounds(bo, 1);
    });
}

#[test]
fn being_hurt_sours_its_disposition_towards_all_players_for_a_while() {
    play(
        "npcs.boar = { faction = 'wildlife', behaviour = 'guard', memory = 0 }",
        "spawners.s = { npc = 'boar', at = [-6, 1] }",
        |arena| {
            let (boar, ada, bo) =
                (arena.the("boar"), arena.join("Knight", -4.5, 1.0), arena.join("Knight", 2.0, 1.0));
            arena.run(1.0);
            assert_eq!(arena.stance(boar), Stance::Idle);
            arena.hurt(boar, Some(ada), 1.0);
            arena.log_out(ada);
            arena.next_wounds(bo, 1);

            arena.log_out(bo);
            arena.run(18.0);
            arena.log_in(ada);
            arena.run(1.5);
            assert_eq!(arena.stance(boar), Stance::Idle);
        },
    );
}

#[test]
fn the_dead_lie_still_and_then_are_gone() {
    with_wolf("corpse_time = 2", "", |arena| {
        let (wolf, ada) = (arena.the("wolf"), arena.join("Knight", 10.0, 1.0));
        arena.until(|it| it.stance(wolf) == Stance::Pursuing);
        arena.hurt(wolf, Some(ada), 500.0);
        assert_eq!(
            (arena.stance(wolf), arena.animation(wolf), arena.speed(wolf, 1.0)),
            (Stance::Dead, 5, 0.0)
        );
        assert_about(arena.until(|it| !it.exists(wolf)), 1.0, 0.15);
    });
}

#[test]
fn nobody_strikes_while_the_store_is_away() {
    with_wolf("", "", |arena| {
        let ada = arena.join("Knight", -5.0, 1.0);
        arena.next_wounds(ada, 1);
        arena.regions.store_away = true;
        let wounds = arena.wounds(ada);
        arena.run(3.0);
        assert_eq!(arena.wounds(ada), wounds);
        arena.regions.store_away = false;
        arena.next_wounds(ada, 1);
    });
}

#[test]
fn a_player_with_its_back_to_a_wall_is_reached_whichever_way_the_wall_faces() {
    for yaw in [20f32, 140.0, 260.0] {
        let wall = format!(
            "solids.wall = {{ at = [3, 1], yaw = {yaw}, shape = {{ width = 6, depth = 1, height = 1 }} }}"
        );
        with_wolf("arrival_radius = 5, attack.range = 1", &wall, |arena| {
            let spot = Vec2::new(3.0, 1.0) + facing(yaw.to_radians()) * 0.901;
            let ada = arena.join("Knight", spot.x, spot.y);
            arena.next_wounds(ada, 2);
            assert!(arena.now() < 6.0);
        });
    }
}

#[test]
fn one_that_is_shot_from_where_it_can_neither_see_nor_reach_is_whole_again() {
    with_wolf(
        "detection_radius = 5",
        "solids.fence = { at = [0, 0], shape = { width = 0.3, depth = 800, height = 1 } }",
        |arena| {
            let (wolf, ada) = (arena.the("wolf"), arena.join("Mage", 15.0, 1.0));
            arena.hurt(wolf, Some(ada), 30.0);
            assert!(arena.until(|it| it.health(wolf) == 100) < 2.0);
        },
    );
}

#[test]
fn one_that_is_shot_from_afar_as_it_flees_goes_on_fleeing() {
    with_wolf("timid = true, detection_radius = 3", "", |arena| {
        let (wolf, ada) = (arena.the("wolf"), arena.join("Mage", -20.0, 1.0));
        for _ in 0..3 {
            arena.hurt(wolf, Some(ada), 1.0);
            arena.run(0.1);
            assert!(arena.watch(2.0, |it| it.behaviour(wolf)).into_iter().all(|it| it == Behaviour::Flee));
        }
    });
}

#[test]
fn a_guard_that_has_killed_its_attacker_leaves_the_bystanders_alone() {
    play(
        "npcs.guard = { faction = 'town', behaviour = 'guard', attack.damage = 1000 }\ncombat.respawn_time = 60",
        "spawners.s = { npc = 'guard', at = [-3, 1] }",
        |arena| {
            let (ada, bo) = (arena.join("Knight", -4.0, 1.0), arena.join("Knight", 3.0, 1.0));
            arena.hurt(arena.the("guard"), Some(ada), 1.0);
            arena.run(4.0);
            assert_eq!((arena.health(ada), arena.health(bo)), (0, 1000));
        },
    );
}

#[test]
fn a_stalemate_that_nobody_watches_comes_to_an_end() {
    let npc = |name, faction| {
        format!(
            "npcs.{name} = {{ faction = '{faction}', behaviour = 'guard', health = {{ max = 100, regen = 99 }} }}\n"
        )
    };
    let game = plain_with(
        &(npc("guard", "town") + &npc("thief", "hostile")),
        "spawners = { a = { npc = 'guard', at = [-1, 1] }, b = { npc = 'thief', at = [0.5, 1] } }",
    );
    let arena = &mut Arena::new(game, STAGINGS[1]);
    arena.next_wounds(arena.the("guard"), 2);
    arena.regions.watched = false;
    arena.run(65.0);
    assert!(!arena.regions.any_is_busy());
}
