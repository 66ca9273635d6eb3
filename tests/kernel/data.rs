//! What becomes of a plugin's data when the plugin changes, and what scripts can do with it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use marchland::{prelude::*, testing::Rig};
use marchland_kernel::{Engine, quota};
use serde::{Deserialize, Serialize};

use super::First;

const WEST: Vec2 = Vec2::new(-9.0, 9.0);
const EAST: Vec2 = Vec2::new(9.0, 9.0);
const GAME: (&str, &str) = ("game.toml", "items.wood = {}");

#[derive(Component, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Purse {
    coins: u32,
}

#[derive(Component, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Wallet {
    cents: u32,
}

#[derive(Resource, Default, Serialize, Deserialize)]
struct Taxes(u32);

#[derive(Serialize, Deserialize)]
struct Present;

fn purses(region: &mut RegionBuilder) {
    region.component::<Purse>("purse").scriptable();
    region.resource::<Taxes>("taxes");
    region.letter("present", |actor, Present| actor.insert(Purse { coins: 1 }));
    region.command("earn", |actor, coins| {
        actor.insert(Purse { coins });
        actor.world.resource_mut::<Taxes>().0 += 1;
        Ok(actor.world.resource::<Taxes>().0)
    });
    region.command("send", |actor, to: EntityId| {
        let wood = items::mint(actor.world, "wood", 3, Reason::Script);
        let _: () = mail::send_items(actor.world, to, &Present, vec![wood]);
        Ok(())
    });
}

fn with(build: fn(&mut RegionBuilder)) -> Plugins {
    DefaultPlugins.add(First(build))
}

fn with_seven_coins() -> (Rig, EntityId) {
    let mut rig = Rig::new(with(purses), &[GAME]);
    let ada = rig.join("Ada", WEST);
    assert_eq!(rig.emit(ada, "earn", 7), Ok(1));
    (rig, ada)
}

#[test]
fn a_plugin_that_is_taken_away_finds_its_data_again_after_saves_and_hand_offs() {
    let (mut rig, ada) = with_seven_coins();
    rig.restart(DefaultPlugins);
    assert_eq!(rig.emit::<u32>(ada, "earn", 1).unwrap_err().code(), ErrorCode::Unsupported);
    rig.walk_to(ada, EAST);
    rig.leave(ada);
    rig.crash();
    rig.rejoin(ada);
    rig.walk_to(ada, WEST);

    rig.restart(with(purses));
    assert_eq!(rig.get(ada), Some(&Purse { coins: 7 }));
    assert_eq!(rig.emit(ada, "earn", 8), Ok(2));
}

#[test]
fn a_letter_that_no_plugin_can_read_waits_with_its_items_for_one_that_can() {
    let (mut rig, ada) = with_seven_coins();
    let bo = rig.join("Bo", EAST);
    // It is registered, so that it can be sent, but as a kind that a character cannot open.
    rig.restart(with(|region| {
        region.region_letter("present", |_, Present| {});
        region.command("send", |actor, to: EntityId| {
            let wood = items::mint(actor.world, "wood", 3, Reason::Script);
            let _: () = mail::send_items(actor.world, to, &Present, vec![wood]);
            Ok(())
        });
    }));
    rig.emit::<()>(ada, "send", bo).unwrap();
    rig.restart(DefaultPlugins);
    assert_eq!(rig.get::<Containers>(bo).unwrap().count("wood"), 0);

    rig.restart(with(purses));
    assert_eq!(
        (rig.get::<Containers>(bo).unwrap().count("wood"), rig.get(bo)),
        (3, Some(&Purse { coins: 1 }))
    );
}

#[test]
fn a_component_is_upgraded_once() {
    let (mut rig, ada) = with_seven_coins();
    for _ in 0..2 {
        rig.restart(with(|region| {
            _ = region.component::<Wallet>("purse").upgrade(1, |old: Purse| Wallet { cents: 100 * old.coins })
        }));
        assert_eq!(rig.get(ada), Some(&Wallet { cents: 700 }));
    }
}

#[test]
fn data_that_no_longer_fits_its_type_waits_for_an_upgrade() {
    let (mut rig, ada) = with_seven_coins();
    rig.restart(with(|region| _ = region.component::<Wallet>("purse")));
    assert_eq!(rig.get::<Wallet>(ada), None);
    rig.restart(with(|region| {
        _ = region.component::<Wallet>("purse").upgrade(1, |old: Purse| Wallet { cents: 100 * old.coins })
    }));
    assert_eq!(rig.get(ada), Some(&Wallet { cents: 700 }));
}

