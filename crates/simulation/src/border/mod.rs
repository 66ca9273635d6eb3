//! Everything that concerns other regions.

pub mod effects;
pub mod ghosts;
pub mod handoff;
pub mod post;
pub mod strip;
