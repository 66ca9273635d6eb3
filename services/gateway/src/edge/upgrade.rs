//! Turns a request for `/ws` into a WebSocket, or says why not.

use std::sync::Arc;

use axum::{
    Extension,
    extract::{Request, State},
    http::{HeaderMap, HeaderName, Method, StatusCode, Version, header},
    response::{AppendHeaders, IntoResponse, Response},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use marchland_protocol::{SUBPROTOCOL, SUBPROTOCOL_JSON};
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;

use super::{Address, Edge, Peer, websocket::Encoding};
use crate::meters;

pub const SUBPROTOCOLS: [&str; 2] = [SUBPROTOCOL, SUBPROTOCOL_JSON];

pub async fn upgrade(
    State(edge): State<Arc<Edge>>,
    Extension(peer): Extension<Peer>,
    request: Request,
) -> Response {
    let headers = request.headers();
    let Some(accept_key) = accept_key(&request) else {
        let advice = [(header::SEC_WEBSOCKET_VERSION, "13")];
        return (StatusCode::BAD_REQUEST, advice, "this address is for WebSockets\n").into_response();
    };
    if !edge.allows_origin(peer, headers) {
        meters::count_refused_socket("origin");
        return (StatusCode::FORBIDDEN, "this origin is not among the gateway's --allowed-origins\n")
            .into_response();
    }
    if request.uri().query().is_some_and(|query| query.contains("token=")) {
        return (StatusCode::BAD_REQUEST, "proxies log URLs: send the token in the hello\n").into_response();
    }
    if !(edge.is_ready)() {
        return (StatusCode::SERVICE_UNAVAILABLE, [(header::RETRY_AFTER, "1")], "the world is not ready\n")
            .into_response();
    }
    let protocol = SUBPROTOCOLS.into_iter().find(|it| lists(headers, header::SEC_WEBSOCKET_PROTOCOL, it));
    if protocol.is_none() && headers.contains_key(header::SEC_WEBSOCKET_PROTOCOL) {
        let known = format!("this server speaks the subprotocols {SUBPROTOCOL} and {SUBPROTOCOL_JSON}\n");
        return (StatusCode::BAD_REQUEST, known).into_response();
    }

    let encoding = if protocol == Some(SUBPROTOCOL_JSON) { Encoding::Json } else { Encoding::Protobuf };
    let (door, address) = (edge.door.clone(), Address::of_request(peer.0, headers, &edge.trusted_proxies));
    let upgraded = hyper::upgrade::on(request);
    tokio::spawn(async move {
        if let Ok(socket) = upgraded.await {
            encoding.serve(door, address, socket).await;
        }
    });
    let agreed = [
        (header::CONNECTION, "upgrade"),
        (header::UPGRADE, "websocket"),
        (header::SEC_WEBSOCKET_ACCEPT, &accept_key),
    ];
    let protocol = AppendHeaders(protocol.map(|protocol| (header::SEC_WEBSOCKET_PROTOCOL, protocol)));
    (StatusCode::SWITCHING_PROTOCOLS, agreed, protocol, ()).into_response()
}

/// `None` unless it is a handshake as section 4.2.1 of RFC 6455 has it.
fn accept_key(request: &Request) -> Option<String> {
    let headers = request.headers();
    let required = [
        (header::CONNECTION, "upgrade"),
        (header::UPGRADE, "websocket"),
        (header::SEC_WEBSOCKET_VERSION, "13"),
    ];
    let key = headers.get(header::SEC_WEBSOCKET_KEY)?.as_bytes();
    let is_handshake = (request.method(), request.version()) == (&Method::GET, Version::HTTP_11)
        && headers.contains_key(header::HOST)
        && BASE64_STANDARD.decode(key).is_ok_and(|nonce| nonce.len() == 16)
        && required.into_iter().all(|(name, item)| lists(headers, name, item));
    is_handshake.then(|| derive_accept_key(key))
}

fn lists(headers: &HeaderMap, name: HeaderName, item: &str) -> bool {
    let mut items =
        headers.get_all(name).into_iter().flat_map(|list| list.as_bytes().split(|&byte| byte == b','));
    items.any(|it| it.trim_ascii().eq_ignore_ascii_case(item.as_bytes()))
}
