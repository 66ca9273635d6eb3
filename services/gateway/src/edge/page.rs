//! The browser page, and the SDK that it is written on.

use axum::{
    Router,
    http::{HeaderMap, StatusCode, Uri, header},
    response::{IntoResponse, Response},
    routing::get,
};

/// The page loads nothing from elsewhere, and no text of a player's can become a script.
const POLICY: &str = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'";

pub fn routes() -> Router {
    Router::new()
        .route("/", get(async |headers| serve("page/index.html", &headers)))
        .route("/{*path}", get(async |uri: Uri, headers| serve(uri.path().trim_start_matches('/'), &headers)))
}

/// Browsers ask again at every load, so that a new version never meets files of the old.
fn serve(path: &str, request: &HeaderMap) -> Response {
    let Some(file) = marchland_web::file(path) else {
        return (StatusCode::NOT_FOUND, "The page is at /, and clients connect by WebSocket to /ws.\n")
            .into_response();
    };
    let tag = format!("\"{}\"", hex::encode(&file.hash[..16]));
    let headers = [
        (header::CONTENT_TYPE, file.media_type),
        (header::ETAG, &tag),
        (header::CACHE_CONTROL, "no-cache"),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    match request.get(header::IF_NONE_MATCH).is_some_and(|known| *known == tag) {
        true => (StatusCode::NOT_MODIFIED, headers).into_response(),
        false => (headers, file.bytes).into_response(),
    }
}
