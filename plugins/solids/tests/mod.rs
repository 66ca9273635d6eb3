//! Solids and moving among them, by the Luau tests of the game beside this file.

use crate::support::luau::run_suite;

const GAME: &str = "plugins/solids/tests/game";

#[test]
fn building() {
    run_suite(GAME, "building");
}

#[test]
fn moving() {
    run_suite(GAME, "moving");
}

#[test]
fn navigation() {
    run_suite(GAME, "navigation");
}
