//! The social word: roles, calls for help and shared targets.

use marchland_protocol::{Behaviour, Emotion, EventKind, Stance};
use marchland_space::{Vec2, facing, wire};

use super::arena::{Arena, play};

/// Hostile guards that see only 5 m, with these settings besides.
fn with_band(archetypes: &[(&str, &str)], spawners: &str, test: impl Fn(&mut Arena)) {
    let archetype = |(name, settings): &(&str, &str)| {
        format!(
            "npcs.{name} = {{ faction = 'hostile', behaviour = 'guard', detection_radius = 5, health = {{ max = 100, regen = 0 }}, {settings} }}"
        )
    };
    play(
        &Vec::from_iter(archetypes.iter().map(archetype)).join("\n"),
        &format!("spawners = {{ {spawners} }}"),
        test,
    );
}

#[test]
fn the_wounded_call_once_and_their_faction_comes_from_over_the_border() {
    let spawners = "a = { npc = 'thief', at = [-8, 1] }, b = { npc = 'friend', at = [12, 1] }, c = { npc = 'far', at = [-8, 45] }";
    with_band(&[("thief", ""), ("friend", ""), ("far", "")], spawners, |arena| {
        let (thief, friend, ada) = (arena.the("thief"), arena.the("friend"), arena.join("Knight", -9.5, 1.0));
        arena.hurt(thief, Some(ada), 40.0);
        arena.run(2.0);
        assert_eq!(arena.stance(friend), Stance::Idle);
        arena.hurt(thief, Some(ada), 20.0);
        arena.until(|it| !it.events_of(EventKind::Attacked, friend).is_empty());
        assert_eq!(
            (arena.events_of(EventKind::CalledForHelp, thief).len(), arena.stance(arena.the("far"))),
            (1, Stance::Idle)
        );
    });
}

#[test]
fn an_ally_that_cannot_make_out_the_enemy_runs_to_the_caller() {
    with_band(
        &[("thief", "chase_speed = 0, memory = 60, attack.range = 20"), ("friend", "")],
        "a = { npc = 'thief', at = [-8, 1] }, b = { npc = 'friend', at = [14, 1] }",
        |arena| {
            let (friend, ada) = (arena.the("friend"), arena.join("Knight", -26.0, 1.0));
            arena.hurt(arena.the("thief"), Some(ada), 60.0);
            arena.until(|it| it.emotion(friend) == Emotion::Alert);
            arena.until(|it| !it.events_of(EventKind::Attacked, friend).is_empty());
        },
    );
}

#[test]
fn one_that_has_received_help_stops_fleeing_and_fights() {
    with_band(
        &[("thief", "chase_speed = 1"), ("friend", "")],
        "a = { npc = 'thief', at = [-8, 1] }, b = { npc = 'friend', at = [14, 1] }",
        |arena| {
            let (thief, ada) = (arena.the("thief"), arena.join("Knight", -9.5, 1.0));
            arena.hurt(thief, Some(ada), 90.0);
            arena.until(|it| it.behaviour(thief) == Behaviour::Flee);
            let blows = arena.events_of(EventKind::Attacked, thief).len();
            arena.until(|it| it.behaviour(thief) != Behaviour::Flee);
            assert!(arena.gap(thief, arena.the("friend")) < 9.0);
            arena.until(|it| it.events_of(EventKind::Attacked, thief).len() > blows);
        },
    );
}

#[test]
fn a_group_shares_a_target_that_only_one_has_seen_and_strangers_do_not() {
    let spawners = "a = { group = ['blind', 'seer'], at = [-0.5, 1] }, b = { npc = 'stranger', at = [3, 9] }";
    with_band(&[("blind", "attack.range = 1"), ("seer", ""), ("stranger", "")], spawners, |arena| {
        arena.join("Knight", 4.8, -1.6);
        arena.until(|it| !it.events_of(EventKind::Attacked, it.the("blind")).is_empty());
        assert_eq!(arena.stance(arena.the("stranger")), Stance::Idle);
    });
}

#[test]
fn a_group_that_has_lost_its_target_gives_up() {
    with_band(
        &[("thief", "memory = 2")],
        "a = { group = ['thief', 'thief', 'thief'], at = [0.5, 1] }",
        |arena| {
            let ada = arena.join("Knight", -2.0, 1.0);
            arena.next_wounds(ada, 3);
            arena.log_out(ada);
            assert!(
                arena.until(|it| it.all("thief").into_iter().all(|thief| it.stance(thief) == Stance::Idle))
                    < 4.0
            );
        },
    );
}

#[test]
fn a_leader_picks_the_target_for_its_group_and_makes_it_hit_harder() {
    with_band(
        &[("chief", "roles = ['leader'], attack.damage = 0"), ("thief", "")],
        "a = { group = ['chief', 'thief'], at = [0.5, 1] }",
        |arena| {
            let (chief, ada) = (arena.the("chief"), arena.join("Knight", -2.0, 1.0));
            assert_eq!(arena.next_wounds(ada, 2)[1], 12.0);
            let bo = arena.join("Knight", 9.0, 1.0);
            arena.hurt(chief, Some(bo), 20.0);
            arena.next_wounds(bo, 1);
        },
    );
}

