//! The page, `/info`, `/geometry`, `/assets` and `/ws`.

use std::sync::Arc;

use axum::{
    Extension, Json, Router,
    extract::{Path, State},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};
use bytes::Bytes;
use marchland_protocol::ServerInfo;
use prost::Message;

use super::{Edge, Peer, page, upgrade};
use crate::PublicUrl;

const PROTOBUF: &str = "application/x-protobuf";

pub fn all(edge: Arc<Edge>) -> Router {
    let mut routes = Router::new()
        .route("/ws", get(upgrade::upgrade))
        .route("/info", get(info))
        .route("/geometry/{model}", get(geometry))
        .route("/assets/{name}", get(asset));
    if let Some(prefix) = edge.public_url.as_ref().and_then(PublicUrl::prefix) {
        routes = routes.clone().nest(prefix, routes);
    }
    routes.with_state(edge).merge(page::routes())
}

async fn geometry(State(edge): State<Arc<Edge>>, Path(model): Path<String>) -> impl IntoResponse {
    let id = u64::from_str_radix(&model, 16).ok();
    by_hash(&model, id.and_then(|id| Some(edge.game.borrow().geometry.get(&id)?.geometry.clone())))
}

async fn asset(State(edge): State<Arc<Edge>>, Path(name): Path<String>) -> impl IntoResponse {
    by_hash(&name, edge.game.borrow().art.contents.get(&name).cloned())
}

/// Only those who have been shown a file know its hash. What that names never changes, so any cache may keep it.
fn by_hash(name: &str, found: Option<Bytes>) -> impl IntoResponse + use<> {
    let headers = [
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (header::CONTENT_TYPE, mime_guess::from_path(name).first_raw().unwrap_or("application/octet-stream")),
        // An SVG can hold a script, and the page of this origin keeps guests' tokens.
        (header::CONTENT_SECURITY_POLICY, "sandbox"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    let missing = (
        StatusCode::NOT_FOUND,
        [(header::CACHE_CONTROL, "no-store")],
        "This version of the game has no such file.\n",
    );
    ([(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*")], found.map(|bytes| (headers, bytes)).ok_or(missing))
}

/// A browser is not told why a WebSocket was refused, so a page from any origin may ask here.
async fn info(
    State(edge): State<Arc<Edge>>,
    Extension(peer): Extension<Peer>,
    request: HeaderMap,
) -> Response {
    let game = Arc::clone(&edge.game.borrow());
    let info = ServerInfo {
        game: game.name.clone(),
        subprotocols: upgrade::SUBPROTOCOLS.map(String::from).into(),
        classes: game.catalogue().classes,
        ready: (edge.is_ready)(),
        auth: edge.auth.mode().into(),
        origin_refused: !edge.allows_origin(peer, &request),
        world: edge.world_id.borrow().map(|id| format!("{id:016x}")).unwrap_or_default(),
    };
    let headers = [(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"), (header::CACHE_CONTROL, "no-store")];
    match request.get(header::ACCEPT).is_some_and(|it| it == PROTOBUF) {
        true => (headers, [(header::CONTENT_TYPE, PROTOBUF)], info.encode_to_vec()).into_response(),
        false => (headers, Json(info)).into_response(),
    }
}
