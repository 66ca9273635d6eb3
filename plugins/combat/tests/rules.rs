//! What players can do in a fight, and what is refused.

use marchland::unstable::vitals::Hit;
use marchland_protocol::{
    Attack, Cast, EntityKind, ErrorCode, EventKind, ScriptEvent, Stance, UseAbility, command::Action,
};
use marchland_space::{EntityId, Intent, Random, Vec2, Vec3, wire, yaw_of};

use super::{
    arena::{Arena, attack, play, play_game},
    assert_about,
};
use crate::support::games::{at, scripted, stack};

const DUMMY: &str = "npcs.dummy = { behaviour = 'idle', interruptible = false, health = { max = 100, regen = 0 }, loot = [{ item = 'sword' }, { item = 'stone', quantity = [2, 2] }] }";

/// A dummy just east of the border, facing +z.
fn with_dummy(settings: &str, zone: &str, test: impl Fn(&mut Arena, EntityId)) {
    play(
        &format!("{DUMMY}\n{settings}"),
        &format!("spawners.post = {{ npc = 'dummy', at = [1, 5] }}\n{zone}"),
        |arena| test(arena, arena.the("dummy")),
    );
}

#[test]
fn a_target_is_found_in_the_first_tick_after_a_load_where_no_npc_has_ever_been() {
    play("", "", |arena| {
        let (ada, bo) = (arena.join("Knight", 20.0, 20.0), arena.join("Knight", 21.0, 20.0));
        arena.run(1.5);
        arena.regions.unload();
        assert_eq!(arena.attack(ada, bo), Ok(()));
    });
}

#[test]
fn an_attack_hurts_and_is_ready_again_after_its_cooldown() {
    with_dummy("", "", |arena, dummy| {
        let ada = arena.join("Knight", -1.0, 5.0);
        assert_eq!(
            (arena.attack(ada, dummy), arena.attack(ada, dummy)),
            (Ok(()), Err(ErrorCode::CoolingDown))
        );
        arena.until(|it| it.own(ada).attack_cooldown == 0.0);
        assert_about(arena.now() - arena.events_of(EventKind::Attacked, ada)[0].0, 1.0, 0.01);
        assert_eq!(arena.attack(ada, dummy), Ok(()));
        arena.run(0.3);
        assert_eq!((arena.health(dummy), arena.wounds(dummy)), (72, vec![14.0, 14.0]));
        assert_eq!(arena.events_of(EventKind::Damaged, dummy)[0].1.other, ada.0.as_bytes()[..]);
    });
}

#[test]
fn of_two_attacks_in_one_tick_the_second_is_cooling_down() {
    with_dummy("", "", |arena, dummy| {
        let ada = arena.join("Knight", -1.0, 5.0);
        let numbers = [(); 2].map(|()| arena.issue(ada, attack(dummy)));
        assert_eq!(numbers.map(|number| arena.result_of(ada, number)), [Ok(()), Err(ErrorCode::CoolingDown)]);
    });
}

#[test]
fn what_cannot_be_done_is_refused_with_its_code_and_changes_nothing() {
    let wall = "solids.wall = { at = [1, 6], shape = { width = 3, depth = 0.3, height = 3 } }";
    with_dummy("combat.pvp = false\nclasses.Bard.attack = {}", wall, |arena, dummy| {
        let mut weary = at(-1.0, 4.0).with_stats(0.0, 100.0);
        weary.entity.class = "Knight".into();
        let [far, walled, near] =
            [(-2.5, 5.0), (1.0, 7.0), (-1.0, 5.0)].map(|(x, z)| arena.join("Knight", x, z));
        let (bard, weary) = (arena.join("Bard", 1.0, 4.0), arena.join_as(weary));
        for (player, target, code) in [
            (far, dummy, ErrorCode::TooFar),
            (walled, dummy, ErrorCode::NoLineOfSight),
            (near, EntityId::random(&mut Random::new(99)), ErrorCode::NoSuchTarget),
            (near, near, ErrorCode::InvalidTarget),
            (near, far, ErrorCode::InvalidTarget),
        ] {
            assert_eq!(
                (arena.attack(player, target), arena.use_ability(player, Some(target))),
                (Err(code), Err(code))
            );
            let own = arena.own(player);
            assert_eq!((own.mana, own.attack_cooldown, own.ability_cooldown), (50.0, 0.0, 0.0));
        }
        assert_eq!(arena.use_ability(near, None), Err(ErrorCode::NoSuchTarget));
        assert_eq!(arena.use_ability(bard, Some(dummy)), Err(ErrorCode::NotUsable));
        assert_eq!(arena.use_ability(weary, Some(dummy)), Err(ErrorCode::NotEnoughMana));
        assert_eq!(arena.events, []);

        arena.hurt(dummy, None, 100.0);
        arena.step();
        assert_eq!(arena.attack(near, dummy), Err(ErrorCode::InvalidTarget));
        arena.hurt(near, None, 1000.0);
        assert_eq!(arena.attack(near, dummy), Err(ErrorCode::Dead));
    });
}

