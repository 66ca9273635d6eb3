//! The admin API, and the client that `marchland admin` uses. The routes are public; this crate is internal.

mod backup;
mod client;
mod refusal;
mod token;

use axum::{Json, Router, middleware, routing::get};
use marchland_durability::WorldStore;
use tokio::runtime::Handle;

pub use crate::{
    client::{AdminClient, ClientError, http_client},
    token::{Token, WeakToken},
};

const ROOT: &str = "/admin/v1";
const BACKUP: &str = "/admin/v1/backup";

/// What the API works on.
pub struct Admin {
    /// With none, every route refuses.
    pub token: Option<Token>,
    /// On a connection of its own, which waits as long as a whole world takes.
    pub store: WorldStore,
    /// Where heavy work runs, apart from the connections of players.
    pub runtime: Handle,
}

impl Admin {
    pub fn routes(self) -> Router {
        Router::new()
            .route(ROOT, get(async || Json(serde_json::json!({ "version": env!("CARGO_PKG_VERSION") }))))
            .route(BACKUP, backup::routes(self.store, self.runtime))
            .route_layer(middleware::from_fn_with_state(self.token, token::require))
    }
}
