//! The gateway: it terminates client connections, sends their inputs to regions, and fans regions'
//! frames out to them. Internal: no stable API.
//!
//! `hub` holds all the logic, and takes time as an argument. `driver` runs it against the bus, the
//! store and the clock; `connection` is the seam to clients, and `websocket` its one real side.

mod connection;
mod driver;
mod http;
mod hub;
mod meters;
mod outlet;
mod page;
mod websocket;

pub use crate::{
    connection::{Arrivals, Door, Incoming, Outgoing, door},
    driver::Gateway,
    http::serve_clients,
    meters::declare_metrics,
};
