//! Triggers, portals, instances, placed objects, and chat's rules.

use std::sync::Arc;

use marchland_protocol::{
    ChatChannel, DropItems, ErrorCode, EventKind, ObjectId, Say, StartHarvest, command::Action, notice,
};
use marchland_space::{EntityId, Intent, Random, Vec2};
use marchland_value::{Value, codec};

use super::{
    arena::{Arena, play},
    assert_about,
};
use crate::support::games::{at, plain_with, stack};

/// The portal's centre is just east of the border.
fn with_crypt(instances: &str, test: impl Fn(&mut Arena)) {
    let zones = format!(
        "portals.barrow = {{ at = [0.5, 5], radius = 2, to = 'crypt' }}
        [zones.crypt]
        bounds.size = [60, 60]
        terrain = {{ amplitude = 0, resolution = 1 }}
        spawn = {{ centre = [0, 10], size = [1, 1] }}
        instances = {{ {instances} }}
        portals.stairs.at = [0, 14]
        spawners.s = {{ npc = 'ghoul', at = [-20, -20], respawn_time = inf }}"
    );
    play("npcs.ghoul.behaviour = 'idle'\ncombat.respawn_time = 1", &zones, test);
}

fn enter(arena: &mut Arena, player: EntityId) {
    arena.walk_to(player, 0.5, 5.0);
    assert_eq!(arena.zone(player).name.as_str(), "crypt");
}

#[test]
fn a_trigger_on_a_border_is_entered_and_left_once_by_players_npcs_and_bodies() {
    let zone = "triggers.ford = { at = [2, 5], shape = { width = 12, depth = 6, height = 2 } }
        waypoints.far.at = [12, 6]
        spawners = { a = { npc = 'hen', at = [-9, 6], route = ['far'] }, b = { body = 'crate', at = [1, 2.6] } }";
    play("npcs.hen = {}\nbodies.crate = {}", zone, |arena| {
        let ada = arena.join("Knight", -9.0, 5.0);
        arena.walk_to(ada, 12.0, 5.0);
        arena.run(3.0);
        let visits = |id| [EventKind::Entered, EventKind::Left].map(|kind| arena.events_of(kind, id).len());
        assert_eq!([ada, arena.the("hen"), arena.the("crate")].map(visits), [[1, 1], [1, 1], [1, 0]]);
        assert_eq!(arena.events[0].1.name, "ford");
    });
}

#[test]
fn a_trap_hurts_and_a_spring_heals_once_a_second() {
    let zone = "triggers.trap = { at = [-1, 5], shape = { radius = 2, height = 1 }, damage = 10 }
        triggers.spring = { at = [8, 5], shape = { radius = 2, height = 1 }, heal = 25 }";
    play("", zone, |arena| {
        let ada = arena.join("Knight", -1.0, 5.0);
        arena.next_wounds(ada, 1);
        let start = arena.now();
        assert_eq!(arena.next_wounds(ada, 3), [10.0; 3]);
        assert_about(arena.now() - start, 3.0, 0.01);
        arena.walk_to(ada, 8.0, 5.0);
        assert!(arena.until(|it| it.health(ada) == 1000) < 2.1);
    });
}

#[test]
fn portals_lead_to_another_zone_and_back_without_bouncing() {
    let zones = "portals.down = { at = [0.5, 5], to = 'cave', arrive_at = [-7, 3] }
        [zones.cave]
        bounds.size = [100, 100]
        terrain = { amplitude = 20, wavelength = 300 }
        portals.up = { at = [-7, 3], to = 'overworld', arrive_at = [0.5, 5] }";
    play("", zones, |arena| {
        let ada = arena.join("Knight", -4.0, 5.0);
        arena.walk_to(ada, 0.5, 5.0);
        arena.run(1.0);
        assert!(
            arena.zone(ada).to_string() == "cave"
                && arena.distance_to(ada, -7.0, 3.0) < 0.6
                && arena.own(ada).motion.unwrap().grounded
        );
        arena.walk_to(ada, -3.0, 3.0);
        arena.walk_to(ada, -7.0, 3.0);
        arena.run(1.0);
        assert!(arena.zone(ada).to_string() == "overworld" && arena.distance_to(ada, 0.5, 5.0) < 0.6);
    });
}

