//! One region: a `bevy_ecs` World and the rules that run in it. Internal: no stable API.
//!
//! A tick is a pure function of the region's state and a `TickInput`. Nothing here reads a clock,
//! opens a socket or waits. `schedule.rs` lists every system, in order.

mod border;
mod checkpoint;
mod entity;
mod harvest;
mod items;
mod land;
mod movement;
mod npcs;
mod output;
mod players;
mod region;
mod schedule;
mod setting;
mod spatial;
mod sweeps;
#[cfg(test)]
mod tests;
mod vitals;

pub use crate::{
    land::Ground,
    region::{Census, LoadError, Region, TickOutput},
};
