//! Populations neither grow nor shrink.

use std::sync::Arc;

use marchland::unstable::vitals::Hit;

use super::{
    arena::{Arena, play},
    assert_about,
};
use crate::support::games::plain_with;

/// Has every region load again, with these lines for its zone's spawners.
fn edit(arena: &mut Arena, zone: &str) {
    let edited = plain_with("npcs = { hen = {}, fox = {} }", &format!("waypoints.far.at = [20, 20]\n{zone}"));
    Arc::make_mut(&mut arena.regions.game).zone_tables = edited.zone_tables;
    arena.regions.unload();
}

#[test]
fn one_that_dies_far_from_home_is_replaced_once_where_it_started() {
    let zone = "waypoints.far.at = [20, 20]\nspawners.s = { npc = 'hen', at = [-10, -10], route = ['far'], respawn_time = 3 }";
    play("npcs.hen = { speed = 10, corpse_time = 1 }", zone, |arena| {
        let first = arena.the("hen");
        arena.until(|it| it.distance_to(first, 20.0, 20.0) < 1.0);
        arena.hurt(first, None, 100.0);
        arena.until(|it| it.all("hen").is_empty());
        assert_about(arena.until(|it| !it.all("hen").is_empty()), 3.0, 0.11);
        assert!(arena.the("hen") != first && arena.distance_to(arena.the("hen"), -10.0, -10.0) < 0.1);
        assert!(arena.watch(7.0, |it| it.all("hen").len()).into_iter().all(|count| count == 1));
    });
}

#[test]
fn crashes_at_every_moment_of_a_slaughter_leave_the_count_as_it_was() {
    play(
        "npcs.hen = { speed = 8, roam = 6, corpse_time = 0.2 }",
        "spawners.s = { npc = 'hen', count = 12, area.size = [8, 8], respawn_time = 0.3 }",
        |arena| {
            for round in 0..30 {
                let hens = arena.all("hen");
                arena.inflict(hens[round % hens.len()], None, Hit { damage: 100.0, ..Default::default() });
                (0..=round % 7).for_each(|_| arena.step());
                arena.regions.unload();
            }
            arena.run(2.0);
            assert_eq!(arena.all("hen").len(), 12);
            assert!(arena.events.len() > 40, "few were killed");
        },
    );
}

#[test]
fn none_starts_in_the_circle_that_is_kept_out() {
    play(
        "npcs.hen.behaviour = 'idle'",
        "spawners.s = { npc = 'hen', count = 50, area.size = [60, 60], keep_out = { centre = [0, 0], radius = 25 } }",
        |arena| {
            assert_eq!(
                arena.all("hen").into_iter().filter(|&hen| arena.point(hen).length() >= 24.99).count(),
                50
            );
        },
    );
}

#[test]
fn editing_the_count_adds_members_or_stops_replacing_them() {
    play(
        "npcs.hen = { behaviour = 'idle', corpse_time = 0 }",
        "spawners.s = { npc = 'hen', count = 4, area.size = [20, 20], respawn_time = 0 }",
        |arena| {
            let mut living_after_a_cull = |count| {
                edit(
                    arena,
                    &format!(
                        "spawners.s = {{ npc = 'hen', count = {count}, area.size = [20, 20], respawn_time = 0 }}"
                    ),
                );
                arena.run(0.5);
                arena.all("hen").into_iter().for_each(|hen| arena.hurt(hen, None, 100.0));
                arena.run(1.0);
                arena.all("hen").len()
            };
            assert_eq!([7, 2, 5].map(&mut living_after_a_cull), [7, 2, 5]);
        },
    );
}

#[test]
fn an_npc_whose_archetype_is_removed_is_kept_as_it_is() {
    play("npcs.hen = {}", "spawners.s = { npc = 'hen', at = [5, 5] }", |arena| {
        let (hen, original) = (arena.the("hen"), Arc::clone(&arena.regions.game));
        Arc::make_mut(&mut arena.regions.game).tables = plain_with("", "").tables;
        arena.regions.unload();
        arena.step();
        assert_eq!((arena.speed(hen, 3.0), arena.health(hen)), (0.0, 100));
        arena.regions.game = original;
        arena.regions.unload();
        assert!(arena.speed(hen, 2.0) > 0.0 && arena.the("hen") == hen);
    });
}

#[test]
fn the_world_holds_what_the_game_says_after_a_spawner_is_renamed_changed_or_deleted() {
    let zone = "waypoints.far.at = [20, 20]\nspawners.old = { npc = 'hen', count = 3, at = [-10, -10], route = ['far'] }";
    play("npcs.hen.speed = 10\nnpcs.fox = {}", zone, |arena| {
        arena.until(|it| it.all("hen").into_iter().any(|hen| it.distance_to(hen, 20.0, 20.0) < 2.0));
        let mut after = |zone: &str| {
            edit(arena, zone);
            arena.run(2.0);
            [arena.all("hen").len(), arena.all("fox").len()]
        };
        let renamed = "spawners.new = { npc = 'hen', count = 3, at = [-10, -10], route = ['far'] }";
        assert_eq!(after(renamed), [3, 0]);
        assert_eq!(after(&renamed.replace("hen", "fox")), [0, 3]);
        assert_eq!(after(""), [0, 0]);
    });
}

#[test]
fn moving_a_spawner_to_another_region_replaces_its_members() {
    play("npcs.hen.behaviour = 'idle'", "spawners.s = { npc = 'hen', count = 3, at = [-20, 20] }", |arena| {
        edit(arena, "spawners.s = { npc = 'hen', count = 3, at = [20, 20] }");
        arena.run(1.0);
        let saved = arena.regions.records().flat_map(|(_, record)| &record.entities);
        assert_eq!(Vec::from_iter(saved.map(|hen| hen.position.unwrap().x > 0.0)), [true; 3]);
    });
}