#[test]
fn those_who_enter_together_share_an_instance_and_later_or_further_ones_get_their_own() {
    with_crypt("gather_time = 3, party_size = 2", |arena| {
        let [west, east, third, late] =
            [(-3.0, 5.0), (4.0, 5.0), (0.5, 8.0), (0.5, 2.0)].map(|(x, z)| arena.join("Knight", x, z));
        [west, east, third].into_iter().for_each(|player| enter(arena, player));
        arena.run(3.1);
        enter(arena, late);
        let zones = [west, east, third, late].map(|player| arena.zone(player));
        assert!(zones[0] == zones[1] && zones[1] != zones[2] && zones[2] != zones[3] && zones[3] != zones[0]);
        assert_eq!(arena.all("ghoul").len(), 3);

        // One who steps out finds its party again.
        arena.walk_to(west, 0.0, 14.0);
        assert!(arena.zone(west).instance == 0 && arena.distance_to(west, 0.5, 5.0) < 2.6);
        arena.walk_to(west, -4.0, 5.0);
        enter(arena, west);
        assert_eq!(arena.zone(west), zones[1]);
    });
}

#[test]
fn a_portal_whose_instances_are_all_in_use_says_so_until_one_has_closed() {
    with_crypt("gather_time = 0, limit = 1, close_after = 1", |arena| {
        let [ada, bo] = [-3.0, 4.0].map(|x| arena.join("Knight", x, 5.0));
        enter(arena, ada);
        let first_ghoul = arena.the("ghoul");
        arena.hurt(first_ghoul, None, 50.0);
        arena.walk_to(bo, 0.5, 5.0);
        arena.run(0.3);
        assert!(
            matches!(Vec::from_iter(arena.notices(bo))[..], [notice::Body::PortalRefusal(it)] if it.reason.as_ref().unwrap().code() == ErrorCode::Busy)
        );

        arena.walk_to(ada, 0.0, 14.0);
        arena.until(|it| it.all("ghoul").is_empty());
        arena.walk_to(bo, 4.0, 5.0);
        enter(arena, bo);
        assert!(arena.the("ghoul") != first_ghoul && arena.health(arena.the("ghoul")) == 100);
    });
}

#[test]
fn a_closing_instance_sends_the_offline_and_their_litter_home_and_keeps_nothing() {
    with_crypt("close_after = 3", |arena| {
        let ada = arena.join_as(at(-3.0, 5.0).carrying([stack("wood", 9)]));
        enter(arena, ada);
        let crypt = arena.zone(ada);
        assert_eq!(arena.command(ada, Action::DropItems(DropItems { slot: 0, quantity: 4 })), Ok(()));
        arena.log_out(ada);
        arena.run(1.0);
        arena.log_in(ada);
        assert_eq!(arena.zone(ada), crypt);

        arena.log_out(ada);
        assert!(arena.until(|it| it.all("ghoul").is_empty()) > 2.5);
        arena.run(1.0);
        assert!(!arena.regions.any_is_busy());
        for (region, record) in arena.regions.records() {
            let resource = |name: &str| {
                record.resources.get(name).and_then(|it| codec::decode::<Option<Value>>(it).unwrap())
            };
            assert!(
                region.zone != crypt
                    || (record.entities.is_empty()
                        && record.held.is_empty()
                        && resource("instance").is_none())
            );
            assert!(resource("gates").is_none_or(|gates| matches!(gates, Value::Table(gates) if gates.values().all(|it| *it == Value::table([])))));
        }
        arena.log_in(ada);
        assert!(
            arena.zone(ada).instance == 0
                && arena.gap(ada, arena.the("wood")) < 0.1
                && arena.lying("wood") == 4
        );
    });
}

#[test]
fn one_who_dies_in_an_instance_respawns_in_it() {
    with_crypt("", |arena| {
        let ada = arena.join("Knight", -3.0, 5.0);
        enter(arena, ada);
        let crypt = arena.zone(ada);
        arena.walk_to(ada, 0.0, 0.0);
        arena.hurt(ada, None, 1000.0);
        arena.until(|it| it.health(ada) > 0);
        assert!(arena.zone(ada) == crypt && arena.distance_to(ada, 0.0, 10.0) < 1.0);
    });
}

#[test]
fn a_placed_object_stays_harvested_when_others_are_placed_before_it() {
    let bush = "placed.m = { object = 'bush', at = [5, 5] }";
    play("", bush, |arena| {
        let ada = arena.join("Knight", 4.0, 5.0);
        let harvest = |index| {
            Action::StartHarvest(StartHarvest { object: Some(ObjectId { chunk_x: 0, chunk_z: 0, index }) })
        };
        assert_eq!(arena.command(ada, harvest(0)), Ok(()));
        arena.until(|it| {
            it.regions
                .records()
                .flat_map(|(_, it)| &it.entities)
                .any(|it| it.kind() == marchland_protocol::EntityKind::Object)
        });

        let placed = plain_with("", &format!("{bush}\nplaced.a = {{ object = 'bush', at = [5, 7] }}")).zones
            ["overworld"]
            .placed
            .clone();
        Arc::make_mut(&mut arena.regions.game).zones.get_mut("overworld").unwrap().placed = placed;
        arena.regions.unload();
        assert_eq!(
            [1, 0].map(|index| arena.command(ada, harvest(index))),
            [Err(ErrorCode::Depleted), Ok(())]
        );
    });
}

