//! One region: a `bevy_ecs` World, and the registry through which plugins give it rules.
//!
//! A tick is a pure function of the region's state and a `TickInput`. Nothing here reads a clock, opens a socket,
//! waits, or names a feature. `kernel.rs` lists the kernel's own systems.
//!
//! Only what [`prelude`] exports is public. The built-in plugins use the other modules too, and a studio's may, as
//! `marchland::unstable`. Those can change in any release.

pub mod audience;
pub mod backend;
pub mod background;
pub mod causes;
mod commit;
pub mod context;
pub mod cooldowns;
pub mod departures;
pub mod dirty;
mod engine;
pub mod entity;
pub mod family;
pub mod fields;
pub mod fixtures;
pub mod frame;
pub mod geometry;
pub mod hooks;
pub mod items;
mod kernel;
pub mod mail;
pub mod players;
pub mod plugin;
pub mod prelude;
pub mod properties;
pub mod quota;
mod record;
pub mod region;
pub mod registry;
pub mod reshape;
pub mod schedule;
pub mod shared_records;
pub mod sight;
pub mod terrain;
pub mod travel;

pub use marchland_clock as clock;
pub use marchland_cluster_proto as proto;
pub use marchland_game as game;
pub use marchland_protocol as protocol;
pub use marchland_space as space;
pub use marchland_value as value;

pub use crate::engine::{Engine, SetupError};
