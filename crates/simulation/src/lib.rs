//! One region: a `bevy_ecs` World and the rules that run in it. Internal: no stable API.
//!
//! A tick is a pure function of the region's state and a `TickInput`. Nothing here reads a clock,
//! opens a socket or waits. `schedule.rs` lists every system, in order.

mod border;
mod causes;
mod checkpoint;
mod combat;
mod entity;
mod figure;
mod footing;
mod harvest;
mod items;
mod land;
mod movement;
mod npcs;
mod output;
mod phase;
mod physics;
mod players;
mod points;
mod quota;
mod region;
mod schedule;
mod scripts;
mod setting;
mod spatial;
mod spawners;
#[cfg(test)]
mod tests;
mod vitals;
mod zones;

pub use marchland_scripting::KillSwitch;

pub use crate::{
    causes::{Cause, CauseKind},
    land::Ground,
    phase::Phase,
    region::{Census, ENTITY_KINDS, LoadError, Region, TickOutput},
    scripts::ScriptLog,
};
