//! The browser page, and the SDK that it is written on.

use axum::{
    Router,
    http::{HeaderMap, StatusCode, Uri},
    response::{IntoResponse, Response},
    routing::get,
};

pub fn routes() -> Router {
    Router::new()
        .route("/", get(async |headers| serve("page/index.html", &headers)))
        .route("/{*path}", get(async |uri: Uri, headers| serve(uri.path().trim_start_matches('/'), &headers)))
}

fn serve(path: &str, request: &HeaderMap) -> Response {
    // The console is the admin port's.
    let file = marchland_web::serve(path, request).filter(|_| !path.starts_with("console/"));
    file.unwrap_or_else(|| {
        (StatusCode::NOT_FOUND, "The page is at /, and clients connect by WebSocket to /ws.\n")
            .into_response()
    })
}
