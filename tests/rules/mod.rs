//! Every test here runs in each of [`arena::STAGINGS`]: a rule must hold at any tick rate, whether or not the
//! origin is where four regions meet, and while those regions are being moved.

mod arena;
#[path = "../../plugins/npcs/tests/behaviours.rs"]
mod behaviours;
#[path = "../../plugins/physics/tests/bodies.rs"]
mod bodies;
#[path = "../../plugins/movement/tests/cheats.rs"]
mod cheats;
#[path = "../../plugins/combat/tests/rules.rs"]
mod combat;
#[path = "../../plugins/npcs/tests/emotions.rs"]
mod emotions;
#[path = "../../plugins/npcs/tests/fights.rs"]
mod fights;
#[path = "../../plugins/npcs/tests/groups.rs"]
mod groups;
mod letters;
#[path = "../../plugins/npcs/tests/navigation.rs"]
mod navigation;
#[path = "../../plugins/spawners/tests/rules.rs"]
mod spawners;
#[path = "../../plugins/portals/tests/rules.rs"]
mod zones;

#[track_caller]
fn assert_about(actual: f32, expected: f32, tolerance: f32) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}
