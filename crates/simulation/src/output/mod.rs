//! What leaves a region at the end of a tick: a frame for gateways, and a commit for the store.

pub mod audience;
pub mod events;
pub mod frame;
pub mod private;
pub mod public;
pub mod saving;
