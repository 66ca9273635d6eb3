//! The gateway: it terminates client connections, sends their inputs to regions, and fans regions'
//! frames out to them. Internal: no stable API.
//!
//! `hub` holds all the logic, and takes time as an argument. `driver` runs it against the bus, the
//! store and the clock; `connection` is the seam to clients, and `edge` its one real side.

mod address;
mod areas;
mod auth;
mod connection;
mod driver;
mod edge;
mod encoding;
mod flood_guard;
mod frames;
mod hub;
mod limits;
mod meters;
mod napping;
mod outlet;
mod relief;
mod store_requests;
mod traffic;
mod writer;

pub use crate::{
    address::{Address, AddressRange},
    areas::PublicUrl,
    auth::{Auth, Issuer, IssuerError, KeySource},
    connection::{Arrivals, Door, door},
    driver::Gateway,
    edge::{Edge, OriginPattern, Tls},
    limits::Limits,
    meters::declare_metrics,
    napping::nap_after_inputs,
    traffic::{Incoming, Outgoing},
};