#[test]
fn an_attack_is_judged_against_what_the_attacker_saw_but_no_further_back_than_250_ms() {
    // The runner leaves the Knight's 3 m at 5 m/s. The attack is sent once it is `gone` metres past that.
    for (gone, claimed_millis_ago, result) in
        [(0.2, 0, Err(ErrorCode::TooFar)), (0.2, 140, Ok(())), (1.3, 900, Err(ErrorCode::TooFar))]
    {
        play("", "", |arena| {
            let (ada, runner) = (arena.join("Knight", -1.0, 5.0), arena.join("Knight", 0.25, 5.0));
            if arena.staging.is_restless() {
                // A region that has just been loaded has no past.
                arena.until_lull();
            }
            arena.hold(runner, Intent::walk(Vec2::X));
            arena.until(|it| it.gap(ada, runner) > 3.0 + gone);
            let seen_micros = arena.micros() - claimed_millis_ago * 1000;
            assert_eq!(
                arena.command(ada, Action::Attack(Attack { target: runner.into(), seen_micros })),
                result
            );
        });
    }
}

#[test]
fn a_shot_hits_the_runner_that_its_player_saw_on_the_line() {
    let settings = "abilities.rifle = { aim = 'direction', range = 90, damage = 9 }\nclasses.Knight.abilities = ['rifle']";
    for (claimed_millis_ago, wounds) in [(0, 0), (240, 1)] {
        play(settings, "", |arena| {
            let (ada, runner) = (arena.join("Knight", -20.0, 20.0), arena.join("Knight", 60.0, 17.0));
            if arena.staging.is_restless() {
                arena.until_lull();
            }
            arena.hold(runner, Intent::walk(Vec2::Y));
            arena.until(|it| it.position(runner).z > 20.95);
            let (seen_micros, direction) =
                (arena.micros() - claimed_millis_ago * 1000, wire::vector3(Vec3::X));
            let shot = Cast { ability: "rifle".into(), direction, seen_micros, ..Cast::default() };
            assert_eq!(arena.command(ada, Action::Cast(shot)), Ok(()));
            arena.run(0.3);
            assert_eq!(arena.wounds(runner).len(), wounds);
        });
    }
}

#[test]
fn an_area_reaches_those_whom_its_user_saw_in_range() {
    for (claimed_millis_ago, wounds) in [(0, 0), (140, 1)] {
        play("", "", |arena| {
            let (ada, runner) = (arena.join("Barbarian", -1.0, 5.0), arena.join("Knight", 1.25, 5.0));
            if arena.staging.is_restless() {
                arena.until_lull();
            }
            arena.hold(runner, Intent::walk(Vec2::X));
            arena.until(|it| it.gap(ada, runner) > 4.2);
            let seen_micros = arena.micros() - claimed_millis_ago * 1000;
            let whirlwind = Action::UseAbility(UseAbility { seen_micros, ..UseAbility::default() });
            assert_eq!(arena.command(ada, whirlwind), Ok(()));
            arena.run(0.3);
            assert_eq!(arena.wounds(runner).len(), wounds);
        });
    }
}

#[test]
fn an_attacker_whom_a_script_sends_away_in_the_same_tick_still_gets_a_result() {
    let script = "Events.onClient('flee', function(player) player.character:teleport(nil, 'cave') end)";
    play_game(&scripted("zones.cave.spawn.size = [4, 4]", script), |arena| {
        let (ada, bo) = (arena.join("Knight", 20.0, 20.0), arena.join("Knight", 21.0, 20.0));
        let blow = arena.issue(ada, attack(bo));
        arena.issue(ada, Action::Emit(ScriptEvent::new("flee", ())));
        assert_eq!((arena.result_of(ada, blow), arena.wounds(bo)), (Err(ErrorCode::Busy), vec![]));
    });
}

#[test]
fn a_stun_with_no_source_holds_an_npc() {
    with_dummy("", "", |arena, dummy| {
        arena.inflict(dummy, None, Hit { stun: 1.0, ..Hit::default() });
        arena.until(|it| it.stance(dummy) == Stance::Stunned);
        assert_about(arena.until(|it| it.stance(dummy) == Stance::Idle), 1.0, 0.3);
    });
}

