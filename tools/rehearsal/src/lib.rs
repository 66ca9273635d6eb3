//! Bare regions on virtual time, and the world that a game's own tests play in. Internal: no stable API.

mod operations;
mod regions;
mod stage;

pub use crate::{regions::Regions, stage::Stage};
