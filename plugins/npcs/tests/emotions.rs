//! What causes each emotion, what it does, and that it fades.

use marchland::unstable::vitals::Hit;
use marchland_protocol::{Behaviour, Emotion, EventKind, Stance};

use super::{arena::play, assert_about, fights::with_wolf};

#[test]
fn anger_rises_with_each_blow_makes_its_own_harder_and_fades() {
    with_wolf("", "", |arena| {
        let (wolf, ada) = (arena.the("wolf"), arena.join("Knight", -5.0, 1.0));
        assert_eq!((arena.next_wounds(ada, 3)[0], arena.emotion(wolf)), (10.0, Emotion::Neutral));
        arena.hurt(wolf, Some(ada), 1.0);
        let vexed = arena.next_wounds(ada, 1)[0];
        (0..4).for_each(|_| arena.hurt(wolf, Some(ada), 1.0));
        let hurt_at = arena.now();
        let furious = arena.next_wounds(ada, 1)[0];
        assert!(
            arena.emotion(wolf) == Emotion::Angry && 10.0 < vexed && vexed < 11.0 && furious > 12.0,
            "{vexed} {furious}"
        );
        arena.until(|it| it.emotion(wolf) == Emotion::Neutral);
        assert_about(arena.now() - hurt_at, 6.0, 0.15);
        assert!(arena.next_wounds(ada, 2).contains(&10.0));
    });
}

#[test]
fn the_badly_wounded_are_afraid_and_flee() {
    with_wolf("", "", |arena| {
        let (wolf, ada) = (arena.the("wolf"), arena.join("Knight", -7.5, 1.0));
        arena.hurt(wolf, Some(ada), 85.0);
        arena.run(0.3);
        let wounds = arena.wounds(ada);
        arena.run(3.0);
        assert_eq!(
            (arena.emotion(wolf), arena.behaviour(wolf), arena.wounds(ada)),
            (Emotion::Afraid, Behaviour::Flee, wounds)
        );
        assert!(arena.gap(wolf, ada) > 12.0);
    });
}

#[test]
fn the_berserk_hit_harder_and_faster_and_neither_flee_nor_can_be_stunned() {
    with_wolf("berserk_below = 0.3", "", |arena| {
        let (wolf, ada) = (arena.the("wolf"), arena.join("Knight", -5.0, 1.0));
        arena.hurt(wolf, Some(ada), 90.0);
        arena.run(1.0);
        arena.inflict(wolf, Some(ada), Hit { stun: 5.0, ..Hit::default() });
        let start = arena.now();
        assert!(arena.next_wounds(ada, 6).iter().all(|damage| [15.0, 22.5].contains(damage)));
        assert!(arena.now() - start <= 3.1 && arena.emotion(wolf) == Emotion::Berserk);
    });
}

#[test]
fn one_that_has_lost_its_target_looks_about_confused_and_is_then_alert_and_sees_further() {
    with_wolf("detection_radius = 10, memory = 4", "", |arena| {
        let (wolf, ada, far) =
            (arena.the("wolf"), arena.join("Knight", 1.0, 1.0), arena.join("Knight", -19.0, 1.0));
        arena.until(|it| it.stance(wolf) == Stance::Pursuing);
        arena.log_out(ada);
        arena.until(|it| it.emotion(wolf) == Emotion::Confused);
        let poses = arena.watch(1.0, |it| it.entity(wolf).pose.unwrap());
        assert!(
            poses.iter().all(|pose| pose.x == poses[0].x)
                && poses.iter().any(|pose| pose.yaw != poses[0].yaw)
        );

        arena.until(|it| it.emotion(wolf) == Emotion::Alert);
        arena.next_wounds(far, 1);
    });
}

#[test]
fn the_curious_come_to_look_and_lose_interest() {
    play(
        "npcs.fox = { curious = true, behaviour = 'idle' }",
        "spawners.s = { npc = 'fox', at = [-8, 1] }",
        |arena| {
            let (fox, ada) = (arena.the("fox"), arena.join("Knight", 8.0, 1.0));
            arena.until(|it| it.gap(fox, ada) <= 3.0);
            assert_eq!((arena.emotion(fox), arena.behaviour(fox)), (Emotion::Curious, Behaviour::Follow));
            arena.until(|it| it.distance_to(fox, -8.0, 1.0) <= 0.52);
            arena.run(2.0);
            assert_eq!((arena.emotion(fox), arena.behaviour(fox)), (Emotion::Neutral, Behaviour::Idle));
        },
    );
}

#[test]
fn a_fight_comes_before_curiosity() {
    play(
        "npcs.fox = { curious = true, behaviour = 'idle' }",
        "spawners.s = { npc = 'fox', at = [-8, 1] }",
        |arena| {
            let (fox, ada) = (arena.the("fox"), arena.join("Knight", 8.0, 1.0));
            arena.until(|it| it.emotion(fox) == Emotion::Curious);
            arena.hurt(fox, Some(ada), 1.0);
            arena.next_wounds(ada, 1);
        },
    );
}

#[test]
fn a_victor_is_happy_and_has_a_spring_in_its_step() {
    with_wolf("attack.damage = 1000", "", |arena| {
        let (wolf, ada) = (arena.the("wolf"), arena.join("Knight", 12.0, 1.0));
        arena.until(|it| it.health(ada) == 0);
        arena.until(|it| it.emotion(wolf) == Emotion::Happy);
        assert_about(arena.speed(wolf, 1.0), 3.6, 0.05);
    });
}

#[test]
fn a_death_in_its_group_makes_it_sad_slow_and_feeble() {
    let wolves = "npcs.wolf = { faction = 'hostile', behaviour = 'guard' }\nnpcs.cub = { faction = 'hostile', behaviour = 'idle' }";
    play(wolves, "spawners.s = { group = ['cub', 'wolf'], at = [-0.5, 1] }", |arena| {
        let (wolf, cub) = (arena.the("wolf"), arena.the("cub"));
        arena.hurt(cub, None, 100.0);
        arena.until(|it| it.emotion(wolf) == Emotion::Sad);
        let ada = arena.join("Knight", 9.0, 0.0);
        arena.until(|it| it.stance(wolf) == Stance::Pursuing);
        assert_about(arena.speed(wolf, 0.5), 3.5, 0.05);
        assert_eq!(arena.next_wounds(ada, 1), [7.5]);
        assert_eq!(arena.events_of(EventKind::Died, cub).len(), 1);
    });
}
