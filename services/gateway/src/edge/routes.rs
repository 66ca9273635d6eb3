//! The page, `/info` and `/ws`.

use std::sync::Arc;

use axum::{
    Extension, Json, Router,
    extract::State,
    http::{HeaderMap, header},
    response::IntoResponse,
    routing::get,
};
use marchland_protocol::ServerInfo;

use super::{Edge, Peer, page, upgrade};

pub fn all(edge: Arc<Edge>) -> Router {
    let routes = Router::new().route("/ws", get(upgrade::upgrade)).route("/info", get(info));
    routes.with_state(edge).merge(page::routes())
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
