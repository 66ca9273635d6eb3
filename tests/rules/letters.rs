//! Letters that come before their addressee, or after it is no more.

use marchland_cluster_proto::{Letter, Login, Newcomer, letter::Body};
use marchland_kernel::mail::body_of;
use marchland_scripts::{order_letter, scripting::Task};
use marchland_space::{EntityId, Random, Vec2, Vec3};
use marchland_value::codec::Packet;

use super::arena::{Arena, play};
use crate::support::games::stack;

fn stranger() -> EntityId {
    EntityId::random(&mut Random::new(99))
}

fn post(arena: &mut Arena, letter: Letter) {
    arena.regions.post(arena.regions.game.start_zone().1.region_at(Vec2::splat(5.0)), letter);
}

#[test]
fn a_new_character_gets_the_letters_that_came_before_it() {
    play("", "", |arena| {
        let teleport = Task::Teleport(
            "overworld".parse().unwrap(),
            Some(marchland_space::at_ground_level(Vec2::new(40.0, 5.0))),
        );
        post(arena, Letter { by_sight: false, ..order_letter(stranger(), vec![teleport]) });
        let newcomer =
            Newcomer { character: stranger().into(), x: 5.0, z: 5.0, generation: 1, ..Newcomer::default() };
        post(arena, Letter::to_region(Body::Newcomer(newcomer)));
        arena.until(|it| it.exists(stranger()) && it.distance_to(stranger(), 40.0, 5.0) < 1.0);
    });
}

#[test]
fn a_resume_that_overtakes_its_login_does_not_go_on_with_the_session_before() {
    play("", "", |arena| {
        let ada = arena.join("Mage", 5.0, 5.0);
        arena.walk_to(ada, 9.0, 5.0);
        for (generation, fresh_generation, goes_on) in [(2, 1, true), (4, 3, false)] {
            let resume = Login { generation, fresh_generation, resumed: true, ..Login::default() };
            post(arena, Letter::to_character(ada, Body::Login(resume)));
            arena.until(|it| it.durable(ada).generation == generation);
            assert_eq!(arena.own(ada).input_ack > 0, goes_on);
        }
    });
}

#[test]
fn items_that_have_followed_someone_from_a_larger_zone_fall_within_this_one() {
    play("", "", |arena| {
        let order = serde_json::json!({ "tasks": [], "depth": 0, "note": "", "sent_from": [5000, 300, 5], "is_refund": false });
        let letter = Letter::to_character(stranger(), body_of(Packet::of("order", &order)));
        post(arena, Letter { by_sight: true, items: vec![stack("wood", 3)], ..letter });
        arena.until(|it| it.lying("wood") == 3);
        assert!(arena.position(arena.the("wood")).distance(Vec3::new(400.0, 0.0, 5.0)) < 2.0);
    });
}
