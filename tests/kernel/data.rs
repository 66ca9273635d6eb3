//! What becomes of a plugin's data when the plugin changes, and what scripts can do with it.

use marchland::{prelude::*, testing::Rig};
use serde::{Deserialize, Serialize};

use super::First;

const WEST: Vec2 = Vec2::new(-9.0, 9.0);
const EAST: Vec2 = Vec2::new(9.0, 9.0);
const GAME: (&str, &str) = ("game.toml", "items.wood = {}");

#[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
struct Purse {
    coins: u32,
}

#[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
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

    let forgery = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| rig.emit::<()>(ada, "forge", ())));
    let complaint = forgery.unwrap_err().downcast::<String>().unwrap();
    assert!(complaint.contains("`purse` cannot hold that"), "{complaint}");
}

#[test]
fn a_command_with_the_wrong_data_is_refused_by_name() {
    let (mut rig, ada) = with_seven_coins();
    let refusal = rig.emit::<u32>(ada, "earn", "lots").unwrap_err();
    assert!(refusal.code() == ErrorCode::InvalidValue && refusal.message.contains("`earn`"), "{refusal}");
}