#[test]
fn a_placed_solid_blocks_in_every_chunk_that_it_reaches() {
    let zone = "solids.wall = { at = [5, 20], shape = { width = 1, depth = 80, height = 3 } }\nplaced.oak = { object = 'tree', at = [20, 0.1], scale = 4 }";
    play("", zone, |arena| {
        let [ada, bo] = [(2.0, -10.0), (20.0, -5.0)].map(|(x, z)| arena.join("Knight", x, z));
        arena.hold(ada, Intent::walk(Vec2::X));
        arena.hold(bo, Intent::walk(Vec2::Y));
        arena.run(2.0);
        assert_about(arena.point(ada).x, 4.1, 0.05);
        assert_about(arena.point(bo).y, -2.3, 0.05);
    });
}

#[test]
fn chat_refuses_bad_text_unknown_listeners_and_floods() {
    play("", "", |arena| {
        let ada = arena.join("Knight", 1.0, 1.0);
        let say = |channel: ChatChannel, text: &str| Say {
            channel: channel.into(),
            text: text.into(),
            ..Say::default()
        };
        for text in ["", "  ", "a\nb", &"é".repeat(501)] {
            assert_eq!(
                arena.command(ada, Action::Say(say(ChatChannel::Near, text))),
                Err(ErrorCode::InvalidText)
            );
        }
        let stranger = Say {
            target: EntityId::random(&mut Random::new(99)).into(),
            ..say(ChatChannel::Whisper, "hello")
        };
        for whisper in [say(ChatChannel::Whisper, "hello"), stranger] {
            assert_eq!(arena.command(ada, Action::Say(whisper)), Err(ErrorCode::NoSuchTarget));
        }
        arena.run(1.0);
        let numbers =
            [(); 6].map(|()| arena.issue(ada, Action::Say(say(ChatChannel::Zone, &"é".repeat(500)))));
        assert_eq!(
            numbers.map(|number| arena.result_of(ada, number).is_ok()),
            [true, true, true, true, true, false]
        );
        assert_eq!(arena.regions.speeches.len(), 5);
    });
}

#[test]
fn saved_up_steps_get_nobody_over_a_trap_or_through_a_portal() {
    let zone = "triggers.trap = { at = [-1, 5], shape = { radius = 0.6, height = 1 }, damage = 10 }
        portals.hole = { at = [0.2, 25], radius = 0.6, to = 'overworld', arrive_at = [50, 50] }";
    play("", zone, |arena| {
        let [ada, bo] = [5.0, 25.0].map(|z| arena.join("Knight", -3.0, z));
        [ada, bo].into_iter().for_each(|player| arena.lurch(player, Intent::walk(Vec2::X)));
        assert!(arena.point(ada).x > 1.5 && arena.wounds(ada) == [10.0]);
        assert!(arena.distance_to(bo, 50.0, 50.0) < 0.1 && arena.own(bo).teleports == 1);
    });
}

#[test]
fn stepping_in_and_out_of_a_spring_heals_no_faster() {
    play("", "triggers.spring = { at = [7, 5], shape = { radius = 2, height = 1 }, heal = 10 }", |arena| {
        let ada = arena.join("Knight", 4.99, 5.0);
        arena.hurt(ada, None, 900.0);
        let end = arena.now() + 2.5;
        for east in [1.0, -1.0].into_iter().cycle() {
            arena.hold(ada, Intent::walk(Vec2::X * east));
            if arena.watch(0.1, Arena::now)[0] > end {
                break;
            }
        }
        assert_eq!(arena.health(ada), 130);
    });
}

#[test]
fn a_whisper_does_not_expose_one_who_left_the_game_on_a_trap() {
    play("", "triggers.trap = { at = [7, 5], shape = { radius = 2, height = 1 }, damage = 10 }\n", |arena| {
        let [ada, bo] = [7.0, 20.0].map(|x| arena.join("Knight", x, 5.0));
        arena.log_out(ada);
        let health = arena.regions.offline[&ada.0.as_bytes()[..]].components["health"].clone();
        for _ in 0..12 {
            let whisper =
                Say { channel: ChatChannel::Whisper.into(), text: "boo".into(), target: ada.into() };
            assert!(arena.command(bo, Action::Say(whisper)).is_err());
            arena.run(0.8);
        }
        assert_eq!(arena.regions.offline[&ada.0.as_bytes()[..]].components["health"], health);
    });
}
