//! The port that clients come to: the page, `/info` and `/ws`.

use std::{io, sync::Arc};

use axum::{Json, Router, http::header, routing::get, serve::ListenerExt};
use marchland_game::Game;
use marchland_protocol::ServerInfo;
use tokio::{net::TcpListener, sync::watch};

use crate::{Door, page, websocket};

pub type Readiness = Arc<dyn Fn() -> bool + Send + Sync>;

/// Accepts connections for as long as it is polled. While not `is_ready`, `/ws` answers 503.
pub fn serve_clients<Ready: Fn() -> bool + Send + Sync + 'static>(
    listener: TcpListener,
    door: Door,
    game: watch::Receiver<Arc<Game>>,
    is_ready: Ready,
) -> impl Future<Output = io::Result<()>> + use<Ready> {
    let is_ready: Readiness = Arc::new(is_ready);
    let routes =
        websocket::routes(door, Arc::clone(&is_ready)).merge(info(game, is_ready)).merge(page::routes());
    axum::serve(listener.tap_io(|socket| drop(socket.set_nodelay(true))), routes).into_future()
}

/// A browser is not told why a WebSocket was refused, so a page from any origin may ask here.
fn info(game: watch::Receiver<Arc<Game>>, is_ready: Readiness) -> Router {
    let headers = [(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"), (header::CACHE_CONTROL, "no-store")];
    let answer = async move || {
        let (game, subprotocols) = (game.borrow(), websocket::SUBPROTOCOLS.map(String::from).into());
        let classes = game.catalogue().classes;
        (headers, Json(ServerInfo { game: game.name.clone(), subprotocols, classes, ready: is_ready() }))
    };
    Router::new().route("/info", get(answer))
}
