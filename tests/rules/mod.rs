//! Every test here runs in each of [`arena::STAGINGS`]: a rule must hold at any tick rate, whether or not the
//! origin is where four regions meet, and while those regions are being moved.

mod arena;
mod behaviours;
mod bodies;
mod cheats;
mod combat;
mod emotions;
mod fights;
mod groups;
mod letters;
mod navigation;
mod spawners;
mod zones;

#[track_caller]
fn assert_about(actual: f32, expected: f32, tolerance: f32) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}
