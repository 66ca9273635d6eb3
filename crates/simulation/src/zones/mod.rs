//! Places that do something, and ways from one zone to another.

pub mod instances;
pub mod portals;
pub mod travel;
pub mod triggers;
