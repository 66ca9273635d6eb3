//! Ways to win with no risk, and to get at what is walled in.

use marchland_protocol::{
    Behaviour, DropItems, ErrorCode, GiveItems, OpenTrade, PickUp, StartHarvest, command::Action,
};
use marchland_space::{EntityId, Intent, Vec2};

use super::arena::{Arena, attack, play};
use crate::support::games::{at, stack};

const OGRE: &str = "
    classes.Archer.attack = { damage = 10, range = 20, cooldown = 0.7 }
    classes.Mage.attack = { damage = 10, range = 20, cooldown = 0.7, projectile = { asset = 'bolt', speed = 30 } }
    classes.Knight.attack = { damage = 10, range = 3, cooldown = 0.7 }
    classes.Barbarian.attack = { damage = 10, range = 20, cooldown = 0.7, area = true }
    players.classes = ['Archer', 'Mage', 'Knight', 'Barbarian']
    npcs.ogre = { faction = 'hostile', behaviour = 'guard', flee_below = 0, health = { max = 100, regen = 0 }, attack.range = 1";

fn strike_for(arena: &mut Arena, player: EntityId, target: EntityId, seconds: f32) {
    let start = arena.now();
    while arena.now() - start < seconds && arena.health(target) > 0 {
        arena.issue(player, attack(target));
        arena.run(0.8);
    }
}

#[test]
fn no_weapon_hurts_an_npc_that_has_given_up_and_runs_home() {
    for class in ["Archer", "Mage", "Barbarian"] {
        play(&format!("{OGRE}, leash = 50 }}"), "spawners.s = { npc = 'ogre', at = [-30, 20] }", |arena| {
            let (ada, ogre) = (arena.join(class, -15.0, 20.0), arena.the("ogre"));
            arena.hold(ada, Intent::walk(Vec2::X));
            arena.until(|it| it.behaviour(ogre) == Behaviour::ReturnHome);
            arena.hold(ada, Intent::walk(-Vec2::X));
            strike_for(arena, ada, ogre, 7.0);
            assert_eq!(arena.wounds(ogre), [0.0; 0], "{class}");
        });
    }
}

#[test]
fn an_npc_cannot_be_worn_down_from_where_it_cannot_strike_back() {
    // From a ledge just above its reach, and from one that it cannot come near.
    for (class, width, height) in [("Knight", 1.0, 1.2), ("Archer", 1.0, 1.2), ("Mage", 8.0, 1.0)] {
        let zone = format!(
            "spawners.s = {{ npc = 'ogre', at = [-9, 20] }}
            solids.ledge = {{ at = [1, 20], shape = {{ width = {width}, depth = {width}, height = {height} }} }}"
        );
        play(&format!("{OGRE} }}"), &zone, |arena| {
            let mut character = at(1.0, 20.0).with_health(1000.0);
            (character.entity.position.as_mut().unwrap().y, character.entity.class) = (height, class.into());
            let (ada, ogre) = (arena.join_as(character), arena.the("ogre"));
            strike_for(arena, ada, ogre, 25.0);
            assert!(
                arena.health(ogre) > 0 && arena.wounds(ada).is_empty() && !arena.wounds(ogre).is_empty(),
                "{class}"
            );
        });
    }
}

#[test]
fn an_npc_cannot_be_worn_down_by_one_who_paces_along_a_ledge() {
    let zone = "spawners.s = { npc = 'ogre', at = [-6, 17] }
        solids.ledge = { at = [0, 20], shape = { width = 24, depth = 1, height = 1.5 } }";
    play(&format!("{OGRE} }}"), zone, |arena| {
        let mut character = at(-6.0, 20.0);
        (character.entity.position.as_mut().unwrap().y, character.entity.class) = (1.5, "Archer".into());
        let (ada, ogre) = (arena.join_as(character), arena.the("ogre"));
        for way in [Vec2::X, -Vec2::X].repeat(6) {
            arena.hold(ada, Intent::walk(way));
            strike_for(arena, ada, ogre, 1.5);
        }
        assert!(arena.health(ogre) > 0 && arena.wounds(ada).is_empty() && !arena.wounds(ogre).is_empty());
    });
}

#[test]
fn an_npc_whose_attacker_has_vanished_is_whole_again_when_it_is_home() {
    play(&format!("{OGRE} }}"), "spawners.s = { npc = 'ogre', at = [-9, 20] }", |arena| {
        let (ada, ogre) = (arena.join("Archer", 9.0, 20.0), arena.the("ogre"));
        arena.attack(ada, ogre).unwrap();
        arena.until(|it| it.health(ogre) < 100);
        arena.log_out(ada);
        arena.until(|it| it.health(ogre) == 100);
    });
}

/// It runs along a border.
const WALL: &str = "solids.wall = { at = [0, 20], shape = { width = 0.2, depth = 30, height = 6 } }";

#[test]
fn nothing_is_taken_or_given_through_a_wall() {
    play("", &format!("{WALL}\nplaced.hoard = {{ object = 'tree', at = [2, 22] }}"), |arena| {
        let keeper = arena.join_as(at(1.0, 20.0).carrying([stack("wood", 9)]));
        let (thief, friend) =
            (arena.join_as(at(-1.0, 20.0).carrying([stack("stone", 9)])), arena.join_as(at(3.0, 19.0)));
        arena.command(keeper, Action::DropItems(DropItems { slot: 0, quantity: 1 })).unwrap();
        arena.run(0.3);
        let tree = arena
            .regions
            .running()
            .find_map(|it| marchland::unstable::harvest::nearest(it.world(), Vec2::ZERO, "tree"))
            .unwrap()
            .0;
        let [harvest, pick_up] = [
            Action::StartHarvest(StartHarvest { object: Some(tree.into()) }),
            Action::PickUp(PickUp { target: arena.the("wood").into() }),
        ];
        let give = Action::GiveItems(GiveItems { slot: 0, quantity: 1, target: keeper.into() });
        for action in [&harvest, &pick_up, &give, &Action::OpenTrade(OpenTrade { target: keeper.into() })] {
            assert_eq!(arena.command(thief, action.clone()), Err(ErrorCode::NoLineOfSight), "{action:?}");
        }
        [harvest, pick_up].into_iter().for_each(|action| arena.command(friend, action).unwrap());
    });
}

#[test]
fn loot_falls_on_its_own_side_of_a_wall() {
    let hen = format!("npcs.hen = {{ behaviour = 'idle', loot = [{}] }}", "{ item = 'wood' },".repeat(40));
    play(&hen, &format!("{WALL}\nspawners.s = {{ npc = 'hen', at = [0.51, 20] }}"), |arena| {
        arena.hurt(arena.the("hen"), None, 1000.0);
        arena.until(|it| it.lying("wood") == 40);
        let places = Vec::from_iter(arena.all("wood").into_iter().map(|pile| arena.point(pile)));
        assert!(places.iter().all(|place| place.x > 0.1), "{places:?}");
    });
}

#[test]
fn a_projectile_hits_nobody_who_leans_on_the_far_side_of_a_wall() {
    play(&format!("{OGRE} }}"), WALL, |arena| {
        let aiming = marchland_space::Motion {
            grounded: true,
            aim_yaw: std::f32::consts::FRAC_PI_2,
            ..Default::default()
        };
        let mage = at(-9.0, 20.0).with("movement", aiming);
        let (ada, bo) = (arena.join_as(mage), arena.join("Knight", 0.52, 20.0));
        arena.hold(ada, Intent::default().aiming(marchland_space::yaw_of(Vec2::X), 0.0));
        arena.run(0.3);
        arena.command(ada, Action::Attack(Default::default())).unwrap();
        arena.until(|it| it.all("bolt").is_empty());
        arena.run(0.5);
        assert_eq!(arena.wounds(bo), [0.0; 0]);
    });
}
