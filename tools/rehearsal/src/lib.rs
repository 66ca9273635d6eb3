//! Bare regions on virtual time, and the world that the tests of a game or a plugin play in. Only [`Rig`] is public.

mod commands;
mod operations;
mod regions;
mod replica;
mod rig;
mod stage;

pub use crate::{regions::Regions, rig::Rig, stage::Stage};
