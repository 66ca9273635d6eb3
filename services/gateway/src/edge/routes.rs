//! The page, `/info`, `/geometry` and `/ws`.

use std::sync::Arc;

use axum::{
    Extension, Json, Router,
    extract::{Path, State},
    http::{HeaderMap, StatusCode, header},
    response::IntoResponse,
    routing::get,
};
use marchland_protocol::ServerInfo;

use super::{Edge, Peer, page, upgrade};

pub fn all(edge: Arc<Edge>) -> Router {
    let routes = Router::new().route("/ws", get(upgrade::upgrade)).route("/info", get(info));
    routes.route("/geometry/{model}", get(geometry)).with_state(edge).merge(page::routes())
}

/// Only those who have been shown a model know its hash. What it names never changes, so any cache may keep it.
async fn geometry(State(edge): State<Arc<Edge>>, Path(model): Path<String>) -> impl IntoResponse {
    let found = u64::from_str_radix(&model, 16)
        .ok()
        .and_then(|id| Some(edge.game.borrow().geometry.get(&id)?.geometry.clone()));
    let found = found.map(|bytes| ([(header::CACHE_CONTROL, "public, max-age=31536000, immutable")], bytes));
    let missing = (
        StatusCode::NOT_FOUND,
        [(header::CACHE_CONTROL, "no-store")],
        "This version of the game has no such model.\n",
    );
    ([(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*")], found.ok_or(missing))
}

/// A browser is not told why a WebSocket was refused, so a page from any origin may ask here.
async fn info(
    State(edge): State<Arc<Edge>>,
    Extension(peer): Extension<Peer>,
    request: HeaderMap,
) -> impl IntoResponse {
    let game = Arc::clone(&edge.game.borrow());
    let info = ServerInfo {
        game: game.name.clone(),
        subprotocols: upgrade::SUBPROTOCOLS.map(String::from).into(),
        classes: game.catalogue().classes,
        ready: (edge.is_ready)(),
        auth: edge.auth.mode().into(),
        origin_refused: !edge.allows_origin(peer, &request),
    };
    ([(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"), (header::CACHE_CONTROL, "no-store")], Json(info))
}