#[test]
fn enemies_in_one_group_start_together_and_fight_each_other() {
    let sides = "npcs = { guard.faction = 'town', bandit.faction = 'hostile' }";
    play(sides, "spawners.brawl = { group = ['guard', 'bandit'], at = [0.5, 1] }", |arena| {
        arena.next_wounds(arena.the("guard"), 1);
    });
}

#[test]
fn a_boss_leads_hostile_npcs() {
    let band = "npcs.king = { faction = 'boss', behaviour = 'guard', detection_radius = 5, roles = ['leader'], attack.damage = 0 }
        npcs.thief = { faction = 'hostile', behaviour = 'guard', detection_radius = 5 }";
    play(band, "spawners.court = { group = ['king', 'thief'], at = [0.5, 1] }", |arena| {
        let ada = arena.join("Knight", 12.0, 1.0);
        arena.hurt(arena.the("king"), Some(ada), 20.0);
        assert_eq!(arena.next_wounds(ada, 2)[1], 12.0);
    });
}

#[test]
fn a_pack_follows_its_leader_on_its_rounds_and_scatters_without_it() {
    let zone = "waypoints.far.at = [30, 1]\nspawners.s = { group = ['alpha', 'wolf'], at = [-10, 1], route = ['far'] }";
    play("npcs.alpha.roles = ['leader']\nnpcs.wolf = {}", zone, |arena| {
        let (alpha, wolf) = (arena.the("alpha"), arena.the("wolf"));
        assert!(arena.watch(12.0, |it| it.gap(alpha, wolf)).into_iter().all(|gap| gap < 8.5));
        assert!(arena.behaviour(wolf) == Behaviour::Follow && arena.point(wolf).x > 15.0);
        arena.hurt(alpha, None, 100.0);
        arena.until(|it| it.behaviour(wolf) == Behaviour::Wander);
    });
}

#[test]
fn a_scout_sees_further_and_calls_for_help_on_sight() {
    with_band(
        &[("scout", "roles = ['scout']"), ("thief", "")],
        "a = { npc = 'scout', at = [-5, 1] }, b = { npc = 'thief', at = [12, 1] }",
        |arena| {
            arena.join("Knight", -11.5, 1.0);
            assert!(
                arena.until(|it| !it.events_of(EventKind::CalledForHelp, it.the("scout")).is_empty()) <= 0.6
            );
            arena.until(|it| !it.events_of(EventKind::Attacked, it.the("thief")).is_empty());
        },
    );
}

#[test]
fn a_healer_heals_a_wounded_ally_who_is_glad_of_it() {
    let healer = "roles = ['healer'], ability = { heal = 20, range = 15, cast_time = 0.5, cooldown = 2 }";
    with_band(
        &[("medic", healer), ("thief", "")],
        "a = { npc = 'medic', at = [-5, 1] }, b = { npc = 'thief', at = [6, 1] }",
        |arena| {
            let thief = arena.the("thief");
            arena.hurt(thief, None, 60.0);
            arena.until(|it| it.stance(it.the("medic")) == Stance::Casting);
            arena.run(6.0);
            assert_eq!((arena.health(thief), arena.events_of(EventKind::Healed, thief).len()), (80, 2));
            assert_eq!(arena.emotion(thief), Emotion::Happy);
        },
    );
}

#[test]
fn a_wounded_tank_defends_which_halves_blows_from_the_front() {
    with_band(&[("brute", "roles = ['tank']")], "a = { npc = 'brute', at = [-0.5, 1] }", |arena| {
        let (brute, ada) = (arena.the("brute"), arena.join("Knight", 1.0, 1.0));
        arena.hurt(brute, Some(ada), 30.0);
        arena.until(|it| it.stance(brute) == Stance::Defending && it.animation(brute) == 8);
        let behind = arena.join("Knight", -9.0, 1.0);
        [ada, behind].into_iter().for_each(|attacker| arena.hurt(brute, Some(attacker), 10.0));
        assert_eq!(arena.wounds(brute), [30.0, 5.0, 10.0]);
    });
}

#[test]
fn a_damage_dealer_flanks_a_target_that_an_ally_is_fighting() {
    with_band(
        &[("brute", ""), ("knife", "roles = ['damage_dealer']")],
        "a = { group = ['brute', 'knife'], at = [0.5, 3] }",
        |arena| {
            let (knife, ada) = (arena.the("knife"), arena.join("Knight", 0.5, -0.5));
            arena.until(|it| it.stance(knife) == Stance::Flanking);
            arena.run(2.5);
            let front: Vec2 = facing(wire::radians(arena.entity(ada).pose.unwrap().yaw));
            let side = |npc| (arena.point(npc) - arena.point(ada)).normalize().dot(front);
            assert!(
                arena.stance(knife) == Stance::Engaged
                    && side(knife) < -0.6
                    && side(arena.the("brute")) > 0.6
            );
        },
    );
}