#[test]
fn what_two_kill_in_one_tick_dies_once_and_drops_its_loot_once() {
    with_dummy("classes.Knight.attack = { damage = 500, range = 3 }", "", |arena, dummy| {
        let killers =
            [(-1.0, 5.0), (-1.0, 4.0), (2.0, 5.0), (2.0, 4.0)].map(|(x, z)| arena.join("Knight", x, z));
        killers.into_iter().for_each(|killer| _ = arena.issue(killer, attack(dummy)));
        arena.run(1.0);
        assert_eq!((arena.events_of(EventKind::Died, dummy).len(), arena.wounds(dummy)), (1, vec![100.0]));
        assert_eq!((arena.lying("sword"), arena.lying("stone")), (1, 2));
    });
}

#[test]
fn a_crash_just_after_a_death_brings_back_neither_the_dead_nor_their_loot_twice() {
    with_dummy("", "", |arena, dummy| {
        arena.hurt(dummy, None, 100.0);
        arena.regions.unload();
        arena.run(1.0);
        assert_eq!((arena.health(dummy), arena.stance(dummy), arena.lying("sword")), (0, Stance::Dead, 1));
    });
}

#[test]
fn loot_falls_by_its_chance() {
    let hen = "npcs.hen = { behaviour = 'idle', loot = [{ item = 'wood', chance = 0.5 }, { item = 'stone', chance = 0 }] }";
    play(hen, "spawners.s = { npc = 'hen', count = 60, area.size = [20, 20] }", |arena| {
        arena
            .all("hen")
            .into_iter()
            .for_each(|hen| arena.inflict(hen, None, Hit { damage: 100.0, ..Hit::default() }));
        arena.run(0.3);
        assert!((18..=42).contains(&arena.lying("wood")) && arena.lying("stone") == 0);
    });
}

#[test]
fn the_dead_stay_down_and_then_respawn_whole_with_their_bag() {
    play(
        "players.health = { max = 100, regen = 1 }",
        "spawn = { centre = [-60, -60], size = [2, 2] }",
        |arena| {
            let ada = arena.join_as(at(5.0, 5.0).carrying([stack("wood", 7)]));
            let bag = arena.durable(ada).inventory.clone();
            arena.hurt(ada, None, 100.0);
            arena.hold(ada, Intent::walk(Vec2::X));
            assert_eq!((arena.speed(ada, 2.0), arena.health(ada), arena.animation(ada)), (0.0, 0, 5));
            assert_about(arena.own(ada).respawn_in.unwrap(), 3.0, 0.11);
            arena.hold(ada, Intent::default());
            assert_about(arena.until(|it| it.distance_to(ada, -60.0, -60.0) < 2.0), 3.0, 0.15);
            assert_eq!(
                (arena.health(ada), arena.own(ada).respawn_in, &arena.durable(ada).inventory),
                (100, None, &bag)
            );
            assert_eq!(
                [EventKind::Died, EventKind::Teleported].map(|kind| arena.events_of(kind, ada).len()),
                [1, 1]
            );
        },
    );
}

#[test]
fn the_knights_bash_costs_mana_and_stuns_a_player() {
    play("", "", |arena| {
        let (knight, bo) = (arena.join("Knight", -1.0, 5.0), arena.join("Rogue", 1.0, 5.0));
        assert_eq!(arena.use_ability(knight, Some(bo)), Ok(()));
        assert_about(arena.own(knight).mana, 35.0, 0.5);
        arena.until(|it| it.own(bo).stunned_for > 0.0);
        arena.hold(bo, Intent::walk(Vec2::X));
        assert_eq!(
            (arena.attack(bo, knight), arena.speed(bo, 1.0), arena.animation(bo)),
            (Err(ErrorCode::Stunned), 0.0, 6)
        );
        arena.run(1.0);
        assert_about(arena.speed(bo, 0.5), 5.0, 0.05);
    });
}

#[test]
fn the_barbarians_whirlwind_reaches_all_around_on_every_side_of_the_corner() {
    let ring = "spawners = { a = { npc = 'dummy', at = [2, 2] }, b = { npc = 'dummy', at = [-2, 2] }, c = { npc = 'dummy', at = [2, -2] }, d = { npc = 'dummy', at = [6, 0] } }";
    play(DUMMY, ring, |arena| {
        let ada = arena.join("Barbarian", -0.5, -0.5);
        assert_eq!(arena.use_ability(ada, None), Ok(()));
        arena.run(0.3);
        let mut healths = Vec::from_iter(arena.all("dummy").into_iter().map(|dummy| arena.health(dummy)));
        healths.sort();
        assert_eq!((healths, arena.health(ada)), (vec![75, 75, 75, 100], 1000));
    });
}