#[test]
fn data_that_is_kept_aside_replaces_the_default_that_has_stood_in_for_it() {
    #[derive(Component, Default, Serialize, Deserialize)]
    struct Strict {
        coins: u32,
        gems: u32,
    }
    let (mut rig, ada) = with_seven_coins();
    rig.restart(with(|region| _ = region.component::<Strict>("purse").required_by::<Character>()));
    rig.restart(with(purses));
    assert_eq!(rig.get(ada), Some(&Purse { coins: 7 }));
}

#[test]
fn nodes_must_agree_on_a_components_version() {
    let upgraded =
        with(|region| _ = region.component::<Wallet>("purse").upgrade(1, |_: Purse| Wallet::default()));
    let [old, new] = [with(purses), upgraded].map(|it| Engine::new(it).unwrap().plugin_names());
    assert_eq!(Vec::from_iter(old.symmetric_difference(&new)), ["purse@2"]);
}

#[test]
fn a_write_that_a_component_cannot_take_fails_its_script_on_either_side_of_a_border() {
    let script = r#"
        Events.onClient("forge", function(_, other) other:set("purse", { coins = "many" }) end)
        Events.onClient("remove", function(_, other) other:set("purse", nil) end)
    "#;
    for (event, place) in [("forge", EAST), ("remove", EAST), ("remove", WEST)] {
        let plugins =
            with(|region| _ = region.component::<Purse>("purse").scriptable().required_by::<Character>());
        let mut rig = Rig::new(plugins, &[GAME, ("scripts/bank.luau", script)]);
        let (ada, bo) = (rig.join("Ada", WEST), rig.join("Bo", place));
        let failure = catch_unwind(AssertUnwindSafe(|| rig.emit::<()>(ada, event, bo)));
        let complaint = failure.unwrap_err().downcast::<String>().unwrap();
        assert!(complaint.contains("`purse` cannot hold that") && complaint.contains(event), "{complaint}");
    }
}

#[test]
fn components_that_scripts_write_count_towards_the_regions_quota() {
    #[derive(Component, Serialize, Deserialize)]
    struct Story(String);
    let script = r#"Events.onClient("write", function(player)
        for _ = 1, 50 do Entity.spawn({ prop = "book", position = player.position, values = { story = string.rep("x", 16000) } }) end
    end)"#;
    let plugins = with(|region| {
        region.component::<Story>("story").scriptable();
        region.command("weigh", |actor, ()| Ok(quota::bytes_and_limit(actor.world).0));
    });
    let mut rig = Rig::new(plugins.clone(), &[GAME, ("scripts/books.luau", script)]);
    let ada = rig.join("Ada", Vec2::splat(200.0));
    rig.emit::<()>(ada, "write", ()).unwrap();
    let bytes: usize = rig.emit(ada, "weigh", ()).unwrap();
    rig.restart(plugins);
    assert!(bytes > 800_000 && rig.emit(ada, "weigh", ()) == Ok(bytes), "{bytes}");
}

#[test]
fn scripts_write_components_and_call_a_plugins_functions_across_a_border() {
    let script = r#"
        Events.onClient("pay", function(player, other)
            other:set("purse", { coins = Bank.double(other:get("purse").coins) })
            player:tip(2)
        end)
        Events.onClient("forge", function(player) player.character:set("purse", { coins = "many" }) end)
    "#;
    let plugins = with(|region| {
        purses(region);
        region.script_function("Bank.double", |_, coins: u32| Ok(2 * coins));
        region.script_method("tip", |actor, coins: u32| actor.insert(Purse { coins }));
    });
    let mut rig = Rig::new(plugins, &[GAME, ("scripts/bank.luau", script)]);
    let (ada, bo) = (rig.join("Ada", WEST), rig.join("Bo", EAST));
    rig.emit::<u32>(bo, "earn", 7).unwrap();
    rig.emit::<()>(ada, "pay", bo).unwrap();
    assert_eq!([ada, bo].map(|id| rig.get::<Purse>(id).unwrap().coins), [2, 14]);

    let forgery = catch_unwind(AssertUnwindSafe(|| rig.emit::<()>(ada, "forge", ())));
    let complaint = forgery.unwrap_err().downcast::<String>().unwrap();
    assert!(complaint.contains("`purse` cannot hold that"), "{complaint}");
}

#[test]
fn a_command_with_the_wrong_data_is_refused_by_name() {
    let (mut rig, ada) = with_seven_coins();
    let refusal = rig.emit::<u32>(ada, "earn", "lots").unwrap_err();
    assert!(refusal.code() == ErrorCode::InvalidValue && refusal.message.contains("`earn`"), "{refusal}");
}
