//! The admin API, and the client that `marchland admin` uses. The routes are public; this crate is internal.

mod backup;
mod client;
mod game;
mod refusal;
mod token;

use std::sync::Arc;

use axum::{Json, Router, middleware, routing::get};
use marchland_durability::WorldStore;
use marchland_game::Game;
use marchland_versions::Versions;
use tokio::runtime::Handle;

pub use crate::{
    client::{AdminClient, ClientError, http_client},
    game::GameStatus,
    token::{Token, WeakToken},
};

const ROOT: &str = "/admin/v1";
const BACKUP: &str = "/admin/v1/backup";
const GAME: &str = "/admin/v1/game";
const ROLLBACK: &str = "/admin/v1/game/rollback";

/// What the API works on.
pub struct Admin {
    /// With none, every route refuses.
    pub token: Option<Token>,
    /// On a connection of its own, which waits as long as a whole world takes.
    pub store: WorldStore,
    /// The one that the process was started with.
    pub game: Arc<Game>,
    /// Where heavy work runs, apart from the connections of players.
    pub runtime: Handle,
}

impl Admin {
    pub fn routes(self) -> Router {
        Router::new()
            .route(ROOT, get(async || Json(serde_json::json!({ "version": env!("CARGO_PKG_VERSION") }))))
            .merge(game::routes(
                Versions { base: self.game, store: self.store.clone() },
                self.runtime.clone(),
            ))
            .route(BACKUP, backup::routes(self.store, self.runtime))
            .route_layer(middleware::from_fn_with_state(self.token, token::require))
    }
}
