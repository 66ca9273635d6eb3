//! Rapier behind gRPC. It holds nothing that matters: a scene lives as long as its stream, and the
//! region rebuilds it on the next. Internal: no stable API.

mod bodies;
mod checked;
mod scene;
mod server;

pub use crate::{
    checked::InvalidRequest,
    scene::Scene,
    server::{declare_metrics, serve},
};
