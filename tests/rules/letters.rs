//! Letters that come before their addressee, or after it is no more.

use marchland_cluster_proto::{Letter, Newcomer, Order, Point, Task, Teleport, letter::Body, task::Kind};
use marchland_space::{EntityId, Random, Vec2, Vec3, wire};

use super::arena::{Arena, play};
use crate::support::games::stack;

fn stranger() -> EntityId {
    EntityId::random(&mut Random::new(99))
}

fn order(task: Kind) -> Order {
    Order { target: stranger().into(), tasks: vec![Task { kind: Some(task) }], ..Order::default() }
}

fn post(arena: &mut Arena, letter: Letter) {
    arena.regions.post(arena.regions.game.start_zone().1.region_at(Vec2::splat(5.0)), letter);
}

#[test]
fn a_new_character_gets_the_letters_that_came_before_it() {
    play("", "", |arena| {
        let teleport = Teleport { zone: "overworld".into(), point: Some(Point { x: 40.0, z: 5.0 }) };
        post(arena, Letter::to_character(stranger(), Body::Order(order(Kind::Teleport(teleport)))));
        let newcomer =
            Newcomer { character: stranger().into(), x: 5.0, z: 5.0, generation: 1, ..Newcomer::default() };
        post(arena, Letter::to_region(Body::Newcomer(newcomer)));
        arena.until(|it| it.exists(stranger()) && it.distance_to(stranger(), 40.0, 5.0) < 1.0);
    });
}

#[test]
fn items_that_have_followed_someone_from_a_larger_zone_fall_within_this_one() {
    play("", "", |arena| {
        let sent_from = wire::vector3(Vec3::new(5000.0, 300.0, 5.0));
        let order = Order { sent_from, ..order(Kind::Deliver(stack("wood", 3))) };
        post(arena, Letter::to_region(Body::Order(order)));
        arena.until(|it| it.lying("wood") == 3);
        assert!(arena.position(arena.the("wood")).distance(Vec3::new(400.0, 0.0, 5.0)) < 2.0);
    });
}
