//! Tests of whole clusters, as one binary.
//!
//! - `contracts`: what both buses and both stores must do alike.
//! - `kernel`: what the kernel does for any plugin.
//! - `game_files`, `tables`, `worldgen`: how a game is read, and what land it makes.
//! - `rules`: what each rule does, on bare Worlds with no service around them.
//! - `scripts`: the script API, by Luau tests on the same.
//! - `characters`: items, stats, effects and abilities, by Luau tests too, and on real servers.
//! - `world`: what players see. The real services run in this process, on virtual time and on real servers.
//! - `simulated`: the same services on virtual time, under seeded faults of every kind at once.
//! - `fuzzed`: the fuzz targets, on seeded mutations of their examples.
//! - `operations`: what operators see, of the real binary.
//! - `frozen`: that the real binary opens and plays what earlier releases have left.
//! - `layers`: which crate, and which module, may depend on which.
//!
//! A plugin's tests are in its own folder. They are modules of this binary, since each binary takes long to link.

mod characters;
mod contracts;
mod frozen;
mod fuzzed;
mod game_files;
mod kernel;
mod layers;
mod models;
mod operations;
mod rules;
#[path = "../plugins/scripts/tests/mod.rs"]
mod scripts;
mod simulated;
#[path = "../plugins/solids/tests/mod.rs"]
mod solids;
mod support;
mod tables;
mod world;
mod worldgen;