#[test]
fn the_rogues_backstab_is_three_times_as_hard_from_behind() {
    with_dummy("", "", |arena, dummy| {
        for z in [6.5, 3.5] {
            let rogue = arena.join("Rogue", -0.5, z);
            assert_eq!(arena.use_ability(rogue, Some(dummy)), Ok(()));
        }
        arena.run(0.3);
        assert_eq!(arena.wounds(dummy), [16.0, 48.0]);
    });
}

#[test]
fn the_hooded_rogue_vanishes_from_a_pursuer_until_it_shoots() {
    play(
        "npcs.wolf = { faction = 'hostile', behaviour = 'guard', chase_speed = 0, speed = 0, memory = 0.5 }",
        "spawners.s = { npc = 'wolf', at = [-6, 1] }",
        |arena| {
            let (wolf, rogue) = (arena.the("wolf"), arena.join("RogueHooded", 8.0, 1.0));
            arena.until(|it| it.stance(wolf) == Stance::Pursuing);
            assert_eq!(arena.use_ability(rogue, None), Ok(()));
            arena.run(1.0);
            assert!(
                arena
                    .watch(3.0, |it| (it.stance(wolf), it.animation(rogue)))
                    .into_iter()
                    .all(|it| it == (Stance::Idle, 9))
            );
            assert_eq!(arena.attack(rogue, wolf), Ok(()));
            arena.run(1.5);
            assert_eq!((arena.stance(wolf), arena.animation(rogue)), (Stance::Pursuing, 0));
        },
    );
}

#[test]
fn the_mages_fireball_flies_over_the_border_and_hits_what_is_first_in_its_way() {
    play(
        DUMMY,
        "spawners = { near = { npc = 'dummy', at = [9, 5] }, far = { npc = 'dummy', at = [12, 5] } }",
        |arena| {
            let mut dummies = arena.all("dummy");
            dummies.sort_by_key(|&dummy| arena.point(dummy).x as i32);
            let mage = arena.join("Mage", -10.0, 5.0);
            assert_eq!(arena.use_ability(mage, Some(dummies[1])), Ok(()));
            let fireball = arena.the("fireball");
            assert_eq!(
                (arena.kind(fireball), &arena.entity(fireball).description.as_ref().unwrap().source[..]),
                (EntityKind::Projectile, &mage.0.as_bytes()[..])
            );
            assert_about(arena.speed(fireball, 0.2), 24.0, 0.1);
            assert!(arena.until(|it| !it.exists(fireball)) < 0.7);
            arena.run(0.3);
            assert_eq!([0, 1].map(|index| arena.health(dummies[index])), [75, 100]);
        },
    );
}

#[test]
fn a_fireball_with_no_target_flies_where_aimed_until_a_wall_its_range_or_the_zones_edge() {
    for (x, zone, end) in [
        (-10.0, "solids.wall = { at = [6, 5], shape = { width = 0.2, depth = 9, height = 9 } }", 6.0),
        (-10.0, "", 14.0),
        (390.0, "", 400.0),
    ] {
        play("", zone, |arena| {
            let mage = arena.join("Mage", x, 5.0);
            arena.hold(mage, Intent::default().aiming(yaw_of(Vec2::X), 0.0));
            assert_eq!(arena.use_ability(mage, None), Ok(()));
            let (fireball, mut furthest) = (arena.the("fireball"), x);
            arena.until(|it| {
                !it.exists(fireball) || {
                    furthest = it.point(fireball).x;
                    false
                }
            });
            assert!((end - 2.5..=end).contains(&furthest), "{furthest}");
        });
    }
}

#[test]
fn a_healing_ability_is_for_another_player_or_oneself() {
    play("classes.Cleric.ability = { heal = 30, range = 10, cooldown = 0.1 }", "", |arena| {
        let (cleric, bo) = (arena.join("Cleric", -2.0, 5.0), arena.join("Knight", 2.0, 5.0));
        [(cleric, 10.0), (bo, 50.0)]
            .into_iter()
            .for_each(|(player, damage)| arena.hurt(player, None, damage));
        for target in [Some(bo), None] {
            assert_eq!(arena.use_ability(cleric, target), Ok(()));
            arena.run(0.3);
        }
        assert_eq!((arena.health(cleric), arena.health(bo)), (1000, 980));
    });
}

#[test]
fn a_cooldown_crosses_a_border_with_its_character() {
    play("", "", |arena| {
        let ada = arena.join("Barbarian", -1.0, 5.0);
        assert_eq!(arena.use_ability(ada, None), Ok(()));
        arena.walk_to(ada, 10.0, 5.0);
        assert_eq!(arena.use_ability(ada, None), Err(ErrorCode::CoolingDown));
        arena.until(|it| it.own(ada).ability_cooldown == 0.0);
        assert_about(arena.now() - arena.events_of(EventKind::UsedAbility, ada)[0].0, 6.0, 0.11);
    });
}
