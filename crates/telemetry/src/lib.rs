//! Logs, metrics and health, the same for every service. Internal: no stable API.

mod endpoints;
mod health;
mod logs;

pub use crate::{
    endpoints::Endpoints,
    health::Readiness,
    logs::{LogFormat, init_logs},
};
