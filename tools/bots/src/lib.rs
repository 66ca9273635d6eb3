//! Real clients on the Rust SDK that load a world and check what it tells them. Internal: no stable API.

mod bot;
mod checks;
pub mod guild;
mod report;
mod run;
mod scenarios;
mod swarm;
mod tally;

pub use crate::{
    checks::{Audit, Books},
    report::{Progress, Report},
    scenarios::Scenario,
    swarm::{Plan, Swarm},
};
