//! Everything that concerns other regions.

pub mod ghosts;
pub mod handoff;
pub mod post;
